"""Access requests: three checks before a grant. The staff and systems are made-up sample data.

edge-agent ask --yes --tools examples/access/access.py "Give E-101 access to the wiki"
"""

from typing import Literal

from edge_agent import Context, Handoff, Pack, Result, Rule, tool

System = Literal["wiki", "payroll", "production"]
STAFF = {
    "E-101": {"employed": True, "training": "valid", "approved_for": ["wiki", "payroll"]},
    "E-102": {"employed": True, "training": "expired", "approved_for": ["wiki"]},
    "E-103": {"employed": False, "training": "valid", "approved_for": ["wiki"]},
    "E-104": {"employed": True, "training": "valid", "approved_for": ["wiki", "production"]},
}
STATE = {"access": {"E-102 wiki": True, "E-103 wiki": True}}


def said(context: Context, **wordings: str) -> str:
    return wordings[context.language]


def is_on_file(employee_id: str, context: Context) -> str | None:
    refusal = said(context, en=f"There is no employee {employee_id}.", zh=f"没有员工 {employee_id}。")
    return None if employee_id.upper() in STAFF else refusal


def is_employed(employee_id: str, context: Context) -> str | None:
    refusal = said(context, en=f"{employee_id} does not work here.", zh=f"{employee_id} 不在职。")
    return None if STAFF.get(employee_id.upper(), {}).get("employed") else refusal


def is_trained(employee_id: str, context: Context) -> str | None:
    en, zh = f"The security training of {employee_id} has expired.", f"{employee_id} 的安全培训已过期。"
    return None if STAFF[employee_id.upper()]["training"] == "valid" else said(context, en=en, zh=zh)


def is_approved(employee_id: str, system: System, context: Context) -> Handoff | None:
    if system in STAFF[employee_id.upper()]["approved_for"]:
        return None
    en, zh = (
        f"a manager must approve {system} for {employee_id}.",
        f"{employee_id} 的 {system} 权限须经理批准。",
    )
    return Handoff(said(context, en=en, zh=zh))


@tool(read_only=True, checks=[is_on_file], keywords=("培训",))
def training_record(employee_id: str, context: Context) -> Result:
    """Look up whether an employee's security training is valid."""
    training = STAFF[employee_id.upper()]["training"]
    zh = f"{employee_id} 的培训{'有效' if training == 'valid' else '已过期'}。"
    return Result(
        {"training": training}, said(context, en=f"The training of {employee_id} is {training}.", zh=zh)
    )


def grant_in_words(employee_id: str, system: System, context: Context) -> str:
    return said(
        context, en=f"give {employee_id} access to {system}", zh=f"为 {employee_id} 开通 {system} 权限"
    )


def withdrawal_in_words(employee_id: str, system: System, context: Context) -> str:
    return said(
        context, en=f"revoke {employee_id}'s access to {system}", zh=f"收回 {employee_id} 的 {system} 权限"
    )


@tool(
    checks=[is_employed, is_trained, is_approved],
    confirm=grant_in_words,
    keywords=("开通", "授予"),
    say={"en": "{employee_id} now has access to {system}.", "zh": "已为 {employee_id} 开通 {system} 权限。"},
)
def allow_access(employee_id: str, system: System) -> None:
    """Grant an employee access to a system."""
    STATE["access"][f"{employee_id.upper()} {system}"] = True


@tool(
    checks=[is_on_file],
    confirm=withdrawal_in_words,
    keywords=("revoke", "remove", "收回", "撤销"),
    say={"en": "{employee_id} has lost access to {system}.", "zh": "已收回 {employee_id} 的 {system} 权限。"},
)
def withdraw_access(employee_id: str, system: System) -> None:
    """Revoke an employee's access to a system."""
    STATE["access"].pop(f"{employee_id.upper()} {system}", None)


PACK = Pack(
    "access",
    [training_record, allow_access, withdraw_access],
    [
        Rule(
            "allow_access",
            ["(give|grant) {employee_id} access to {system}", "[给{employee_id}]开通{system}[的]权限"],
        ),
        Rule(
            "withdraw_access",
            [
                "(revoke|remove) {employee_id} access to {system}",
                "(收回|撤销)[{employee_id}的]{system}[的]权限",
            ],
        ),
    ],
)
