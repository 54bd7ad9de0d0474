import re
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest
from support import NOW

from edge_agent.cli import main

SHOP = Path(__file__).parents[2] / "examples/shop/shop.py"
MARKUP = """<img src=x onerror="window.broken=1"><script>window.broken=1</script><b>"""


class Page:
    def __init__(self, browser, url, width=1200, now=NOW):
        self.browser, self.script = browser, browser.execute_script
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(f"{url}/?{urlencode({'now': now})}")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        code = """const node = document.querySelector(arguments[0]);
            return node?.checkVisibility() && (node.innerText ?? node.textContent)"""
        return self.script(code, selector) or ""

    def shows(self, selector, words):
        give_up_at = time.monotonic() + 60
        while words not in (text := self.text(selector)):
            assert time.monotonic() < give_up_at, f"{selector} says {text!r}"
            time.sleep(0.03)

    def count(self, selector):
        return self.script("return document.querySelectorAll(arguments[0]).length", selector)

    def fits(self):
        return self.script(
            "const {scrollWidth, clientWidth} = document.documentElement; return scrollWidth <= clientWidth"
        )

    def ask(self, question):
        field = self.find("#question")
        self.script("arguments[0].value = arguments[1]", field, question)  # Typing takes a call for each key.
        field.send_keys("\n")


@pytest.fixture
def page(browser, serve):
    page = Page(browser, serve()[0])
    page.shows(".days", "Today")
    return page


def test_a_question_shows_its_answer_steps_chart_and_figures(page):
    page.ask("Will it rain tomorrow?")
    page.shows(".answer", "88%")
    page.find("summary").click()
    page.shows(".steps", "weather")
    assert page.text(".took").endswith("s")
    page.shows(".days [aria-pressed=true]", "88%")
    assert page.count(".plot .amount") == 6
    page.shows("#stats table", "weather")
    page.shows("#board", "51 °C")
    page.ask("And in Shanghai?")
    page.shows("#meteogram", "No forecast is stored")
    assert page.text(".place").startswith("Shanghai")
    sources = page.script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(source.startswith("http://127.0.0.1:") for source in sources)
    assert page.browser.get_log("browser") == []


def test_markup_stays_text_in_the_question_the_steps_and_the_answer(page):
    page.ask(f"Remember that {MARKUP}")
    page.shows("summary", "step")
    page.find("summary").click()
    for selector in (".question", ".steps"):
        page.shows(selector, "<script>window.broken=1</script>")
    assert page.count("main img, main script") == 0
    assert page.script("return window.broken") is None and page.browser.get_log("browser") == []


def test_forgetting_everything_empties_the_browsers_copy_too(page):
    for text, answer in (
        ("Remember my pin is 4417", "4417"),
        ("Forget everything", "Shall I"),
        ("yes", "forgotten"),
    ):
        page.ask(text)
        page.shows(".answer", answer)
    assert page.count(".turn") == 1 and "pin is" not in page.script("return JSON.stringify(localStorage)")


def test_the_switch_sets_the_level_and_follows_the_command_line(page):
    page.find("#levels [value='3']").click()
    page.shows("#state", "Level 3")
    page.shows("#reason", "set by this box")
    main(["level", "2"])
    page.script("document.dispatchEvent(new Event('visibilitychange'))")
    page.shows("#levels [aria-pressed=true]", "2 Rules")


