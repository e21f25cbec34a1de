import msgspec
import pytest
from streamlit.testing.v1 import AppTest

from knnviz.app.persistence import deep_links
from knnviz.app.state.session import Session
from knnviz.app.state.user_lessons import OPENED
from knnviz.app.teaching import slides
from knnviz.app.ui.lesson_markdown import mask_markdown, sanitize_markdown
from knnviz.board.edit_types import Edit
from knnviz.classroom.broadcasts import build_step_broadcast
from knnviz.lessons import files
from knnviz.lessons.answers import ChoiceAnswer, NumberAnswer
from knnviz.lessons.course import find_step_number, load_builtin_lessons
from knnviz.lessons.glossary import find_term, load_glossary
from knnviz.lessons.lesson import Lesson, Step
from knnviz.lessons.markdown_html import markdown_to_html, markdown_to_inline_html
from knnviz.scene import edits, sharing
from knnviz.scene.history import History
from tests.lessons.test_files import GOLDEN

TEXT_SLIDE = Step(title="<b>A</b> *title*", text="The *query* is new.", exhibit="text")
QUESTION_SLIDE = Step(question="Which?", answer=ChoiceAnswer(("a", "b"), 1), exhibit="text")


def open_session_at(lesson, step=""):
    """`step` is the step's name or number."""
    number = find_step_number(load_builtin_lessons()[lesson], str(step))
    slides.go_to_step(state := Session(), lesson, number)
    slides.open_step(state)
    return state


def open_own_lesson(*steps):
    deep_links.open_lesson(state := Session(), files.validate_lesson(Lesson("Own", steps=steps)))
    slides.open_step(state)
    return state


def run_page(state):
    source = "from knnviz.app.pages import lessons\nlessons.render_page()"
    app = AppTest.from_string(source, default_timeout=60)
    app.session_state["session"] = state
    assert not app.run().exception
    return app


def click_button(app, label):
    assert not next(b for b in app.button if b.label == label).click().run().exception


def list_button_labels(app):
    return [button.label for button in app.button]


def get_page_text(app):
    return " ".join(text.value for text in [*app.markdown, *app.text, *app.error])


def send_command(state, kind, **fields):
    command = msgspec.convert({"type": kind, "number": 0, "scene": ""} | fields, Edit)
    slides.run_command(state, command)


def submit_answer(app, state, is_right):
    step_answer = state.lesson_step.answer
    if isinstance(step_answer, ChoiceAnswer):
        click_button(
            app,
            sanitize_markdown(
                step_answer.options[step_answer.right - 1 if is_right else step_answer.right - 2]
            ),
        )
    elif isinstance(step_answer, NumberAnswer):
        app.text_input[0].set_value(step_answer.format_value(step_answer.right + (not is_right)))
        click_button(app, "Check")
    else:
        send_command(state, "pick", at=step_answer.right if is_right else state.scene.query)
        click_button(app.run(), "Check")


@pytest.mark.parametrize("lesson", load_builtin_lessons())
def test_each_step_asks_first_and_then_says_whether_the_guess_was_right(lesson):
    app = run_page(state := open_session_at(lesson))
    for step in load_builtin_lessons()[lesson].steps:
        assert ("Reveal" in list_button_labels(app)) == step.has_reveal
        for is_right in (True, False) if step.answer else ():
            assert sanitize_markdown(step.reveal) not in get_page_text(
                app
            ) and "Answer:" not in get_page_text(app)
            assert state.scene.locks == ("data", "model", "validation")
            submit_answer(app, state, is_right)
            assert sanitize_markdown(step.reveal) in get_page_text(app)
            assert ("**Right.**" if is_right else "**Not right.**") in get_page_text(app)
            send_command(state, "backward")
            app.run()
        slides.move_steps(state, 1)
        app.run()


def test_non_numeric_guess_is_rejected():
    app = run_page(state := open_session_at("distance", "euclidean"))
    app.text_input[0].set_value("about two")
    click_button(app, "Check")
    assert "is not a number" in get_page_text(app) and not state.persisted.slide.is_revealed


def test_reveal_is_shown_only_with_the_steps_scene():
    state = open_session_at("vote", "three")
    state.edit_scene(edits.move_query, (8, 5))
    click_button(app := run_page(state), "A")
    assert state.scene.query == (5, 5) and "by 2 votes to 1" in get_page_text(app)
    state.scenes.update(state.scenes.key, History.undo)
    assert state.scene.query == (8, 5) and "by 2 votes to 1" not in get_page_text(app.run())
    click_button(app, "Reset the board")
    assert "**Right.**" in get_page_text(app)


