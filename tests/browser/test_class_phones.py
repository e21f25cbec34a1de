"""A phone shows what the server holds."""

from playwright.sync_api import expect

from tests.browser.phones import Phone, expect_counts, open_tab, skip_to_next_question, start_class
from tests.browser.test_class import close_and_ignore_errors


def test_a_phone_shows_the_counted_answer_and_point_when_a_change_comes_too_late(visit):
    teacher = visit("#page=lessons&lesson=vote").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone).choose("A").expect_text("Your answer is in")
    phone.context.set_offline(True)
    phone.choose("B").expect_text("Sending…"), teacher.press("Reveal")
    phone.context.set_offline(False)
    phone.expect_text("Your change came too late").expect_text("Right.")
    expect(phone.page.locator("[aria-pressed=true]")).to_have_text("A")

    teacher.press("Practice"), phone.expect_text("Wait for the next question")
    teacher.press("Playground").press("Open the board")
    phone.expect_text("Tap a location").tap(0.5, 0.5).choose("B").expect_text(
        "You have placed 1 of 3"
    )
    teacher.wait_until_idle().press("Undo"), phone.expect_text("your teacher removed it")
    phone.context.set_offline(True)
    phone.tap(0.2, 0.2).choose("A"), teacher.press("Close the board")
    phone.context.set_offline(False)
    expect(phone.expect_text("1 point came too late").page.locator("#plot i")).to_have_count(0)
    assert len(teacher.points) == 120
    close_and_ignore_errors([phone], "net::")


def test_seven_tabs_of_a_phone_share_one_poll(visit):
    teacher = visit("#page=lessons&lesson=vote").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone).expect_text("With k = 3")
    tabs = [open_tab(phone).expect_text("With k = 3") for _ in range(6)]
    poll_count = len([url for url in phone.requests if url.endswith("/follow")])
    skip_to_next_question(teacher), phone.expect_text("With k = 5")
    assert len([url for url in phone.requests if url.endswith("/follow")]) == poll_count
    tabs[0].choose("B"), tabs[-1].expect_text("Your answer is in")
    expect_counts(teacher, 1, 1)
    tabs[0].close_tab()
    teacher.press("Reveal"), phone.expect_text("Right.")
