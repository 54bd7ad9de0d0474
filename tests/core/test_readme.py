"""The manual's links lead somewhere, and the README's tool runs as shown."""

import re
import shlex
from pathlib import Path

import pytest
from support import cli

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "models" / "README.md"]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readmes_tool_answers_through_the_model(aarhus, model_path, tmp_path, monkeypatch):
    readme = (ROOT / "README.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("garden.py").write_text(re.search(r"(?s)```python\n(.*?)```", readme)[1])
    command, printed = re.search(r"\$ edge-agent (ask --tools .*)\n(.*)", readme).groups()
    output = cli(*shlex.split(command), "--trace").stdout
    assert "by model" in output
    assert output.splitlines()[-1] == printed
