import pytest

from edge_agent.base.files import decode
from edge_agent.errors import EdgeAgentError

TEXTS = ["门锁密码", "水泵在棚里\n", "开泵 2", "Café", "Größe: 5 m²\n"]


@pytest.mark.parametrize("text", [*TEXTS, "", "°°°°→→✓✓¤¤"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_short_text_is_read_as_it_was_written(text, encoding):
    assert decode(text.encode(encoding), "the note") == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_needs_no_mark(encoding):
    assert (
        decode("The pump 水泵\r\nis in the shed.".encode(encoding), "the note")
        == "The pump 水泵\nis in the shed."
    )


def test_a_stray_nul_does_not_make_utf_16():
    text = "The pump 水泵 is in the\0 shed.\nCafé at 5°.\n"
    assert decode(text.encode(), "the note") == text


@pytest.mark.parametrize(("text", "encoding"), list(zip(TEXTS, ["gbk"] * 3 + ["cp1252"] * 2, strict=True)))
def test_an_older_code_page_is_refused_and_not_guessed(text, encoding):
    with pytest.raises(EdgeAgentError, match="Save it as UTF-8"):
        decode(text.encode(encoding), "the note")
