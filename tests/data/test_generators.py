import hashlib

import numpy as np
import pytest

from knnviz.analysis import ground_truth
from knnviz.data.generators import GENERATORS, NoisyFunction
from tests.scenes import generate_scene


@pytest.mark.parametrize("name", GENERATORS)
def test_samples_are_seeded_rounded_and_on_the_board(name):
    first, again, other = (GENERATORS[name].sample(101, 1.0, 8, seed) for seed in (1, 1, 2))
    assert (first.X == again.X).all() and (first.y == again.y).all()
    assert (first.X != other.X).any()
    assert len(first.X) == 101 and (first.X.round(2) == first.X).all()
    assert first.X.min() >= 0 and first.X.max() <= 10


@pytest.mark.parametrize(
    "name", [n for n, g in GENERATORS.items() if not isinstance(g, NoisyFunction)]
)
def test_bayes_error_matches_the_empirical_error(name):
    generator, axis = GENERATORS[name], np.arange(1001) / 100
    sample = generator.sample(60_000, 0.8, 3, seed=0)
    column, row = (sample.X * 100).round().astype(int).T
    predictions = generator.compute_densities(axis, 0.8, 3).argmax(axis=0)[row, column]
    expected = ground_truth.get_ground_truth(generate_scene(name, noise=0.8, classes=3)).min_error
    assert np.mean(predictions != sample.y) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("name", GENERATORS)
@pytest.mark.parametrize("size", [200, 5000])
def test_generated_points_are_distinct(name, size):
    X = GENERATORS[name].sample(size, 0.0, 2, seed=3).X
    assert len(np.unique(X, axis=0)) == size
    assert X.min() >= 0 and X.max() <= 10 and (X.round(3) == X).all()


def test_the_generators_are_pinned():
    """A link stores its points, but its Bayes boundary and true error come from the generator."""
    samples = (generator.sample(50, 0.4, 3, 7) for generator in GENERATORS.values())
    text = repr([(sample.X.tolist(), sample.y.tolist()) for sample in samples])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "1d1c4ccf7830033e"
