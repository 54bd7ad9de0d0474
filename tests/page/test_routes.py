import httpx
import pytest
from support import NOW


@pytest.fixture
def http(serve):
    with httpx.Client(base_url=serve()[0], timeout=60, trust_env=False, verify=False) as client:
        yield client


def test_only_the_pages_own_files_are_served_under_a_strict_policy(http):
    page = http.get("/")
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert http.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    assert http.get("/page/app.js").headers["content-type"].startswith("text/javascript")
    for name in ("..%2Fchart.py", "%2E%2E", "chart.py", "a%00.js"):
        assert http.get(f"/page/{name}").status_code == 404


def test_the_meteogram_has_the_stored_figures_and_leaves_the_rest_unknown(http):
    chart = http.get("/v1/meteogram", params={"now": NOW}).json()
    tomorrow, last = chart["days"][1], chart["days"][-1]
    assert (tomorrow["date"], tomorrow["temp_max_c"], tomorrow["precip_mm"]) == ("2026-07-27", 21, 9)
    assert last["temp_max_c"] is last["precip_mm"] is chart["hours"][-1]["precip_mm"] is None
    hours = [hour for hour in chart["hours"] if hour["time"].startswith("2026-07-27")]
    assert sum(hour["precip_mm"] for hour in hours) == 9 and hours[15]["temp_c"] == 21
    assert chart["days"][4]["temp_max_c"] is None, "one hour at midnight is not that day's high"
    assert chart["place"]["timezone"] == "Europe/Copenhagen" and "Open-Meteo" in chart["attribution"]


def test_the_meteogram_moves_to_the_day_and_place_asked_for(http):
    past = http.get("/v1/meteogram", params={"now": "2026-09-01T09:00Z", "day": "2026-07-28"}).json()
    assert past["days"][0]["temp_min_c"] == 16
    elsewhere = http.get("/v1/meteogram", params={"place": "上海", "now": NOW}).json()
    assert (elsewhere["place"]["names"]["en"], elsewhere["days"]) == ("Shanghai", [])
    for wrong in ({"place": "Qqxzzyw"}, {"day": "soon"}, {"day": "9999-12-31"}, {"now": "0001-01-01"}):
        assert http.get("/v1/meteogram", params=wrong).status_code == 400


def test_stats_include_what_is_not_written_yet(http):
    for _ in range(2):
        http.post("/v1/ask", json={"text": "Will it rain tomorrow?", "now": NOW, "level": 2})
    stats = http.get("/v1/stats").json()
    assert (stats["questions"], stats["caches"]["result"]["rate"]) == (2, 0.5)
    assert stats["tools"]["weather"]["calls"] == 1 and stats["caches"]["step"]["rate"] is None


def test_the_meteogram_rounds_as_answers_do_and_holds_the_whole_period(http):
    asked = {"now": "2026-07-21T09:00+02:00", "day": "2026-07-27", "last_day": "2026-07-28"}
    day = http.get("/v1/meteogram", params=asked | {"temperature": "F", "depth": "in"}).json()["days"][0]
    assert day["shown"] == {"temp_min_c": 57, "temp_max_c": 70, "precip_mm": "0.35 in"}


def test_only_a_known_town_becomes_the_home(http):
    for town, home in (("Qqxzzyw", "Europe/Copenhagen"), ("Leeds", "Europe/London")):
        assert (http.put("/v1/home", json={"place": town}).json()["place"] or "Qqxzzyw").startswith(town)
        assert http.get("/v1/meteogram").json()["place"]["timezone"] == home
    for wrong in ({}, {"place": ""}, {"place": 5}, {"place": "x" * 201}):
        assert http.put("/v1/home", json=wrong).status_code == 400
