import json
import os
import stat
import subprocess
import sys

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
    assert 'weather{"when": ["tomorrow"]' in out
    assert "level 2 (rules)" in out


def test_chat_keeps_context(aarhus):
    lines = cli(
        "chat", "--now", NOW, "--level", 2, stdin="Will it rain tomorrow?\n\nAnd Tuesday?\nexit\n"
    ).stdout.splitlines()
    assert [line.split(",")[0] for line in lines] == ["Yes", "No"]


def test_setting_the_home_says_when_one_from_chat_wins(capsys):
    assert run(capsys, "config", "set", "home", "Oslo")[2] == ""
    run(capsys, "ask", "I live in Bergen", "--level", 2)
    assert "you live in Bergen" in run(capsys, "config", "set", "home", "Oslo")[2]
    run(capsys, "memory", "forget", "home")
    assert run(capsys, "config", "set", "home", "Oslo")[2] == ""


def test_setting_a_contact_tells_of_met_norways_terms(capsys):
    assert "machine-written" in run(capsys, "config", "set", "weather.contact", "owner@example.org")[2]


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
        (("config", "set", "deadline_s", "1e30"), "at most"),
        (("config", "set", "max_replans", "-1"), "0 or more"),
        (("config", "set", "model", "defalt"), "'default'"),
        (("config", "set", "model", "gone.gguf"), "does not exist"),
        (("config", "set", "fleet_url", "hub"), "redis://"),
        (("config", "set", "packs", "[[]]"), "string"),
        (("config", "set", "notes", "~no-such-user/notes"), "does not exist"),
        (("config", "set", "role", "caf\udce9"), "UTF-8"),
        (("level", "--fleet"), "needs a level"),
        (("serve", "--port", "99999"), "65535"),
        (("ask", "hi", "--tools", "x" * 300), "too long"),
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
        ('[traces]\nhome = "Oslo"', 0, "above the first table"),
        ("[weather]\nhot = 25", 0, "Did you mean 'weather.hot_c'"),
        ("[weather]\ntimeout_s = 99", 1, "weather.timeout_s"),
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


def test_bad_values_and_names_can_be_mended_one_at_a_time(home, capsys):
    home.mkdir()
    (home / "settings.toml").write_text('max_steps = "many"\ncache_mb = 0\nhoem = "Oslo"\nserver = 3\n')
    status, out, err = run(capsys, "config", "unset", "max_steps")
    assert (status, out) == (0, "max_steps = 8\n") and "cache_mb" in err
    assert "must be a table" in run(capsys, "config", "set", "server.port", 80)[2]
    for words in (("unset", "hoem"), ("unset", "server"), ("set", "cache_mb", 9)):
        assert run(capsys, "config", *words)[0] == 0
    assert (home / "settings.toml").read_text() == "cache_mb = 9\n"


def test_a_packs_own_table_is_listed_and_the_pack_runs_once(capsys, tmp_path):
    (pack := tmp_path / "barrel.py").write_text(
        "from dataclasses import make_dataclass\n"
        "from edge_agent import Faq, Pack\n"
        "print('loading')\n"
        "Barrel = make_dataclass('Barrel', [('litres', int, 200)])\n"
        "PACK = Pack('barrel', faq=[Faq(['Barrel?'], 'Yes.')], settings=Barrel)\n"
    )
    run(capsys, "config", "set", "packs", pack)
    assert run(capsys, "config", "set", "barrel.litres", 300) == (0, "barrel.litres = 300\n", "loading\n")
    _, out, err = run(capsys, "config")
    assert out.endswith("barrel.litres = 300\n") and err == "loading\n"


def test_a_packs_password_is_hidden_and_its_pin_number_is_not(capsys, tmp_path):
    (pack := tmp_path / "gate.py").write_text(
        "from dataclasses import make_dataclass\n"
        "from edge_agent import Faq, Pack\n"
        "Gate = make_dataclass('Gate', [('password', str, 'sesame'), ('relay_pin', int, 17)])\n"
        "PACK = Pack('gate', faq=[Faq(['Gate?'], 'Yes.')], settings=Gate)\n"
    )
    run(capsys, "config", "set", "packs", pack)
    assert run(capsys, "config")[1].endswith("gate.password = (hidden)\ngate.relay_pin = 17\n")


def test_an_owners_tool_with_a_built_in_name_is_listed_as_confirmed(capsys, tmp_path):
    (pack := tmp_path / "oven.py").write_text(
        "from edge_agent import tool\n@tool\ndef timer(minutes: int): ..."
    )
    listed = json.loads(run(capsys, "tools", "--tools", pack, "--json")[1])["tools"]
    effects = {tool["name"]: tool["effect"] for tool in listed}
    assert (effects["timer"], effects["remind"]) == ("changes, once confirmed", "changes")


