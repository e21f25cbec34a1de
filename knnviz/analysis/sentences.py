"""Explains the cosine distance between sentences: their shared words, and the calculation."""

import numpy as np

from knnviz.analysis.calculation import LATEX
from knnviz.analysis.formatting import find_min_digits, format_rounded
from knnviz.core.arrays import Ints
from knnviz.core.metrics.cosine import Cosine
from knnviz.data.sentences import split_words
from knnviz.scene.scene import Scene


def _find_shared_columns(scene: Scene, row: int) -> Ints:
    return np.flatnonzero(np.multiply(scene.query, scene.points.X[row]))


def find_shared_words(scene: Scene, row: int) -> list[str]:
    """Return the words that occur in both the query and the sentence at `row`."""
    return [scene.columns[column].name for column in _find_shared_columns(scene, row)]


def find_unknown_words(scene: Scene) -> list[str]:
    """Return the query's distinct words that are not in the vocabulary."""
    known = {column.name for column in scene.columns}
    words = split_words(scene.text.query, scene.text.version)
    return [word for word in dict.fromkeys(words) if word not in known]


def format_sentence_calculation(scene: Scene, row: int) -> str:
    """Format the query's cosine distance to `row` in LaTeX, with a term for each shared word."""
    query, point = np.array(scene.query), scene.points.X[row]
    shared, expected = (
        _find_shared_columns(scene, row),
        format_rounded(Cosine().compute_distances(query, point[None])[0]),
    )
    pairs = [*zip(query[shared], point[shared], strict=True)]
    pairs.append((np.linalg.norm(query), np.linalg.norm(point)))

    def recompute(digits: int) -> str:
        *numerator, denominator = (
            float(format_rounded(a, digits)) * float(format_rounded(b, digits)) for a, b in pairs
        )
        return format_rounded(1 - sum(numerator) / denominator)

    digits = find_min_digits(recompute, expected)
    *numerator, denominator = (
        rf"{format_rounded(a, digits)} \times {format_rounded(b, digits)}" for a, b in pairs
    )
    # On one line, which can wrap at any plus sign.
    products = " + ".join(f"{{{product}}}" for product in numerator) or "0"
    return rf"1 - ({products}) \div {{({denominator})}} = {LATEX.typeset(expected)}"
