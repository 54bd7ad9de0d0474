import os
import shutil
import threading
from contextlib import ExitStack

import pytest
from support import Scripted

from edge_agent.api.run import http_server, listen
from edge_agent.base.settings import Settings
from edge_agent.core.ladder.signals import Signals
from edge_agent.daemon.daemon import Daemon


@pytest.fixture
def serve(aarhus, home):
    """Start a daemon whose model is dead, on a loopback port, and return its address and a way to stop it."""
    with ExitStack() as stack:

        def start(settings="", exposed=False):
            with (home / "settings.toml").open("a") as file:
                file.write(settings)
            daemon = Daemon(Settings.load(), Scripted(), lambda: Signals(free_mb=300, temp_c=51.2))
            listener, server = listen("127.0.0.1", 0), http_server(daemon, exposed)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=([listener],))
            stack.callback(daemon.close)
            daemon.start()
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            assert daemon.background.ready.wait(60)
            return url, stack.close

        yield start


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_argument("--accept-lang=en")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome
