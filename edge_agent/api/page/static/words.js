// Every phrase, in English and in Chinese.

const PHRASES = {
  other: ["中文", "English"],
  ask: ["Send", "发送"],
  question: ["Ask or tell me", "提问或下指令"],
  thinking: ["Thinking…", "正在思考…"],
  examples: [
    ["Do I need an umbrella tomorrow?", "What should I wear today?", "How is the weekend looking?", "What can you do?"],
    ["明天要带伞吗？", "今天穿什么？", "周末天气怎么样？", "你能做什么？"],
  ],
  unreachable: ["The agent cannot be reached. Is it running?", "无法连接到服务，请确认它正在运行。"],
  lostReply: [
    "The agent cannot be reached, or its reply was lost. If you asked for a change, it may have gone through: check before you ask again.",
    "无法连接到服务，或回复已丢失。如果你要求了某项操作，它可能已经执行，请先确认再重试。",
  ],
  lostConsent: [
    "The reply was lost, so the change may have gone through. Press Yes again to hear how it went; it will not be made twice.",
    "回复已丢失，这项操作可能已经执行。再按一次“是”可以查看结果，不会重复执行。",
  ],
  refused: [(status) => `The request failed (${status}).`, (status) => `请求未成功（${status}），请运行 edge-agent doctor 检查。`],
  yes: ["Yes", "是"],
  no: ["No", "否"],
  restart: ["New conversation", "新对话"],
  earlier: [(n) => `Show ${n} earlier`, (n) => `显示更早的 ${n} 条`],
  fewer: ["Show fewer", "收起"],
  away: ["Not connected", "未连接"],
  starting: ["Starting", "正在启动"],
  token: ["Token", "令牌"],
  tokenTitle: ["This agent needs its token", "需要访问令牌"],
  tokenHelp: ["It stays in this browser. To see it, run this on the box:", "令牌只保存在此浏览器中。在设备上运行以下命令即可查看："],
  tokenRefused: ["That token was refused.", "令牌不正确。"],
  unlock: ["Unlock", "解锁"],
  lock: ["Lock", "锁定"],

  by_model: ["Model", "模型"],
  by_rules: ["Rules", "规则"],
  by_faq: ["Stock answer", "固定回答"],
  cached: ["Cached", "缓存"],
  needs_input: ["Needs a reply", "等待回复"],
  no_data: ["No data", "没有数据"],
  declined: ["Declined", "未受理"],
  stepCount: [(n) => `${n} ${n === 1 ? "step" : "steps"}`, (n) => `${n} 步`],
  noTool: ["No action", "未调用工具"],
  act_order: ["Order", "指令"],
  act_prohibition: ["Prohibition", "禁止"],
  "act_condition's read": ["Condition", "判断条件"],
  act_remark: ["Remark", "陈述"],
  act_question: ["Question", "提问"],
  NEEDS_CONFIRMATION: ["Needs a yes", "等待确认"],
  NEEDS_INPUT: ["Needs a reply", "等待回复"],
  stepFailed: ["Not done", "未执行"],
  ownersNote: ["", "还有给管理员的提示，可用 edge-agent trace 加追踪编号查看。"],
  ownersReason: ["", "可运行 edge-agent doctor 查看原因。"],
  trace: ["Trace", "追踪编号"],
  PLANNING: ["Planning", "规划"],
  ACTING: ["Acting", "执行"],
  OBSERVING: ["Observing", "观察"],
  REASONING: ["Reasoning", "推理"],

  inbox: ["Messages", "消息"],
  dismiss: ["Mark as read", "标为已读"],
  jobs: ["Scheduled", "定时任务"],
  noJobs: ["Nothing yet. Try “Warn me whenever frost is coming”.", "暂无任务。可以试试“有霜冻提前告诉我”。"],
  next: [(when) => `Next: ${when}`, (when) => `下次：${when}`],
  watching: ["Watching", "持续关注中"],
  cancel: ["Cancel", "取消"],
  endNow: ["Do it now", "立即执行"],
  jobGone: ["That had already finished or been cancelled.", "该任务已经结束或已被取消。"],

  homeTitle: ["Where do you live?", "你住在哪里？"],
  homeHelp: ["For the weather, when you name no other place.", "问天气时如果没提地点，就按这里回答。"],
  town: ["Your town", "所在城市"],
  save: ["Save", "保存"],
  changeHome: ["Change home", "更改常住地"],
  unknownTown: [
    (town) => `I don't know “${town}”. Add its country, or try a larger town nearby.`,
    (town) => `找不到“${town}”。请加上省份或国家，或换成附近较大的城市。`,
  ],
  similarTowns: [(town) => `I don't know “${town}”. Is it one of these?`, (town) => `找不到“${town}”。是下面的地方吗？`],
  noForecast: [
    "No forecast is stored for these days. One is fetched when you ask and the device is online.",
    "还没有这几天的预报。设备联网时，提问就会自动获取。",
  ],
  dailyOnly: ["There are no hourly figures for this day.", "这一天没有逐小时数据。"],
  sample: ["Sample figures, not real weather", "示例数据，并非真实天气"],
  fetched: [(when) => `Fetched ${when}`, (when) => `获取于 ${when}`],
  partial: ["* Part of the day only", "* 仅含当天部分时段"],
  today: ["Today", "今天"],
  now: ["now", "现在"],
  temperature: ["Temperature", "气温"],
  amount: ["Precipitation", "降水量"],
  chance: ["Chance", "降水概率"],
  chart: ["Temperature and precipitation by the hour", "逐小时气温和降水"],
  sky_sun: ["Clear", "晴"],
  sky_mixed: ["Partly cloudy", "多云"],
  sky_cloud: ["Overcast", "阴"],
  sky_fog: ["Poor visibility", "能见度低"],
  sky_rain: ["Rain", "雨"],
  sky_snow: ["Snow or sleet", "雪"],
  sky_storm: ["Thunderstorm", "雷雨"],

  level: ["Level", "运行级别"],
  level_auto: ["Auto", "自动"],
  level_0: ["Full", "完整"],
  level_1: ["Lean", "精简"],
  level_2: ["Rules", "规则"],
  level_3: ["Static", "静态"],
  levelIs: [(n) => `Level ${n}`, (n) => `级别 ${n}`],
  about_0: ["The model thinks, acts and observes", "由模型思考、执行并观察"],
  about_1: ["The model acts, without thoughts", "由模型直接执行，不写思考"],
  about_2: ["Rules call the tools, without the model", "由规则调用工具，不使用模型"],
  about_3: ["Stock answers only, without tools", "只给固定回答，不调用工具"],

  board: ["Board", "设备"],
  model: ["Model", "模型"],
  model_loaded: ["Loaded", "已加载"],
  model_loading: ["Loading", "加载中"],
  model_missing: ["Missing", "未安装"],
  model_unloaded: ["Unloaded", "已卸载"],
  model_failed: ["Failed", "故障"],
  freeMemory: ["Free memory", "可用内存"],
  cpu: ["CPU", "处理器"],
  throttled: ["throttled", "已降频"],
  power: ["Power", "供电"],
  powerLow: ["Too low", "电压过低"],
  powerGood: ["Good", "正常"],
  inFlight: ["In progress", "处理中"],
  deadline: ["Deadline", "时限"],
  modelCall: ["Model call", "模型耗时"],
  uptime: ["Up for", "已运行"],

  health: ["Health", "运行状况"],
  noQuestions: ["Figures appear after the first question.", "提问之后，这里会显示统计数据。"],
  lastQuestions: [(n) => (n === 1 ? "last question" : `last ${n} questions`), (n) => `最近 ${n} 个问题`],
  answered: ["Answered", "已回答"],
  median: ["Median", "中位耗时"],
  p95: ["95% within", "95% 不超过"],
  timeAtLevel: ["Answering time by level", "各级别用时"],
  hitRates: ["Cache hits", "缓存命中率"],
  cache_result: ["Results", "结果"],
  cache_step: ["Steps", "步骤"],
  cache_tool: ["Tools", "工具"],
  stepsPerRun: ["Steps in a run", "每次运行的步数"],
  tool: ["Tool", "工具"],
  calls: ["Calls", "调用"],
  success: ["Success", "成功率"],
  step_limit: [(n) => `Runs that hit the step limit: ${n}`, (n) => `${n} 次运行达到步数上限`],
  failing_tool: [(n, tool) => `${tool} is under 95% success`, (n, tool) => `${tool} 的成功率低于 95%`],
  slow_call: [(n, tool) => `Calls to ${tool} over 2 s: ${n}`, (n, tool) => `${tool} 有 ${n} 次调用超过 2 秒`],
};

