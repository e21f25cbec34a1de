"""scikit-learn's estimator protocol, so that our models work in its pipelines and searches."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.estimators import encoding
from knnviz.estimators.validation import check_choice


@dataclass(eq=False)
class Estimator(ABC):
    """A model whose fields are its parameters. Fitted attributes end in an underscore."""

    is_classifier: ClassVar[bool]
    # These settings can change without a new fit.
    prediction_parameters: ClassVar[tuple[str, ...]] = ()

    if TYPE_CHECKING:  # As a plain annotation it would become a setting.
        encoder_: encoding.Encoder = field(init=False)

    @property
    def n_features_in_(self) -> int | None:
        return self.encoder_.feature_count

    @property
    def feature_names_in_(self) -> Array:
        if self.encoder_.names is None:
            raise AttributeError("feature_names_in_ needs a DataFrame as X.")
        return np.array(self.encoder_.names, object)

    @abstractmethod
    def predict(self, X: Any) -> Array: ...

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name. None of them is an estimator, so `deep` has no effect."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Set parameters, and discard the fit if it depended on one.

        Raises ValueError if invalid.
        """
        for name in settings:
            check_choice("The setting", name, self.get_params())
        replace(self, **settings)  # Making a copy checks them, before anything here has changed.
        if any(name not in self.prediction_parameters for name in settings):
            for learned in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, learned)
        for name, value in settings.items():
            setattr(self, name, value)
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy for classes, or R² for values, weighted by `sample_weight`."""
        predicted = self.predict(X)
        if not len(predicted):
            raise ValueError("X is empty: a score needs at least one row.")
        y = encoding.parse_targets(y, len(predicted))
        weights = encoding.parse_sample_weight(sample_weight, len(y))
        if self.is_classifier:
            return _compute_accuracy(y, predicted, weights)
        return _compute_r_squared(encoding.parse_numbers(y, "y"), predicted, weights)

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this, so the app runs without it.
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        targets = TargetTags(required=True)
        if self.is_classifier:
            return Tags("classifier", targets, classifier_tags=ClassifierTags())
        return Tags("regressor", targets, regressor_tags=RegressorTags())


def _compute_accuracy(y: Array, predicted: Array, weights: Floats) -> float:
    """Return the weighted proportion of `predicted` that equals `y`.

    Raise ValueError if `y` has invalid labels, or one holds text and the other numbers.
    """
    classes, _ = encoding.encode_classes(y)  # Refuses missing labels and fractions, as `fit` does.
    is_text = {isinstance(label, str) for label in classes}
    if is_text.isdisjoint(isinstance(label, str) for label in predicted):
        raise ValueError("Of y and the model's classes, one holds text and the other numbers.")
    return float(np.average(y == predicted, weights=weights))


def _compute_r_squared(y: Floats, predicted: Floats, weights: Floats) -> float:
    """Return the weighted coefficient of determination, with scikit-learn's special cases."""
    if len(y) < 2:
        return np.nan
    error = np.average((y - predicted) ** 2, weights=weights)
    variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    if variance == 0:
        return 1.0 if error == 0 else 0.0
    return float(1 - error / variance)
