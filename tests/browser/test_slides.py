import pytest
from playwright.sync_api import expect

from knnviz.lessons import files
from knnviz.lessons.course import load_builtin_lessons
from knnviz.lessons.lesson import Lesson, Step
from knnviz.lessons.markdown_parser import markdown_to_text
from tests.browser.slides import WATCH_CANVAS, find_layout_errors, get_text_size
from tests.relay import Relay

STEPS = [(name, step) for name, lesson in load_builtin_lessons().items() for step in lesson.steps]
PROJECTOR = {"width": 1280, "height": 720, "script": WATCH_CANVAS}


@pytest.mark.slow
@pytest.mark.parametrize("is_presenting", [True, False])
def test_every_step_fits_a_projector_at_one_text_size(visit, is_presenting):
    app, errors = visit("lessons", **PROJECTOR).wait_until_ready().press("Start the lecture"), {}
    if is_presenting:
        app.press("Present")
    for name, step in STEPS:
        validation, sizes = step.scene.validation, set()
        fold_count = validation.folds - validation.fold if "fold" in step.controls else 0
        for stage in range(1 + step.has_reveal + fold_count):
            assert app.frame["scene"] == f"lesson {name} {step.digest}"
            assert app.frame["presenting"] == is_presenting
            is_revealed = step.has_reveal and stage > 0
            assert app.page.locator("[class*=st-key-revealed]").count() == is_revealed
            errors[name, step.name, stage] = find_layout_errors(app, is_presenting)
            sizes.add(get_text_size(app))
            app.press_keys("PageDown")
        errors[name, step.name] = sorted(sizes)[1:]
    assert {location: listed for location, listed in errors.items() if listed} == {}


def test_a_term_shows_its_definition_and_leaves_the_clicker_its_keys(visit):
    app = visit(**PROJECTOR).wait_until_ready().press("New to kNN?").press("2. The vote")
    definition, size = app.page.locator(".knn-definition"), get_text_size(app)
    term = app.page.get_by_role("link", name="query", exact=True)
    term.click()
    expect(definition).to_contain_text("query:")
    app.press_keys("PageDown").expect_text("A wins")
    expect(definition).to_be_hidden()
    assert get_text_size(app) == size and float(size.removesuffix("rem")) > 1.5
    assert find_layout_errors(app, is_presenting=False) == []
    app.press_keys("Tab")
    term.press("Enter")
    expect(definition).to_be_in_viewport(ratio=1)
    app.press_keys("Space").expect_text("The algorithm").page.reload()
    app.wait_until_ready().expect_text("The algorithm").press("Contents").page.reload()
    app.wait_until_ready().press("Continue: The vote").expect_text("The algorithm")


def test_space_and_the_arrows_go_on_unless_the_board_or_a_field_has_the_focus(visit):
    app = visit("lessons?lesson=vote&step=boundary").wait_until_ready().press("Next")
    app.expect_text("With k = 5").press_keys("Space").expect_text("B wins")
    app.press_keys("ArrowLeft", "ArrowLeft").expect_text("The decision boundary")
    app.press_keys("ArrowRight").expect_text("With k = 5").board.focus()
    assert app.press_keys("ArrowRight").frame["query"] == [5.1, 5]
    app.expect_text("You have changed the board").press_keys(*["PageDown"] * 4)
    field = app.expect_text("How far is it").page.get_by_label("Your answer")
    field.fill("2,2")
    app.press_keys("ArrowLeft", "ArrowRight", "4", "Space", "Enter").expect_text("Right.")


def test_a_location_is_marked_by_pointer_or_by_keys_and_moves_nothing(visit):
    app = visit("lessons?lesson=outliers&step=find").wait_until_ready().click(2, 2)
    assert app.frame["pick"] == [2, 2] and app.frame["query"] == [5, 5]
    app.press_keys(*["Shift+ArrowRight"] * 7, "Shift+ArrowDown").press("Check").expect_text(
        "Right."
    )


def test_a_step_survives_a_reload_is_shared_and_opens_in_the_playground(visit):
    app = (
        visit("lessons?lesson=vote&step=three")
        .wait_until_ready()
        .click(1, 1)
        .press("Next")
        .press("Next")
        .press("Next")
        .press("B", ".st-key-options")
    )
    assert app.press("Share").link.endswith("/#page=lessons&lesson=vote&step=five")
    app.page.reload()
    app.wait_until_ready().expect_text("Right.").press("Contents").press("2. The vote")
    app.press("Present").press("QR code")
    assert visit(url=app.link).wait_until_ready().expect_text("With k = 3").frame["query"] == [1, 1]
    expect(app.press_keys("PageDown").page.get_by_role("dialog")).to_have_count(0)
    assert app.page.locator("[class*=st-key-revealed]").count() == 0
    app.press("Present").press("Open in the playground").expect_text("Points and classes")
    assert (app.frame["scene"], app.frame["query"], app.frame["canEdit"]) == (
        "playground",
        [1, 1],
        1,
    )


@pytest.mark.slow
def test_a_refused_answer_is_in_view_on_a_phone(visit):
    app = visit("lessons?lesson=distance&step=euclidean", width=390, height=720).wait_until_ready()
    for _ in range(2):
        app.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
        fill_textbox(app, "Your answer", "two").press("Check")
        expect(app.page.get_by_text("is not a number")).to_be_in_viewport()
    fill_textbox(app, "Your answer", "√5").press("Check")
    expect(app.page.get_by_text("Right.")).to_be_in_viewport()


