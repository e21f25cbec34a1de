from playwright.sync_api import expect

from knnviz.lessons.practice.kinds import generate_task


def test_a_teachers_set_is_worked_and_scored_over_a_reload(visit):
    teacher = visit("practice").expect_text("Your answer").wait_until_idle().press("Make a set")
    link = teacher.fill_field("How many exercises", 3).fill_field("Seed", 4).link
    assert link.endswith("/#page=practice&set=vote-curve-ks&count=3&seed=4")
    app = (
        visit(url=link).expect_text("Exercise 1 of 3").wait_until_idle().press("Show the solution")
    )
    app.press("Next exercise").press(generate_task("curve", 4).answer).press("Check").expect_text(
        "Right!"
    )
    app.press("Next exercise").expect_text("Add one point")
    expect(app.board).to_have_attribute("data-points", "8")
    solved = generate_task("ks", 4).solved_scene.points
    app.wait_until_idle().page.locator(f"[data-slot='{solved.y[-1]:.0f}']").click()
    app.click(*solved.X[-1]).press("Check").expect_text("Right!").page.reload()
    app.expect_text("Score: 2 of 3 (2 on the first try)").expect_text("Right!")
    expect(app.board).to_have_attribute("data-points", "9")
