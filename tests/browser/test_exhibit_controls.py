from playwright.sync_api import expect

from knnviz.lessons import files
from knnviz.lessons.answers import NumberAnswer
from knnviz.lessons.lesson import Lesson, Step
from tests.browser.phones import Phone, start_class


def expect_figure(visitors, description):
    for visitor in visitors:
        expect(visitor.page.get_by_alt_text(description)).to_be_visible()


def test_the_threshold_moves_the_confusion_matrix_on_the_projector_and_a_phone(visit):
    teacher = visit("#page=lessons&lesson=rare-classes&step=costs").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone)
    expect_figure([teacher, phone], "recall = 14 / 20")
    teacher.fill_field("Type the threshold", 50).expect_text("A lower threshold trades")
    expect_figure([teacher, phone], "recall = 7 / 20")


def test_an_own_lesson_hides_the_cubes_side_and_restores_its_dimension(visit):
    step = Step(
        question="How long is the side?",
        answer=NumberAnswer(right=0.63),
        reveal="Most of the range.",
        exhibit="cube",
        controls=("dimensions",),
        any_board=True,
        setup={
            "data": {"name": "noise", "size": 1000},
            "model": {"k": 10},
            "view": {"hidden": True, "dimensions": 10},
        },
    )
    token = files.encode_token(Lesson("The cube", steps=(step,)))
    teacher = visit(f"#page=lessons&l={token}").wait_until_ready()
    phone = visit(start_class(teacher)[1:], kind=Phone)
    expect_figure([teacher, phone], "D = 10: side ?")
    teacher.press("Reveal").page.get_by_role("slider", name="Dimensions D").press("End")
    expect_figure([teacher, phone], "D = 100: side 0.95")
    teacher.wait_until_idle().expect_text("Most of the range.").page.mouse.click(1, 1)
    expect_figure([teacher.press_keys("PageUp"), phone], "D = 10: side ?")
