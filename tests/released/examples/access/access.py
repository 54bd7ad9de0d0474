"""Access requests: three checks before a grant. The staff and systems are made-up sample data.

edge-agent ask --yes --tools examples/access/access.py "Give E-101 access to the wiki"
"""

from typing import Literal

from edge_agent import Handoff, Pack, Rule, tool

System = Literal["wiki", "payroll", "production"]
STAFF = {
    "E-101": {"employed": True, "training": "valid", "approved_for": ["wiki", "payroll"]},
    "E-102": {"employed": True, "training": "expired", "approved_for": ["wiki"]},
    "E-103": {"employed": False, "training": "valid", "approved_for": ["wiki"]},
    "E-104": {"employed": True, "training": "valid", "approved_for": ["wiki", "production"]},
}
STATE = {"access": {"E-102 wiki": True, "E-103 wiki": True}}


def is_on_file(employee_id: str) -> str | None:
    return None if employee_id.upper() in STAFF else f"There is no employee {employee_id}."


def is_employed(employee_id: str) -> str | None:
    return (
        None if STAFF.get(employee_id.upper(), {}).get("employed") else f"{employee_id} does not work here."
    )


def is_trained(employee_id: str) -> str | None:
    is_valid = STAFF[employee_id.upper()]["training"] == "valid"
    return None if is_valid else f"The security training of {employee_id} has expired."


def is_approved(employee_id: str, system: System) -> Handoff | None:
    approved = system in STAFF[employee_id.upper()]["approved_for"]
    return None if approved else Handoff(f"a manager must approve {system} for {employee_id}.")


@tool(
    read_only=True,
    checks=[is_on_file],
    keywords=("培训",),
    say={
        "en": "The training of {employee_id} is {training}.",
        "zh": "{employee_id} 的培训状态：{training}。",
    },
)
def training_record(employee_id: str) -> dict:
    """Look up whether an employee's security training is valid."""
    return {"training": STAFF[employee_id.upper()]["training"]}


@tool(
    checks=[is_employed, is_trained, is_approved],
    keywords=("开通", "授予"),
    say={"en": "{employee_id} now has access to {system}.", "zh": "已为 {employee_id} 开通 {system} 权限。"},
)
def allow_access(employee_id: str, system: System) -> None:
    """Grant an employee access to a system."""
    STATE["access"][f"{employee_id.upper()} {system}"] = True


@tool(
    checks=[is_on_file],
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
