import json

import pytest
from support import cli

from edge_agent.cli import main

CODES = "\x1b\x07\r\x08\x7f\x9b\u202e\u2066\u200f"
SIGN = f"""
from edge_agent import EdgeAgentError, Rule, tool
from edge_agent.base import notices

@tool(read_only=True)
def sign(side: str) -> dict:
    {f"Read the sign{CODES}."!r}
    print({CODES!r})
    notices.report({CODES!r})
    if side == "back":
        raise EdgeAgentError({CODES!r})
    return {{"words": {CODES!r}}}

RULE = Rule("sign", ["read the {{side}} sign"])
"""


@pytest.fixture
def pack(tmp_path):
    (tmp_path / "sign.py").write_text(SIGN)
    return str(tmp_path / "sign.py")


def test_no_command_prints_a_code_that_steers_the_terminal(pack, capsys):
    for words in (
        ["ask", "read the front sign", "--tools", pack, "--level", "2", "--trace"],
        ["ask", "read the back sign", "--tools", pack, "--level", "2"],
        ["trace", "last"],
        ["trace", "last", "--json"],
        ["tools", "--tools", pack],
        ["ask", "hello", "--tools", CODES],
        ["config", "set", "role", CODES],
        ["config", "get", "role"],
    ):
        main(words)
        printed = "".join(capsys.readouterr())
        assert printed and set(CODES).isdisjoint(printed), words


def test_json_keeps_its_meaning(pack):
    printed = cli("ask", "read the front sign", "--tools", pack, "--level", 2, "--json").stdout
    assert set(CODES).isdisjoint(printed)
    assert CODES in json.loads(printed)["notes"]
