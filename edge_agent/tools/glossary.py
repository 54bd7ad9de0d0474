"""English for everyday Chinese words, since owners tend to name their tools in English.

The default model knows too little Chinese to link 水泵 to a tool called `start_pump` by itself.
"""

import re
from functools import cache

from edge_agent.language.text import is_han

# Model-written. Each entry is a Chinese word, "=", and its English words joined by "+".
# One with no English only keeps its characters from being read singly.
_GLOSSARY = """
打开=open+start+on 开启=open+start+on 启动=start 开始=start 关闭=close+stop+off 关掉=close+stop+off
关上=close 停止=stop 停掉=stop 暂停=pause 继续=resume 重启=restart+reboot 重置=reset 取消=cancel
撤销=revoke+cancel 收回=revoke 删除=delete+remove 移除=remove 添加=add 加入=add 增加=add+increase
减少=decrease 调高=raise 调低=lower 设置=set 设为=set 设成=set 调到=set 调成=set 修改=update+change
更新=update 创建=create 新建=create 保存=save 发送=send 发给=send 通知=notify 提醒=remind+reminder
预订=book+reserve+booking 预约=book+appointment 预定=book 订票=book+ticket 购买=buy 买=buy 卖=sell
付款=pay+payment 支付=pay 退款=refund 退货=return+refund 申请=request 批准=approve 授权=grant+access
开通=grant+enable 权限=access 检查=check 搜索=search 计算=calculate 换算=convert 翻译=translate 播放=play
打印=print 记录=log+record 校准=calibrate 清洁=clean 打扫=clean 充电=charge 加热=heat 解锁=unlock
开锁=unlock 锁=lock 浇=water 灌溉=irrigate+irrigation+water 喂=feed 施肥=fertilise+fertilize 灯=light+lamp
风扇=fan 风机=fan 泵=pump 阀=valve 门=door+gate 窗帘=curtain+blind 窗=window 通风=vent+ventilation
天窗=vent+roof 屋顶=roof 洒水=sprinkler 加热器=heater 暖气=heater+heating
空调=air+conditioner 锅炉=boiler 烤箱=oven 冰箱=fridge 冰柜=freezer 电视=tv 摄像头=camera 相机=camera
警报=alarm 闹钟=alarm 定时=timer 传感器=sensor 电池=battery 电量=battery+charge 电压=voltage 功率=power
电源=power 太阳能=solar 发电机=generator 水箱=tank 水位=water+level 油箱=fuel+tank 温度=temperature
湿度=humidity+moisture 土壤=soil 光照=light 亮度=brightness 音量=volume 压力=pressure 重量=weight 速度=speed
距离=distance 面积=area 数量=count+quantity 状态=status+state 苗床=bed 菜畦=bed 花坛=bed 温室=greenhouse
大棚=greenhouse 花园=garden 植物=plant 种子=seed 番茄=tomato 鸡蛋=egg 鸡舍=coop 蜂箱=hive 鱼缸=aquarium+tank
池塘=pond 厨房=kitchen 客厅=living+room 卧室=bedroom 浴室=bathroom 卫生间=bathroom 车库=garage 阳台=balcony
走廊=hall+hallway 办公室=office 仓库=warehouse 地下室=basement+cellar 房间=room 订单=order
库存=stock+inventory 价格=price 多少钱=price+cost+fare 票价=fare 折扣=discount 发票=invoice 账单=bill
余额=balance 账户=account 会员=member 积分=points 顾客=customer 客户=customer 员工=employee
商品=product+item 快递=shipping+parcel+delivery 物流=shipping+tracking 发货=ship+shipping
包裹=parcel+package 配送=delivery 政策=policy 销量=sales 营业时间=opening+hours 酒店=hotel 火车=train+rail
高铁=train+rail 航班=flight 机票=flight+ticket 公交=bus 行程=trip+visit 拜访=visit 参观=visit 访问=visit
出差=trip 旅行=trip 会议=meeting 日程=schedule+calendar 餐桌=table 菜单=menu 菜谱=recipe 清单=list 任务=task
邮件=email+mail 短信=message+text 消息=message 电话=phone+call 地址=address 密码=password 文件=file
备份=backup 笔记=note 报告=report 音乐=music 歌=song 新闻=news 设备=device 故障=error+fault 错误=error
配件=part 零件=part 维修=repair 工单=ticket 培训=training 磁盘=disk 前门=front+door 后门=back+door 左=left
右=right 中档=medium 自动=auto 手动=manual 红=red 绿=green 蓝=blue 白=white 黄=yellow 北边=north 南边=south
东边=east 西边=west 北侧=north 南侧=south 东侧=east 西侧=west 高档=high 低档=low 称重=weigh 图书=book
分钟=minute 小时=hour 秒=second 城市=city 日期=date+day 名字=name 颜色=color+colour 模式=mode 原因=reason
喷雾=mist+mister+fog+fogger 关了=close+stop+off 锁上=lock 开=open+start+on 关=close+stop+off 停=stop
排空=drain+empty 放空=drain+empty 排水=drain 加满=fill+refill 注水=fill 订购=order 下单=order 订=book+order
续借=renew 续费=renew 归还=return 升起=raise 降下=lower 冷却=cool+chill 制冷=cool 制热=heat 静音=mute
拍照=photo 录像=record+video 同步=sync 上传=upload 下载=download 部署=deploy 安装=install 清空=clear+empty
转账=transfer 充值=top+credit 禁用=disable 启用=enable 鱼=fish 猫=cat 狗=dog 鸡=chicken+hen 牛=cow 羊=sheep
猪=pig 马=horse 饲料=feed 牛奶=milk 咖啡=coffee 面包=bread 茶=tea 书房=study 餐厅=dining+restaurant 阁楼=attic
门廊=porch 院子=yard 楼上=upstairs 楼下=downstairs 泳池=pool 车=car 打印机=printer 服务器=server 路由器=router
洗衣机=washer+washing 烘干机=dryer 洗碗机=dishwasher 加湿器=humidifier 除湿机=dehumidifier 音箱=speaker
热水器=water+heater 压缩机=compressor 扫地机=vacuum 插座=plug+socket 水壶=kettle 购物=shopping 罚款=fine
访客=visitor 标签=label 日志=log 高速=high+fast 低速=low+slow 中速=medium 节能=eco 大号=large 小号=small
中号=medium 黑=black 公斤=kilo+kg 千克=kilo+kg 克=gram 升=litre+liter 天=day 周=week
开着= 关着= 关于= 有关= 相关= 开心= 离开= 开会= 开车= 开发= 开关= 马上= 今天= 明天= 后天= 昨天= 天气=
停车=parking
"""
_LONGEST_WORD = 4
_DEVICE = (
    r"\b(?:lights?|lamps?|fans?|doors?|gate|blinds?|curtains?|heater|thermostat|tv|plug|socket|kettle"
    r"|conditioner|kitchen|bedroom|bathroom|living room)\b"
)
_IMPLIED = {
    "device": _DEVICE,
    "state": rf"^(?=.*?{_DEVICE})(?:(?:is|are|what|how)\b|.*?(?:吗|多少))",
    "turn": rf"^(?=.*?{_DEVICE}).*?(?:\b(?:on|off)\W*$|\b(?:switch|start|stop)\b)",
    "climate temperature": r"\bthermostat\b",
    "send message": r"^(?:please )?(?:text|message) \w+ (?:that|saying)\b",
    "delete remove": r"\bget rid of\b",
    "fill": r"\brefill\b|\btop (?:\w+ )?up\b",
    "media player": r"\b(?:music|song|volume)\b",
    "irrigation": r"\b(?:water(?! level| tank)|watering|sprinklers?)\b",
    "brightness": r"\b(?:dim|brighten)\b",
    "percent percentage": r"\d ?%",
    "minute": r"\d ?mins?\b",
}
"""Tools are described in general words, such as "a device", where people name the thing itself."""


