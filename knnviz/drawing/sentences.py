"""A sentence as HTML, with some of its words highlighted."""

from collections.abc import Collection
from itertools import groupby

import numpy as np

from knnviz.data.tokens import tokenize
from knnviz.drawing.html import Html, render_html
from knnviz.scene.scene import Scene


def mark_words(scene: Scene, sentence: str, words: Collection[str] = ()) -> Html:
    """Return `sentence` as HTML, with the tokens that are in `words` highlighted."""
    is_marked = np.zeros(len(sentence), bool)
    for token in tokenize(sentence, scene.text.version):
        is_marked[token.start : token.end] |= token.text in words
    parts = []
    for has_mark, indices in groupby(range(len(sentence)), is_marked.item):
        text = "".join(sentence[index] for index in indices)
        parts.append(t"<mark>{text}</mark>" if has_mark else t"{text}")
    return render_html(t'<span dir="auto">{parts}</span>')
