import json
import stat

import pytest
from support import NOW, cli

from edge_agent.cli import COMMANDS, main


def run(capsys, *words):
    capsys.readouterr()
    status = main([str(word) for word in words])
    return status, *capsys.readouterr()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_batch_is_answered_in_order_however_it_was_saved(aarhus, capsys, tmp_path, encoding):
    rows = [
        {"Text": "Rain tomorrow?", "now": NOW, "session": 1},
        {"text": "那后天呢", "now": NOW, "session": 1},
        {"text": ""},
    ]
    (tmp_path / "batch").write_bytes(
        "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode(encoding)
    )
    _, out, _ = run(capsys, "ask", "--batch", tmp_path / "batch", "--level", 2)
    answers = [json.loads(line) for line in out.splitlines()]
    assert [(a["verdict"], a["language"]) for a in answers] == [(True, "en"), (False, "zh"), (None, "en")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[1]", "JSON object"),
        ("{}", '"text"'),
        ('{"text": 5}', "string"),
        ('{"text": "a", "now": "soon"}', "ISO"),
    ],
)
def test_a_bad_batch_line_is_named_before_anything_runs(capsys, tmp_path, line, cause):
    (tmp_path / "batch").write_text('{"text": "hello"}\n' + line)
    status, out, err = run(capsys, "ask", "--batch", tmp_path / "batch")
    assert (status, out) == (1, "")
    assert "line 2" in err
    assert cause in err


def test_trace_shows_the_steps(aarhus, capsys):
    _, out, _ = run(capsys, "ask", "Rain tomorrow?", "--now", NOW, "--level", 2, "--trace")
    assert 'weather{"when": ["tomorrow"]}' in out
    assert "level 2 (rules)" in out


def test_chat_keeps_context(aarhus):
    lines = cli(
        "chat", "--now", NOW, "--level", 2, stdin="Will it rain tomorrow?\n\nAnd Tuesday?\nexit\n"
    ).stdout.splitlines()
    assert [line.split(",")[0] for line in lines] == ["Yes", "No"]


def test_config_keeps_comments_hides_keys_and_is_private(home, capsys):
    home.mkdir()
    (home / "settings.toml").write_text("# mine\nMax-Steps = 5\n")
    assert run(capsys, "config", "set", "model_api_key", "s3cret")[0] == 0
    assert run(capsys, "config", "get", "max_steps")[1] == "5\n"
    assert "s3cret" not in run(capsys, "config")[1]
    assert "# mine" in (home / "settings.toml").read_text()
    assert stat.S_IMODE((home / "settings.toml").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (("config", "set", "hom", "Oslo"), "'home'"),
        (("config", "set", "home", "Qwxzville"), "no place"),
        (("config", "set", "units", "furlongs"), "metric"),
        (("config", "set", "max_steps", "0"), "above 0"),
        (("ask",), "question"),
        (("ask", "hi", "--now", "noon"), "ISO"),
        (("ask", "hi", "--model", "defalt"), "'default'"),
        (("ask", "hi", "--model", "gone.gguf"), "no model file"),
        (("ask", "hi", "--tools", "gone.py"), "gone.py"),
    ],
)
def test_a_wrong_call_names_the_remedy_and_changes_nothing(home, capsys, words, remedy):
    status, _, err = run(capsys, *words)
    assert status == 1
    assert remedy in err
    assert not (home / "settings.toml").exists()


@pytest.mark.parametrize(
    ("content", "status", "says"),
    [
        ('hoem = "Oslo"', 0, "Did you mean 'home'"),
        ("[wether]\nx = 1", 0, "Did you mean 'weather'"),
        ("home = Oslo", 1, "line 1"),
        ("version = 2", 1, "Upgrade"),
        ('max_steps = "many"', 1, "max_steps"),
    ],
)
def test_faults_in_the_settings_file(home, capsys, content, status, says):
    home.mkdir()
    (home / "settings.toml").write_text(content)
    found, _, err = run(capsys, "ask", "hello", "--level", 2)
    assert found == status
    assert says in err


def test_a_bad_value_can_be_mended_from_the_command_line(home, capsys):
    home.mkdir()
    (home / "settings.toml").write_text('max_steps = "many"')
    assert run(capsys, "config", "unset", "max_steps")[:2] == (0, "max_steps = 8\n")


def test_completion_covers_every_command(capsys):
    script = run(capsys, "completion", "bash")[1]
    assert all(command in script for command in COMMANDS)
    assert "--no-cache" in script


def test_json_stays_json_in_an_ascii_locale(aarhus):
    done = cli("ask", "High tomorrow?", "--now", NOW, "--level", 2, "--json", PYTHONIOENCODING="ascii")
    assert "21°C" in json.loads(done.stdout)["text"]
