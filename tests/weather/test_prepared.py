from edge_agent.base.prepared import prepared


def test_a_word_list_is_parsed_again_only_when_its_copy_is_stale_damaged_or_unwritable(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_AGENT_MODELS", str(models := tmp_path / "models"))
    source, parsed = tmp_path / "words.toml", []

    def words():
        return prepared(source, lambda table: parsed.append(table) or set(table["words"].split()))

    source.write_text('words = "rain snow"')
    assert (words(), words(), len(parsed)) == ({"rain", "snow"}, {"rain", "snow"}, 1)
    source.write_text('words = "rain hail"')
    assert words() == {"rain", "hail"}
    (copy,) = models.iterdir()
    for damaged in (copy.read_bytes().replace(b"hail", b"mail"), b""):
        copy.write_bytes(damaged)
        assert words() == {"rain", "hail"}
    monkeypatch.setenv("EDGE_AGENT_MODELS", str(source / "no folder"))
    assert words() == {"rain", "hail"}
