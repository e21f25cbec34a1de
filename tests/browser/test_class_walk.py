"""A seeded walk through slides and a class, checking at each step that every screen agrees."""

import random
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from knnviz.analysis.fit import create_displayed_fit
from knnviz.classroom.answer_counting.rounds import compute_point_id
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.markdown_parser import markdown_to_text
from knnviz.scene import sharing
from tests.browser.phones import Phone, open_tab, start_class

STEP_COUNT = 60
STEPS_BY_SCENE_NAME = {
    f"lesson {name} {step.digest}": step
    for name, lesson in load_builtin_lessons().items()
    for step in lesson.steps
}
BUTTONS = (
    ":is(.st-key-slide-answer, .st-key-class-buttons, .knn-actions) button:enabled, .knn-reveal"
)
OPENS_A_DIALOG = re.compile("End the class|Plot the class")


class Lecture:
    def __init__(self, teacher, phone, root_url, seed):
        self.root_url = root_url
        self.teacher, self.phone, self.rng = teacher, phone, random.Random(seed)

    def pick_element(self, visitor, selector):
        elements = visitor.page.locator(selector).locator("visible=true").all()
        return self.rng.choice(elements) if elements else None

    def press_clicker(self):
        self.teacher.press_keys(
            *self.rng.choices(["PageDown", "PageUp", "h", "b"], [5, 1, 1, 1], k=2)
        )

    def click_button(self):
        if (button := self.pick_element(self.teacher, BUTTONS)) and not OPENS_A_DIALOG.search(
            button.inner_text()
        ):
            button.click()

    def click_board(self):
        if self.teacher.board.is_visible():
            self.teacher.board.click(position={name: self.rng.uniform(20, 350) for name in "xy"})

    def switch_page(self):
        self.teacher.press("Playground" if self.teacher.frame["isLesson"] else "Lessons")
        if self.teacher.page.locator(".st-key-contents").is_visible():
            self.teacher.press("Start the lecture")

    def explore_figure(self):
        """Open the phone's figure, if it has one, and leave it open for the next question."""
        viewer = self.phone.page.locator("#viewer")
        if viewer.is_hidden() and self.pick_element(self.phone, "#open"):
            self.phone.page.locator("#open").tap()
            expect(self.phone.figure.get_by_text("Open in the playground")).to_be_visible()

    def submit_answer(self):
        if self.phone.page.locator("#viewer").is_visible():
            assert not self.pick_element(self.phone, "[data-testid=choice]:enabled")
            self.phone.page.locator("#back").tap()
        if self.phone.page.locator("#figure:is(.spot, .points)").is_visible():
            self.phone.tap(self.rng.uniform(0.1, 0.9), self.rng.uniform(0.1, 0.9))
        if button := self.pick_element(self.phone, "[data-testid=choice]:enabled"):
            button.tap()

    def open_board(self):
        self.teacher.press("Playground")
        if self.teacher.frame["hidden"]:
            self.teacher.press_keys("h")
        if not self.teacher.frame["drawing"]:
            self.teacher.press("Open the board")
        self.phone.expect_text("The class draws the data")
        self.submit_answer()

    def close_and_resume(self):
        self.teacher.close_tab()
        self.teacher = (
            open_tab(self.teacher, self.root_url).wait_until_ready().press("Resume the class")
        )

    def advance_in_duplicate(self):
        duplicate = (
            open_tab(self.teacher, is_duplicate=True)
            .wait_until_ready()
            .expect_text("Another tab controls")
        )
        if takes_control := self.rng.random() < 0.5:
            duplicate.press("Resume the class")
        duplicate.press_keys("PageDown", "PageDown").close_tab()
        if takes_control:
            self.teacher.press("Resume the class")

    def run_action(self):
        actions = [
            self.press_clicker,
            self.click_button,
            self.click_board,
            self.switch_page,
            self.submit_answer,
        ]
        actions += [self.close_and_resume, self.advance_in_duplicate, self.explore_figure]
        self.rng.choices(actions, [5, 5, 2, 1, 6, 0.7, 0.7, 2])[0]()
        self.teacher.wait_until_idle()


def assert_points_agree(teacher, phone):
    """The phone marks as placed exactly those points of the open round that the scene holds."""
    expect(phone.page.locator("#sent")).not_to_contain_text("Sending")
    frame = teacher.wait_until_idle().frame
    if frame["drawing"]:
        (step,) = [step for step in frame["keep"]["newSteps"] if not step["token"]]
        round_ids = {compute_point_id(frame["drawing"]["id"], key) for key in range(3)}
        placed_count = len(round_ids & set(step["origins"]))
        expect(phone.page.locator("#plot .point")).to_have_count(placed_count)
        return placed_count
    return 0


def assert_agreement(teacher, phone):
    frame = teacher.frame
    scene = sharing.from_snapshot_token(frame["token"])
    if not scene.view.hidden and scene.on_board and scene.classes:
        predicted = create_displayed_fit(scene).predict(np.array([scene.query]))[0]
        assert frame["models"][0]["prediction"] == scene.get_class_name(predicted)
    room = teacher.page.get_by_test_id("room")
    expect(room).to_have_attribute("data-joined", "1")
    expect(room).to_have_attribute("data-answered", re.compile("^[01]$"))
    if step := STEPS_BY_SCENE_NAME.get(frame["scene"]):
        is_revealed = frame["keep"]["choices"]["slide"].get("is_revealed", False)
        expect(phone.page.locator("#question")).to_have_text(markdown_to_text(step.question))
        expect(phone.page.locator("#result")).to_have_text(
            re.compile("Answer:" if is_revealed and step.has_question else "^$")
        )
        reveals = teacher.page.locator("[class*=st-key-revealed]")
        expect(reveals).to_have_count(
            int(is_revealed and step.has_question and step.applies_to(scene))
        )
        assert scene.view.hidden == (step.scene.view.hidden and not is_revealed)
    elif scene.view.hidden:
        expect(phone.page.locator("#result")).to_be_empty()


@pytest.mark.slow
@pytest.mark.parametrize("is_drawing", [False, True])
def test_the_projector_and_the_phone_always_agree(visit, server, is_drawing):
    teacher = visit("" if is_drawing else "#page=lessons&lesson=vote").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone)
    lecture, placed_counts = Lecture(teacher, phone, server.url, seed=3), [0]
    for index in range(STEP_COUNT):
        if is_drawing and index % 15 == 0:
            lecture.open_board()
        lecture.run_action()
        placed_counts.append(assert_points_agree(lecture.teacher, phone))
        assert_agreement(lecture.teacher, phone)
    assert max(placed_counts) > 0 or not is_drawing
