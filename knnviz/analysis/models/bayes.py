"""Results and explanations for naive Bayes."""

import numpy as np

from knnviz.analysis.fit import Fit
from knnviz.analysis.formatting import format_count, format_percent
from knnviz.analysis.models.base import CalculationTable, ModelKind, build_class_shading
from knnviz.analysis.models.bayes_calculation import Posterior, build_bayes_rows
from knnviz.analysis.results import Shading
from knnviz.core.arrays import Array, Floats
from knnviz.core.bayes import CategoricalNB, GaussianNB, NaiveBayes
from knnviz.core.metrics.metric import UNIT_CIRCLE
from knnviz.estimators.regions import compute_regions
from knnviz.fast.bayes import predict_left_out
from knnviz.fast.raster.grid import Grid

_FORMULA = r"P(c \mid q) = \frac{P(c) \times \prod_i P(q_i \mid c)}{\text{the sum of these scores}}"


class BayesKind(ModelKind):
    title = "Naive Bayes"

    def predict_left_out(self, fit: Fit) -> Array:
        return fit.slots[predict_left_out(fit.model, fit.X, fit.labels)]

    def predict_query(self, fit: Fit, runners_up: int) -> Posterior:
        model: NaiveBayes = fit.model
        query, slots = np.array([fit.scene.query]), fit.present_slots
        likelihoods = np.hstack(
            [model.compute_log_likelihood(column, value) for column, value in enumerate(query.T)]
        )
        posteriors = dict(zip(slots.tolist(), model.predict_proba(query)[0].tolist(), strict=True))
        counts = means = deviations = None
        if isinstance(model, GaussianNB):
            means, deviations = model.means_, np.sqrt(model.variances_)
        elif isinstance(model, CategoricalNB):
            pairs = zip(model.counts_, fit.scene.query, strict=True)
            counts = np.column_stack([table[:, int(value)] for table, value in pairs])
        return Posterior(
            float(fit.predict(query)[0]),
            {label.slot: posteriors.get(label.slot, 0.0) for label in fit.scene.classes},
            slots,
            model.class_counts_,
            likelihoods,
            model.compute_log_scores(query)[:, 0],
            counts,
            means,
            deviations,
        )

    def explain_prediction(self, fit: Fit, result: Posterior, prediction: str) -> str:
        probability = format_percent(max(result.totals.values()))
        return f"Naive Bayes gives {prediction} a probability of {probability}."

    def compute_shading(self, fit: Fit, grid: Grid, coarse: Grid) -> Shading:
        proportion = None
        if fit.scene.view.shading == "share":
            posteriors = fit.model.predict_proba(coarse.compute_all_points())
            proportion = posteriors.max(axis=1).reshape(coarse.size, -1)
        return build_class_shading(fit, *compute_regions(fit.model, grid), proportion)

    def compute_class_outlines(self, result: Posterior) -> list[tuple[int, Floats]]:
        """Return each class's slot with its ellipses at one and two standard deviations."""
        if result.means is None or result.deviations is None:
            return []
        classes = zip(result.slots.tolist(), result.means, result.deviations, strict=True)
        return [
            (slot, mean + UNIT_CIRCLE * n * deviation)
            for slot, mean, deviation in classes
            for n in (1, 2)
        ]

    def build_calculation(self, fit: Fit, result: Posterior) -> CalculationTable:
        if result.counts is None:
            parameter_count = 1 + 2 * len(fit.scene.columns)
            method = "Each likelihood is the class's Gaussian density, N(mean, sd), at the query."
        else:
            parameter_count = 1 + sum(fit.category_counts)
            method = "With smoothing, each likelihood is (matches + 1) / (class size + categories)."
        caption = (
            f"{method} Naive Bayes keeps {format_count(parameter_count, 'number')} for each class, "
            "and no points."
        )
        return CalculationTable(
            _FORMULA, result.slots.tolist(), build_bayes_rows(fit, result), caption
        )
