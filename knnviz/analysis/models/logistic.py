"""Results and explanations for logistic regression."""

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import (
    find_min_digits,
    format_count,
    format_percent,
    format_rounded,
    join_names,
)
from knnviz.analysis.models.base import CalculationTable, build_class_shading
from knnviz.analysis.models.baseline import (
    BaselineKind,
    compute_weighted_sum,
    format_terms,
    round_all,
)
from knnviz.analysis.results import QueryResult, Shading
from knnviz.core.arrays import Array, Floats
from knnviz.core.bayes import compute_tie_threshold
from knnviz.core.logistic import Logistic, log_softmax
from knnviz.fast.bayes import select_grid_winners
from knnviz.fast.logistic import predict_left_out
from knnviz.fast.raster.grid import Grid

_FORMULA = r"P(c \mid q) = \frac{e^{\text{score of } c}}{\text{the sum of } e^{\text{score}}}"


class LogisticKind(BaselineKind):
    title = "Logistic regression"

    def predict_left_out(self, fit: Fit) -> Array:
        return fit.slots[predict_left_out(fit.model, fit.X, fit.labels)]

    def explain_prediction(self, fit: Fit, result: QueryResult, prediction: str) -> str:
        if len(fit.present_slots) == 1:
            return f"Every training point is {prediction}."
        probability = format_percent(result.totals[int(result.prediction)])
        return f"A weighted sum of the features gives {prediction} a probability of {probability}."

    def list_notes(self, fit: Fit, result: QueryResult) -> list[str]:
        model: Logistic = fit.model
        scores = model.compute_scores(np.array([fit.scene.query]))[:, 0]
        leaders = fit.present_slots[scores >= compute_tie_threshold(scores.max(axis=0))]
        names = [fit.scene.get_class_name(slot) for slot in leaders]
        return (
            [f"Equal scores for {join_names(names)}: {names[0]} sorts first."] if names[1:] else []
        )

    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        proportion = None
        if fit.scene.view.shading == "share":
            x_terms, y_terms = _compute_score_terms(fit.model, coarse)
            proportion = np.exp(log_softmax(x_terms[:, None] + y_terms[:, :, None]).max(axis=0))
        winners = select_grid_winners(*_compute_score_terms(fit.model, grid))
        return build_class_shading(fit, winners, np.zeros(winners.shape, bool), proportion)

    def build_calculation(self, fit: Fit, result: QueryResult) -> CalculationTable:
        query, slots = fit.scene.query, fit.present_slots.tolist()
        model: Logistic = fit.model
        by_class = np.column_stack(model.compute_coefficients()).tolist()
        scores = [compute_weighted_sum(weights, query) for weights in by_class]
        percentages = [format_percent(result.totals[slot]) for slot in slots]

        def recompute_percentages(digits: int) -> list[str]:
            return [
                format_percent(p) for p in np.exp(log_softmax(np.array(round_all(scores, digits))))
            ]

        score_digits = find_min_digits(recompute_percentages, percentages, 3)

        def format_column(weights: list[float], score: float, percentage: str) -> list[str]:
            def recompute(digits: int) -> str:
                return format_rounded(
                    compute_weighted_sum(round_all(weights, digits), query), score_digits
                )

            score_text = format_rounded(score, score_digits)
            return [
                *format_terms(weights, query, find_min_digits(recompute, score_text, 3)),
                score_text,
                percentage,
            ]

        titles = ["intercept", *(c.name for c in fit.scene.columns), "= score", "probability"]
        rows = [
            list(row)
            for row in zip(
                titles, *map(format_column, by_class, scores, percentages, strict=True), strict=True
            )
        ]
        caption = (
            "A score is an intercept, plus a weight times each feature of the query. "
            f"{'Of two classes, the first always scores 0. ' if len(slots) == 2 else ''}"
            f"Logistic regression keeps {format_count(len(query) + 1, 'number')} for each score, "
            "and no points."
        )
        return CalculationTable(_FORMULA, slots, rows, caption)


def _compute_score_terms(model: Logistic, grid: Grid) -> tuple[Floats, Floats]:
    """Return each class's score as an x term plus a y term, each of shape (n_classes, size)."""
    _, xs, ys = model.build_features(np.column_stack(grid.compute_centers()))
    intercepts, x_slopes, y_slopes = model.weights_.T[:, :, None]
    return intercepts + x_slopes * xs, y_slopes * ys
