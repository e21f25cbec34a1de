"""Showing the votes and asking again, by a clicker, with real phones' pages."""

from playwright.sync_api import expect

from tests.browser.phones import Phone, expect_counts, open_tab, start_class
from tests.browser.test_accessibility import find_serious_violations


def test_votes_are_shown_without_the_answer_through_a_reload_and_a_resume(visit, server):
    teacher = visit("lessons?lesson=vote&step=five", width=1280, height=720).wait_until_ready()
    path = start_class(teacher)
    first, second = (visit(path[1:], kind=Phone).choose(option) for option in "AB")
    expect_counts(teacher, 2, 2)
    teacher.press_keys("PageDown").expect_text("2 votes").page.reload()
    teacher.wait_until_ready().expect_text("2 votes").expect_text("asks again")
    assert find_serious_violations(teacher) == []
    expect(first.page.get_by_test_id("choice").first).to_be_disabled()

    teacher.press_keys("PageUp").expect_text("Round 2: voting")
    first.choose("B")
    expect_counts(teacher, 2, 1)
    teacher.press_keys(".").expect_text("Round 2: 1 vote").close_tab()
    teacher = open_tab(teacher, server.url).wait_until_ready().press("Resume the class")
    teacher.expect_text("Round 1: 2 votes").expect_text("Round 2: 1 vote")
    assert teacher.frame["hidden"] and not teacher.page.locator(".knn-spread .right").count()
    for phone in (first, second):
        expect(phone.page.locator("#result")).to_be_empty()

    teacher.press_keys("PageDown").expect_text("Round 2: 1 of 1 right")
    first.expect_text("Right.")