def test_a_clicker_goes_through_every_step_and_back():
    def describe_slide():
        is_revealed = state.persisted.slide.is_revealed
        return state.lesson_key, state.lesson_step.name, is_revealed, state.scene.validation.fold

    state, stages = open_session_at("digits"), []
    for name, lesson in load_builtin_lessons().items():
        for step in lesson.steps:
            validation = step.scene.validation
            last_fold = validation.folds if "fold" in step.controls else validation.fold
            stages += [(name, step.name, False, validation.fold)] * step.has_reveal
            stages += [(name, step.name, True, n) for n in range(validation.fold, last_fold + 1)]
    for command, expected_stages in (("forward", stages), ("backward", stages[::-1])):
        for expected in expected_stages:
            assert describe_slide() == expected
            send_command(state, command)
        assert describe_slide() == expected_stages[-1]


def test_lessons_opens_on_contents_and_continues_where_it_was_left():
    app = run_page(state := Session())
    cards = [button for button in app.button if (button.key or "").startswith("card-")]
    assert not state.is_on_lesson and len(cards) == len(load_builtin_lessons())
    vote = load_builtin_lessons()["vote"]
    (card,) = [card for card in cards if vote.teaches in card.label]
    assert card.label.endswith(f"*{len(vote.steps)} slides, {vote.minutes} min*")
    click_button(app, card.label)
    click_button(app, "A")
    click_button(app, "Contents")
    assert not state.is_on_lesson
    click_button(app, "Continue: The vote")
    assert state.lesson_step.name == "three" and "**Right.**" in get_page_text(app)


def test_contents_lists_an_own_lesson_and_the_whole_glossary():
    click_button(app := run_page(open_own_lesson(TEXT_SLIDE)), "Contents")
    assert "**Opened: Own**  *1 slide*" in list_button_labels(app)
    click_button(app, "Glossary")
    assert all(f"**{term.name}:**" in get_page_text(app) for term in load_glossary())


def test_an_own_lesson_says_what_it_teaches_on_its_first_slide():
    deep_links.open_lesson(state := Session(), Lesson("Own", "Ties", steps=(TEXT_SLIDE,) * 2))
    app = run_page(state)
    assert [caption.value for caption in app.caption] == ["Ties"]
    click_button(app, "Next")
    assert not app.caption


def test_question_numbers_skip_slides_with_no_question():
    app = run_page(state := open_own_lesson(TEXT_SLIDE, QUESTION_SLIDE, TEXT_SLIDE, QUESTION_SLIDE))
    assert app.header[0].value == r"\<b\>A\</b\> \*title\*"
    labels = []
    for _ in range(6):
        labels.append(app.run().text[0].value)
        send_command(state, "forward")
    assert labels == [
        "Slide 1 of 4",
        *["Question 1 · Slide 2 of 4"] * 2,
        "Slide 3 of 4",
        *["Question 2 · Slide 4 of 4"] * 2,
    ]


def test_question_numbers_continue_through_the_lecture():
    positions = [
        (slides.get_position(open_session_at(name, step.name)), step.has_question)
        for name, lesson in load_builtin_lessons().items()
        for step in lesson.steps
        if lesson.in_lecture
    ]
    numbers = [position.question_number for position, has_question in positions if has_question]
    assert numbers == list(range(1, len(numbers) + 1))
    assert [position[:2] for position, _ in positions] == [
        (index + 1, len(positions)) for index in range(len(positions))
    ]


def test_phones_get_a_text_slide_with_no_figure_or_question():
    broadcast = build_step_broadcast("id", "Own", TEXT_SLIDE, TEXT_SLIDE.scene, True, 0)
    assert broadcast.view.text.startswith("<h2>&lt;b&gt;A&lt;/b&gt; *title*</h2><p>The <button")
    assert (broadcast.view.figure, broadcast.view.link, broadcast.question) == ("", "", None)


def test_phone_html_has_each_marked_definition_once_and_none_in_an_option():
    html = markdown_to_html("*Query*, *queries*, *unknown*")
    assert html.count('popovertarget="term-query"') == 2 and "<em>unknown</em>" in html
    assert html.count("<aside") == html.count('<aside popover id="term-query">') == 1
    assert markdown_to_inline_html("*query*") == "<em>query</em>"


