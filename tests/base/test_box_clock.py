import time
from datetime import UTC, datetime

from edge_agent.base.clock import looks_wrong


def test_an_earlier_year_may_be_replayed_but_is_never_the_boxs_own(monkeypatch):
    earlier = datetime(2019, 2, 14, tzinfo=UTC)
    assert looks_wrong(earlier.replace(year=1970)) and not looks_wrong(earlier)
    assert not looks_wrong(datetime.now(UTC))
    monkeypatch.setattr(time, "time", earlier.timestamp)
    assert looks_wrong(earlier)
