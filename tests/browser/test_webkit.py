"""A class and the board in WebKit, the engine of every browser on an iPhone."""

import os
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver import WebKitGTK, WebKitGTKOptions, WebKitGTKService
from selenium.webdriver.common.by import By

from tests.browser.lesson_page import present_lecture_with_selenium
from tests.browser.phones import expect_counts, start_class
from tests.browser.selenium_board import assert_board_answers_gestures, wait_for_element
from tests.driver import require_program

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def display():
    """The name of a virtual X display, since WebKitGTK has no headless mode."""
    command = [require_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE) as xvfb:
        yield f":{int(xvfb.stdout.readline())}"
        xvfb.terminate()


@pytest.fixture
def webkit(display):
    # Without a GPU, Skia's GPU threads can crash in Mesa's software driver.
    environment = os.environ | {
        "DISPLAY": display,
        "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1",
        "WEBKIT_SKIA_GPU_PAINTING_THREADS": "0",
    }
    service = WebKitGTKService(require_program("WebKitWebDriver"), env=environment)
    options = WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    with WebKitGTK(options, service) as driver:
        yield driver


def test_a_student_joins_a_class_and_answers(webkit, visit, server):
    teacher = visit("lessons?lesson=vote&step=five").wait_until_ready()
    join_path = start_class(teacher)
    webkit.set_window_size(390, 720)
    webkit.get(server.url + join_path)
    wait_for_element(webkit, "//*[@data-testid='choice'][contains(., 'B')]", By.XPATH).click()
    expect_counts(teacher, joined=1, answered=1)
    teacher.press_keys("PageDown", "PageDown").expect_text("1 of 1 right")
    wait_for_element(webkit, "//*[@id='result'][contains(., 'Right')]", By.XPATH)


def test_the_board_paints_and_answers_gestures(webkit, server):
    webkit.set_window_size(1366, 900)
    assert_board_answers_gestures(webkit, server)


def test_the_lecture_runs_from_its_file(webkit, lecture_path):
    present_lecture_with_selenium(webkit, lecture_path)
