from itertools import product

import pytest

from knnviz.lessons.practice.kinds import generate_task
from knnviz.scene import edits, sharing
from tests import reference


def find_nearest_classes(X, y, query, k, metric="euclidean"):
    return [y[row] for _, row in reference.find_neighbors(X, query, k, metric)]


def meets_goal(kind, scene):
    X, y = scene.points.X.tolist(), scene.points.y.tolist()
    if kind == "ks":
        first, *others = find_nearest_classes(X, y, scene.query, 3)
        return first not in others
    if kind == "metrics":
        classes = [
            find_nearest_classes(X, y, scene.query, 1, name) for name in ("euclidean", "manhattan")
        ]
        return classes[0] != classes[1]
    return all(find_nearest_classes(X, y, x, 2)[1] == label for x, label in zip(X, y, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ks", "metrics", "outlier"])
def test_every_challenge_is_solvable_and_starts_unsolved(kind):
    for seed in range(40):
        challenge = generate_task(kind, seed)
        assert not meets_goal(kind, challenge.scene) and meets_goal(kind, challenge.solved_scene)
        with pytest.raises(ValueError, match="first"):
            challenge.evaluate_move(challenge.scene)
        reloaded = sharing.from_snapshot_token(sharing.to_token(challenge.solved_scene))
        assert challenge.evaluate_move(reloaded).hint is None


def test_move_is_accepted_exactly_when_it_meets_the_goal():
    ks, metrics, outlier = (generate_task(kind, 1) for kind in ("ks", "metrics", "outlier"))
    locations = [(x + 0.13, y + 0.29) for x, y in product(range(10), repeat=2)]
    moves = [
        (
            "ks",
            ks,
            [
                edits.add_point(ks.scene, location, slot)
                for location in locations
                for slot in (0, 1)
            ],
        ),
        ("metrics", metrics, [edits.move_query(metrics.scene, location) for location in locations]),
        ("outlier", outlier, [edits.erase_points(outlier.scene, [row]) for row in range(14)]),
    ]
    for kind, challenge, boards in moves:
        is_solved = [challenge.evaluate_move(board).hint is None for board in boards]
        assert is_solved == [meets_goal(kind, board) for board in boards] and any(is_solved)


RULE_VIOLATIONS = {
    "adding": lambda scene: edits.add_point(scene, (0, 0), 0),
    "erasing": lambda scene: edits.erase_points(scene, scene.points.ids[:1]),
    "clearing": edits.clear_points,
    "moving": lambda scene: edits.move_point(scene, scene.points.ids[0], (0, 0)),
    "relabeling": lambda scene: edits.relabel_points(
        scene, scene.points.ids[:1], 1 - scene.points.y[0]
    ),
    "k": lambda scene: edits.set_model(scene, k=5),
    "a new class": edits.add_class,
    "leaving a point out": lambda scene: edits.query_row(scene, 0),
}


@pytest.mark.parametrize("kind", ["ks", "metrics", "outlier"])
def test_rule_violation_is_rejected(kind):
    challenge = generate_task(kind, 1)
    for change in RULE_VIOLATIONS.values():
        with pytest.raises(ValueError) as error_info:
            challenge.evaluate_move(change(challenge.solved_scene))
        assert challenge.describe_status(change(challenge.solved_scene)) == str(error_info.value)


def test_add_point_challenge_rejects_a_moved_query():
    challenge = generate_task("ks", 1)
    with pytest.raises(ValueError, match="query must stay"):
        challenge.evaluate_move(edits.move_query(challenge.solved_scene, (0, 0)))
