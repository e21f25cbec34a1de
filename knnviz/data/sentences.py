"""Convert sentences labeled by topic to a bag-of-words data set, with a column for each word."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.tfidf import compute_idf, count_words
from knnviz.data.dataset import Column, Dataset
from knnviz.data.limits import MAX_NAME_LENGTH, MAX_TABLE_CLASSES
from knnviz.data.tokens import TEXT_VERSION, tokenize

MAX_SENTENCES, MAX_VOCABULARY = 300, 2_000
EXAMPLE_QUERY = "Will rain stop the football match?"
COLON_PATTERN = r"[:\N{FULLWIDTH COLON}]"


class Vectors(NamedTuple):
    columns: tuple[Column, ...]
    X: Floats
    query: tuple[float, ...]


def split_words(sentence: str, version: int = TEXT_VERSION) -> list[str]:
    return [token.text for token in tokenize(sentence, version)]


def vectorize_sentences(
    sentences: Sequence[str], query: str, weighting: str, version: int
) -> Vectors:
    """Return the word counts, or TF-IDF weights, of `sentences` and of `query`.

    `version` selects the tokenizer. Raise ValueError if a sentence has no word or a limit is
    exceeded.
    """
    if not 0 < len(sentences) <= MAX_SENTENCES:
        raise ValueError(f"Give 1 to {MAX_SENTENCES} sentences, not {len(sentences):,}.")
    tokenized = [split_words(sentence, version) for sentence in sentences]
    if [] in tokenized:
        raise ValueError(f'"{sentences[tokenized.index([])][:40]}" has no word in it.')
    vocabulary = sorted({word for words in tokenized for word in words})
    if len(vocabulary) > MAX_VOCABULARY:
        raise ValueError(
            f"There are {len(vocabulary):,} different words, over the limit of {MAX_VOCABULARY:,}."
        )
    rows = count_words([*tokenized, split_words(query, version)], vocabulary)
    if weighting == "tfidf":
        rows *= compute_idf(rows[:-1])
    return Vectors(tuple(map(Column, vocabulary)), rows[:-1], tuple(rows[-1].tolist()))


def from_lines(text: str, query: str, weighting: str) -> Dataset:
    """Parse `text`, in which each line is a topic, a colon or a tab, and a sentence."""
    pairs = [_parse_line(line) for line in text.splitlines() if line.strip()]
    sentences = tuple(sentence for _, sentence in pairs)
    columns, X, query_vector = vectorize_sentences(sentences, query, weighting, TEXT_VERSION)
    first_spelling: dict[str, str] = {}
    labels = [first_spelling.setdefault(topic.casefold(), topic) for topic, _ in pairs]
    topics = tuple(first_spelling.values())
    if len(topics) > MAX_TABLE_CLASSES:
        raise ValueError(f"There are {len(topics)} topics, over the limit of {MAX_TABLE_CLASSES}.")
    y = np.array([topics.index(label) for label in labels], float)
    return Dataset(columns, X, "topic", y, topics, query=query_vector, names=sentences)


def _parse_line(line: str) -> tuple[str, str]:
    """Split `line` into (topic, sentence) at its first tab or, if it has none, at a colon.

    Raise ValueError if either part is empty or longer than `MAX_NAME_LENGTH`.
    """
    parts = re.split("\t" if "\t" in line.strip() else COLON_PATTERN, line.strip(), maxsplit=1)
    parts = [" ".join(part.split()) for part in parts]
    if len(parts) < 2 or not all(parts):
        raise ValueError(f'"{line[:40]}" needs a topic and a sentence, as in: sport: We won.')
    if max(map(len, parts)) > MAX_NAME_LENGTH:
        raise ValueError(
            f'"{line[:40]}…" is longer than the limit of {MAX_NAME_LENGTH} characters.'
        )
    return parts[0], parts[1]


@cache
def load_example() -> Dataset:
    text = (Path(__file__).with_name("sets") / "sentences.txt").read_text(encoding="utf-8")
    return from_lines(text, EXAMPLE_QUERY, "tfidf")
