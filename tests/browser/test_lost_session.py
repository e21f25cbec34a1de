"""The server forgets the visitor, and the visitor must not be able to tell."""

import re

import pytest
from playwright.sync_api import expect

from knnviz.export.worksheet import render_answer_key
from knnviz.lessons.practice.kinds import DEFAULT_WORKSHEET_KINDS, generate_exercise
from knnviz.scene import sharing
from tests.driver import build_csv
from tests.relay import Relay
from tests.server import APP, Server


class ExpiringSession:
    """A server that forgets a visitor a second after they disconnect."""

    def __init__(self, visit, server, relay):
        self._visit, self.server, self.relay = visit, server, relay

    def open(self, path=""):
        self.app = (
            self._visit(url=f"{self.relay.url}/{path}").expect_text("Share").wait_until_idle()
        )
        return self.app

    def disconnect(self, how):
        """Returns the moment that the page is connected again, before it has caught up."""
        if how == "restart":
            self.server.__exit__()
        self.relay.cut()
        state = self.app.page.get_by_test_id("stApp")
        expect(state).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        if how == "restart":
            self.server.__enter__()
        elif how == "sleep":
            self.app.page.wait_for_timeout(1500)
        self.relay.is_online = True
        self.app.page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=60_000)
        return self.app


@pytest.fixture(scope="module")
def forgetful_server():
    with Server(APP, "--server.disconnectedSessionTTL", "1") as server:
        yield server


@pytest.fixture(scope="module")
def relay(forgetful_server):
    """One address for all the tests, so that the browser keeps the app's files."""
    with Relay(forgetful_server, round_trip=0.1) as relay:
        yield relay


@pytest.fixture
def room(visit, forgetful_server, relay):
    relay.is_online, relay.drops_data = True, False
    room = ExpiringSession(visit, forgetful_server, relay)
    yield room
    room.app.close_tab()
    # The browser logs each failed attempt to reconnect, and after six so does Streamlit.
    attempt = re.compile("net::|onnect|No response received when attempting to reach")
    room.app.errors[:] = [error for error in room.app.errors if not attempt.search(error)]
    assert "Traceback" not in forgetful_server.read_log()


DISCONNECT_CAUSES = ["restart", "sleep"]


@pytest.mark.parametrize("how", DISCONNECT_CAUSES)
def test_the_first_use_of_a_control_counts_and_undo_still_works(room, how):
    session = room.open().click(1, 1).click(2, 1).frame["session"]
    app = room.disconnect(how).press("Manhattan")
    expect(app.page.get_by_role("radio", name="Manhattan")).to_be_checked()
    assert app.frame["session"] != session
    assert (app.frame["models"][0]["title"], len(app.points)) == ("k = 7, Manhattan", 122)
    assert len(app.press("Undo").press("Undo").points) == 121


@pytest.mark.parametrize("how", DISCONNECT_CAUSES)
def test_the_first_press_in_a_panel_counts(room, how):
    room.open().press("Scores")
    room.disconnect(how).press("Next mistake").expect_text("It is left out")


@pytest.mark.parametrize("how", DISCONNECT_CAUSES)
def test_the_first_download_counts(room, how):
    room.open().click(1, 1).press("Export")
    lines = room.disconnect(how).download("The points, as CSV").read_text().splitlines()
    assert (len(lines), lines[-1]) == (122, "1,1,A")


@pytest.mark.parametrize("how", DISCONNECT_CAUSES)
def test_a_typed_practice_answer_is_checked(room, how):
    app = room.open("practice").press("The vote").press("Next exercise")
    app.page.get_by_label("Your answer").fill(generate_exercise("vote", 2).answer)
    room.disconnect(how).press("Check").expect_text("Right!")
    expect(app.page.get_by_label("Exercise number")).to_have_value("2")


@pytest.mark.parametrize("how", ["sleep", "a moment"])
def test_a_press_into_a_dead_connection_counts_once(room, how):
    app = room.open("lessons?lesson=digits&step=pad")
    room.relay.drops_data = True
    app.page.get_by_role("button", name="Next").click()
    room.disconnect(how).expect_text("Slide 2 of").wait_until_idle().expect_text("Slide 2 of")


