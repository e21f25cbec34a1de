"""The Exercise type, and helpers for the small integer boards that most exercises use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

from knnviz.analysis.fit import Fit, create_displayed_fit
from knnviz.analysis.formatting import format_row_values, format_target
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import Vote
from knnviz.data.examples import from_rows
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene

Answer = float | str | frozenset[int]
Mistake = tuple[Answer, str]  # A wrong answer, and its hint.
Table = list[list[str]]  # The header, then the rows.

PROPORTION_CLOSE_TOLERANCE = 0.015


class Hints(NamedTuple):
    """The hints for an exercise's wrong answers."""

    mistakes: Sequence[Mistake]  # The first that matches applies.
    default_hint: str = ""
    close_tolerance: float = 0.1  # A number this near to the answer is called close.


HintBuilder = Callable[["Exercise"], Hints]


@dataclass(frozen=True)
class Exercise:
    scene: Scene
    question: str
    answer: Answer
    solution: list[str]  # Plain text. The last line gives the answer.
    table: Table
    figure: Callable[[bool], str] | None  # Renders the SVG, given whether the solution is shown.
    build_hints: HintBuilder  # Deferred, since it solves the exercise in several wrong ways.
    options: tuple[str, ...] = ()  # To choose from. With none, the answer is typed.
    is_proportion: bool = False  # The answer may be typed as a percentage.
    figure_text: str = "The points in the table below"  # For a screen reader.


def generate_small_board(
    rng: RandomState, size: int, k: int, classes: tuple[str, ...] = ("A", "B")
) -> Scene:
    """Return a scene with `size` points and the query at distinct integer locations from 1 to 9.

    The metric is random. With no `classes`, it is a regression.
    """
    *locations, query = np.column_stack(np.divmod(rng.permutation(81)[: size + 1], 9)) + 1
    targets = rng.permutation(size) % 2 if classes else rng.randint(1, 21, size)
    data = from_rows(np.column_stack([locations, targets]).tolist(), classes)
    scene = edits.set_query(from_dataset(data, Source(name="blank")), query)
    return edits.set_model(scene, k=k, metric=("euclidean", "manhattan")[rng.randint(2)])


def compute_vote(scene: Scene, **settings: Any) -> tuple[Fit, Vote]:
    """Return the fit and the query's vote, with all points ranked. `settings` modify the model."""
    fit = create_displayed_fit(edits.set_model(scene, **settings))
    vote = predict_query(fit, len(scene.points))
    assert isinstance(vote, Vote)
    return fit, vote


def format_point_or_word(scene: Scene, row: Iterable[float]) -> str:
    """Format `row` as "(x, y)" on a board, or else as the word that its letters spell."""
    cells = format_row_values(scene, row)
    return f"({', '.join(cells)})" if scene.on_board else "".join(cells)


def build_points_table(scene: Scene) -> Table:
    """Return a header row, then each point's 1-based number, feature values and target as text."""
    header = ["point", "(x, y)", scene.target] if scene.on_board else ["word", "letters", "class"]
    rows = zip(scene.points.X, scene.points.y, strict=True)
    return [header] + [
        [str(n), format_point_or_word(scene, x), format_target(scene, y)]
        for n, (x, y) in enumerate(rows, 1)
    ]
