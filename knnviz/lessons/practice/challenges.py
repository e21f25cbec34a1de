"""Challenges on a live board. Each allows one move, and is generated only if a move solves it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.formatting import format_count
from knnviz.analysis.results import Vote
from knnviz.data.examples import from_rows
from knnviz.lessons.practice.exercise import (
    compute_vote,
    format_point_or_word,
    generate_small_board,
)
from knnviz.scene import edits
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from knnviz.scene.scene import Scene

_GRID_LOCATIONS = list(product(range(1, 10), repeat=2))
_Models = dict[str, dict[str, Any]]  # Each model's settings, by display name.
_K_MODELS: _Models = {"k = 1": {"k": 1}, "k = 3": {"k": 3}}
_METRIC_MODELS: _Models = {
    "Euclidean": {"metric": "euclidean"},
    "Manhattan": {"metric": "manhattan"},
}


class Rule(NamedTuple):
    """The only changes to the initial scene that a challenge allows."""

    text: str
    instructions: str  # Which of the board's tools to use.
    added_count: int = 0
    erased_count: int = 0
    moves_query: bool = False


class Evaluation(NamedTuple):
    """The result of checking a board against a challenge's goal."""

    status: str
    hint: str | None  # None once the goal is met.


@dataclass(frozen=True)
class Challenge:
    scene: Scene
    question: str
    rule: Rule
    check_goal: Callable[[Scene], Evaluation]
    solved_scene: Scene
    solution: list[str]

    def evaluate_move(self, board: Scene) -> Evaluation:
        """Evaluate `board`. Raises ValueError if it is unchanged, or changed against the rule."""
        start, rule = self.scene, self.rule
        before, after = _count_points(start), _count_points(board)
        changes = (after - before).total(), (before - after).total()
        has_moved = start.view.query and board.query != start.query
        if _get_settings(board) != _get_settings(start):
            raise ValueError("The classes and settings must stay as they were. Press Start again.")
        if has_moved and not rule.moves_query:
            raise ValueError(f"The query must stay at {format_point_or_word(start, start.query)}.")
        if board.query_id is not None:
            raise ValueError("The query is on a point, which then has no vote. Move it off.")
        if changes == (0, 0) and not has_moved:
            raise ValueError(f"{rule.text} first.")
        if changes != (rule.added_count, rule.erased_count):
            raise ValueError(f"{rule.text}, and change nothing else. Press Start again.")
        return self.check_goal(board)

    def describe_status(self, board: Scene) -> str:
        """Return the status text for `board`, or the message for the rule that it violates."""
        try:
            is_unchanged = (board.points, board.query) == (self.scene.points, self.scene.query)
            return (
                self.check_goal(self.scene) if is_unchanged else self.evaluate_move(board)
            ).status
        except ValueError as error:
            return str(error)


def _count_points(scene: Scene) -> Counter[tuple[float, ...]]:
    return Counter(map(tuple, np.column_stack([scene.points.X, scene.points.y]).tolist()))


def _get_settings(scene: Scene) -> object:
    return scene.models, scene.classes, scene.validation


def _prepare_scene(scene: Scene, *locks: str, **view: Any) -> Scene:
    """Return `scene` with a challenge's view and metric, and with the model and `locks` locked."""
    # With this panel, the page is redrawn for every edit, a move of the query included.
    scene = edits.set_view(scene, panel="arithmetic", shading="none", **view)
    return edits.set_locks(edits.set_model(scene, metric="euclidean"), ("model", *locks))


def _compute_votes(scene: Scene, models: _Models) -> list[Vote]:
    return [compute_vote(scene, **settings)[1] for settings in models.values()]


def _has_untied_agreement(scene: Scene, models: _Models) -> bool:
    first, second = _compute_votes(scene, models)
    return first.prediction == second.prediction and not (first.tie_at_cut or second.tie_at_cut)


def _check_disagreement(scene: Scene, models: _Models, hint: str) -> Evaluation:
    """Evaluate the goal that the two `models` predict different classes, with no tie."""
    votes = _compute_votes(scene, models)
    status = ", and ".join(
        f"{name} says {scene.get_class_name(vote.prediction)}"
        for name, vote in zip(models, votes, strict=True)
    )
    if votes[0].prediction == votes[1].prediction:
        return Evaluation(f"{status}.", hint)
    if any(vote.tie_at_cut for vote in votes):
        return Evaluation(
            f"{status}.", "Two points are equally far, so a tie decides. Move a little."
        )
    return Evaluation(f"{status}.", None)


def _find_solution(
    boards: Iterable[Scene], check_goal: Callable[[Scene], Evaluation]
) -> Scene | None:
    return next((board for board in boards if check_goal(board).hint is None), None)


def _check_k_goal(scene: Scene) -> Evaluation:
    """Evaluate the goal that k = 1 and k = 3 predict different classes for the query."""
    rank = compute_vote(scene)[1].rows.tolist().index(len(scene.points) - 1)  # Of the newest point.
    hint = "Your point is not among the 3 nearest, so it has no vote. Put it nearer to the query."
    if rank < 3:
        hint = "The nearest point must lose the vote: the second and third need the other class."
    return _check_disagreement(scene, _K_MODELS, hint)


