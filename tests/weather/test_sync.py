"""Fetching over real HTTP, from a loopback server that also stalls, truncates and refuses."""

import gzip
import json
import logging
import shutil
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat
from weather import replies
from weather.asking import Asker
from weather.replies import BERGEN, at, between, decade, load, met, open_meteo, steady

from edge_agent.base import notices
from edge_agent.base.database import Database
from edge_agent.base.settings import Settings
from edge_agent.cli import main
from edge_agent.errors import EdgeAgentError
from edge_agent.weather.providers import http
from edge_agent.weather.station import Station

FORECAST, AIR, ARCHIVE = "/v1/forecast", "/v1/air-quality", "/v1/archive"
MET, OWM = "/weatherapi/locationforecast/2.0/complete", "/data/2.5/forecast"
KEY = "k3y-of-the-owner"
JWT = {"qweather_key_file": "private.pem", "qweather_key_id": "CRED1", "qweather_project": "PROJ1"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append((url.path, dict(parse_qsl(url.query)), self.headers))
        reply = self.server.routes.get(url.path, answer(404))
        (reply if callable(reply) else answer(200, reply))(self)

    def date_time_string(self, timestamp=None):
        return formatdate(self.server.now + self.server.ahead_s, usegmt=True)

    def log_message(self, *arguments):
        pass


def answer(status, body=b"", keep=None, **headers):
    def send(handler):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        handler.send_response(status)
        for name, value in {"Content_Length": len(raw), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(raw[:keep])

    return send


def stall(handler):
    handler.server.closing.wait()


def drip(handler):
    answer(200, b" " * 9999, keep=0)(handler)
    while not handler.server.closing.wait(0.05):
        handler.wfile.write(b" ")


class Service(ThreadingHTTPServer):
    def __init__(self, paths):
        super().__init__(("127.0.0.1", 0), Handler)
        self.paths, self.routes, self.asked = paths, {}, []
        self.now, self.ahead_s = at(0).timestamp(), 0
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def station(self, *providers, **options):
        """A station as a new process would make it, with every address pointing here."""
        urls = {
            f"{name}_url": self.url for name in ("open_meteo", "met_norway", "openweathermap", "qweather")
        }
        keys = {"openweathermap_key": KEY, "qweather_key": KEY, "contact": "owner@example.org"}
        table = urls | keys | {"providers": list(providers or ["open-meteo"]), "timeout_s": 4} | options
        return Station(Settings(self.paths, {"weather": table}), lambda: self.now)

    def requests(self, path):
        return [(query, headers) for asked, query, headers in self.asked if asked == path]


@pytest.fixture
def service(settings, monkeypatch):
    monkeypatch.delenv("EDGE_AGENT_OFFLINE")
    monkeypatch.setenv("no_proxy", "*")
    with Service(settings.paths) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def test_a_question_fetches_once_until_the_forecast_is_stale(service):
    service.routes = {FORECAST: steady(10), AIR: open_meteo(us_aqi=[33] * 24)}
    day = between(service.station(), 0, 24)
    assert (day.temp_max_c, day.us_aqi, day.fetched_at) == (10, 33, at(0))
    service.routes[FORECAST] = answer(200, gzip.compress(json.dumps(steady(12)).encode()))
    service.now += 3000
    assert between(service.station(), 0, 24).temp_max_c == 10
    service.now += 1000
    assert between(service.station(), 0, 24).temp_max_c == 12
    assert [query["forecast_days"] for query, _ in service.requests(FORECAST)] == ["16", "16"]


def test_a_question_begins_no_fetch_that_could_outlast_the_tool(service):
    def slowly(handler):
        time.sleep(0.6)  # With a timeout of 4 s, this leaves too little for another.
        answer(200, steady(10))(handler)

    service.routes = {FORECAST: slowly}
    ask = Asker(service.paths)
    ask.settings = (station := service.station()).settings
    vars(ask.settings)["_station"] = station
    result = ask("temperature in Bergen, Oslo and Rome today")
    assert len(service.requests(FORECAST)) == 1
    assert result.text.startswith("In Bergen") and "10°C" in result.text
    assert result.text.count("service is slow") == 2
    assert result.valid_until == at(9)


def test_offline_means_no_request(service, monkeypatch):
    monkeypatch.setenv("EDGE_AGENT_OFFLINE", "1")
    station = service.station()
    assert between(station, 0, 24).gap == between(station, -96, -72).gap == "offline"
    station.refresh(at(0))
    assert service.asked == []


@pytest.mark.parametrize(
    "fault",
    [
        answer(500, b"<html>oops"),
        answer(200, steady(30), keep=200),
        answer(200, json.dumps(steady(30)).encode()[:-9] + b"Unexpected error while streaming data"),
        answer(200, b"<html>Sign in to the hotel's network</html>"),
        answer(200, gzip.compress(b" " * (9 << 20))),
        answer(200, steady(None, rain_mm=None, chance=None)),
        answer(200, steady(30, place=replace(BERGEN, lat=0))),
        answer(302, Location=FORECAST),
    ],
)
def test_a_failed_fetch_keeps_what_is_stored_and_fails_over(service, fault):
    service.routes = {FORECAST: fault, MET: met(temp_c=11)}
    assert between(service.station(), 0, 24).gap == "provider_error"
    load(service.station(), steady(10), fetched=-5)
    service.now += 400
    assert between(service.station(), 0, 24).temp_max_c == 10
    assert between(service.station("open-meteo", "met-norway"), 0, 24).source == "MET Norway"


@pytest.mark.parametrize("fault", [stall, drip])
def test_a_dead_network_is_tried_once_by_all_questions_and_processes(service, fault):
    service.routes = {FORECAST: fault, MET: fault}

    def station():
        return service.station("open-meteo", "met-norway", timeout_s=0.8)

    first, places = station(), [replace(BERGEN, lat=50 + step) for step in range(3)]
    with ThreadPoolExecutor() as pool:
        assert {day.gap for day in pool.map(lambda p: between(first, 0, 24, place=p), places)} == {"offline"}
    assert between(station(), 0, 24).gap == "offline"
    assert between(station(), -240, -216).basis == "none"
    assert [path for path, _, _ in service.asked] == [FORECAST, MET]
    service.routes[FORECAST] = steady(10)
    service.now += 301
    assert between(station(), 0, 24).temp_max_c == 10


def test_a_disk_that_takes_nothing_costs_one_fetch(service, monkeypatch):
    def refuse(database, work):
        raise EdgeAgentError("The disk is full.")

    load(station := service.station(), steady(10), fetched=-5)
    monkeypatch.setattr(Database, "write", refuse)
    service.routes[FORECAST] = steady(12)
    assert [between(station, 0, 24).temp_max_c for _ in range(3)] == [10] * 3
    assert (len(service.asked), notices.drain()) == (1, ["The disk is full."])


def test_a_closed_port_is_offline(service):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        station = service.station(open_meteo_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert between(station, 0, 24).gap == "offline"


def test_met_norway_is_told_who_calls_and_its_caching_headers_are_kept(service):
    assert between(service.station("met-norway", contact=""), 0, 24).gap == "never_fetched"
    modified, expires = (formatdate(service.now + seconds, usegmt=True) for seconds in (-60, 7200))
    service.routes[MET] = answer(200, met(), Last_Modified=modified, Expires=expires)
    precise = replace(BERGEN, lat=60.391234)
    for step_s in (0, 4000, 4000, 100):
        service.now += step_s
        assert between(service.station("met-norway"), 0, 24, place=precise).temp_max_c == 11
        service.routes[MET] = answer(304)
    (query, first), (_, second) = service.requests(MET)
    assert (query["lat"], first["If-Modified-Since"], second["If-Modified-Since"]) == (
        "60.3912",
        None,
        modified,
    )
    assert first["User-Agent"].startswith("edge-agent/")
    assert first["User-Agent"].endswith(" owner@example.org")


@pytest.mark.parametrize("limit", [answer(429, Retry_After=5000), answer(429, {"reason": "Daily limit"})])
def test_a_rate_limit_is_waited_out_even_by_the_owner(service, limit):
    service.routes[FORECAST] = limit
    for step_s, expected in ((0, 1), (4000, 1), (4000, 2)):
        service.now += step_s
        list(service.station().sync([BERGEN], insist=True))
        assert len(service.requests(FORECAST)) == expected


@pytest.mark.parametrize(("country", "times_asked"), [("NO", 6), ("GB", 1)])
def test_met_norway_is_left_alone_for_as_long_as_its_terms_ask(service, country, times_asked):
    service.routes = {MET: met(), FORECAST: steady(10)}
    place = replace(BERGEN, country=country)
    for _ in range(18):
        station = service.station("met-norway", "open-meteo", refresh_minutes=10)
        [(_, outcome)] = station.sync([place], insist=True)
        assert outcome.gap is None
        service.now += 601
    assert (len(service.requests(MET)), service.requests(FORECAST)) == (times_asked, [])


def test_met_norways_rest_outlasts_the_forecast_and_holds_up_no_other_service(service):
    service.routes = {MET: met(), FORECAST: steady(10)}
    station = service.station("met-norway")
    assert between(station, 0, 24).source == "MET Norway"
    station.store.remove([], BERGEN)
    service.now += 700
    assert "terms allow it in 19 min" in next(station.sync([BERGEN], insist=True))[1].faults[0]
    assert between(service.station("met-norway", "open-meteo"), 0, 24).source == "Open-Meteo"
    assert len(service.requests(MET)) == 1


def test_the_owner_is_told_of_met_norways_terms(service, settings, capsys, caplog):
    service.routes[MET] = met()
    service.station().store.save("work", BERGEN)
    table = f'[weather]\nproviders = ["met-norway"]\nmet_norway_url = "{service.url}"\n'
    for contact, is_told in (("", False), ('contact = "owner@example.org"', True)):
        settings.file.write_text(table + contact)
        main(["weather", "sync"])
        assert ("machine-written" in capsys.readouterr().err) == is_told
    service.station("met-norway").refresh(at(0))
    assert "a person to accept them" in caplog.text


@pytest.mark.parametrize(
    ("reason", "said", "times_asked"),
    [
        ("The supplied API key is invalid.", "check weather.open_meteo_key", 1),
        ("No such day", "No such day", 3),
    ],
)
def test_open_meteos_400_is_named_and_a_bad_key_is_not_tried_again(service, reason, said, times_asked):
    service.routes[FORECAST] = answer(400, {"error": True, "reason": reason})
    for _ in range(3):
        [(_, outcome)] = service.station(open_meteo_key=KEY).sync([BERGEN])
        assert said in outcome.faults[0]
        service.now += 4000
    assert len(service.asked) == times_asked


@pytest.fixture
def private_key(settings):
    key = Ed25519PrivateKey.generate()
    settings.paths.config.mkdir(exist_ok=True)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (settings.paths.config / "private.pem").write_bytes(pem)
    (settings.paths.config / "public.pem").write_bytes(
        key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    )
    return key


def test_qweather_gets_a_signed_token_in_place_of_the_api_key(service, private_key):
    service.routes = {"/v7/weather/168h": replies.qweather_v7(), "/v7/weather/15d": replies.qweather_v7(True)}
    assert between(service.station("qweather", qweather_api="v7", **JWT), 0, 24).temp_max_c == 12
    [(_, headers)] = service.requests("/v7/weather/15d")
    token = headers["Authorization"].removeprefix("Bearer ")
    assert jwt.get_unverified_header(token) == {"alg": "EdDSA", "kid": "CRED1"}
    assert jwt.decode(token, private_key.public_key(), ["EdDSA"]).keys() == {"sub", "iat", "exp"}
    assert jwt.decode(token, private_key.public_key(), ["EdDSA"])["sub"] == "PROJ1"
    assert "X-QW-Api-Key" not in headers


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({"qweather_key_file": "public.pem"}, "Ed25519 private key"),
        ({"qweather_key_file": "gone.pem"}, "Check the path"),
        ({"qweather_project": ""}, "weather.qweather_project"),
    ],
)
def test_a_token_that_cannot_be_made_is_explained_and_nothing_is_sent(service, private_key, slip, said):
    [(_, outcome)] = service.station("qweather", **JWT | slip).sync([BERGEN])
    assert said in outcome.faults[0] and service.asked == []


def test_keys_stay_out_of_logs_messages_and_files(service, caplog, settings):
    caplog.set_level(logging.DEBUG)
    service.routes[OWM] = {"cod": "x", "message": f"bad key {KEY}"}
    [(_, outcome)] = service.station("openweathermap").sync([BERGEN])
    assert service.requests(OWM)[0][0]["appid"] == KEY
    assert "bad key" in outcome.faults[0]
    assert "appid" in caplog.text
    assert KEY not in caplog.text + repr(outcome)
    assert not any(KEY.encode() in file.read_bytes() for file in settings.paths.data.iterdir())
    service.routes[OWM] = replies.openweathermap()
    assert between(service.station("openweathermap", openweathermap_key="mended"), 0, 24).temp_max_c == 12


@pytest.mark.parametrize(
    ("api", "hours", "days", "reply"),
    [
        ("v1", "/weather/v1/hourly/60.39/5.32", "/weather/v1/daily/60.39/5.32", replies.qweather_v1),
        ("v7", "/v7/weather/168h", "/v7/weather/15d", replies.qweather_v7),
    ],
)
def test_qweather_joins_hours_and_days_and_stops_when_refused(service, api, hours, days, reply):
    service.routes = {hours: reply(), days: reply(daily=True)}
    station = service.station("qweather", qweather_api=api)
    assert [between(station, start, start + 24).temp_max_c for start in (0, 24)] == [12, 17]
    [(query, headers)] = service.requests(hours)
    assert (headers["X-QW-Api-Key"], query.get("location", "5.32,60.39")) == (KEY, "5.32,60.39")
    service.routes[hours] = {"code": "401"}
    for _ in range(3):
        service.now += 4000
        assert between(station, 24, 48).temp_max_c == 17
    assert len(service.requests(hours)) == 2


def test_the_past_comes_from_the_archive_once(service):
    service.routes[ARCHIVE] = steady(7, first=-264, hours=73, rain_mm=1)
    for _ in range(2):
        day = between(service.station(), -240, -216)
        assert (day.archive, day.temp_max_c, day.precip_mm) == (True, 7, 24)
    [(query, _)] = service.requests(ARCHIVE)
    assert (query["start_date"], query["end_date"]) == ("2031-05-22", "2031-05-24")


def test_refresh_follows_asked_places_and_works_out_normals_once(service):
    service.routes = {FORECAST: steady(10), ARCHIVE: decade()}
    between(service.station(), 0, 24)
    for days in (1, 2, 20):
        service.now = at(24 * days).timestamp()
        service.station().refresh(at(24 * days))
    assert (len(service.requests(FORECAST)), len(service.requests(ARCHIVE))) == (3, 1)
    assert between(service.station(), 2400, 2424, now=480).basis == "normals"


def test_a_clock_that_ran_ahead_does_not_block_later_fetches(service):
    load(service.station(), steady(10), fetched=2400)
    service.routes[FORECAST] = steady(12)
    day = between(service.station(), 0, 24)
    assert (day.temp_max_c, day.clock_suspect) == (12, False)


def test_the_services_date_shows_a_clock_that_is_behind(service):
    service.routes[FORECAST], service.ahead_s = steady(12, first=240), 240 * 3600
    assert [between(service.station(), 0, 24).gap for _ in range(2)] == ["clock", "clock"]
    assert len(service.requests(FORECAST)) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_out_of_date_points_at_the_clock(service, tmp_path, monkeypatch):
    for command in (
        "req -new -newkey ed25519 -nodes -subj /CN=localhost -keyout key -out request",
        "x509 -req -in request -signkey key -days 0 -out certificate",
    ):
        subprocess.run(["openssl", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    trusting = ssl.create_default_context(cafile=tmp_path / "certificate")
    trusting.check_hostname = False
    monkeypatch.setattr(http, "_tls", lambda: trusting)
    accept = service.get_request
    service.get_request = lambda: (context.wrap_socket((pair := accept())[0], server_side=True), pair[1])
    service.closing.wait(1.1)  # The certificate was good for the second in which it was made.
    day = between(service.station(open_meteo_url=service.url.replace("http", "https")), 0, 24)
    assert (day.gap, day.clock_suspect) == ("clock", True)


def test_the_sync_command_says_what_happened(service, settings, capsys):
    service.station().store.save("work", BERGEN)
    settings.file.write_text(f'[weather]\nproviders = ["open-meteo"]\nopen_meteo_url = "{service.url}"')
    assert main(["weather", "sync"]) == 1
    assert "HTTP 404" in capsys.readouterr().err
    service.routes[FORECAST] = steady(10)
    assert main(["weather", "sync"]) == main(["weather", "sync"]) == 0
    assert [line.split(";")[0] for line in capsys.readouterr().out.splitlines()] == [
        "Bergen: updated",
        "Bergen: up to date",
    ]
