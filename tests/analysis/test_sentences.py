import hashlib
import json
import re

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics.pairwise import cosine_distances

from knnviz.analysis.curve import compute_predictions
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.formatting import format_rounded
from knnviz.analysis.prediction import predict_query
from knnviz.analysis.sentences import (
    find_shared_words,
    find_unknown_words,
    format_sentence_calculation,
)
from knnviz.analysis.verdict import build_verdict
from knnviz.data.sentences import load_example, split_words
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source
from knnviz.scene.sentences import format_lines, set_lines, set_query_text, set_weighting

SCENE = from_source(Source(name="sentences"))


def create_custom_scene(text, query):
    return set_query_text(set_lines(SCENE, text), query)


@pytest.mark.parametrize(
    "weighting, peer", [("counts", CountVectorizer), ("tfidf", TfidfVectorizer)]
)
def test_distances_match_scikit_learn_and_are_reproducible(weighting, peer):
    scene = set_weighting(set_query_text(SCENE, "The rain, the RAIN and a xylophone"), weighting)
    vectorizer = peer(analyzer=split_words).fit(scene.points.names)
    query_vector, rows = map(vectorizer.transform, ([scene.text.query], scene.points.names))
    expected, vote = (
        cosine_distances(query_vector, rows)[0],
        predict_query(create_displayed_fit(scene), 100),
    )
    assert np.allclose(vote.distances, expected[vote.rows]) and len(vote.rows) == 90
    assert find_unknown_words(scene) == ["xylophone"]
    for row, distance in zip(vote.rows, vote.distances, strict=True):
        expression, displayed = format_sentence_calculation(scene, row).split(" = ")
        expression = re.sub("[{}]", "", expression).replace(r"\times", "*").replace(r"\div", "/")
        assert displayed == format_rounded(distance) == format_rounded(eval(expression))


def test_example_is_stable_and_separable():
    digest = hashlib.sha256("\n".join(load_example().names).encode()).hexdigest()
    assert digest[:16] == "8a15c377cceb3ae2"
    assert compute_predictions(SCENE).error < 0.2
    assert (
        build_verdict(
            create_displayed_fit(set_query_text(SCENE, "Fry an egg in butter"))
        ).prediction
        == "cooking"
    )


@pytest.mark.parametrize("query", ["", "?!", "zebra xylophone"])
def test_a_query_with_no_known_word_gets_no_topic(query):
    result = build_verdict(create_displayed_fit(set_query_text(SCENE, query)))
    assert (result.headline, result.prediction) == ("No known word", "")


def test_verdict_notes_shared_word_count():
    result = build_verdict(create_displayed_fit(set_query_text(SCENE, "umbrella")))
    assert result.notes == ("Only the 1 sentence with a shared word can vote.",)


@pytest.mark.parametrize(
    "sentence, query, shared",
    [
        ("Завтра будет ДОЖДЬ.", "дождь идёт", ["дождь"]),
        ("कल बारिश होगी।", "बारिश है", ["बारिश"]),
        ("Le cafe\u0301 d’ici", "CAFÉ d'ici", ["café", "d", "ici"]),
        ("سوف تمطر غدا", "هل تمطر؟", ["تمطر"]),
    ],
)
def test_words_are_found_in_any_language_with_spaces(sentence, query, shared):
    assert (
        find_shared_words(create_custom_scene(f"a: {sentence}\r\n\r\nb\tAt 10:30 sharp", query), 0)
        == shared
    )


@pytest.mark.parametrize(
    "text, cause",
    [
        ("", "1 to 300"),
        ("no topic", "needs a topic"),
        ("a: ...", "no word"),
        ("a: " + "x" * 201, "200 characters"),
        ("a: b\n" * 301, "1 to 300"),
        ("\n".join(f"{n}: b" for n in range(33)), "33 topics"),
        ("\n".join("a: " + " ".join(f"w{n}x{m}" for m in range(9)) for n in range(250)), "2,250"),
    ],
)
def test_invalid_sentences_raise_descriptive_errors(text, cause):
    with pytest.raises(ValueError, match=cause):
        set_lines(SCENE, text)


LARGE = "\n".join(f"t{n % 3}: " + " ".join(f"w{n + m}" for m in range(5)) for n in range(300))


@pytest.mark.parametrize(
    "scene",
    [
        SCENE,
        set_weighting(edits.query_row(SCENE, 30), "counts"),
        edits.hold_out_fold(edits.set_validation(edits.query_row(SCENE, 3), scheme="folds"), 2),
        create_custom_scene("a:b\tone: two\nc: <b>three</b>", "two "),
        create_custom_scene(LARGE, "w7"),
    ],
    ids=["example", "row", "fold", "own", "large"],
)
def test_link_and_snapshot_round_trip(scene):
    assert sharing.from_token(sharing.to_link_token(scene)) == scene
    assert sharing.from_snapshot_token(sharing.to_token(scene, with_table=False)) == scene
    assert set_lines(scene, format_lines(scene)).points.rows_digest == scene.points.rows_digest


def test_a_link_to_the_example_is_short():
    assert len(sharing.to_token(set_query_text(SCENE, "Is it cold today?"))) < 400


@pytest.mark.parametrize(
    "change",
    [
        {"names": ["a"]},
        {"names": ["?"] * 90},
        {"models": [{"metric": "cosine", "scale": "minmax"}]},
    ],
)
def test_inconsistent_document_is_rejected(change):
    with pytest.raises(ValueError):
        sharing.from_file(json.dumps(json.loads(sharing.to_file(SCENE)) | change).encode())