def generate_k_challenge(rng: RandomState) -> Challenge | None:
    """Generate the challenge of adding one point so that k = 1 and k = 3 disagree.

    Returns None if a point is less than 2 from the query, the models already disagree or tie, or
    no candidate point solves it.
    """
    scene = _prepare_scene(generate_small_board(rng, 8, k=3))
    if compute_vote(scene)[1].distances[0] < 2 or not _has_untied_agreement(scene, _K_MODELS):
        return None
    candidates = [
        np.add(scene.query, offset).tolist()
        for offset in product((1, -1, 2, -2), (0, 1, -1, 2, -2))
    ]
    boards = (
        edits.add_point(scene, candidate, slot) for candidate in candidates for slot in (0, 1)
    )
    if (solved := _find_solution(boards, _check_k_goal)) is None:
        return None
    name, location = (
        solved.get_class_name(solved.points.y[-1]),
        format_point_or_word(solved, solved.points.X[-1]),
    )
    return Challenge(
        scene,
        "Add one point, so that k = 1 and k = 3 give the query (?) different classes.",
        Rule(
            "Add one point",
            "Choose A or B, and click the board. You can drag your point.",
            added_count=1,
        ),
        _check_k_goal,
        solved,
        [
            "k = 1 follows the nearest point. With k = 3, the next two can outvote it.",
            f"One way: add a point of class {name} at {location}.",
        ],
    )


def _check_metric_goal(scene: Scene) -> Evaluation:
    """Evaluate the goal that the two `_METRIC_MODELS` predict different classes for the query."""
    nearest = {int(vote.rows[0]) for vote in _compute_votes(scene, _METRIC_MODELS)}
    hint = (
        "Both find the same nearest point. Go about halfway between an A and a B, with one of "
        "them straight beside, above or below the query, and the other on a diagonal."
    )
    if len(nearest) == 2:
        hint = "They find different points, but of one class. Try between an A and a B."
    return _check_disagreement(scene, _METRIC_MODELS, hint)


def generate_metric_challenge(rng: RandomState) -> Challenge | None:
    """Return a challenge to move the query until Euclidean and Manhattan 1-NN disagree.

    Returns None if the random board ties, disagrees already, or has no solution.
    """
    scene = _prepare_scene(generate_small_board(rng, 4, k=1), "data")
    if not _has_untied_agreement(scene, _METRIC_MODELS):
        return None
    boards = (
        edits.move_query(scene, _GRID_LOCATIONS[index])
        for index in rng.permutation(len(_GRID_LOCATIONS))[:12]
    )
    # Few locations are tried, which favors boards with many solutions.
    if (solved := _find_solution(boards, _check_metric_goal)) is None:
        return None
    return Challenge(
        scene,
        "With k = 1, move the query (?) to a location where Euclidean and Manhattan "
        "distance give it different classes.",
        Rule("Move the query", "Drag the ?, or click where it should go.", moves_query=True),
        _check_metric_goal,
        solved,
        [
            "A diagonal step is longer under Manhattan distance. A straight step is the same.",
            *(
                f"By {name} distance, the nearest point is "
                f"{format_point_or_word(scene, scene.points.X[vote.rows[0]])}."
                for name, vote in zip(
                    _METRIC_MODELS, _compute_votes(solved, _METRIC_MODELS), strict=True
                )
            ),
            f"One way: move the query to {format_point_or_word(solved, solved.query)}.",
        ],
    )


def _check_outlier_goal(scene: Scene) -> Evaluation:
    """Evaluate the goal that leave-one-out validation misclassifies no point."""
    results = compute_predictions(scene)
    assert results is not None
    misclassified_rows = results.select_misclassified().rows
    status = (
        f"Leave-one-out makes {format_count(len(misclassified_rows), 'mistake')} on "
        f"{len(scene.points)} points."
    )
    if not len(misclassified_rows):
        return Evaluation(status, None)
    return Evaluation(
        status,
        (
            f"The point at {format_point_or_word(scene, scene.points.X[misclassified_rows[0]])} "
            "still has a nearest neighbor of the other class. Start again, and look for one point "
            "that causes every mistake."
        ),
    )


def _has_decisive_tie(scene: Scene) -> bool:
    """Return whether any point has equidistant nearest neighbors of both classes."""
    votes = (compute_vote(edits.query_row(scene, row))[1] for row in range(len(scene.points)))
    nearest = (vote.rows[vote.distances == vote.distances[0]] for vote in votes)
    return any(len(set(scene.points.y[rows])) > 1 for rows in nearest)


def generate_outlier_challenge(rng: RandomState) -> Challenge | None:
    """Generate the challenge of erasing one point so that the leave-one-out error is 0.

    Returns None if fewer than 2 points are misclassified, there is no solution, or a tie decides
    a prediction.
    """
    locations = np.array(_GRID_LOCATIONS)[rng.permutation(len(_GRID_LOCATIONS))[:14]]
    projection = (locations - 5) @ rng.normal(size=2)
    classes = projection > np.median(projection)
    classes[rng.randint(len(locations))] ^= True
    data = from_rows(np.column_stack([locations, classes]).tolist())
    scene = edits.set_model(from_dataset(data, Source(name="blank")), k=1)
    scene = _prepare_scene(scene, query=False)
    results = compute_predictions(scene)
    assert results is not None
    if len(misclassified_rows := results.select_misclassified().rows) < 2:
        return None
    # The point to erase is among the mistakes: its own neighbor has the other class.
    if (
        solved := _find_solution(
            (edits.erase_points(scene, [row]) for row in misclassified_rows), _check_outlier_goal
        )
    ) is None:
        return None
    if _has_decisive_tie(scene) or _has_decisive_tie(solved):
        return None
    (erased,) = _count_points(scene) - _count_points(solved)
    return Challenge(
        scene,
        "Erase one point, so that leave-one-out with k = 1 makes no mistake.",
        Rule("Erase one point", "Choose Erase, and click a point.", erased_count=1),
        _check_outlier_goal,
        solved,
        [
            "A point among the other class is a mistake itself, and misleads its neighbors too.",
            f"One way: erase the point at {format_point_or_word(scene, erased[:2])}.",
        ],
    )
