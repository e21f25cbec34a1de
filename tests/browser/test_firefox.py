"""A short visit to the board in Firefox. Playwright can't drive a stock one, so Selenium does."""

import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

from tests.browser.lesson_page import present_lecture_with_selenium
from tests.browser.selenium_board import assert_board_answers_gestures
from tests.driver import require_program

# geckodriver already turns off updates, telemetry and safe browsing.
OFFLINE_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "messaging-system.rsexperimentloader.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # The server is reached by its number.
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}
LIGHT_SCHEME = {"layout.css.prefers-color-scheme.content-override": 1}


@pytest.fixture
def firefox(monkeypatch):
    require_program("firefox")
    driver = require_program("geckodriver")
    monkeypatch.setenv("SE_OFFLINE", "true")
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    options = FirefoxOptions()
    options.add_argument("-headless")
    for name, value in (OFFLINE_PREFERENCES | LIGHT_SCHEME).items():
        options.set_preference(name, value)
    with Firefox(options, FirefoxService(driver)) as browser:
        browser.set_window_size(1366, 900)
        yield browser


@pytest.mark.slow
def test_the_board_paints_and_answers_gestures(firefox, server):
    assert_board_answers_gestures(firefox, server)


@pytest.mark.slow
def test_the_lecture_runs_from_its_file(firefox, lecture_path):
    present_lecture_with_selenium(firefox, lecture_path)
