"""Limits on a lesson's TOML and Markdown, checked in linear time before either is parsed.

`tomllib` is quadratic in the parts of a dotted key, allocates about 1 KB for each table, and
matches a number with 100 bytes for each digit. A Markdown table grows with rows times columns.
"""

import re
from itertools import accumulate

MAX_KEY_PARTS = 8
MAX_KEY_COUNT = 6_000
MAX_ITEM_COUNT = 150_000
MAX_DEPTH = 16
MAX_TOKEN_LENGTH = 1_000
MAX_EMPHASIS_DEPTH = 100
MAX_TABLE_CELLS = 2_000

# Closing quotes are optional, so that an unterminated string is scanned only once.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_LONG_KEY = re.compile(rf"\.(?:[\w \t-]*+\.){{{MAX_KEY_PARTS - 1}}}")
_TABLE_HEADER = re.compile(r"^[ \t]*+\[\[?[\w \t.-]++\]", re.MULTILINE)


def check_toml_limits(text: str) -> None:
    """Raise ValueError, naming the limit, if `text` exceeds one."""
    structure = _STRING_OR_COMMENT.sub("_", text)
    if _LONG_KEY.search(structure):
        raise ValueError(f"A dotted key may have up to {MAX_KEY_PARTS} parts.")
    if structure.count("=") + len(_TABLE_HEADER.findall(structure)) > MAX_KEY_COUNT:
        raise ValueError(f"A lesson may have up to {MAX_KEY_COUNT:,} keys and tables.")
    if structure.count(",") + structure.count("[") + structure.count("{") > MAX_ITEM_COUNT:
        raise ValueError(f"A lesson may have up to {MAX_ITEM_COUNT:,} arrays and array items.")
    if re.search(rf"(?<!\w)\w{{{MAX_TOKEN_LENGTH + 1}}}", structure):
        raise ValueError(f"A number or a key may have up to {MAX_TOKEN_LENGTH:,} characters.")
    brackets = re.sub(r"[^\[\]{}]++", "", structure)
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets)
    if max(depths, default=0) > MAX_DEPTH:
        raise ValueError(f"Arrays and inline tables may be nested up to {MAX_DEPTH} levels deep.")


def check_markdown_limits(text: str) -> None:
    """Raise ValueError, naming the limit, if `text` exceeds one. It does not parse `text`."""
    if _estimate_emphasis_depth(text) > MAX_EMPHASIS_DEPTH:
        raise ValueError(f"Emphasis may be nested up to {MAX_EMPHASIS_DEPTH} markers deep.")
    if _count_table_cells(text) > MAX_TABLE_CELLS:
        raise ValueError(
            f"The tables in a text may have up to {MAX_TABLE_CELLS:,} cells, including empty ones."
        )


def _estimate_emphasis_depth(text: str) -> int:
    """Return the largest number of * and _ markers that are open at once."""
    text, depth, max_depth = f" {text} ", 0, 0
    for run in re.finditer(r"(?<!\\)[*_]+", text):
        if depth and not text[run.start() - 1].isspace():
            depth = max(depth - len(run[0]), 0)
        elif not text[run.end()].isspace():
            depth += len(run[0])
            max_depth = max(max_depth, depth)
    return max_depth


def _count_table_cells(text: str) -> int:
    """Return an upper bound on the cells. The parser pads each row to the header's width."""
    cell_count = column_count = 0
    for line in re.split(r"\r\n?|\n", text):
        if not line.strip(" \t"):
            column_count = 0
        elif not line.strip("|:- \t"):
            column_count = max(column_count, len(re.findall("-+", line)))
        cell_count += column_count
    return cell_count