def test_each_term_has_its_own_spellings_and_html_id():
    terms = load_glossary()
    assert all(find_term(form) == term for term in terms for form in (term.name, *term.forms))
    assert len({term.html_id for term in terms}) == len(terms)


def test_reveal_placeholder_masks_letters_and_digits():
    masked = mask_markdown(r"B wins, **3** to 2: the *query* $\sqrt{5}$")
    assert masked.replace("\u2060", "") == r"R wldc, **0** rd 0: rda *ddarc* $\sqrt{0}{}$"


def test_step_edits_survive_navigation():
    state = open_session_at("vote", "three")
    state.edit_scene(edits.move_query, (1, 1))
    send_command(state, "forward"), send_command(state, "backward")  # The reveal resets the board.
    state.edit_scene(edits.move_query, (2, 2))
    slides.move_steps(state, 1), slides.move_steps(state, -1)
    assert state.scene.query == (2, 2)


def test_an_earlier_shared_step_keeps_its_scene_its_reveal_and_its_locks():
    scene = edits.add_point(load_builtin_lessons()["by-hand"].steps[0].scene, (5, 4), 0)
    scene = edits.set_locks(edits.set_view(scene, hidden=False), ["model"])
    parameters = {"lesson": "vote", "step": "2", "revealed": "1", "s": sharing.to_token(scene)}
    deep_links._open_link(state := Session(), parameters)
    run_page(state)
    assert (state.lesson_step.name, state.scene.points) == ("tie", scene.points)
    assert not state.scene.view.hidden
    slides.go_to_step(state, "vote", find_step_number(load_builtin_lessons()["vote"], "five"))
    slides.reveal_answer(state)
    assert "model" in state.scenes.histories[state.step_key].scene.locks


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.toml")), ids=lambda path: path.name)
def test_golden_lesson_renders_every_step(path):
    deep_links.open_lesson(state := Session(), lesson := files.decode_file(path.read_bytes()))
    app = run_page(state)
    for step in lesson.steps:
        if step.has_reveal:
            send_command(state, "forward")
        assert state.lesson_step == step
        assert state.lesson_key == OPENED and sanitize_markdown(step.reveal) in get_page_text(
            app.run()
        )
        assert not app.exception
        send_command(state, "forward")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**a** *b* c", "**a** *b* c"),
        ("1. a\n2. b", "1. a\n1. b"),
        ("10. a\n11. b", "10. a\n10. b"),
        ("a\n\n$$x^2$$", "a\n\n$$\n{}x^2{}\n$$"),
        ("*Queries* and *a query*", "[*Queries*](#term-query) and *a query*"),
        ("[*query*](https://example.org/a)", "[*query*](https://example.org/a)"),
        ("[a](#term-query)", r"\[a\](\#term-query)"),
        ("|a|b|\n|-|-|\n|c|d|", "|a|b|\n|-|-|\n|c|d|\n"),
        (r"$\sqrt{2}$ costs $5 and $6", r"$\sqrt{2}{}$ costs \$5 and \$6"),
        ("[a](https://example.org/a)", "[a](https://example.org/a)"),
        ("[a](javascript:b)", r"\[a\](javascript:b)"),
        ("![a](//b)", r"!\[a\](//b)"),
        ("<img src=a>", r"\<img src=a\>"),
        (":red[a]", r":red\[a\]"),
        ("```mermaid\na\n```", "`mermaid a`"),
        (r"$\$ ![a](b)$", r"$\char36 !\[a](b){}$"),
    ],
)
def test_lesson_text_allows_only_markdown_and_math(text, expected):
    assert sanitize_markdown(text).replace("\u2060", "") == expected


def test_a_term_after_an_exclamation_mark_is_not_an_image():
    assert "![" not in sanitize_markdown("Look!*query*")


def test_lesson_page_past_its_limit_is_refused_with_an_alert(monkeypatch):
    monkeypatch.setattr("knnviz.export.standalone.lesson.MAX_BYTES", 1_000)
    state = open_own_lesson(QUESTION_SLIDE)
    click_button(run_page(state), "Download this lesson")
    assert state.transient.alert.startswith("own.html could not be made. It would be larger")
    assert state.transient.files.downloads == []
