"""Split a sentence into tokens, which the UI calls words."""

import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

TEXT_VERSION = 2  # The `TextQuery.version` of new and edited scenes.

_APOSTROPHE = r"['’\N{MODIFIER LETTER APOSTROPHE}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_APOSTROPHE}]"
# Scripts that have no spaces between words, or that attach particles to them.
_BIGRAM_SCRIPTS = ("Katakana", "Hiragana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
_BIGRAM_LETTERS = [rf"[\p{{L}}&&{_LETTER}&&\p{{scx={name}}}]" for name in _BIGRAM_SCRIPTS]
_BIGRAM_RUN = "|".join(rf"(?:{letter}\p{{M}}*)+" for letter in _BIGRAM_LETTERS)
_WORD_LETTER = rf"[{_LETTER}--[\p{{Han}}{''.join(_BIGRAM_LETTERS)}]]"
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}\N{SOFT HYPHEN}"
# An apostrophe ends a word, except in the English n't: "won't" must not match "won".
_WORD = rf"(?:{_WORD_LETTER}[\p{{M}}{_JOINERS}]*)+(?:(?<=[nN]){_APOSTROPHE}[tT](?!{_WORD_LETTER}))?"
_SEGMENT = regex.compile(
    rf"[\p{{Han}}&&{_LETTER}]\p{{M}}*|(?P<run>{_BIGRAM_RUN})|{_WORD}", regex.VERSION1
)
_GRAPHEME = regex.compile(r"\X")
# The dot that case folding leaves on İ, and marks that writers of these scripts often omit.
_OPTIONAL_MARKS = regex.compile(
    r"(?<=i)\N{COMBINING DOT ABOVE}|(?<=[\p{Arabic}\p{Greek}\p{Hebrew}])\p{Mn}+"
)
_VARIANTS = str.maketrans(
    "\N{LATIN SMALL LETTER DOTLESS I}’\N{MODIFIER LETTER APOSTROPHE}",
    "i''",
    _JOINERS + "\N{ARABIC TATWEEL}",
)
_VERSION_1_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+(?:['’\u200c\u200d][\p{L}\p{M}\p{N}]+)*")


class Token(NamedTuple):
    text: str  # Normalized.
    start: int  # Its span in the sentence. The spans of bigrams overlap.
    end: int


def tokenize(sentence: str, version: int = TEXT_VERSION) -> list[Token]:
    """Return the tokens of `sentence` in order, by the rules of a scene's `version`.

    >>> [token.text for token in tokenize("L’orage, İSTANBUL'da: 下雨 サッカー")]
    ['l', 'orage', 'istanbul', 'da', '下', '雨', 'サッ', 'ッカ', 'カー']
    """
    return [token for token in _TOKENIZERS[version](sentence) if token.text]


def _tokenize_by_script(sentence: str) -> Iterator[Token]:
    """Yield each Han character, each bigram in one of `_BIGRAM_SCRIPTS`, and each other word."""
    for segment in _SEGMENT.finditer(sentence):
        spans = [segment.span()]
        if segment["run"]:
            graphemes = _GRAPHEME.finditer(sentence, *segment.span())
            spans = [(left.start(), right.end()) for left, right in pairwise(graphemes)] or spans
        for start, end in spans:
            yield Token(_normalize_token(sentence[start:end]), start, end)


def _normalize_token(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_VARIANTS)
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", decomposed))


def _tokenize_version_1(sentence: str) -> Iterator[Token]:
    """Yield each run of letters and inner apostrophes, as scenes stored with version 1 need."""
    for word in _VERSION_1_WORD.finditer(sentence):
        text = unicodedata.normalize("NFKC", word[0]).casefold().replace("’", "'")
        yield Token(text, *word.span())


_TOKENIZERS: dict[int, Callable[[str], Iterator[Token]]] = {
    1: _tokenize_version_1,
    2: _tokenize_by_script,
}
