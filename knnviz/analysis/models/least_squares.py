"""Results and explanations for least squares."""

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import find_min_digits, format_count, format_rounded
from knnviz.analysis.models.base import CalculationTable
from knnviz.analysis.models.baseline import (
    BaselineKind,
    compute_weighted_sum,
    format_terms,
    round_all,
)
from knnviz.analysis.results import QueryResult, Shading
from knnviz.core.arrays import Array
from knnviz.fast.least_squares import predict_left_out
from knnviz.fast.raster.grid import Grid

_FORMULA = r"\hat{y} = b + \sum_i w_i \times q_i"


class LinearKind(BaselineKind):
    title = "Least squares"

    def predict_left_out(self, fit: Fit) -> Array:
        return predict_left_out(fit.model, fit.X, fit.labels)

    def explain_prediction(self, fit: Fit, result: QueryResult, prediction: str) -> str:
        return (
            f"The fitted {_get_shape_name(fit)} gives {' '.join(_format_query_terms(fit, result))} "
            f"= {prediction}."
        )

    def list_notes(self, fit: Fit, result: QueryResult) -> list[str]:
        # The leverages sum to the rank: the number of weights that the points determine.
        if round(fit.model.leverages_.sum()) > len(fit.scene.columns):
            return []
        return [
            f"Many {_get_shape_name(fit)}s fit these points equally well. This is the flattest."
        ]

    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        model = fit.model
        axes = zip(grid.compute_centers(), model.center_, model.slopes_, strict=True)
        x_terms, y_terms = ((values - center) * slope for values, center, slope in axes)
        return Shading(values=model.mean_ + x_terms + y_terms[:, None])

    def build_calculation(self, fit: Fit, result: QueryResult) -> CalculationTable:
        titles = ["intercept", *(column.name for column in fit.scene.columns)]
        rows = [list(row) for row in zip(titles, _format_query_terms(fit, result), strict=True)]
        caption = (
            f"No other {_get_shape_name(fit)} has a smaller sum of squared errors on the training "
            f"points. Least squares keeps {format_count(len(titles), 'number')}, and no points."
        )
        rows.append(["prediction", f"= {format_rounded(result.prediction)}"])
        return CalculationTable(_FORMULA, [], rows, caption, ("term", "weight × query"))


def _get_shape_name(fit: Fit) -> str:
    return "line" if len(fit.scene.columns) == 1 else "plane"


def _format_query_terms(fit: Fit, result: QueryResult) -> list[str]:
    """Format the intercept and each weighted feature, rounded to reproduce the prediction."""
    weights, query = [fit.model.intercept_, *fit.model.slopes_], fit.scene.query

    def recompute(digits: int) -> str:
        return format_rounded(compute_weighted_sum(round_all(weights, digits), query))

    return format_terms(
        weights, query, find_min_digits(recompute, format_rounded(result.prediction))
    )
