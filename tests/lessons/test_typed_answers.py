import math
import random
from dataclasses import replace

import pytest

from knnviz.classroom.answer_counting.rounds import Question
from knnviz.classroom.messages import Reply
from knnviz.lessons.answers import NumberAnswer
from knnviz.lessons.practice.grading import grade_response
from knnviz.lessons.practice.kinds import generate_exercise
from knnviz.lessons.typed_answers import MAX_LENGTH, parse_answer

VALUES = {
    "√5": 5**0.5,
    "square root of 5": 5**0.5,
    "√(1² + 2²)": 5**0.5,
    "218/3": 218 / 3,
    "(80 + 78 + 60) ÷ 3": 218 / 3,
    "2.24 units": 2.24,
    "I think it's about 2.24.": 2.24,
    "d ≈ 2,24": 2.24,
    "72.67kg": 72.67,
    "72,67 кг": 72.67,
    "٢\u066b٢٤": 2.24,
    "2,236": 2.236,
    "2,236 + 1.5": 3.736,
    "1,200": 1200,
    "1 200": 1200,
    "1,234.5": 1234.5,
    "1.234,5 €": 1234.5,
    "$12": 12,
    "200 x 3": 600,
    "6e2": 600,
    "1E-7": 1e-7,
    "007": 7,
    ".5": 0.5,
    "+3": 3,
    "(3)": 3,
    "minus 3": -3,
    "−7 1/2": -7.5,
    "7½": 7.5,
    "2³": 8,
    "10⁻²": 0.01,
    "3 squared": 9,
    "|1 - 4| + |2 - 3|": 4,
    "2 out of 8": 0.25,
    "33 percent": 0.33,
}


@pytest.mark.parametrize(("text", "expected"), VALUES.items())
def test_slides_phones_and_practice_parse_the_same_value(text, expected):
    answer = NumberAnswer(expected)
    assert answer.parse_guess(text) == (pytest.approx(expected),)
    reply = Reply(code="A", phone="0" * 16, round="1", order=1, typed=text)
    assert Question("1", "", answer).extract_guess(reply) == answer.parse_guess(text)
    assert (
        grade_response(replace(generate_exercise("distance", 0), answer=float(expected)), text)
        is None
    )


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("12,5 %", "%", 12.5),
        ("12.5", "%", 12.5),
        ("0.5", "%", 0.5),
        ("17 percent", "%", 17),
        ("1/8", "%", 12.5),
        ("25/2", "%", 12.5),
        ("1/2 %", "%", 0.5),
        ("3 m²", "m²", 3),
        ("90 km/h", "km/h", 90),
        ("218/3 KG", "kg", 218 / 3),
        ("2 million", "million", 2),
    ],
)
def test_value_is_in_the_unit_of_the_question(text, unit, expected):
    assert parse_answer(text, 1, unit) == expected


@pytest.mark.parametrize(
    "text",
    [
        "two",
        "2 million",
        "5k",
        "half of 6",
        "1/3 of 6",
        "log 100",
        "2π",
        "3!",
        "less than 3",
        "2 or 3",
        "1.2.3",
        "1e999",
        "nan",
        "inf",
        "1_0",
        "1if 1else 1",
        "sqrt(4, 9)",
        "(1)(2)",
        "5 // 2",
        "0/0",
        "0^-1",
        "(-8)^0.5",
        "...",
    ],
)
def test_text_with_no_single_value_is_rejected(text):
    with pytest.raises(ValueError, match="is not a number"):
        parse_answer(text, 1)


def test_errors_name_the_limits():
    for text in ("1" * (MAX_LENGTH + 1), "ﷺ" * 40):
        with pytest.raises(ValueError, match="up to 200 characters"):
            parse_answer(text, 1)
    with pytest.raises(ValueError, match=r"limit is 1e\+99"):
        parse_answer("1e300 * 1e300", 1)


TOKENS = [*"0123456789.,+-*/^()|%√ =ex²½\0\n٣\ud800", "sqrt", "1e308", " of ", "kg", "abs", "ﷺ"]


@pytest.mark.filterwarnings("error")
def test_random_text_gives_a_finite_value_or_a_value_error():
    rng, values = random.Random(0), []
    for _ in range(3000):
        text = "".join(rng.choices(TOKENS, k=rng.choice([2, 4, 8, 40])))
        try:
            values.append(parse_answer(text, 1, rng.choice(["", "%", "kg"])))
        except ValueError as error:
            assert "number" in str(error) or "200 characters" in str(error)
    assert len(values) > 300 and all(map(math.isfinite, values))
