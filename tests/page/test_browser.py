import time
from urllib.parse import urlencode

import pytest
from support import NOW

from edge_agent.cli import main

MARKUP = """<img src=x onerror="window.broken=1"><script>window.broken=1</script><b>"""


class Page:
    def __init__(self, browser, url, width=1200):
        self.browser, self.script = browser, browser.execute_script
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(f"{url}/?{urlencode({'now': NOW})}")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        code = "const n = document.querySelector(arguments[0]); return n?.checkVisibility() && n.innerText"
        return self.script(code, selector) or ""

    def shows(self, selector, words):
        give_up_at = time.monotonic() + 60
        while words not in (text := self.text(selector)):
            assert time.monotonic() < give_up_at, f"{selector} says {text!r}"
            time.sleep(0.03)

    def ask(self, question):
        self.find("#question").send_keys(question + "\n")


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
    assert page.script("return document.querySelectorAll('.plot .amount').length") == 6
    page.shows("#stats table", "weather")
    page.shows("#board", "51 °C")
    page.ask("And in Shanghai?")
    page.shows("#meteogram", "No forecast is stored")
    assert page.text(".place") == "Shanghai"
    sources = page.script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert all(source.startswith("http://127.0.0.1:") for source in sources)
    assert page.browser.get_log("browser") == []


def test_markup_stays_text_in_the_question_the_steps_and_the_answer(page):
    page.ask(f"Remember that {MARKUP}")
    page.shows("summary", "step")
    page.find("summary").click()
    for selector in (".question", ".steps"):
        page.shows(selector, "<script>window.broken=1</script>")
    assert page.script("return document.querySelectorAll('main img, main script').length") == 0
    assert page.script("return window.broken") is None and page.browser.get_log("browser") == []


def test_the_switch_sets_the_level_and_follows_the_command_line(page):
    page.find("#levels [value='3']").click()
    page.shows("#state", "Level 3")
    page.shows("#reason", "set by this box")
    main(["level", "2"])
    page.script("document.dispatchEvent(new Event('visibilitychange'))")
    page.shows("#levels [aria-pressed=true]", "Rules")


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
    assert page.script(
        "const {scrollWidth, clientWidth} = document.documentElement; return scrollWidth <= clientWidth"
    )
    backgrounds = set()
    for scheme in ("dark", "light"):
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        backgrounds.add(page.find("body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2
    page.script("localStorage.clear()")


def test_the_token_is_asked_for_kept_and_forgotten(browser, serve):
    url, _ = serve('[server]\ntoken = "a-long-enough-token"\n', exposed=True)
    page = Page(browser, url)
    page.shows("#unlock", "needs its token")
    page.find("#token").send_keys("wrong 令牌\n")
    page.shows("#unlock", "refused")
    page.find("#token").send_keys("a-long-enough-token\n")
    page.shows(".days", "Today")
    page = Page(browser, url)
    page.shows("#lock", "Forget token")
    page.ask("Will it rain tomorrow?")
    page.shows(".answer", "88%")
    page.find("#lock").click()
    page.shows("#unlock", "needs its token")


def test_a_stopped_daemon_is_reported_and_the_question_is_kept(browser, serve):
    url, stop = serve('units = "imperial"\n')
    page = Page(browser, url)
    page.shows(".days [aria-pressed=true]", "66°")
    stop()
    page.ask("Is it cold?")
    page.shows(".turn", "cannot be reached")
    page.shows("#state", "Not connected")
    assert page.find("#question").get_property("value") == "Is it cold?"
