"""Files of up to 10 MB, valid and hostile, for test_costs.py and benchmarks/reading.py."""

import struct

import numpy as np

from tests.data.workbooks import (
    build_ods_file,
    build_raw_xlsx,
    build_zip,
    format_ods_cell,
    format_ods_row,
    wrap_in_compound_file,
)

FILE_BYTES = 10_000_000
SMALL_CSV = b"x,y\n1,2\n3,4\n"
ARFF = b"@relation r\n@attribute x real\n@data\n"
ONE_CELL = "<c><v>1</v></c>"


def fill_file(chunk, start=b"", end=b""):
    return start + chunk * ((FILE_BYTES - len(start) - len(end)) // len(chunk)) + end


def build_csv(column_count, cell_format, max_value):
    values = np.random.RandomState(0).rand(20_000, column_count) * max_value
    rows = (",".join([cell_format] * column_count) % tuple(row) for row in values.tolist())
    return "\n".join([",".join(f"c{i}" for i in range(column_count)), *rows]).encode()


def build_xlsx(row_count, column_count):
    rng = np.random.RandomState(0)
    cell = '<c t="n"><v>%.3f</v></c>'
    rows = (rng.rand(row_count, column_count) * 100).tolist()
    return build_raw_xlsx("".join(f"<row>{cell * column_count % tuple(row)}</row>" for row in rows))


def build_ods(row_count, column_count):
    rows = (np.random.RandomState(0).rand(row_count, column_count) * 100).round(3).tolist()
    sheet = "".join(format_ods_row(*map(format_ods_cell, row)) for row in rows)
    return build_ods_file(First=sheet, Second=sheet)


def build_far_column_xls():
    """Return an .xls whose one sheet has a number in the last column of each of its 65,536 rows."""

    def record(code, body=b""):
        return struct.pack("<HH", code, len(body)) + body

    book_start, sheet_start = (
        record(0x809, struct.pack("<8H", 0x600, k, *[0] * 6)) for k in (5, 16)
    )
    sheet_entry = record(0x85, struct.pack("<IHBBc", 37, 0, 1, 0, b"A"))
    cells = (record(0x27E, struct.pack("<HHHI", row, 255, 0, 6)) for row in range(2**16))
    stream = book_start + sheet_entry + record(10) + sheet_start + b"".join(cells) + record(10)
    return wrap_in_compound_file(stream)


def build_arff(declarations):
    attributes = (b"@attribute a%d %s\n" % pair for pair in enumerate(declarations))
    return b"@relation r\n" + b"".join(attributes) + b"@data\n"


# Each file's builder, and the shape that it is read as or a part of its error message.
VALID_FILES = {
    "20,000 x 30": (lambda: build_csv(30, "%.5f", 100), "(20000, 30)"),
    "20,000 x 200": (lambda: build_csv(200, "%d", 10), "(20000, 200)"),
    "200,000 x 8": (lambda: b"1.25,2.25,3.25,4.25,5.25,6.25,7.25,cat\n" * 200_000, "(200000, 8)"),
    "xlsx, 15,000 x 20": (lambda: build_xlsx(15_000, 20), "(15000, 20)"),
    "ods, 2 x 6,000 x 20": (lambda: build_ods(6_000, 20), "(6000, 20)"),
}
HOSTILE_FILES = {
    "one row": (lambda: fill_file(b"12,"), "Row 1 is too long"),
    "one cell": (lambda: fill_file(b"a", "😀".encode()), "Row 1 is too long"),
    "one quoted row": (lambda: fill_file(b'"a\n",'), "Row 1 is too long"),
    "open quote": (lambda: fill_file(b"\n", SMALL_CSV + b'"a'), "never closes"),
    "blank lines": (lambda: fill_file(b"\r\n", SMALL_CSV), "(2, 2)"),
    "blank lines first": (lambda: fill_file(b"\n", end=SMALL_CSV), "(2, 2)"),
    "lines of separators": (lambda: fill_file(b",\n", SMALL_CSV), "(2, 2)"),
    "lines of quotes": (lambda: fill_file(b'""\n', SMALL_CSV), "(2, 2)"),
    "lines of quoted spaces": (lambda: fill_file(b'" "\n', SMALL_CSV), "lines"),
    "separators": (lambda: fill_file(b","), "Row 1 is too long"),
    "trailing separators": (lambda: fill_file(b"1,2" + b"," * 600 + b"\n"), ", 2)"),
    "short rows": (lambda: fill_file(b"1\n"), "200,000 rows"),
    "wide rows": (lambda: fill_file(b"1," * 239 + b"1\n"), "240 columns"),
    "long cells": (lambda: fill_file(b"1," + b"% " * 40_000 + b"\n"), ", 2)"),
    "notes": (
        lambda: SMALL_CSV + b"1,2\n" * 10_000 + b"".join(b"note %d\n" % n for n in range(9_000)),
        "(10002, 2)",
    ),
    "noise": (lambda: np.random.RandomState(0).bytes(FILE_BYTES), "binary"),
    "ARFF comments": (lambda: fill_file(b"%\n", end=ARFF + b"1"), "(1, 1)"),
    "many names": (lambda: b",".join([b"a"] * 200) + b"\n" + b"1,2\n" * 190_000, "5,000,000 cells"),
    "extra cell in the last row": (
        lambda: (b"1.25," * 9 + b"cat\n") * 199_000 + b"1," * 11,
        "Row 199001 has 12 cells",
    ),
    "apostrophes": (lambda: fill_file(b"1," + b"\t'" * 40_000 + b"a\n", b"x,y\n"), ", 2)"),
    "ARFF rows": (lambda: fill_file(b"{}\n", ARFF), "200,000 rows"),
    "ARFF sparse cells": (
        lambda: fill_file(b"{}\n", build_arff([b"real"] * 200)),
        "5,000,000 cells",
    ),
    "ARFF quoted cells": (
        lambda: fill_file(b"'a'," * 99 + b"'a'\n", build_arff([b"{a}"] * 100), b"1"),
        "needs 100 values",
    ),
    "ARFF escapes": (lambda: fill_file(b"'" + b"\\n" * 200_000 + b"'\n", ARFF, b"1,2"), "needs 1"),
    "ARFF open quotes": (lambda: fill_file(b"\\' " * 150_000 + b"\n", ARFF + b"'"), "needs 1"),
    "ARFF categories": (lambda: build_arff([b"{" + b"'a'," * 100_000 + b"}"] * 20), "header"),
    "ARFF long default": (
        lambda: fill_file(b"{}\n", build_arff([b"{" + b"a" * 400_000 + b"}"] * 2)),
        "60 MB",
    ),
    "zip bomb": (lambda: build_raw_xlsx("<a/>" * 66_000_000), "250 MB"),
    "long text": (lambda: build_raw_xlsx(" " * FILE_BYTES), "limit of 1 MB"),
    "long comment": (
        lambda: build_raw_xlsx(f"<!--{('</' + ' ' * 10**5) * 99}--><row>{ONE_CELL}</row>"),
        "limit of 1 MB",
    ),
    "many parts": (lambda: build_zip({str(n): "" for n in range(20_000)}), "parts"),
    "many tags": (lambda: build_raw_xlsx("<c/>" * 26_000_000), "25,000,000 tags"),
    "empty cells": (lambda: build_raw_xlsx(f"<row>{'<c/>' * 2_400_000}</row>"), "is empty"),
    "leading empty cells": (
        lambda: build_raw_xlsx(f"<row>{'<c/>' * 200}</row>" * 50_000 + f"<row>{ONE_CELL}</row>"),
        "tags for each value",
    ),
    "trailing empty cells": (
        lambda: build_raw_xlsx(
            f"<row>{ONE_CELL * 2}</row>" * 2 + f"<row>{'<c/>' * 200}</row>" * 50_000
        ),
        "(2, 2)",
    ),
    "nested tags": (
        lambda: build_raw_xlsx(f"<row>{ONE_CELL}</row>{'<a>' * 1_300_000}"),
        "nested deeper",
    ),
    "distinct tags": (
        lambda: build_raw_xlsx(
            f"<row>{ONE_CELL}</row>" + "".join(f"<a{n}/>" for n in range(10**6))
        ),
        "10,000 names",
    ),
    "workbook rows": (
        lambda: build_raw_xlsx(f"<row>{ONE_CELL * 10}</row>" * 210_000),
        "200,000 rows",
    ),
    "workbook cells": (
        lambda: build_raw_xlsx(f"<row>{ONE_CELL * 100}</row>" * 60_000),
        "5,000,000 cells",
    ),
    "workbook columns": (
        lambda: build_raw_xlsx(f"<row>{ONE_CELL * 201}</row>" * 10_000),
        "201 columns",
    ),
    "far corner": (
        lambda: build_raw_xlsx(
            f'<row>{ONE_CELL}</row><row r="40000">{"<c/>" * 240}{ONE_CELL}</row>'
        ),
        "(2, 2)",
    ),
    "copied text": (
        lambda: build_raw_xlsx(
            f"<row>{'<c t="s"><v>0</v></c>' * 100}</row>" * 2_000,
            f"<si><t>{'😀' * 100_000}</t></si>",
        ),
        "60 MB",
    ),
    "shared strings": (
        lambda: build_raw_xlsx(f"<row>{ONE_CELL}</row>", "<si/>" * 4_000_000),
        "tags",
    ),
    "vast merge": (
        lambda: build_raw_xlsx(
            f"<row>{ONE_CELL * 2}</row>" * 2,
            after='<mergeCells><mergeCell ref="B2:XFD1048576"/></mergeCells>',
        ),
        "(2, 2)",
    ),
    "many merges": (
        lambda: build_raw_xlsx("", after='<mergeCell ref="A1:A2"/>' * 10**6),
        "merged cells",
    ),
    "ODS repeats": (
        lambda: build_ods_file(
            A=format_ods_row(
                format_ods_cell(1, 'table:number-columns-repeated="99"'), repeats=10**6
            )
        ),
        "200,000 rows",
    ),
    "ODS repeated cells": (
        lambda: build_ods_file(
            A=format_ods_row(format_ods_cell(1, 'table:number-columns-repeated="200"'), repeats=999)
            * 99
        ),
        "5,000,000 cells",
    ),
    "ODS sheets": (lambda: build_ods_file(**{f"S{n}": "" for n in range(50_000)}), "1,000 sheets"),
    "ODS tag names in text": (
        lambda: build_ods_file(A=format_ods_row(format_ods_cell("table:table " * 80_000))),
        "no rows",
    ),
    "xls far column": (build_far_column_xls, "5,000,000 cells"),
    "ODS spaces": (
        lambda: build_ods_file(A=format_ods_row(format_ods_cell('<text:s text:c="999999999"/>'))),
        "is empty",
    ),
}
