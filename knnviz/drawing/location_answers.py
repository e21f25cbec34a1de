"""Marks for a question whose answer is a location on the board."""

from collections.abc import Sequence

from knnviz.core.arrays import Floats
from knnviz.drawing import palette
from knnviz.drawing.marks import Discs, Length, Mark, Path, Pen, place_at

CORRECT_COLOR = "#00875f"


def draw_guess(location: Sequence[float]) -> list[Mark]:
    """Return the ring that marks the visitor's guess."""
    position = place_at(list(location))
    return [Discs(position, Length(size), Pen(palette.ACCENT, 3)) for size in (1, 11)]


def draw_correct_area(outline: Floats) -> list[Mark]:
    """Return the outline of the area in which a guess is correct."""
    return [
        Path([outline.ravel().tolist()], pen) for pen in (Pen("paper", 6), Pen(CORRECT_COLOR, 3.5))
    ]


def draw_class_guesses(locations: Sequence[Sequence[float]], is_last_round: bool) -> Mark:
    """Return a dot for each student's guess. Those of an earlier round are hollow."""
    filled, hollow = Pen("paper", 1.2, fill=palette.ACCENT), Pen(palette.ACCENT, 1.5, 0.7)
    return Discs(place_at(*map(list, locations)), Length(4.5), filled if is_last_round else hollow)
