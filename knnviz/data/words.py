"""Convert labeled words to a data set, with a categorical column for each character position."""

import re

import numpy as np

from knnviz.data.dataset import Column, Dataset
from knnviz.data.limits import MAX_COLUMNS, MAX_NAME_LENGTH, MAX_TABLE_CLASSES
from knnviz.estimators.encoding import split_words

MAX_WORDS = 1_000

EXAMPLE = "\n".join(
    [f"{word}, class 1" for word in ("ABCD", "ABCE", "ABEE", "ABED")]
    + [f"{word}, class 2" for word in ("XYZA", "XYBB", "XYCA", "XYAD")]
)
EXAMPLE_QUERY = "XSCD"


def from_words(text: str, query: str) -> Dataset:
    """Parse `text`: on each line a word, a comma, semicolon, tab or space, and its class."""
    pairs = [_parse_line(line.strip()) for line in text.splitlines() if line.strip()]
    if not 0 < len(pairs) <= MAX_WORDS:
        raise ValueError(f"Type 1 to {MAX_WORDS:,} words, each with its class: ABCD, class 1")
    characters = split_words([word for word, _ in pairs])
    if len(characters[0]) > MAX_COLUMNS:
        raise ValueError(f"A word can have up to {MAX_COLUMNS} characters.")
    characters += split_words([query.strip()], len(characters[0]))

    names: dict[str, str] = {}
    labels = [names.setdefault(label.casefold(), label) for _, label in pairs]
    classes = tuple(names.values())
    if len(classes) > MAX_TABLE_CLASSES:
        raise ValueError(
            f"There are {len(classes)} classes, over the limit of {MAX_TABLE_CLASSES}."
        )
    columns, codes = [], np.empty((len(characters), len(characters[0])))
    for index, letters in enumerate(zip(*characters, strict=True)):
        alphabet = tuple(sorted(set(letters)))
        columns.append(Column(str(index + 1), alphabet))
        codes[:, index] = [alphabet.index(letter) for letter in letters]
    y = np.array([classes.index(label) for label in labels], float)
    return Dataset(tuple(columns), codes[:-1], "class", y, classes, query=tuple(codes[-1].tolist()))


def _parse_line(line: str) -> tuple[str, str]:
    parts = re.split(r"\s*[,;\t]\s*" if re.search(r"[,;\t]", line) else r"\s+", line, maxsplit=1)
    if len(parts) < 2 or not all(parts):
        raise ValueError(f'"{line[:40]}" needs a word and a class, as in: ABCD, class 1')
    return parts[0], " ".join(parts[1].split())[:MAX_NAME_LENGTH]
