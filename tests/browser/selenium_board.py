"""Drives the board with Selenium, in the browsers whose stock builds Playwright can't drive."""

from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.canvas import POINTS, QUERY, READ_PLOT, REGIONS, SCENE, Canvas, build_scene_path

BOARD = "[data-testid=board]"


def wait_for_element(driver, selector, by=By.CSS_SELECTOR):
    """Return the first element that matches `selector`, once there is one."""
    wait = WebDriverWait(driver, 60, poll_frequency=0.05)
    return wait.until(lambda _: driver.find_element(by, selector), f"Nothing matches {selector}")


def wait_for_board(driver, **data):
    """Return the board once it has these data attributes and the page is idle."""
    attributes = "".join(f'[data-{name}="{value}"]' for name, value in data.items())
    wait_for_element(driver, BOARD + attributes)
    driver.execute_async_script("knnviz.waitUntilIdle().then(arguments[0])")
    return wait_for_element(driver, BOARD + attributes)


def move_pointer(actions, board, x, y):
    """Add a move to (x, y), in the data's units, to `actions`."""
    (left, right), (bottom, top) = SCENE.ranges[:2]
    x_fraction, y_fraction = (x - left) / (right - left), (top - y) / (top - bottom)
    side = board.rect["width"]
    return actions.move_to_element_with_offset(
        board, round((x_fraction - 0.5) * side), round((y_fraction - 0.5) * side)
    )


def read_canvas(driver):
    return Canvas(driver.execute_script(f"return ({READ_PLOT})()"))


def assert_board_answers_gestures(driver, server):
    """Open `SCENE`, drag the query and add a point, and check the painted board at each step."""
    log_length = len(server.read_log())
    driver.get(f"{server.url}/{build_scene_path()}")
    wait_for_element(driver, ".st-key-curve")  # The controls follow the board, and may move it.
    board = wait_for_board(driver, points=len(POINTS), prediction="A")
    canvas = read_canvas(driver)
    assert all(canvas.has_region(*region) for region in REGIONS)
    assert all(canvas.has_point(*point) for point in POINTS) and canvas.has_query(*QUERY)

    drag = move_pointer(ActionChains(driver), board, *QUERY).click_and_hold()
    move_pointer(drag, board, 5.5, 9.5).release().perform()
    wait_for_board(driver, prediction="C")
    move_pointer(ActionChains(driver), board, 9.5, 5.5).click().perform()
    wait_for_board(driver, points=len(POINTS) + 1)
    canvas = read_canvas(driver)
    assert canvas.has_query(5.5, 9.5) and canvas.has_point(9.5, 5.5, 0)
    assert "Traceback" not in server.read_log()[log_length:]