def find_step(lesson_name, step_name):
    return next(
        step for step in load_builtin_lessons()[lesson_name].steps if step.name == step_name
    )


def fill_textbox(app, label, text):
    app.page.get_by_role("textbox", name=label).fill(text)
    return app


def test_a_teacher_writes_a_lesson_and_a_student_opens_it(visit, server):
    app = (
        visit()
        .wait_until_ready()
        .click(1, 1)
        .press("Share")
        .press("Add this scene as a step", "[role=dialog]")
    )
    fill_textbox(fill_textbox(app, "Text", "Look **here**."), "Question", "Which class?").press(
        "A choice"
    )
    fill_textbox(fill_textbox(app, "Options", "B\nA\nNeither"), "Reveal", "Because.").press("Title")
    app.select_option("Add a copy", "Hamming").press("3", "[role=dialog]").press("Move earlier")
    app.press("3", "[role=dialog]").press("Delete this step").press("Start again").press(
        "Undo", "[role=dialog]"
    )
    app.page.reload()
    app.wait_until_ready().press("Lessons").press("Write a lesson").press("Share as a link")
    file = app.download("Save as a lesson file")
    lesson = files.decode_file(file.read_bytes())
    assert [step.question for step in lesson.steps] == [
        "Which class?",
        find_step("hamming", "vote").question,
    ]

    student = (
        visit(url=app.link)
        .wait_until_ready()
        .expect_text("Look here.")
        .press("A", ".st-key-options")
    )
    assert len(student.expect_text("Right.").expect_text("Because.").points) == 121
    other = (
        visit("lessons")
        .wait_until_ready()
        .upload(b"x,y", "Open a lesson file")
        .expect_text("not a lesson in TOML")
    )
    other.upload(file.read_bytes(), None, "lesson.toml").expect_text(
        "Which class?"
    ).wait_until_idle().page.reload()
    other.wait_until_ready().expect_text("Which class?").press("Next")
    other.expect_text(markdown_to_text(find_step("hamming", "vote").question))

    new_tab = app.context.new_page()
    new_tab.goto(server.url)
    expect(new_tab.get_by_role("button", name="Add this scene as a step")).to_be_visible()


def test_words_that_are_still_being_typed_survive_a_reload(visit):
    app = (
        visit("lessons")
        .wait_until_ready()
        .press("Write a lesson")
        .press("Add this scene as a step")
    )
    kept = "localStorage.getItem('knnviz-draft')"
    for words in ("So far ", "so good"):
        before = app.page.evaluate(kept)
        app.page.get_by_role("textbox", name="Text").press_sequentially(words)
        app.page.wait_for_function(f"(before) => {kept} !== before", arg=before)
    app.page.reload()
    app.wait_until_ready().press("Write a lesson")
    expect(app.page.get_by_role("textbox", name="Text")).to_have_value("So far so good")


def test_an_untrusted_lesson_makes_no_request(visit, server):
    url = f"{server.url}/fetched"
    text = (
        f"![a]({url}) <img src={url}> ![b][c] `![d]({url})` $\\$ ![e]({url})$ "
        f':color[f]{{background="url({url})"}} $\\includegraphics{{{url}}}$\n\n[c]: {url}\n\n'
        f"!*query*({url})\n\n$$![g]({url})$$\n\n"
        f'```mermaid\nflowchart\nA@{{img: "{url}"}}\n```'
    )
    answer = {"kind": "choice", "options": [f"![a]({url})", "b"], "right": 1}
    step = Step.from_dict({"text": text, "reveal": text, "answer": answer, "setup": {"points": []}})
    token = files.encode_token(Lesson(f"![a]({url})", f"![a]({url})", steps=(step,)))
    app = (
        visit(f"lessons?l={token}")
        .wait_until_ready()
        .expect_text("<img src=")
        .press("b")
        .press("Present")
    )
    assert app.page.locator(".st-key-slide img").count() == 0 and url not in app.requests


def test_the_writer_loses_no_text_when_it_is_closed_while_typing(visit, server):
    with Relay(server, round_trip=0.15) as relay:
        app = (
            visit(url=f"{relay.url}/lessons?lesson=vote").wait_until_ready().press("Write a lesson")
        )
        fill_textbox(
            fill_textbox(app.select_option("Add a copy", "The vote"), "Text", "Look."),
            "Question",
            "Why?",
        )
        app.press("Show the lesson").expect_text("Why?").press("Write a lesson")
        expect(app.page.get_by_role("textbox", name="Question")).to_have_value("Why?")
        fill_textbox(app, "Question", "How?").press_keys("Escape").expect_text("How?").expect_text(
            "Look."
        )
        expect(app.page.get_by_role("dialog")).to_have_count(0)
        app.context.close()


def test_a_menu_whose_script_comes_late_shows_its_value(visit, server):
    app, held = visit(url="about:blank", is_cached=False), []
    app.page.route("**/static/js/Selectbox*", lambda route: held.append(route))
    app.page.goto(f"{server.url}/lessons?lesson=vote&step=three")
    app.page.get_by_role("button", name="Write a lesson").click()
    app.page.get_by_role("button", name="Add this scene as a step").click()
    app.page.get_by_text("A choice").click()
    app.expect_text("The right option")
    (script,) = held
    script.continue_()
    expect(app.page.get_by_role("combobox", name="Figure")).to_have_value("The scene")
