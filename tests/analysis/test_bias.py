import numpy as np
import pytest

from knnviz import KNNRegressor
from knnviz.analysis import ground_truth
from knnviz.analysis.bias_variance import LOCATION_COUNT, decompose_error
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.samples import create_sample_fits
from knnviz.data.generators import GENERATORS
from knnviz.scene import edits
from tests.scenes import generate_scene


@pytest.mark.parametrize(("name", "weights"), [("wave", "uniform"), ("hills", "distance")])
def test_components_sum_to_mean_squared_error(name, weights):
    scene, generator = edits.set_model(generate_scene(name), weights=weights), GENERATORS[name]
    components, locations = (
        decompose_error(scene),
        ground_truth.create_even_grid(generator.feature_count, LOCATION_COUNT),
    )
    for k in (1, 9, 120):
        fits = create_sample_fits(scene.source, scene.models[0])
        models = [KNNRegressor(k, weights=weights).fit(fit.X, fit.labels) for fit in fits]
        predicted = np.array([model.predict(locations) for model in models])
        squared_error = np.square(predicted - generator.true_function(*locations.T)).mean() + 0.8**2
        assert components.total[k - 1] == pytest.approx(squared_error)
        variance = predicted.var(axis=0, ddof=1).mean()
        assert components.variance[k - 1] == pytest.approx(variance, rel=0.02)
    assert components.bias_squared.min() >= 0


def test_variance_is_the_noise_over_k_where_the_neighbors_are_close():
    components = decompose_error(generate_scene("line", size=500, noise=1.0))
    ks = np.array([1, 2, 5, 10])
    assert components.noise == 4
    assert components.variance[ks - 1] == pytest.approx(4 / ks, rel=0.08)
    assert components.bias_squared[0] < 0.02 * components.variance[0]


def test_squared_bias_at_max_k_is_target_variance():
    # The fit is constant, and 0.6 x has the variance 0.36 * 100 / 12 between 0 and 10.
    assert decompose_error(generate_scene("line")).bias_squared[-1] == pytest.approx(3, rel=0.01)


@pytest.mark.parametrize("name", ["moons", "spirals", "imbalanced", "noise", "wave", "hills"])
def test_true_error_matches_large_test_sample(name):
    scene = generate_scene(name)
    if scene.classes:  # The labels are now in a different order from the slots.
        scene = edits.rename_class(scene, 0, "Z")
    errors, test_set = (
        ground_truth.compute_true_errors(scene),
        GENERATORS[name].sample(30_000, 0.4, 3, 7),
    )
    assert errors.min() >= ground_truth.get_ground_truth(scene).min_error
    for k in (1, 14):
        fit = create_displayed_fit(edits.set_model(scene, k=k))
        assert ground_truth.compute_true_error(fit) == pytest.approx(errors[k - 1])
        residuals = fit.predict(test_set.X) - test_set.y
        expected = (
            np.sqrt(np.square(residuals).mean()) if scene.is_regression else (residuals != 0).mean()
        )
        assert errors[k - 1] == pytest.approx(expected, abs=0.015 if scene.is_regression else 0.008)
