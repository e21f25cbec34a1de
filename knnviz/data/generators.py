"""Seeded data generators on a 10 x 10 board, each with its true distribution."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
from numpy.random import RandomState  # Its stream never changes, so a seed keeps its meaning.

from knnviz.core.arrays import Floats, Ints
from knnviz.data.dataset import Column, Dataset
from knnviz.data.rounding import round_distinct

BOARD_SIDE = 10.0
BOARD_RANGE = (0.0, BOARD_SIDE)
AXES = (Column("x"), Column("y"))
DECIMALS = 2


@dataclass(frozen=True)
class GaussianMixture:
    """Each class is a Gaussian mixture around its centers, truncated to the board."""

    title: str
    centers: Callable[[int], list[Floats]]  # From the number of classes.
    sigma_range: tuple[float, float] = (0.1, 1.3)  # The standard deviation at noise 0 and 1.
    class_count: int | None = None  # Set if the shape requires it.
    proportions: tuple[float, ...] | None = None
    query: tuple[float, float] = (5.0, 5.0)

    def get_sigma(self, noise: float) -> float:
        return self.sigma_range[0] + noise * (self.sigma_range[1] - self.sigma_range[0])

    def get_priors(self, class_count: int) -> Floats:
        return np.array(self.proportions or [1 / class_count] * class_count)

    def sample(self, size: int, noise: float, class_count: int, seed: int) -> Dataset:
        """Draw `size` points with `noise` from 0 to 1. A fixed class count takes precedence."""
        rng, class_count = RandomState(seed), self.class_count or class_count
        ends = np.round(np.cumsum(self.get_priors(class_count)) * size)
        y = rng.permutation(np.searchsorted(ends, np.arange(size), side="right"))
        X = np.full((size, 2), -1.0)
        for label, centers in enumerate(self.centers(class_count)):
            while count := (
                is_outside := (y == label) & ((X < 0) | (X > BOARD_SIDE)).any(axis=1)
            ).sum():
                means = centers[rng.randint(len(centers), size=count)]
                X[is_outside] = means + rng.randn(count, 2) * self.get_sigma(noise)
        return _build_class_dataset(X, y, class_count, self.query)

    def compute_densities(self, axis: Floats, noise: float, class_count: int) -> Floats:
        """Return prior times density on the grid `axis` by `axis`, shape (classes, y, x)."""
        sigma, class_count = self.get_sigma(noise), self.class_count or class_count
        erf = np.vectorize(math.erf)
        layers = []
        for prior, centers in zip(
            self.get_priors(class_count), self.centers(class_count), strict=True
        ):
            gaussians = np.exp(-np.square((axis - centers[..., None]) / sigma) / 2)
            gaussians /= sigma * math.sqrt(2 * math.pi)
            unit = sigma * math.sqrt(2)
            on_board = ((erf((BOARD_SIDE - centers) / unit) + erf(centers / unit)) / 2).prod(axis=1)
            layers.append(prior * gaussians[:, 1].T @ gaussians[:, 0] / on_board.sum())
        return np.array(layers)


@dataclass(frozen=True)
class PureNoise:
    """Uniform points whose labels are independent of their location."""

    title: str
    class_count: int | None = None

    def sample(self, size: int, noise: float, class_count: int, seed: int) -> Dataset:
        """Sample uniform points with balanced labels assigned at random. `noise` is ignored."""
        rng = RandomState(seed)
        X = rng.uniform(*BOARD_RANGE, (size, 2))
        return _build_class_dataset(
            X, rng.permutation(np.arange(size) % class_count), class_count, (5.0, 5.0)
        )

    def compute_densities(self, axis: Floats, noise: float, class_count: int) -> Floats:
        return np.full((class_count, len(axis), len(axis)), 1 / (class_count * BOARD_SIDE**2))


@dataclass(frozen=True)
class NoisyFunction:
    """Regression: a true function of one or two features, plus normal noise."""

    title: str
    feature_count: int
    true_function: Callable[..., Floats]

    def get_sigma(self, noise: float) -> float:
        return 2 * noise

    def sample(self, size: int, noise: float, class_count: int, seed: int) -> Dataset:
        """Sample `true_function` at random, with Gaussian noise. `class_count` is ignored."""
        rng = RandomState(seed)
        X = round_distinct(
            rng.uniform(*BOARD_RANGE, (size, self.feature_count)), DECIMALS, BOARD_SIDE
        )
        y = (self.true_function(*X.T) + rng.randn(size) * self.get_sigma(noise)).round(DECIMALS)
        target = "y" if self.feature_count == 1 else "value"
        ranges, query = (BOARD_RANGE,) * (self.feature_count + 1), (4.0,) * self.feature_count
        return Dataset(AXES[: self.feature_count], X, target, y, ranges=ranges, query=query)


def _build_class_dataset(
    X: Floats, y: Ints, class_count: int, query: tuple[float, float]
) -> Dataset:
    X, names = round_distinct(X, DECIMALS, BOARD_SIDE), tuple(ascii_uppercase[:class_count])
    return Dataset(AXES, X, "class", y.astype(float), names, (BOARD_RANGE, BOARD_RANGE), query)


def _polar_to_xy(radius: Floats | float, angles: Floats, x: float = 5, y: float = 5) -> Floats:
    """Return the points at polar coordinates (`radius`, `angles`) about (x, y)."""
    return np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)])


def _space_angles(count: int) -> Floats:
    return np.arange(count) * 2 * np.pi / count


def _place_moons(class_count: int) -> list[Floats]:
    arc = np.linspace(0, np.pi, 120)
    return [_polar_to_xy(2.7, arc, 3.65, 4.6), _polar_to_xy(2.7, arc + np.pi, 6.35, 5.4)]


def _place_blobs(class_count: int) -> list[Floats]:
    return list(_polar_to_xy(1.7 + 0.2 * class_count, _space_angles(class_count) + 2.5)[:, None])


def _place_circles(class_count: int) -> list[Floats]:
    return [
        _polar_to_xy(4 * (ring + 0.6) / (class_count - 0.4), _space_angles(300))
        for ring in range(class_count)
    ]


def _place_spirals(class_count: int) -> list[Floats]:
    t = np.linspace(0.02, 1, 400) ** 0.7
    return [
        _polar_to_xy(4.4 * t, t * 16 / class_count + start) for start in _space_angles(class_count)
    ]


def _place_xor(class_count: int) -> list[Floats]:
    return [np.array([[3.0, 3], [7, 7]]), np.array([[3.0, 7], [7, 3]])]


def _place_mixture(class_count: int) -> list[Floats]:
    # The centers have their own fixed seed, so that Resample keeps the same distribution.
    means = _polar_to_xy(1.2, _space_angles(class_count) + 2.4)
    return list(means[:, None] + RandomState(11).uniform(-2.9, 2.9, (class_count, 8, 2)))


def _place_imbalanced(class_count: int) -> list[Floats]:
    return [np.array([[4.2, 4.4]]), np.array([[6.8, 6.6]])]


def _compute_hills(x: Floats, y: Floats) -> Floats:
    def compute_peak(center_x: float, center_y: float) -> Floats:
        return np.exp(-(np.square(x - center_x) + np.square(y - center_y)) / 8)

    return 5 + 4 * compute_peak(3, 7) - 4 * compute_peak(7, 3)


Generator = GaussianMixture | PureNoise | NoisyFunction

GENERATORS: dict[str, Generator] = {
    "moons": GaussianMixture("Moons", _place_moons, (0.1, 1.7), class_count=2),
    "blobs": GaussianMixture("Blobs", _place_blobs, (0.3, 2.4)),
    "circles": GaussianMixture("Circles", _place_circles, (0.08, 1.2)),
    "spirals": GaussianMixture("Spirals", _place_spirals, (0.08, 0.8)),
    "xor": GaussianMixture("XOR", _place_xor, (0.3, 2.2), class_count=2),
    "mixture": GaussianMixture("Overlapping mixture", _place_mixture, (0.25, 1.5)),
    "imbalanced": GaussianMixture(
        "Imbalanced", _place_imbalanced, (0.6, 2.8), 2, (0.9, 0.1), (6.5, 6.2)
    ),
    "noise": PureNoise("Pure noise"),
    "wave": NoisyFunction("Regression: wave", 1, lambda x: 5 + 2.5 * np.sin(0.9 * x)),
    "line": NoisyFunction("Regression: line", 1, lambda x: 2 + 0.6 * x),
    "hills": NoisyFunction("Regression: hill and dip", 2, _compute_hills),
    "slope": NoisyFunction("Regression: slope", 2, lambda x, y: 1 + 0.5 * x + 0.3 * y),
}
