import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in (*ROOT.glob("edge_agent/**/*.py"), *ROOT.glob("training/**/*.py")):
        for name in re.findall(r"^ *class ([A-Z]\w*)[(:\[]", path.read_text(), re.MULTILINE):
            homes[name].append(str(path.relative_to(ROOT)))
    assert homes["Agent"] == ["edge_agent/agent.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
