"""A scene's threshold, positive class and score, in every result that depends on them."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from knnviz import KNNClassifier
from knnviz.analysis.curve import compute_curve, compute_predictions, get_scoring
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.roc import compute_roc
from knnviz.analysis.scores import compute_model_value, find_baseline_warning
from knnviz.analysis.shading import compute_shading
from knnviz.analysis.verdict import build_verdict
from knnviz.board.edit_log import apply_edit
from knnviz.board.edit_types import SetThreshold
from knnviz.core.scores import SCORINGS
from knnviz.data.dataset import Column, Dataset
from knnviz.drawing.overlays import draw_samples
from knnviz.drawing.progressive import LayerRenderer
from knnviz.export.curve import render_curve_svg, render_roc_svg
from knnviz.export.tables import export_curve_csv
from knnviz.notebook.scenes import build_model_scene
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_dataset, from_source, get_initial_scene
from knnviz.scene.options import Source
from knnviz.scene.positive_class import get_positive_slot
from tests.core.test_scores import compute_expected_score
from tests.scenes import EDGE_CASES, build_scene, generate_scene

rng = np.random.default_rng(1)
X = rng.normal(size=(150, 2))
y = (X[:, 0] + rng.normal(size=150) > 1.4).astype(int)


def create_rare_scene(on_board=True):
    """The rare class has slot 1 but sorts first by name, so its slot and its label differ."""
    data = Dataset((Column("u"), Column("v")), X, "grade", y * 1.0, ("plain", "good"))
    scene = from_dataset(data, Source(name="own"), on_board=on_board)
    return edits.set_validation(edits.set_model(scene, k=9), scheme="folds")


def predict_proportions(scene, k):
    folds = PredefinedSplit(scene.points.folds)
    return cross_val_predict(KNeighborsClassifier(k), X, y, cv=folds, method="predict_proba")[:, 1]


@pytest.mark.parametrize("scoring", SCORINGS[1:])
@pytest.mark.parametrize(("threshold", "on_board"), [(None, True), (0.3, True), (0.2, False)])
def test_curve_matches_scikit_learn(scoring, threshold, on_board):
    scene = edits.set_threshold(edits.set_scoring(create_rare_scene(on_board), scoring), threshold)
    curve = compute_curve(scene)
    for k in (5, 9):
        proportions = predict_proportions(scene, k)
        predicted = (proportions >= (threshold or 0.5)).astype(int)
        expected = compute_expected_score(scoring, y, predicted, proportions, 1)
        assert curve.validation[k - 1] == pytest.approx(expected)
    assert compute_model_value(scene, 0) == pytest.approx(expected)
    assert compute_model_value(scene, 0, "training") == pytest.approx(curve.training[8])
    assert curve.best_k == curve.validation.round(9).argmax() + 1


def test_exports_follow_the_score():
    scene = edits.set_scoring(create_rare_scene(), "roc_auc")
    assert compute_curve(scene).best_k != compute_curve(create_rare_scene()).best_k
    assert f"best k = {compute_curve(scene).best_k}<" in render_curve_svg(scene)
    header = export_curve_csv(scene).decode("utf-8-sig").splitlines()[0]
    assert header.startswith("k,training ROC AUC for good,validation ROC AUC for good,fold 1")


@pytest.mark.parametrize("on_board", [True, False])
def test_roc_matches_scikit_learn(on_board):
    scene = edits.set_threshold(create_rare_scene(on_board), 0.25)
    roc, proportions = compute_roc(scene), predict_proportions(scene, 9)
    expected = metrics.roc_curve(y, proportions, drop_intermediate=False)[:2]
    np.testing.assert_allclose([roc.false_positive_rates, roc.true_positive_rates], expected)
    for threshold, point in [(0.25, roc.current), *list(roc.by_threshold.items())[::9]]:
        confusion = metrics.confusion_matrix(y, proportions >= threshold)
        assert point.scores.confusion.tolist() == confusion.tolist()
        assert point.true_positive_rate == confusion[1, 1] / y.sum()
        assert point.false_positive_rate == confusion[0, 1] / (1 - y).sum()
    text = " ".join(ElementTree.fromstring(render_roc_svg(scene)).itertext())
    assert f"AUC {metrics.roc_auc_score(y, proportions):.3g}" in text


@pytest.mark.parametrize(
    ("k", "threshold", "prediction", "reason"),
    [
        (7, 0.25, "B", "2 of the 7 points nearest to the ? are B: 28.6%, above the 25% threshold."),
        (7, 0.29, "A", "are B: 28.6%, below the 29% threshold."),
        (7, 0.286, "A", "are B: 28.57%, below the 28.6% threshold."),
        (4, 0.5, "B", "are B: 50%, exactly the 50% threshold."),
    ],
)
def test_verdict_compares_the_vote_with_the_threshold(k, threshold, prediction, reason):
    scene = edits.set_threshold(edits.set_model(get_initial_scene(), k=k), threshold)
    verdict = build_verdict(create_displayed_fit(scene))
    assert (verdict.prediction, verdict.notes) == (prediction, ())
    assert verdict.reason.endswith(reason)


def test_positive_class_changes_cached_results():
    first = edits.set_threshold(get_initial_scene(), 0.1)
    fits = [create_displayed_fit(edits.set_positive_class(first, slot)) for slot in (0, 1)]
    assert [build_verdict(fit).prediction for fit in fits] == ["A", "B"]
    assert compute_shading(fits[0], 32).slots.sum() < compute_shading(fits[1], 32).slots.sum()
    assert draw_samples(fits[0], LayerRenderer()) != draw_samples(fits[1], LayerRenderer())
    assert len({compute_predictions(fit.scene).predicted.sum() for fit in fits}) == 2


def test_proportion_shading_starts_at_the_threshold():
    scene = edits.set_view(edits.set_threshold(create_rare_scene(), 0.2), shading="share")
    shading = compute_shading(create_displayed_fit(scene), 64)
    assert (shading.min_proportion, shading.proportion.min()) == (0.2, pytest.approx(2 / 9))


def test_adding_points_keeps_the_positive_class():
    scene = edits.add_point(edits.set_threshold(get_initial_scene(), 0.2), (1, 1), 1)
    assert get_positive_slot(scene) == 1
    assert get_positive_slot(edits.add_point(get_initial_scene(), (1, 1), 1)) == 0


def test_third_class_removes_the_threshold():
    scene = edits.add_class(edits.set_threshold(get_initial_scene(), 0.2))
    assert scene.models[0].threshold is None
    with pytest.raises(ValueError, match="exactly 2 classes"):
        edits.set_threshold(scene, 0.2)
    assert edits.remove_class(scene, 1).validation.positive is None


def test_only_the_same_data_keeps_the_threshold():
    scene = edits.set_threshold(edits.set_scoring(get_initial_scene(), "f1"), 0.2)
    scene = edits.set_positive_class(edits.rename_class(scene, 0, "sick"), 0)
    resampled = from_source(scene.source.replace_fields(seed=1), scene)
    assert (resampled.models[0].threshold, get_positive_slot(resampled)) == (0.2, 0)
    for name, scoring in (("spirals", "f1"), ("iris", "f1"), ("wave", "accuracy")):
        other = from_source(Source(name=name), scene)
        assert (other.models[0].threshold, other.validation.scoring) == (None, scoring)
        assert sharing.from_token(sharing.to_token(other)) == other


def test_link_and_lock_keep_the_threshold():
    scene = edits.set_threshold(edits.set_scoring(create_rare_scene(), "recall"), 0.2)
    locked = edits.set_locks(scene, ["model"])
    assert sharing.from_token(sharing.to_token(locked)) == locked
    with pytest.raises(ValueError, match="locked"):
        apply_edit(locked, SetThreshold(0.5, number=1, scene="playground"))


def test_notebook_scene_predicts_as_the_model_does():
    model = KNNClassifier(9, threshold=0.7, pos_label=0).fit(X, y)
    assert (
        create_displayed_fit(build_model_scene(model, X, y)).predict(X) == model.predict(X)
    ).all()
    with pytest.raises(ValueError, match=r"threshold from 0\.01 to 1; got 0"):
        build_model_scene(model.set_params(threshold=0), X, y)


def test_baseline_warning_needs_a_small_gain():
    scene = create_rare_scene()
    warning = find_baseline_warning(scene, compute_curve(scene))
    assert warning.is_imbalanced
    assert warning.sentence.endswith(f"plain, whose error is {100 * y.mean():.3g}%.")
    separable = build_scene([(x / 10, 1, 0) for x in range(40)] + [(9, 9, 1), (9, 8, 1)])
    for other in (generate_scene(), separable, edits.set_scoring(scene, "f1")):
        assert find_baseline_warning(other, compute_curve(other)) is None


@pytest.mark.parametrize("name", [name for name in EDGE_CASES if EDGE_CASES[name].classes])
@pytest.mark.parametrize("scheme", ["leave-one-out", "folds", "split"])
def test_edge_cases_have_finite_scores_or_none(name, scheme):
    scene = edits.set_validation(edits.remove_class(EDGE_CASES[name], 2), scheme=scheme)
    for scoring in SCORINGS:
        scene = edits.set_threshold(edits.set_scoring(scene, scoring), 0.3)
        if curve := compute_curve(scene):
            assert np.isfinite([curve.training, curve.validation, *curve.by_fold.values()]).all()
            assert curve.scoring == get_scoring(scene)
    assert (compute_roc(scene) is not None) == (get_scoring(scene) == "roc_auc" and bool(curve))


def test_stored_threshold_is_ignored_with_three_classes():
    scene = generate_scene("blobs")
    stored = replace(scene, models=(scene.models[0].replace_fields(threshold=0.1),))
    assert compute_predictions(stored).error == compute_predictions(scene).error