def with_english(text: str) -> str:
    """`text`, followed by the English for the Chinese words in it."""
    return " ".join([text, *(word for _, english in chinese_words(text) for word in english)])


def with_implied(text: str) -> str:
    """`text` with its English, and with the general words that it implies."""
    text = with_english(text)
    lower = text.lower()
    return " ".join([text, *(words for words, sign in _IMPLIED.items() if re.search(sign, lower))])


def chinese_words(text: str) -> list[tuple[str, list[str]]]:
    """Each with its English. The longest word at each place wins, and an unknown character stands alone."""
    if text.isascii():
        return []
    found, position = [], 0
    while position < len(text):
        pieces = (text[position : position + length] for length in range(_LONGEST_WORD, 0, -1))
        word = next((piece for piece in pieces if piece in _entries()), text[position])
        if word in _entries() or is_han(word):
            found.append((word, _entries().get(word, [])))
        position += len(word)
    return found


def spellings(english: str) -> list[str]:
    """The Chinese words that can stand for an English one, longest first."""
    return sorted(
        (word for word, meanings in _entries().items() if english in meanings), key=len, reverse=True
    )


def in_chinese(name: str) -> str:
    """An argument's name, to ask for it. One that stays English is set off by spaces."""
    entries = _entries().items()
    return next((word for word, english in entries if english[:1] == [name.removesuffix("s")]), f" {name} ")


@cache
def _entries() -> dict[str, list[str]]:
    pairs = (entry.split("=") for entry in _GLOSSARY.split())
    return {chinese: english.split("+") if english else [] for chinese, english in pairs}
