"""Printed worksheets and linked exercises are stable. Never change these digests."""

import hashlib
import re

import pytest

from knnviz.app.state.persisted import WorksheetSettings
from knnviz.export.worksheet import compute_set_code, render_answer_key, render_worksheets
from knnviz.lessons.practice.kinds import PRINTABLE_KINDS, generate_exercise, generate_task

DEFAULT_KINDS = WorksheetSettings().kinds


def compute_digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def strip_styles_and_figures(page):
    return re.sub(r"(?s)<style>.*?</style>|<svg.*?</svg>", "", page.decode())


@pytest.mark.parametrize(
    ("seed", "kinds", "code", "sheets", "key"),
    [
        (1, DEFAULT_KINDS, "DLLLL", "3064dfdabf2b", "28cba7480e59"),
        (777, DEFAULT_KINDS, "QWFFZ", "c9846573acab", "b3447cedae04"),
        (999999, DEFAULT_KINDS, "SZDTV", "3ffd58e188f9", "60637f3c938c"),
        (42, ("vote", "error"), "KHKWR", "000d9b39a40c", "c0fc6f9c91e2"),
    ],
)
def test_a_printed_seed_gives_the_same_sheets_and_key(seed, kinds, code, sheets, key):
    kinds = [kind for kind in PRINTABLE_KINDS if kind in kinds]  # In the dialog's order.
    assert compute_set_code(seed, kinds) == code
    assert compute_digest(strip_styles_and_figures(render_worksheets(seed, 3, kinds))) == sheets
    assert compute_digest(strip_styles_and_figures(render_answer_key(seed, 3, kinds))) == key


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("distance", "bb95b58b103e"),
        ("neighbors", "5bbd80263c54"),
        ("vote", "e8c19cbe4602"),
        ("mean", "429cdfac9acb"),
        ("hamming", "d205d66529c6"),
        ("error", "5016fc0d8d35"),
        ("weighted", "18a0a827814c"),
        ("precision", "d95aba6d146c"),
        ("standardize", "2ffe14359b93"),
        ("cube", "49bc99835159"),
        ("curve", "7d894ea82d20"),
        ("overfitting", "1b2a92ae3583"),
        ("scaling", "53da149f0e18"),
    ],
)
def test_a_link_opens_the_same_exercise(kind, expected):
    tasks = [generate_exercise(kind, seed) for seed in (0, 1, 2, 8, 500, 999999)]
    assert (
        compute_digest(repr([(item.question, item.table, item.solution) for item in tasks]))
        == expected
    )


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("ks", "40bd3dd25982"), ("metrics", "83fe49b15412"), ("outlier", "583374c4d0dd")],
)
def test_a_link_opens_the_same_challenge(kind, expected):
    scenes = [generate_task(kind, seed).scene for seed in range(3)]
    boards = [(item.points.X.tolist(), item.points.y.tolist(), item.query) for item in scenes]
    assert compute_digest(repr(boards)) == expected


def test_concept_exercises_are_printed_with_options_and_distinct_codes():
    sheet = render_worksheets(3, 1, ["curve", "overfitting", "scaling"]).decode()
    assert (sheet.count('role="img"'), sheet.count("☐")) == (2, 6 + 3 + 3)
    assert len({compute_set_code(seed, ["curve"]) for seed in range(5)}) == 5
