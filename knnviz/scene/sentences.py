"""Edits to a scene of sentences, whose feature vectors are computed from its text."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from knnviz.data.dataset import Dataset
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.sentences import COLON_PATTERN, from_lines, load_example, vectorize_sentences
from knnviz.data.tokens import TEXT_VERSION
from knnviz.scene.history import History
from knnviz.scene.loading import from_dataset
from knnviz.scene.points import Points
from knnviz.scene.scene import Scene


def format_lines(scene: Scene) -> str:
    """Return the sentences as text for `set_lines`, with a topic and a sentence on each line."""

    def format_line(sentence: str, slot: float) -> str:
        topic = scene.get_class_name(slot)
        return f"{topic}\t{sentence}" if re.search(COLON_PATTERN, topic) else f"{topic}: {sentence}"

    return "\n".join(map(format_line, scene.points.names, scene.points.y, strict=True))


def set_lines(scene: Scene, text: str) -> Scene:
    """Replace the sentences with those of `text`, which has a topic and a sentence on each line."""
    data = from_lines(text, scene.text.query, scene.text.weighting)
    return _replace_sentences(scene, data, edited=True)


def restore_sentences(scene: Scene) -> Scene:
    """Replace the sentences with the built-in ones, keeping the query and the settings."""
    return _vectorize_text(_replace_sentences(scene, load_example(), edited=False))


def _replace_sentences(scene: Scene, data: Dataset, edited: bool) -> Scene:
    changed = from_dataset(data, scene.source.replace_fields(edited=edited), scene, on_board=False)
    return replace(changed, text=scene.text.replace_fields(version=TEXT_VERSION))


def set_query_text(scene: Scene, query: str) -> Scene:
    if len(query) > MAX_NAME_LENGTH:
        raise ValueError(f"A sentence may have up to {MAX_NAME_LENGTH} characters.")
    text = scene.text.replace_fields(query=query, version=TEXT_VERSION)
    return _vectorize_text(replace(scene, text=text, query_id=None, query_trains=False))


def commit_typed_query(history: History, query: str) -> History:
    """Set the query's text. Consecutive keystrokes are one undo step.

    A change that deletes most of the text, such as typing over a selection, starts a new step.
    """
    previous = history.scene.text.query
    blocks = SequenceMatcher(None, previous, query, autojunk=False).get_matching_blocks()
    kept_length = sum(sorted(block.size for block in blocks)[-2:])  # Before and after the cursor.
    if 2 * kept_length < len(previous):
        history = replace(history, gesture=None)
    return history.commit(set_query_text(history.scene, query), gesture="type query")


def set_weighting(scene: Scene, weighting: str) -> Scene:
    return _vectorize_text(replace(scene, text=scene.text.replace_fields(weighting=weighting)))


def _vectorize_text(scene: Scene) -> Scene:
    """Recompute the columns, the rows and the query from the sentences and `scene.text`."""
    text, points = scene.text, scene.points
    columns, X, query = vectorize_sentences(points.names, text.query, text.weighting, text.version)
    if not np.array_equal(X, points.X):  # Undo steps share unchanged rows.
        points = replace(points, features=Points.from_arrays(X, points.y).features)
    return replace(scene, columns=columns, points=points, query=query)
