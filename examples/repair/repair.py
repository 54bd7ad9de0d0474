"""Device repair: read the error code, try a calibration, then request a part. The devices are sample data.

edge-agent ask --yes --tools examples/repair/repair.py "Repair device D-200"
"""

from edge_agent import Context, Pack, Result, Rule, tool

DEVICES = {
    "D-100": {"error_code": "E11", "fault": "sensor drift", "part": "SN-11", "calibrates": True},
    "D-200": {"error_code": "E42", "fault": "worn motor", "part": "MT-42", "calibrates": False},
    "D-300": {"error_code": "E07", "fault": "cracked lens", "part": "LN-07", "calibrates": False},
}
CHINESE = {"sensor drift": "传感器漂移", "worn motor": "电机磨损", "cracked lens": "镜头开裂"}
STATE = {"calibrations": {}, "part_requests": {}}


def said(context: Context, **wordings: str) -> str:
    return wordings[context.language]


def device_exists(device_id: str, context: Context) -> str | None:
    en, zh = f"There is no device {device_id}. Check its label.", f"没有设备 {device_id}，请核对铭牌。"
    return None if device_id.upper() in DEVICES else said(context, en=en, zh=zh)


def part_exists(part: str, context: Context) -> str | None:
    is_known = any(device["part"] == part.upper() for device in DEVICES.values())
    return None if is_known else said(context, en=f"There is no part {part}.", zh=f"没有配件 {part}。")


@tool(read_only=True, checks=[device_exists], keywords=("fault", "wrong", "错误码", "故障"))
def read_error_code(device_id: str, context: Context) -> Result:
    """Read the error code of a device."""
    code, fault, part = (DEVICES[device_id.upper()][key] for key in ("error_code", "fault", "part"))
    en, zh = f"{device_id} shows {code}: {fault}.", f"{device_id} 的错误码是 {code}：{CHINESE[fault]}。"
    return Result({"error_code": code, "fault": fault, "part": part}, said(context, en=en, zh=zh))


# Longer than the deadline for a whole answer, which therefore waits for it.
@tool(timeout_s=15, checks=[device_exists], keywords=("校准",))
def calibrate_device(device_id: str, context: Context) -> Result:
    """Calibrate a device."""
    STATE["calibrations"][device_id.upper()] = STATE["calibrations"].get(device_id.upper(), 0) + 1
    passed = DEVICES[device_id.upper()]["calibrates"]
    status, in_chinese = ("passed", "成功") if passed else ("failed", "失败")
    text = said(context, en=f"The calibration of {device_id} {status}.", zh=f"{device_id} 校准{in_chinese}。")
    # The verdict is what "if that fails" goes by.
    return Result({"status": status}, text, verdict=passed)


@tool(
    checks=[part_exists],
    keywords=("order", "spare", "replacement", "申请", "配件", "零件"),
    say={"en": "I requested part {part}.", "zh": "已申请配件 {part}。"},
)
def request_part(part: str) -> None:
    """Request a spare part by its number."""
    STATE["part_requests"][part.upper()] = STATE["part_requests"].get(part.upper(), 0) + 1


PACK = Pack(
    "repair",
    [read_error_code, calibrate_device, request_part],
    [
        Rule("calibrate_device", ["calibrate [device] {device_id}", "校准[一下][设备][{device_id}]"]),
        Rule("request_part", ["(request|order) [a|the] [spare] part [{part}]", "申请(配件|零件)[{part}]"]),
    ],
)
