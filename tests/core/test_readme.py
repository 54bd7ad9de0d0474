"""The manual's examples run, and its references match the code."""

import argparse
import json
import re
import shlex
from pathlib import Path

import pytest
from support import cli

import edge_agent
from edge_agent import Agent
from edge_agent.api.app import ROUTES
from edge_agent.base import notices
from edge_agent.base.settings import General, Settings, hints_of
from edge_agent.cli import build_parser
from edge_agent.core.assembly import check_tables, configurable, tables

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "models" / "README.md"]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def doc(name):
    return (ROOT / "docs" / name).read_text()


def section(name, heading):
    return re.search(rf"(?ms)^## {heading}\n(.*?)(?=^## |\Z)", doc(name))[1]


def first_cells(text):
    """The code in the first column of the tables in `text`."""
    return re.findall("`(.+?)`", " ".join(re.findall(r"(?m)^\| (`(?!edge-agent).*?) \|", text)))


def blocks(page, *languages):
    return re.findall(rf"(?ms)^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text())


def flags_by_command(parser, command=""):
    flags = {flag for action in parser._actions for flag in action.option_strings} - {"-h", "--help"}
    found = {command: flags}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                found |= flags_by_command(inner, f"{command} {name}".strip())
    return found


@pytest.fixture(scope="module")
def commands():
    return flags_by_command(build_parser())


def defaults(settings):
    shapes = {"": General} | {f"{name}.": shape for name, shape in tables(configurable(settings)).items()}
    return {prefix + key: value for prefix, shape in shapes.items() for key, value in vars(shape()).items()}


def command_and_flags(line):
    """The lower-case words that a line starts with, and its flags."""
    return re.match(r"(?:[a-z]+\b ?)*", line)[0].strip(), set(re.findall(r"(?<![\w-])--[a-z-]+", line))


def assert_exists(line, commands):
    words, flags = command_and_flags(line)
    command = max((c for c in commands if f"{words} ".startswith(f"{c} ") or not c), key=len)
    has_actions = any(other.startswith(f"{command} ".lstrip()) and other != command for other in commands)
    assert words == command or not has_actions, line
    assert flags <= {"--help", *commands[command]}, line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@every_page
def test_commands_settings_targets_and_files_that_a_page_names_exist(page, commands, settings):
    text, known = page.read_text(), defaults(settings)
    for line in re.findall(r"`edge-agent ([^`]+)`", text):
        assert_exists(line, commands)
    for line in re.findall(
        r"(?m)(?:^|^\$ |&& )edge-agent ((?:(?! [>|&]).)*)", "".join(blocks(page, "sh", "console"))
    ):
        build_parser().parse_args(shlex.split(line, comments=True))
    assert set(re.findall(r"config (?:set|get|unset) ([a-z][\w.]*)", text)) <= known.keys()
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"(?m)(?:`|^|^sudo )make ([a-z-]+)(?=`|$|  | [A-Z]+=)", text)) <= set(targets)
    for path in re.findall(r"(?<![\w/])(?:benchmarks|examples|scripts|tests)/[\w/.-]*\w", text):
        assert (ROOT / path).exists()


def test_commands_that_messages_name_exist(commands):
    sources = (file for file in (ROOT / "edge_agent").rglob("*") if file.suffix in (".py", ".toml", ".js"))
    named = [line for file in sources for line in re.findall(r"[`“]edge-agent (.+?)[`”]", file.read_text())]
    assert named
    for line in named:
        assert_exists(line, commands)


def test_pages_that_the_code_names_exist():
    files = [file for folder in ("edge_agent", "scripts") for file in (ROOT / folder).rglob("*")]
    source = "".join(file.read_text() for file in files if file.suffix in (".py", ".toml"))
    named = re.findall(r"\bdocs/[\w-]+\.md", source)
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_command_reference_is_complete(commands):
    listed = dict(map(command_and_flags, first_cells(section("interface.md", "Commands"))))
    groups = {command.split()[0] for command in commands if " " in command}
    assert listed == {command: flags for command, flags in commands.items() if command not in groups}


def test_the_settings_reference_is_complete(settings):
    from edge_agent.tools.mcp.session import McpServer

    rows = re.findall(r"(?m)^\| `([a-z_.]+)` \| (?:`(.+?)`)? ?\| \S.* \|$", doc("settings.md"))
    listed = {key: json.loads(default) if default else None for key, default in rows}
    assert listed == {
        key: None if value in ("", [], {}) else value for key, value in defaults(settings).items()
    }
    assert set(first_cells(section("tools.md", "MCP servers"))) == set(hints_of(McpServer))


def test_the_public_names_routes_and_variables_are_documented():
    assert sorted(first_cells(section("interface.md", "Python"))) == sorted(edge_agent.__all__)
    routes = re.findall(r"`(?:GET|PUT|POST|DELETE) (/\S*)`", section("interface.md", "Routes"))
    assert set(routes) == {route.path for route in ROUTES} - {"/page/{name}"}
    source = "".join(file.read_text() for file in (ROOT / "edge_agent").rglob("*.py"))
    assert set(re.findall(r"EDGE_AGENT_\w+", source)) == set(
        re.findall(r"EDGE_AGENT_\w+", doc("settings.md"))
    )


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, aarhus):
    for code in blocks(page, "python"):
        exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.name)
def test_settings_and_faq_examples_load_without_complaint(page, home):
    home.mkdir()
    for content in blocks(page, "toml"):
        if content.startswith("[[faq]]"):
            (home / "faq.toml").write_text(content)
            Agent().close()
        elif "[activity." in content:
            (home / "activities.toml").write_text(content)
            with Agent() as agent:
                assert agent.run("Can I open the hives tomorrow?", level=2).notes == ()
        elif not content.startswith("[["):
            (home / "settings.toml").write_text(content)
            settings = Settings.load()
            check_tables(settings, configurable(settings))
        assert notices.drain() == []


@pytest.mark.parametrize("name", ["README.md", "docs/tools.md", "docs/planning.md"])
def test_a_pages_tool_answers_as_shown(name, aarhus, model_path, tmp_path, monkeypatch):
    page = ROOT / name
    command, printed = re.search(
        r"(?s)\$ edge-agent (ask --tools .*?)\n(.*?)(?:```|\$ )", page.read_text()
    ).groups()
    words = shlex.split(command)
    monkeypatch.chdir(ROOT)
    if not Path(words[2]).exists():
        monkeypatch.chdir(tmp_path)
        Path(words[2]).write_text(blocks(page, "python")[0])
    answer = json.loads(cli(*words, "--json").stdout)
    assert (answer["text"], answer["level"]) == (printed.strip(), 0)
