"""Scripted strokes of the ten digits, in the ways that people commonly write them."""

import numpy as np

from knnviz.data.strokes import PAD_SIDE


def compute_arc(x, y, x_radius, y_radius, start, end):
    """Part of an ellipse, in degrees counterclockwise from the right."""
    angles = np.radians(np.linspace(start, end, 14))
    return np.column_stack([x + x_radius * np.cos(angles), y - y_radius * np.sin(angles)]).tolist()


# Each form is a list of strokes, in a box 6 wide and 10 high, with y down.
FORMS = {
    0: [[compute_arc(3, 5, 3, 5, 90, 450)], [compute_arc(3, 5, 2.5, 5, 60, 440)]],
    1: [[[(3, 0), (3, 10)]], [[(1.5, 2.5), (3.5, 0), (3.5, 10)]]],
    2: [
        [[*compute_arc(3, 2.7, 2.7, 2.7, 170, -35), (0, 10), (6, 10)]],
        [[*compute_arc(2.6, 2.5, 2.3, 2.5, 150, -10), (3.5, 6.5), (0.5, 9.8), (3, 9.3), (6, 9.8)]],
    ],
    3: [
        [compute_arc(2.7, 2.4, 2.6, 2.4, 150, -90) + compute_arc(2.7, 7.4, 3, 2.6, 90, -150)],
        [[(0.5, 0), (5.3, 0), *compute_arc(2.7, 7, 3, 3, 100, -145)]],
    ],
    4: [
        [[(1.2, 0), (0, 6), (6, 6)], [(4.6, 0), (4.4, 10)]],
        [[(4.3, 0), (0, 6.8), (6, 6.8)], [(4.3, 0), (4.3, 10)]],
    ],
    5: [
        [[(5.5, 0), (1, 0), *compute_arc(2.7, 6.8, 3, 3.2, 135, -145)]],
        [
            [(0.8, 0.3), (0.6, 4.5), *compute_arc(2.5, 7.1, 2.8, 2.9, 100, -130)],
            [(0.8, 0.3), (6, 0)],
        ],
    ],
    6: [
        [compute_arc(4, 6, 4, 6, 80, 180) + compute_arc(3, 7.2, 2.9, 2.8, 180, 520)],
        [[(3.5, 0), (1.2, 3.2), *compute_arc(3, 7.6, 2.8, 2.4, 170, 520)]],
    ],
    7: [[[(0, 0), (6, 0), (2, 10)]], [[(0, 0), (5.5, 0), (2.3, 10)], [(1.5, 5), (6, 5)]]],
    8: [
        [compute_arc(3, 2.3, 2.4, 2.3, -90, 270), compute_arc(3, 7.3, 2.9, 2.7, 90, 450)],
        [
            [
                *compute_arc(3, 2.2, 2.5, 2.2, 20, 220),
                *compute_arc(3, 7.8, 2.5, 2.2, 40, -220),
                (5.4, 1.5),
            ]
        ],
    ],
    9: [
        [compute_arc(3, 2.7, 2.7, 2.7, 0, 360) + compute_arc(2.7, 6, 3, 4, 0, -135)],
        [[*compute_arc(2.9, 2.6, 2.7, 2.6, 20, 370), (5, 10)]],
    ],
}


def simulate_strokes(digit, form, rng):
    """At a random size, width, slant and place, with an unsteady hand."""
    unit = rng.uniform(0.3, 0.85) * PAD_SIDE / 10
    width, slant = rng.uniform(0.8, 1.25), rng.uniform(-0.1, 0.3)
    lines = [np.array(line) + rng.normal(0, 0.12, (len(line), 2)) for line in FORMS[digit][form]]
    lines = [line @ [[width, 0], [-slant, 1]] * unit for line in lines]
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    shift = rng.uniform(-low, PAD_SIDE - high)
    return [(line + shift).round().astype(int).ravel().tolist() for line in lines]


def generate_samples(count_per_form=25):
    """Pairs of a digit and its strokes."""
    rng = np.random.RandomState(0)
    return [
        (digit, simulate_strokes(digit, form, rng))
        for digit, forms in FORMS.items()
        for form in range(len(forms))
        for _ in range(count_per_form)
    ]
