"""What a slide draws, for a lesson's `checks`: `before` and `after` the reveal.

The checks are strings in the lesson files, so renaming a public member means editing those.
"""

import html
import re

import msgspec
import numpy as np

from knnviz.analysis.fit import create_displayed_fits
from knnviz.analysis.formatting import format_target
from knnviz.app.state.session import Session
from knnviz.app.teaching import slides
from knnviz.board.frame_contents import build_contents
from knnviz.drawing import marks, palette
from knnviz.drawing.picture import draw_board
from knnviz.export.compact_figure import render_step

PICTURE_SIZE = 64


def open_slide(lesson_name, step_number):
    slides.go_to_step(state := Session(), lesson_name, step_number)
    slides.open_step(state)
    return state


def list_annotations(pane, plot_size=320):
    """Return the sorted labels of `pane` that a plot of `plot_size` pixels shows."""
    return sorted(
        text
        for mark in pane.above
        if isinstance(mark, marks.Texts) and mark.halo
        for text, min_size in zip(mark.words, mark.places.needs, strict=True)
        if min_size <= plot_size
    )


def list_ringed_rows(pane):
    """Return the sorted indices of the rows that have a ring in a class's color."""
    discs = (mark for mark in pane.above if isinstance(mark, marks.Discs))
    rings = (mark for mark in discs if mark.pen.stroke in palette.CLASS_COLORS)
    return sorted(row for mark in rings for row in mark.places.at)


def read_strip(pane):
    """Return the errors in the strip of folds, and the line below it."""
    _, errors, summary = (mark.words for mark in pane.footer if isinstance(mark, marks.Texts))
    return [error for error in errors if error], summary[0]


class DrawnSlide:
    """A snapshot of the session's slide, read from the marks and SVG that a browser gets."""

    def __init__(self, state):
        step, scene, slide = state.lesson_step, state.scene, state.persisted.slide
        self.scene = scene
        self.is_about_step = step.applies_to(scene, slide.is_revealed)
        frame = build_contents(scene, PICTURE_SIZE, with_token=False)[0]
        self.models, self.k = frame.models, frame.models[0].k
        self.prediction = frame.models[0].prediction
        self.picture = (
            draw_board(create_displayed_fits(scene), PICTURE_SIZE) if scene.on_board else None
        )
        figure = render_step(step, scene, slide.is_revealed, slide.is_revealed, slide.noise)
        self.description = figure.description
        self.labels = [html.unescape(text) for text in re.findall(r">([^<]+)</text>", figure.svg)]
        self.signature = msgspec.json.encode([self.picture, self.models, figure.svg])

    @property
    def point_count(self):
        return len(self.picture.points.x)

    def count_class(self, name):
        return sum(self.scene.get_class_name(slot) == name for slot in self.picture.points.style)

    @property
    def hollow_count(self):
        return self.picture.points.held.count(1)

    @property
    def faint_count(self):
        return self.picture.points.held.count(2)

    @property
    def query(self):
        return None if self.picture.is_bare else tuple(self.picture.panes[0].query)

    @property
    def legend(self):
        return [text for pane in self.picture.panes for _, text in pane.keys]

    @property
    def neighbors(self):
        """The classes or values of the points that are linked to the query."""
        rows = self.picture.panes[0].neighbors
        return [format_target(self.scene, target) for target in self.scene.points.y[rows]]

    @property
    def neighbor_locations(self):
        points = self.picture.points
        return [(points.x[row], points.y[row]) for row in self.picture.panes[0].neighbors]

    @property
    def annotations(self):
        """The labels of the distances, the scale bars and the neighborhood that a phone shows."""
        return list_annotations(self.picture.panes[0])

    @property
    def ringed_rows(self):
        return list_ringed_rows(self.picture.panes[0])

    @property
    def fold_errors(self):
        """The errors in the strip of folds, up to the held-out fold."""
        return read_strip(self.picture.panes[0])[0]

    @property
    def fold_summary(self):
        return read_strip(self.picture.panes[0])[1]

    @property
    def titles(self):
        return [model.slide_title for model in self.models]

    @property
    def has_tied_vote(self):
        return any(note.startswith("Tied vote") for model in self.models for note in model.notes)

    @property
    def level_count(self):
        """The number of distinct heights in a regression's line."""
        paths = (mark for mark in self.picture.panes[0].inside if isinstance(mark, marks.Path))
        (path,) = (path for path in paths if path.pen.stroke == palette.ACCENT)
        return len(np.unique(np.round(path.lines[0][1::2], 6)))

    @property
    def sample_boundary_length(self):
        """The mean length of a fresh sample's decision boundary, in widths of the board."""
        samples = self.picture.panes[0].overlay[:-1]
        segments = (
            np.diff(np.reshape(line, (-1, 2)), axis=0) / sample.side
            for sample in samples
            for line in sample.lines
        )
        return sum(np.hypot(*vectors.T).sum() for vectors in segments) / len(samples)
