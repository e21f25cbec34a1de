import re

import pytest

from knnviz.classroom.answer_counting.response_chart import build_chart_html
from knnviz.classroom.answer_counting.rounds import Question, Round
from knnviz.lessons.answers import ChoiceAnswer, LocationAnswer, NumberAnswer


def render_guesses(answer, values):
    guesses = {3 * phone: (value,) for phone, value in enumerate(values)}
    return build_chart_html(
        [Round(Question("1", "", answer), 1, guesses=guesses)], is_revealed=True
    )


@pytest.mark.parametrize(
    ("answer", "values", "expected"),
    [
        (NumberAnswer(0, unit="%"), [0, 0, 1, 2.25, 2.25, 50], ["✓ 0%", "≥ 2.7"]),
        (NumberAnswer(0, unit="%"), [0, -1, 10, 10], ["≤ 0", "✓ 0%", "12"]),
        (NumberAnswer(90, unit="%"), [50, 50, 95], ["42", "✓ 90%", "100"]),
        (NumberAnswer(72.67, 0.4, "kg"), [3, 3, 72.67, -500], ["≤ 0", "✓ 72.67 kg", "156.7"]),
        (NumberAnswer(1), [-4, -4, 1], ["-4", "✓ 1", "7"]),
        (NumberAnswer(-1), [-6, -6, 1], ["-7", "✓ -1", "5"]),
        (NumberAnswer(0), [0, 0], ["✓ 0", "1"]),
    ],
)
def test_axis_has_no_impossible_values(answer, values, expected):
    axis = render_guesses(answer, values).split('<p class="axis">')[1]
    assert re.findall(r">([^<]+)<", axis) == expected


def test_answer_line_is_in_the_column_of_the_correct_guesses():
    chart = render_guesses(NumberAnswer(2), [2, 2, 22, 22])
    columns = re.findall(r"<div>(.*?)</div>", chart)
    (column,) = (index for index, dots in enumerate(columns) if "right" in dots)
    assert column == 2 and f"background-position-x: {100 * 2.5 / len(columns):.1f}%" in chart


@pytest.mark.parametrize(
    ("answers", "guesses"),
    [
        ([ChoiceAnswer(("A", "B", "C"), right) for right in (1, 2, 3)], [(1,), (2,), (2,)]),
        (
            [NumberAnswer(*fields, "%") for fields in [(3, 0), (17, 2), (-40, 30), (900, 0)]],
            [(3,), (17,), (18,), (50,)],
        ),
        ([LocationAnswer((1, 1)), LocationAnswer((9, 9), 0.5)], [(1, 1), (8, 8)]),
    ],
)
def test_unrevealed_chart_does_not_depend_on_the_correct_answer(answers, guesses):
    def render_chart(answer, is_revealed):
        question = Question("1", "", answer, ((0, 10), (0, 10)))
        rounds = [Round(question, n, guesses=dict(enumerate(guesses[n - 1 :]))) for n in (1, 2)]
        return build_chart_html(rounds, is_revealed)

    (chart,) = {render_chart(answer, False) for answer in answers}
    assert f"Round 1: {len(guesses)} votes" in chart and not re.search("right|wrong|✓", chart)
    assert len({render_chart(answer, True) for answer in answers}) == len(answers)
