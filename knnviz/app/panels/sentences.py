"""The panels for sentences: the query's neighbors, with the shared words highlighted."""

import numpy as np
import streamlit as st

from knnviz.analysis import sentences
from knnviz.analysis.calculation import format_distances
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import join_names
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.results import Vote
from knnviz.app.panels.arithmetic import select_listed_ranks
from knnviz.app.ui.escaping import escape_markdown, format_target_html, render_table
from knnviz.app.ui.session_access import get_session
from knnviz.drawing.sentences import mark_words
from knnviz.scene.scene import Scene

_MAX_FORMULA_COUNT = 7
_VECTOR_SEARCH_NOTE = (
    "Vector search does the same with learned vectors in place of word counts, so that it can "
    "match *car* with *automobile*. RAG (retrieval-augmented generation) uses it to find the "
    "passages that a language model is given to read."
)


def render_sentences_panel(scene: Scene) -> None:
    """Render the nearest sentences, or examples of each topic while the answer is hidden."""
    vote = predict_query(create_displayed_fit(scene), runners_up=1)
    if scene.view.hidden:
        _render_examples(scene)
        return
    if isinstance(vote, Vote):
        with st.container(key="sentences"):
            _render_nearest_sentences(scene, vote)
    if get_session().is_on_lesson:  # A slide has its own explanation.
        return
    if isinstance(vote, Vote):
        _render_distance_formula(scene, vote, 0)
    if unknown := sentences.find_unknown_words(scene):
        st.caption(
            escape_markdown(f"In none of the sentences, and so left out: {join_names(unknown)}.")
        )
    st.caption(_VECTOR_SEARCH_NOTE)


def _render_examples(scene: Scene) -> None:
    """Render the query, and the first two sentences of each topic."""
    rows = [["query", mark_words(scene, scene.text.query)]]
    for label in scene.classes:
        for row in np.flatnonzero(scene.points.y == label.slot)[:2]:
            rows.append(
                [format_target_html(scene, label.slot), mark_words(scene, scene.points.names[row])]
            )
    header = [scene.target, f"sentence ({len(rows) - 1} of {len(scene.points)} shown)"]
    with st.container(key="examples"):
        render_table("The query and some of the sentences", header, rows)


def _render_nearest_sentences(scene: Scene, vote: Vote) -> None:
    """Render a table of the query and its nearest sentences, marking the words they share."""
    ranks, distances = select_listed_ranks(vote), format_distances(vote)
    shared = {rank: sentences.find_shared_words(scene, vote.rows[rank]) for rank in ranks}
    all_shared = {word for words in shared.values() for word in words}
    rows = [["", "query", mark_words(scene, scene.text.query, all_shared), ""]]
    for rank in ranks:
        row = int(vote.rows[rank])
        topic, sentence = format_target_html(scene, scene.points.y[row]), scene.points.names[row]
        rows.append(
            [str(rank + 1), topic, mark_words(scene, sentence, shared[rank]), distances[rank]]
        )
    header = ["#", scene.target, "sentence", "distance"]
    render_table(
        "The query and its neighbors", header, rows, active_row_count=ranks.index(vote.k - 1) + 2
    )


def _render_distance_formula(scene: Scene, vote: Vote, rank: int) -> None:
    """Render the shared words and the distance formula of the neighbor at zero-based `rank`."""
    row = int(vote.rows[rank])
    words = (
        join_names(
            [f"**{escape_markdown(word)}**" for word in sentences.find_shared_words(scene, row)]
        )
        or "no word"
    )
    st.markdown(
        f"Neighbor {rank + 1} shares {words}:  "
        f"\n${sentences.format_sentence_calculation(scene, row)}$"
    )


def render_sentence_arithmetic(scene: Scene) -> None:
    """Render the Arithmetic panel for sentences: the word weights and the distance formulas."""
    if not isinstance(vote := predict_query(create_displayed_fit(scene)), Vote):
        st.caption("Type a word that is in one of the training sentences.")
        return
    weight = "how often it is in the sentence"
    if scene.text.weighting == "tfidf":
        weight += (
            r", times $1 + \ln\frac{1 + n}{1 + m}$, where $m$ of the $n$ sentences have it. "
            "So a rare word counts for more"
        )
    st.caption(
        f"A word's weight is {weight}. Each shared word's two weights are multiplied. Their "
        "sum is divided by the lengths of the two sentences' vectors."
    )
    for rank in range(min(vote.k, _MAX_FORMULA_COUNT)):
        _render_distance_formula(scene, vote, rank)