def test_a_file_that_a_pack_leaves_open_is_written_out_at_exit(tmp_path):
    (pack := tmp_path / "diary.py").write_text(
        "from edge_agent import Faq\n"
        "LOG = open(__file__ + '.log', 'w')\n"
        "def note(text): LOG.write(text)\n"
        "note('opened')\n"
        "ENTRY = Faq(['Diary?'], 'Yes.')\n"
    )
    cli("ask", "Diary?", "--tools", pack, "--level", 3)
    assert (tmp_path / "diary.py.log").read_text() == "opened"


def test_a_cached_answer_imports_none_of_the_reasoning(aarhus, capsys):
    words = ("ask", "Will it rain tomorrow?", "--now", NOW, "--level", 2)
    answer = run(capsys, *words)[1]
    again = cli(*words, PYTHONVERBOSE="1")
    assert again.stdout == answer and "import 'edge_agent.core.turn'" in again.stderr
    for module in ("core.working", "reasoning.solving", "weather.answers", "weather.places"):
        assert f"import 'edge_agent.{module}'" not in again.stderr


def test_a_linked_settings_file_stays_linked(home, capsys, tmp_path):
    home.mkdir()
    (real := tmp_path / "dotfile.toml").touch()
    (home / "settings.toml").symlink_to(real)
    run(capsys, "config", "set", "units", "metric")
    assert real.read_text() == 'units = "metric"\n'


def test_a_model_file_is_found_again_from_another_folder(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.gguf").touch()
    run(capsys, "config", "set", "model", "own.gguf")
    assert run(capsys, "config", "get", "model")[1] == f"{tmp_path / 'own.gguf'}\n"


def test_a_leading_minus_starts_a_number_and_not_a_flag(capsys):
    assert "-33.9" in run(capsys, "config", "set", "home", "-33.9,151.2")[1]
    assert run(capsys, "ask", "-5+3", "--level", 2)[1].endswith("= -2\n")


@pytest.mark.parametrize(("words", "says"), [(["cache"], "clear"), (["ask", "hi", "--lev", "2"], "--lev")])
def test_a_missing_action_shows_the_choices_and_flags_are_not_guessed(capsys, words, says):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    assert says in capsys.readouterr().err


def test_what_a_tool_prints_stays_out_of_the_json(capsys, tmp_path):
    (pack := tmp_path / "tank.py").write_text(
        "from edge_agent import Rule, tool\n"
        "@tool(read_only=True)\n"
        "def tank() -> int:\n"
        "    'Read the tank.'\n"
        "    print('gurgle')\n"
        "    return 7\n"
        "RULE = Rule('tank', ['tank'])\n"
    )
    _, out, err = run(capsys, "ask", "tank", "--tools", pack, "--level", 2, "--json")
    assert json.loads(out)["steps"][0]["observation"] == 7 and err == "gurgle\n"


def test_closed_and_full_streams_give_no_traceback():
    def piped(*words, **streams):
        environment = os.environ | {"PYTHONUNBUFFERED": "", "PYTHONIOENCODING": "utf-8:strict"}
        command = [sys.executable, "-m", "edge_agent", *words]
        done = subprocess.run(command, stderr=subprocess.PIPE, env=environment, **streams)
        return done.returncode, done.stderr.decode()

    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as unread, os.fdopen(os.open("/dev/full", os.O_WRONLY), "w") as full:
        assert piped("level", stdout=unread) == piped("--help", stdout=unread) == (141, "")
        status, err = piped("level", stdout=full)
    assert status == 1 and err.startswith("edge-agent: No space left") and err.count("\n") == 1
    assert piped("ask", "--batch", "-", preexec_fn=lambda: os.close(0)) == (0, "")
    assert piped("chat", "--level", "3", input=b"\xe5\x8c hello\n", stdout=subprocess.DEVNULL)[0] == 0


def test_completion_covers_every_command(capsys):
    script = run(capsys, "completion", "bash")[1]
    assert all(command in script for command in COMMANDS)
    assert "--no-cache" in script


def test_json_stays_json_in_an_ascii_locale(aarhus):
    done = cli("ask", "High tomorrow?", "--now", NOW, "--level", 2, "--json", PYTHONIOENCODING="ascii")
    assert "21°C" in json.loads(done.stdout)["text"]


def test_a_write_clears_what_a_killed_writer_left_and_spares_a_live_ones(capsys, home):
    with subprocess.Popen(["true"]) as ended:
        pass
    home.mkdir(exist_ok=True)
    dead, live = (home / f".settings.toml.{pid}-1.partial" for pid in (ended.pid, os.getppid()))
    dead.touch()
    live.touch()
    assert run(capsys, "config", "set", "deadline_s", 9)[0] == 0
    assert list(home.glob("*.partial")) == [live]
