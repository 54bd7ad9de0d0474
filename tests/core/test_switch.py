import pytest

from edge_agent.base import notices
from edge_agent.core.ladder.switch import LevelSwitch
from edge_agent.errors import EdgeAgentError


def test_the_default_is_auto_and_creates_nothing(settings, home):
    switch = LevelSwitch(settings)
    assert (switch.get(), switch.describe()) == (None, "the default")
    assert not home.exists()


def test_a_change_reaches_a_running_switch_and_a_later_one(settings):
    running, command = LevelSwitch(settings), LevelSwitch(settings)
    for level in (2, 0, None, 3):
        command.set(level)
        assert running.get() == level
    later = LevelSwitch(settings)
    assert (later.get(), later.describe()) == (3, "set by this box")


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00\x81", b"[2]", b'{"version": 1, "level": 7}', b'{"level": 1}']
)
def test_a_damaged_file_is_set_aside_and_means_auto(settings, home, content):
    switch = LevelSwitch(settings)
    switch.set(2)
    (home / "data/level.json").write_bytes(content)
    assert switch.get() is None
    assert "damaged" in notices.drain()[0]
    assert [file.read_bytes() for file in home.glob("data/level.json.damaged-*")] == [content]


def test_a_newer_format_is_refused_and_untouched(settings, home):
    switch = LevelSwitch(settings)
    switch.set(2)
    (home / "data/level.json").write_text(newer := '{"version": 2, "level": 1}')
    assert switch.get() is None
    assert "Upgrade" in notices.drain()[0]
    with pytest.raises(EdgeAgentError, match="Upgrade"):
        switch.set(0)
    assert (home / "data/level.json").read_text() == newer


def test_wrong_calls_name_the_remedy(settings):
    with pytest.raises(EdgeAgentError, match="0, 1, 2, 3 or auto"):
        LevelSwitch(settings).set(4)
    with pytest.raises(EdgeAgentError, match="fleet_url"):
        LevelSwitch(settings).set(2, fleet=True)