@pytest.mark.parametrize("how", ["sleep", "a moment"])
def test_a_field_keeps_its_text_and_focus(room, how):
    name = room.open().press("Points and classes").page.get_by_label("Name of class 1")
    name.fill("Fis")
    app = room.disconnect(how).wait_until_idle().press_keys("h", "Enter")
    assert app.expect_text("Prediction: Fish").frame["classes"][0]["name"] == "Fish"


@pytest.mark.parametrize("how", ["sleep", "a moment"])
def test_a_number_typed_in_a_dialog_is_used(room, how):
    room.open("practice").press("Worksheets").page.get_by_label("Seed").fill("777")
    key = room.disconnect(how).download("The answer key").read_bytes()
    assert key == render_answer_key(777, 4, DEFAULT_WORKSHEET_KINDS)


# The restored page shows the old number, until the typed one has reached the server.
PRESS_WHILE_THE_OLD_SEED_SHOWS = """() => {
  const poll = setInterval(() => {
    const seed = document.querySelector('[role=dialog] input[aria-label=Seed]');
    const buttons = [...document.querySelectorAll('[role=dialog] button:enabled')];
    const button = buttons.find((each) => each.textContent.includes('The answer key'));
    if (!seed || seed.value === '777' || !button) return;
    clearInterval(poll);
    button.click();
  }, 5);
}"""


def test_a_press_during_the_restore_does_not_revert_a_typed_number(room):
    page = room.open("practice").press("Worksheets").page
    page.get_by_label("Seed").fill("777")
    page.evaluate(PRESS_WHILE_THE_OLD_SEED_SHOWS)
    with page.expect_download(timeout=25_000) as started:
        room.disconnect("sleep")
    assert b"Seed 777<" in started.value.path().read_bytes()[:2000]


@pytest.mark.parametrize("how", DISCONNECT_CAUSES)
def test_the_first_change_of_page_counts(room, how):
    room.open().click(1, 1)
    app = room.disconnect(how)
    app.page.wait_for_timeout(60)
    app.page.get_by_role("link", name="Lessons").click()
    assert (
        len(
            app.expect_text("Start the lecture")
            .wait_until_idle()
            .press("Playground")
            .wait_until_ready()
            .points
        )
        == 121
    )


def test_an_open_share_dialog_keeps_its_locks_and_takes_more(room):
    room.open().click(1, 1).press("Share").press("data")
    link = room.disconnect("sleep").press("model").link
    shared = sharing.from_token(link.partition("s=")[2])
    assert (shared.locks, len(shared.points)) == (("data", "model"), 121)


def test_a_file_in_the_dialog_keeps_its_columns(room):
    app = (
        room.open().upload(b"a,b,c,kind\n1,2,3,x\n4,5,7,y\n7,9,8,x\n").select_option("Predict", "a")
    )
    room.disconnect("sleep").press("Use these 3 rows").expect_text("Change the file or columns")
    assert app.frame["target"] == "a"
    room.disconnect("sleep").press("Change the file or columns").expect_text("Use these 3 rows")
    expect(app.page.get_by_role("combobox", name="Predict")).to_have_value("a")


def test_pasted_cells_are_still_there(room):
    cells = room.open().press("Load your own data").page.get_by_label("Or paste cells")
    cells.fill("a\tb\tc\n1\t2\tЯ\n3\t4\tЖ")
    cells.blur()
    room.app.expect_text("Use these 2 rows").wait_until_idle()
    app = (
        room.disconnect("sleep").press("Use these 2 rows").expect_text("Change the file or columns")
    )
    assert [label["name"] for label in app.frame["classes"]] == ["Ж", "Я"]


def test_edits_in_the_table_editor_are_applied(room):
    room.open().press("Points and classes").press("Edit as a table").edit_cell(0, 0, "7,25")
    app = room.disconnect("sleep").press("Apply")
    expect(app.page.get_by_role("dialog")).to_have_count(0)
    assert app.wait_until_idle().points[0][0] == 7.25


def test_a_large_table_and_its_settings_come_back(room):
    app = room.open("beyond").press("Tables").upload(build_csv(1500, 40))
    app.press("Use these 1,500 rows").expect_text("at the best k").fill_field("Type k", 9)
    room.disconnect("restart").press("Manhattan").expect_text("all 40 dimensions")
    assert (app.frame["models"][0]["points"], app.frame["models"][0]["k"]) == (1500, 9)
    app.wait_until(lambda: "Manhattan" in app.frame["models"][0]["title"])
