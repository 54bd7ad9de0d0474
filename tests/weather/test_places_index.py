"""Building and repairing the place index, from a small list of towns and the top of each table."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import pytest

from edge_agent.base.paths import Paths
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.places import Places, build_index, sources

TOWN = {
    "name": "Brace {ville}",
    "latitude": 59.9,
    "longitude": 10.7,
    "countrycode": "NO",
    "population": 5000,
    "timezone": "Europe/Oslo",
    "admin1code": "12",
    "alternatenames": [],
}


@pytest.fixture
def towns(tmp_path, monkeypatch):
    path, real = tmp_path / "cities1000.json", sources._geonames_file
    path.write_text(json.dumps({"1": TOWN, "2": TOWN | {"name": "Otherton", "latitude": 61.0}}))
    monkeypatch.setattr(sources, "_geonames_file", lambda name: path if name == "cities1000" else real(name))
    return path


@pytest.fixture
def paths(tmp_path, towns, monkeypatch):
    whole = sources.table
    monkeypatch.setattr(sources, "table", lambda name: islice(whole(name), 300))
    return replace(Paths.from_environment(), models=tmp_path / "my models?")


def otherton(paths):
    return Places(paths).resolve("Otherton").place.lat


@pytest.mark.parametrize("chunk_chars", [1, 7, 4096])
def test_towns_are_streamed_wherever_the_chunks_end(towns, monkeypatch, chunk_chars):
    monkeypatch.setattr(sources, "_CHUNK_CHARS", chunk_chars)
    assert list(sources.towns()) == list(json.loads(towns.read_text()).values())


def test_the_index_is_built_at_first_use_and_only_once(paths, capsys):
    Places(paths)
    assert not paths.models.exists()
    assert otherton(paths) == otherton(paths) == 61
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda raw: b"", lambda raw: raw[: len(raw) // 2], lambda raw: raw[:4096].ljust(len(raw), b"x")],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_index_is_rebuilt(paths, damage):
    path = build_index(paths)
    path.write_bytes(damage(path.read_bytes()))
    assert otherton(paths) == 61


def test_new_tables_rebuild_the_index(paths, towns, monkeypatch):
    build_index(paths)
    towns.write_text(towns.read_text().replace("61.0", "62.0"))
    assert otherton(paths) == 61
    monkeypatch.setattr(sources, "fingerprint", lambda: 12345)
    assert otherton(paths) == 62


def test_of_two_builders_one_does_the_work(paths):
    logs = [], []
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda log: build_index(paths, log.append), logs))
    assert sorted(map(bool, logs)) == [False, True]
    assert otherton(paths) == 61


def test_a_killed_builder_leaves_nothing_in_the_way(paths):
    command = [sys.executable, "-m", "edge_agent.weather.places"]
    environment = os.environ | {"EDGE_AGENT_MODELS": str(paths.models)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as builder:
        assert b"Indexing" in builder.stderr.readline()
        time.sleep(0.1)
        builder.kill()
    assert not list(paths.models.glob("*.sqlite"))
    assert otherton(paths) == 61
    assert not list(paths.models.glob("*.partial"))


def test_a_cut_list_of_towns_is_refused(paths, towns):
    towns.write_text(towns.read_text()[:-20])
    with pytest.raises(EdgeAgentError, match="Reinstall"):
        build_index(paths)
    assert not list(paths.models.glob("*.sqlite"))


def test_a_folder_that_cannot_be_made_gets_a_remedy(paths):
    paths.models.write_text("a file is in the way")
    with pytest.raises(EdgeAgentError, match="EDGE_AGENT_MODELS"):
        otherton(paths)
