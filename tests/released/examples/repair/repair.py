"""Device repair: read the error code, try a calibration, then request a part. The devices are sample data.

edge-agent ask --yes --tools examples/repair/repair.py "Repair device D-200"
"""

from edge_agent import Pack, Result, Rule, tool

DEVICES = {
    "D-100": {"error_code": "E11", "fault": "sensor drift", "part": "SN-11", "calibrates": True},
    "D-200": {"error_code": "E42", "fault": "worn motor", "part": "MT-42", "calibrates": False},
    "D-300": {"error_code": "E07", "fault": "cracked lens", "part": "LN-07", "calibrates": False},
}
STATE = {"calibrations": {}, "part_requests": {}}


def device_exists(device_id: str) -> str | None:
    return None if device_id.upper() in DEVICES else f"There is no device {device_id}. Check its label."


def part_exists(part: str) -> str | None:
    return None if any(d["part"] == part.upper() for d in DEVICES.values()) else f"There is no part {part}."


@tool(
    read_only=True,
    checks=[device_exists],
    keywords=("fault", "wrong", "错误码", "故障"),
    say={
        "en": "{device_id} shows {error_code}: {fault}.",
        "zh": "{device_id} 的错误码是 {error_code}：{fault}。",
    },
)
def read_error_code(device_id: str) -> dict:
    """Read the error code of a device."""
    return {key: DEVICES[device_id.upper()][key] for key in ("error_code", "fault", "part")}


# Longer than the deadline for a whole answer, which therefore waits for it.
@tool(
    timeout_s=15,
    checks=[device_exists],
    keywords=("校准",),
    say={"en": "The calibration of {device_id} {status}.", "zh": "{device_id} 的校准结果：{status}。"},
)
def calibrate_device(device_id: str) -> Result:
    """Calibrate a device."""
    STATE["calibrations"][device_id.upper()] = STATE["calibrations"].get(device_id.upper(), 0) + 1
    passed = DEVICES[device_id.upper()]["calibrates"]
    # The verdict is what "if that fails" goes by.
    return Result({"status": "passed" if passed else "failed"}, verdict=passed)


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
