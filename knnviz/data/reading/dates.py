"""Parse dates, with an optional time of day: 2024-01-31, 31.01.2024, 1/31/24, Jan 31, 2024."""

import re
from datetime import datetime
from itertools import batched

import numpy as np

from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.core.arrays import Array

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTH_NUMBERS = {
    spelling: str(number)
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:\.\d+)?)?"
    r" ?(?P<meridiem>[ap]m)? ?(?:z|utc|gmt)?(?P<offset>[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR, _SHORT_YEAR = r"(?P<year>[12]\d{3})", r"(?P<year>(?:[12]\d)?\d\d)"
_MONTH, _MONTH_NAME = r"(?P<month>\d\d?)", r"(?P<month>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"


def _compile_format(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{pattern}{_TIME}", re.ASCII)


# The day and the month of these two may be in either order.
_AMBIGUOUS_FORMATS = [
    _compile_format(f"{_MONTH}/{_DAY}/{_SHORT_YEAR}"),
    _compile_format(f"{_MONTH}-{_DAY}-{_YEAR}"),
]
_FORMATS = [
    _compile_format(rf"(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}"),
    *_AMBIGUOUS_FORMATS,
    _compile_format(rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}"),
    _compile_format(r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)"),  # Not 1.2.10, a version.
    _compile_format(rf"{_DAY}\.?[- /]?{_MONTH_NAME},?[- /]?{_SHORT_YEAR}"),
    _compile_format(f"{_MONTH_NAME} {_DAY},? {_YEAR}"),
    _compile_format(f"{_MONTH_NAME}[- ]{_YEAR}"),
    _compile_format(rf"{_YEAR}-(?P<month>\d\d)"),
    # These are numbers too, so they apply only to a column whose type is given as dates.
    _compile_format(rf"{_YEAR}(?:(?P<month>\d\d)(?P<day>\d\d)?)?"),
]
_MAX_DATE_LENGTH = 60
_CENTURY_PIVOT = 50  # A two-digit year below this is in the 2000s.
_BATCH_SIZE = 2_000


def is_date(cell: str) -> bool:
    """Return whether `cell` is a date in either order of day and month."""
    return any(_parse_date(cell))


def parse_dates(cells: list[str]) -> tuple[Array, Array]:
    """Return `cells` as datetime64, read month first and read day first. Others become NaT."""
    batches = []
    for batch in batched(cells, _BATCH_SIZE, strict=False):
        yield_to_scheduler()
        batches.append(np.array(list(map(_parse_date, batch)), "datetime64[us]"))
    month_first, day_first = np.concatenate(batches).T
    return month_first, day_first


def _parse_date(cell: str) -> tuple[datetime | None, datetime | None]:
    """Return `cell` read month first, and read day first."""
    if len(cell) <= _MAX_DATE_LENGTH:
        text = " ".join(cell.lower().split())
        for pattern in _FORMATS:
            if match := pattern.fullmatch(text):
                fields = match.groupdict()
                month, day = fields["month"] or "1", fields.get("day") or "1"
                date = _build_datetime(fields, _MONTH_NUMBERS.get(month, month), day)
                is_ambiguous = pattern in _AMBIGUOUS_FORMATS
                return date, _build_datetime(fields, day, month) if is_ambiguous else date
    return None, None


def _build_datetime(fields: dict[str, str], month: str, day: str) -> datetime | None:
    """Return a naive datetime, in UTC if `fields` has an offset, or None if it is invalid."""
    year, hour = int(fields["year"]), int(fields["hour"] or 0)
    if len(fields["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    if fields["meridiem"]:
        hour = hour % 12 + (12 if fields["meridiem"] == "pm" else 0)
    time = f"{hour:02}:{fields['minute'] or '00'}{fields['second'] or ''}{fields['offset'] or ''}"
    try:
        date = datetime.fromisoformat(f"{year:04}-{month:0>2}-{day:0>2}T{time}")
        offset = date.utcoffset()
        return date if offset is None else date.replace(tzinfo=None) - offset
    except ValueError, OverflowError:
        return None
