"""One `ModelKind` for each kind of model: its prediction, shading and explanation."""

from knnviz.analysis.fit import Fit
from knnviz.analysis.models.base import ModelKind
from knnviz.analysis.models.bayes import BayesKind
from knnviz.analysis.models.knn import KNNKind
from knnviz.analysis.models.least_squares import LinearKind
from knnviz.analysis.models.logistic import LogisticKind
from knnviz.analysis.models.tree import TreeKind
from knnviz.scene.options import Model

MODELS: dict[str, ModelKind] = {
    "knn": KNNKind(),
    "bayes": BayesKind(),
    "linear": LinearKind(),
    "logistic": LogisticKind(),
    "tree": TreeKind(),
}


def get_model_kind(fit: Fit) -> ModelKind:
    return MODELS[fit.settings.kind]


def format_model_title(model: Model, k: int | None = None) -> str:
    """Describe the settings `model`. `k` overrides its k, as when there are too few points."""
    return MODELS[model.kind].describe_settings(model.replace_fields(k=k or model.k))


def format_slide_title(model: Model, k: int) -> str:
    """As `format_model_title`, but without "Euclidean", which a lecture has not yet introduced."""
    return format_model_title(model, k).replace(", Euclidean", "")