// The daemon gives its reasons in English. The Chinese page says where to find one that is not listed here.
const REASONS = [
  [/^The board is keeping up.*/, "设备运行正常。"],
  [/^The strain is over.*/, "负载已回落，正在恢复。"],
  [/^It was set by this box.*/, "级别由本机设定。"],
  [/^It was set by the fleet.*/, "级别由集群设定。"],
  [/^Only (\d+) MB of memory.*/, "可用内存只剩 $1 MB，模型已卸载。"],
  [/^Memory is short.*/, "内存不足，模型已卸载。"],
  [/^The supply voltage.*/, "供电电压过低，请更换功率更大的电源。"],
  [/^The CPU is at (\d+).*/, "处理器温度达到 $1 °C。"],
  [/^The firmware is throttling.*/, "固件正在给处理器降频。"],
  [/^Questions wait ([\d.]+) s even.*/, "即使使用规则，问题也要等待 $1 秒。"],
  [/^Questions wait ([\d.]+) s for.*/, "问题需要等待模型 $1 秒。"],
  [/^The model takes ([\d.]+) s, against its usual ([\d.]+).*/, "模型耗时 $1 秒，平时为 $2 秒。"],
  [/^No model is built.*/, "尚未安装模型，请运行 edge-agent model pull。"],
  [/^The model's process (died|hung).*/, "模型进程已停止，正在重启。"],
  [/^The daemon was too busy.*/, "服务太忙，没能及时处理这个问题，所以给了固定回答。"],
  [/^The daemon is stopping.*/, "服务正在停止。"],
];

let chinese = false;

export const isChinese = () => chinese;
export const language = () => (chinese ? "zh" : "en");
export const locale = () => (chinese ? "zh-CN" : "en-GB");

export function speak(language) {
  chinese = language.startsWith("zh");
  document.documentElement.lang = chinese ? "zh-CN" : "en";
}

export function say(key, ...values) {
  const phrase = PHRASES[key]?.[+chinese] ?? key;
  return typeof phrase === "function" ? phrase(...values) : phrase;
}

export const sayOr = (key, fallback) => say(key in PHRASES ? key : fallback);

/** A reply goes to the agent in the language of its question, whatever the page's. */
export const sayIn = (tongue, key) => PHRASES[key][+(tongue === "zh")];

export function reason(english, fallback) {
  if (!chinese) return english;
  const known = REASONS.find(([pattern]) => pattern.test(english));
  return known ? english.replace(...known) : say(fallback);
}

/** Providers' names, addresses and licences stay as they are. */
export function credit(english) {
  if (!chinese) return english;
  return english.replace(/[^;]*air quality from[^;]*/g, " 空气质量来自 CAMS")
    .replace(/Weather data (?:provided )?by /g, "天气数据来自 ")
    .replace(/Summarised from (.+?)'s data/g, "根据 $1 的数据汇总");
}

export const moment = (time) =>
  new Date(time).toLocaleString(locale(), { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });

export function duration(ms) {
  if (ms == null) return "–";
  const units = [[864e5, "d", "天"], [36e5, "h", "小时"], [6e4, "min", "分钟"], [1e3, "s", "秒"], [1, "ms", "毫秒"]];
  const [size, ...names] = units.find(([size]) => ms >= size) ?? units.at(-1);
  return `${+(ms / size).toFixed(ms / size < 10 && size <= 1e3 ? 1 : 0)} ${names[+chinese]}`;
}

/** Rounded down, so that a tool with failures never shows 100%. */
export const percent = (share) => (share == null ? "–" : `${Math.floor(100 * share + 1e-9)}%`);
