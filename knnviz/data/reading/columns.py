"""Infer whether a column holds numbers, dates or categories, and clean its cells."""

import re
import unicodedata
from itertools import compress, islice

import numpy as np
import pandas as pd

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array, Bools, Floats
from knnviz.data.limits import MAX_NAME_LENGTH
from knnviz.data.reading.cells import CELL_SEPARATOR
from knnviz.data.reading.dates import is_date, parse_dates
from knnviz.data.reading.escaping import unescape_cell
from knnviz.data.reading.numbers import (
    MISSING_MARKERS,
    MISSING_NUMBER_MARKERS,
    NUMERIC_CELL_PREFIX,
    parse_by_decimal_mark,
)

_MAX_DISCRETE_VALUES = 10
_DATE_SAMPLE_SIZE = 10


class RawColumn:
    """A column's text, with each distinct cell parsed with both decimal marks.

    `codes` maps each row to a distinct cell. The other arrays have an item per distinct cell.
    """

    def __init__(self, joined: str, column_type: str | None = None) -> None:
        """Parse the `joined` cells. `column_type` is one of COLUMN_TYPES, or None to infer it."""
        yield_to_scheduler()
        codes, distinct = pd.factorize(np.array(joined.split(CELL_SEPARATOR), object))
        texts = distinct.tolist()
        yield_to_scheduler()
        self._joined_texts = CELL_SEPARATOR.join(texts).replace(NUMERIC_CELL_PREFIX, "")
        self.codes = codes.astype(np.min_scalar_type(len(texts)))
        self.is_missing = self._is_in(MISSING_NUMBER_MARKERS)
        self.values_by_mark = parse_by_decimal_mark(texts)
        point, comma = (~np.isnan(self.values_by_mark[mark]) for mark in ".,")
        counts = np.bincount(self.codes)
        # The count of cells that parse only with a decimal point, minus those that need a comma.
        self.point_evidence = int(counts[point & ~comma].sum() - counts[comma & ~point].sum())
        self.is_ambiguous: Bools = (
            point & comma & (self.values_by_mark["."] != self.values_by_mark[","])
        )
        self.is_number: Bools = point | comma
        self.is_text: Bools = ~self.is_number & ~self.is_missing
        number_count, text_count = counts[self.is_number].sum(), counts[self.is_text].sum()
        self.is_numeric = (
            column_type == "numbers" if column_type else self._is_mostly_numeric(texts, counts)
        )
        self.is_borderline = bool(
            not column_type and not self.is_numeric and number_count >= text_count > 0
        )
        # Each distinct cell read month first and day first, if the column holds dates.
        self.dates: tuple[Array, Array] | None = None
        if column_type == "dates":
            self.dates = parse_dates(texts)
        elif not column_type and not self.is_numeric:
            self.dates = self._infer_dates(texts, counts)

    def get_distinct_cells(self) -> list[str]:
        return self._joined_texts.split(CELL_SEPARATOR)

    def _is_in(self, choices: frozenset[str]) -> Bools:
        lowered = self._joined_texts.lower().split(CELL_SEPARATOR)
        return np.fromiter(map(choices.__contains__, lowered), bool)

    def _is_mostly_numeric(self, texts: list[str], counts: Array) -> bool:
        """Return whether the non-numeric cells are rare enough to be errors in a numeric column."""
        number_counts, text_counts = counts[self.is_number], counts[self.is_text]
        if not len(text_counts):
            return bool(len(number_counts)) or texts == [""]
        if number_counts.sum() <= text_counts.sum():
            return False
        if (
            len(number_counts) > _MAX_DISCRETE_VALUES and len(text_counts) <= 2
        ):  # Measurements, and "not measured".
            return True
        if len(number_counts) <= _MAX_DISCRETE_VALUES:
            recurring = np.flatnonzero(self.is_text & (counts > 1))
            if any(re.search(r"\d", texts[i]) for i in recurring):  # A scale such as 0, 1, 2, 3+.
                return False
        return bool(text_counts.sum() <= max(1, number_counts.sum() / 4))

    def _infer_dates(self, texts: list[str], counts: Array) -> tuple[Array, Array] | None:
        """Return `parse_dates(texts)` if all but a few cells are dates or missing."""
        if not any(map(is_date, islice(compress(texts, self.is_text), _DATE_SAMPLE_SIZE))):
            return None
        # A year alone is a number, unless the type is given.
        cells = [cell if is_text else "" for cell, is_text in zip(texts, self.is_text, strict=True)]
        month_first, day_first = parse_dates(cells)
        is_parsed = ~np.isnat(month_first) | ~np.isnat(day_first)
        date_count, other_count = (
            counts[is_parsed].sum(),
            counts[~is_parsed & ~self.is_missing].sum(),
        )
        holds_dates = date_count > other_count and other_count <= max(1, date_count / 4)
        return (month_first, day_first) if holds_dates else None

    def read_numbers(self, mark: str) -> tuple[Floats, Bools]:
        """Return each row's value with the decimal `mark`, and a mask of the invalid cells."""
        values = self.values_by_mark[mark]
        return values[self.codes], (np.isnan(values) & ~self.is_missing)[self.codes]

    def find_na_rows(self) -> Bools:
        """Return a mask of the rows whose cell is NA, in any case."""
        return self._is_in(frozenset({"na"}))[self.codes]

    def read_categories(self, na_is_missing: bool, merge_case: bool) -> tuple[Array, list[str]]:
        """Return each row's cleaned cell (None if missing), and one group of merged spellings."""
        text = unicodedata.normalize("NFC", " ".join(self._unescape().split()))
        texts = np.array([cell[:MAX_NAME_LENGTH] for cell in text.split(CELL_SEPARATOR)], object)
        texts[self._is_in(MISSING_MARKERS | {"na"} if na_is_missing else MISSING_MARKERS)] = None
        yield_to_scheduler()
        merged = self._merge_spellings(texts) if merge_case and text != _fold_case(text) else []
        return texts[self.codes], merged

    def read_verbatim(self, declared: frozenset[str], na_is_missing: bool) -> Array:
        """Return the cells as written. No `declared` category but ? is a missing value."""
        is_declared = np.array(
            [cell in declared and cell != "?" for cell in self.get_distinct_cells()]
        )
        is_missing = self._is_in(MISSING_MARKERS) & ~is_declared | self._is_in(frozenset({""}))
        if na_is_missing:
            is_missing |= self._is_in(frozenset({"na"}))
        text = unicodedata.normalize("NFC", self._unescape())
        texts = np.array([cell[:MAX_NAME_LENGTH] for cell in text.split(CELL_SEPARATOR)], object)
        texts[is_missing] = None
        return texts[self.codes]

    def _unescape(self) -> str:
        """Return the distinct cells, joined, without the apostrophes that mark literal text."""
        if "'" not in self._joined_texts:
            return self._joined_texts
        return CELL_SEPARATOR.join(
            unescape_cell(cell[: 2 * MAX_NAME_LENGTH]) for cell in self.get_distinct_cells()
        )

    def _merge_spellings(self, texts: Array) -> list[str]:
        """Replace `texts` in place by their most frequent spellings. Return one merged group."""
        present = np.flatnonzero(pd.notna(texts))
        folded = _fold_case(CELL_SEPARATOR.join(texts[present])).split(CELL_SEPARATOR)
        groups, distinct = pd.factorize(np.array(folded, object))
        yield_to_scheduler()
        # If the values differ only by case (AA, Aa, aa), the case is meaningful.
        if len(distinct) in (1, len(present)):
            return []
        counts = np.bincount(self.codes)[present]
        order = np.lexsort((-counts, groups))
        _, starts = np.unique(groups[order], return_index=True)
        spellings = texts[present]
        texts[present] = spellings[order[starts]][groups]
        changed = groups[texts[present] != spellings]
        return list(dict.fromkeys(spellings[groups == changed[0]])) if len(changed) else []


def _fold_case(text: str) -> str:
    """Normalize `text` for comparison regardless of case and character width."""
    return unicodedata.normalize("NFKC", text).casefold()
