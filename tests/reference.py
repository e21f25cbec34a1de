"""A reference kNN, by brute force in exact arithmetic."""

from decimal import Decimal
from fractions import Fraction


def to_fractions(point):
    return [Fraction(str(value)) for value in point]


def compute_distance(a, b, metric):
    differences = [abs(u - v) for u, v in zip(to_fractions(a), to_fractions(b), strict=True)]
    total = {
        "euclidean": sum(d**2 for d in differences),
        "manhattan": sum(differences),
        "chebyshev": max(differences),
        "hamming": Fraction(sum(d != 0 for d in differences)),
    }[metric]
    value = Decimal(total.numerator) / total.denominator
    return value.sqrt() if metric == "euclidean" else value


def find_neighbors(X, query, k, metric):
    return sorted((compute_distance(point, query, metric), row) for row, point in enumerate(X))[:k]


def predict(X, y, query, k, metric, weights, ties):
    nearest = find_neighbors(X, query, k, metric)
    totals = {}
    for d, row in nearest:
        if weights == "uniform":
            weight = 1
        elif nearest[0][0] == 0:
            weight = int(d == 0)
        else:
            weight = 1 / d
        totals[y[row]] = totals.get(y[row], 0) + weight
    best = max(totals.values())
    tied = [label for label, total in totals.items() if best - total < Decimal("1e-20")]
    return min(tied) if ties == "first" else tied[0]
