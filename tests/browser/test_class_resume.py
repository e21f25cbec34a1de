"""A class outlives the teacher's tab, and one tab controls it at a time."""

import pytest
from playwright.sync_api import expect

from tests.browser.phones import Phone, expect_counts, open_tab, skip_to_next_question, start_class
from tests.browser.test_accessibility import find_serious_violations
from tests.browser.test_class import close_and_ignore_errors
from tests.server import Server


def test_a_closed_tab_resumes_at_its_step_and_a_duplicate_takes_over_only_on_request(visit, server):
    teacher = visit("#page=lessons&lesson=vote").wait_until_ready()
    phone = visit((path := start_class(teacher))[1:], kind=Phone)
    skip_to_next_question(teacher).close_tab()
    phone.expect_text("With k = 5").choose("B").expect_text("Your answer is in")

    teacher = (
        open_tab(teacher, server.url)
        .wait_until_ready()
        .expect_text(f"Class {path[-6:]} is still open")
    )
    assert find_serious_violations(teacher) == []
    expect_counts(teacher.press("Resume the class").expect_text("With k = 5"), 1, 1)

    duplicate = (
        open_tab(teacher, is_duplicate=True).wait_until_ready().expect_text("Another tab controls")
    )
    duplicate.expect_text("With k = 5").press("Next")
    expect_counts(teacher, 1, 1)
    expect(phone.page.locator("#question")).to_contain_text("With k = 5")
    skip_to_next_question(duplicate.press("Resume the class").expect_text("With k = 5"))
    phone.expect_text("How far"), teacher.expect_text("Another tab controls").wait_until_idle()
    expect(teacher.page.get_by_test_id("room")).to_have_count(0)
    duplicate.close_tab()
    teacher.press("Resume the class").expect_text("How far")


@pytest.mark.slow
def test_a_class_resumes_with_its_points_after_a_closed_tab_and_a_restart(visit):
    with Server() as server:
        teacher = visit(url=server.url).wait_until_ready()
        phone = visit(url=server.url + start_class(teacher), kind=Phone)
        teacher.press("Open the board").press("Lock the class")
        phone.expect_text("Tap a location").tap(0.5, 0.5).choose("B").expect_text(
            "You have placed 1 of 3"
        )
        teacher.wait_until_idle().close_tab()
    with server:
        phone.expect_text("Or enter a new code", timeout=30_000).expect_text(
            "The code on the screen"
        )
        teacher = open_tab(teacher, server.url).wait_until_ready().press("Resume the class")
        expect_counts(teacher, 1, 1)
        phone.expect_text("You have placed 1 of 3").tap(0.2, 0.2).choose("A").expect_text(
            "placed 2 of 3"
        )
        new_phone = visit(url=phone.page.url, kind=Phone).expect_text("This class is locked")
        teacher.wait_until_idle().press("Unlock the class"), new_phone.expect_text("Tap a location")
        assert len(teacher.points) == 122 and len(teacher.press("Undo the round").points) == 120
        close_and_ignore_errors([teacher, phone, new_phone], "net::|status of 4(04|23)")
        assert "Traceback" not in server.read_log()