def test_a_phone_in_chinese_and_the_dark_fits_without_scrolling_sideways(browser, serve):
    url, _ = serve()
    page = Page(browser, url, width=320)
    page.find("#language").click()
    page = Page(browser, url, width=320)
    page.shows("#levels", "自动")
    page.find("#examples button").click()
    page.shows(".answer", "88%")
    page.ask("x" * 300)
    page.shows("#stats", "最近 2 个问题")
    assert page.fits()
    page.find("#levels [value='2']").click()
    page.shows("#reason", "本机设定")
    page.shows("#meteogram .note", "天气数据来自")
    backgrounds = set()
    for scheme in ("dark", "light"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        backgrounds.add(page.find("body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2


def test_the_token_is_asked_for_kept_and_forgotten(browser, serve):
    url, stop = serve('[server]\ntoken = "a-long-enough-token"\n', exposed=True)
    page = Page(browser, url)
    page.shows("#unlock", "needs its token")
    assert page.text("#token-fault") == ""
    page.find("#token").send_keys("wrong 令牌\n")
    page.shows("#unlock", "refused")
    page.find("#token").send_keys("a-long-enough-token\n")
    page.shows(".days", "Today")
    page = Page(browser, url, width=320)
    page.shows("#lock", "Lock")
    assert page.fits()
    page.ask("Will it rain tomorrow?")
    page.shows(".answer", "88%")
    page.find("#lock").click()
    page.shows("#unlock", "needs its token")
    assert "rain" not in page.script("return JSON.stringify(localStorage)")
    stop()
    page.find("#token").send_keys("a-long-enough-token\n")
    page.shows("#unlock", "cannot be reached")


def test_a_stopped_daemon_is_reported_and_the_question_is_kept(browser, serve):
    url, stop = serve('units = "imperial"\n')
    page = Page(browser, url)
    page.shows(".days [aria-pressed=true]", "66°")
    stop()
    page.ask("Is it cold?")
    page.shows(".turn", "may have gone through")
    page.shows("#state", "Not connected")
    assert page.find("#question").get_property("value") == "Is it cold?"


def test_the_conversation_and_its_confirmation_outlive_a_reload(browser, serve):
    url, _ = serve(f'packs = ["{SHOP}"]\n')
    page = Page(browser, url)
    page.ask("Refund order A-1001")
    page.shows(".answer", "$59 for the kettle")
    for number in range(1, 5):
        page.ask(f"What is {number} times 11?")
        page.shows(".answer", f"= {number * 11}")
    page = Page(browser, url)
    page.shows(".turn:has(.consent)", "kettle")
    page.find("#earlier").click()
    assert page.count(".turn") == 5
    page.find(".consent [value=yes]").click()
    page.shows(".answer", "I refunded $59")
    assert page.count(".consent") == 0 and "Needs a reply" not in page.text("#answers")
    page.ask("Refund order A-1005")
    page.shows(".consent", "No")
    page.find("#restart").click()
    assert page.count(".turn") == 0
    page.ask("yes")
    page.shows(".answer", "Nothing is waiting")


def test_a_lost_yes_may_have_gone_through(browser, serve):
    url, stop = serve(f'packs = ["{SHOP}"]\n')
    page = Page(browser, url)
    page.ask("Refund order A-1005")
    page.shows(".consent", "Yes")
    stop()
    page.find(".consent [value=yes]").click()
    page.shows(".turn", "the change may have gone through")


def test_a_first_visit_asks_for_the_home_town(browser, serve, home):
    (home / "settings.toml").write_text("deadline_s = 120\n")
    page = Page(browser, serve()[0])
    page.shows("#home", "Where do you live?")
    page.find("#town").send_keys("Qqxzzyw\n")
    page.shows("#town-fault", "Qqxzzyw")
    page.find("#town").clear()
    page.find("#town").send_keys("Aarhus\n")
    page.shows(".days", "Today")
    assert page.text("#home") == ""
    page.ask("Will it rain tomorrow?")
    page.shows(".answer", "88%")


def test_the_chart_has_the_units_home_and_night_of_the_answers(browser, serve):
    page = Page(browser, serve()[0], width=320)
    page.ask("How cold will it be tomorrow night?")
    page.shows(".answer", "°C")
    page.shows(".plot", "Tue")
    assert page.count(".days [aria-pressed=true]") == 2 and page.count(".asked") >= 8
    written = page.script("return [...document.querySelectorAll('.degrees')].map((one) => one.textContent)")
    low, high = re.search(r"(\d+)\D+(\d+)°C", page.text(".answer").partition(")")[2]).groups()
    assert {f"{low}°", f"{high}°"} <= set(written)
    page.ask("Use Fahrenheit")
    page.shows(".place", "°F")
    page.ask("What's the high tomorrow in Celsius?")
    page.shows(".answer", "21°C")
    page.shows(".days [aria-pressed=true]", "21°")
    page.shows(".place", "°C")
    page.ask("I live in Leeds")
    page.shows(".place", "Leeds")


def test_jobs_are_listed_and_cancelled_and_messages_come(browser, serve):
    url, _ = serve()
    page = Page(browser, url, now="")
    page.ask("Remind me in two hours to feed the hens")
    page.shows("#jobs", "feed the hens")
    for frame in ("提醒", "eminder"):
        page.find("#language").click()
        page.shows("#jobs li", frame)
    page.find("#jobs button").click()
    page.shows("#jobs", "Nothing yet")
    page.ask("Remind me in one second to stir the <b>soup</b>")
    page.shows("#inbox", "<b>soup</b>")
    assert page.browser.title == "(1) edge-agent"
    page.find("#inbox h2 button").click()
    assert page.text("#inbox") == ""
