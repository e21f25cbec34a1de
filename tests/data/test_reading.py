import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnviz import read_table
from knnviz.data.reading.numbers import parse_by_decimal_mark, parse_number
from tests.data.workbooks import build_workbook

CLEAN = "size,price,kind\n1.5,1200.25,café\n2,30,tea\n-3.25,45,café\n4,5,tea\n"
EXPECTED = {
    "size": [1.5, 2, -3.25, 4],
    "price": [1200.25, 30, 45, 5],
    "kind": ["café", "tea", "café", "tea"],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


ROWS = [list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]
FILE_VARIANTS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": "  " + CLEAN.replace(",", "   "),
    "numpy header": "# " + CLEAN.replace(",", " "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"$1,200.25"'),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "bom": CLEAN.encode("utf-8-sig"),
    "title": "Drinks, as sold\n\n" + CLEAN,
    "padded title": "Drinks,,\n,,\n" + CLEAN + ",,\nSource: the till,,\n",
    "separator hint": "sep=;\n" + EUROPEAN,
    "units and total": CLEAN.replace("kind\n", "kind\ncm,EUR,\n") + "Total,1280.25,\n",
    "one unit": CLEAN.replace("kind\n", "kind\n,$,\n"),
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("tea\n", "tea,\n").replace("é\n", "é,\n"),
    "padded": CLEAN.replace(",", " , "),
    "spellings": CLEAN.replace("45,café", "45,Cafe\u0301 "),
    "full-width letters": CLEAN.replace("5,tea", "5,\uff54ea"),
    "header again": CLEAN.replace("-3.25", "size,price,kind\n-3.25"),
    "workbook": build_workbook(Notes=[["Read me"]], Data=[["Drinks"], [], *ROWS]),
}


def read_text(text, **options):
    return read_table(text.encode() if isinstance(text, str) else text, **options)


@pytest.mark.parametrize("way", FILE_VARIANTS)
def test_file_variant_matches_the_clean_file(way):
    assert read_text(FILE_VARIANTS[way]).to_dict("list") == EXPECTED


def test_reads_a_path_and_a_chosen_sheet(tmp_path):
    (path := tmp_path / "book.xlsx").write_bytes(build_workbook(A=ROWS, B=[["x", "y"], [1, 2]]))
    assert read_table(path, sheet="B").to_dict("list") == {"x": [1], "y": [2]}
    with pytest.raises(ValueError, match="only A, B"):
        read_table(path, sheet="C")


@pytest.mark.parametrize(
    ("text", "shape", "first_name"),
    [
        ("1,2,a\n3,4,b\n5,6,a\n", (3, 3), "column 1"),
        ("1,5;2,5;a\n3,5;4,5;b\n", (2, 3), "column 1"),
        ("?,2,?,a\n3,4,1,b\n5,6,1,a\n7,8,1,a\n", (4, 4), "column 1"),
        ("y,n,red\ny,y,red\nn,n,blue\ny,n,blue\nn,y,red\n", (5, 3), "column 1"),
        ("q1,q2,party\ny,y,red\nn,n,blue\ny,n,blue\nn,y,red\n", (4, 3), "q1"),
        ("land,2019,2020\nA,1.5,2\nB,3,4\n", (2, 3), "land"),
        ("0,1,2\n5.1,3.5,0\n4.9,3,1\n", (2, 3), "0"),
        ('"x" "y"\n"1" 0.5 2\n"2" 0.7 3\n', (2, 3), "column 1"),
        ("x\n1\n2\n", (2, 1), "x"),
        ("full name,town\nA B,New York\nC D,San Jose\n", (2, 2), "full name"),
    ],
)
def test_finds_the_header_or_that_there_is_none(text, shape, first_name):
    frame = read_text(text)
    assert (frame.shape, frame.columns[0]) == (shape, first_name)


def test_missing_values_are_nan_but_none_and_na_classes_are_kept():
    frame = read_text("x,damage,region\n1,None,NA\nNA,Some,EU\n?,None,NA\n4,?,EU\n")
    assert frame.x.isna().tolist() == [False, True, True, False]
    assert frame.damage.fillna("missing").tolist() == ["None", "Some", "None", "missing"]
    assert frame.region.tolist() == ["NA", "EU", "NA", "EU"]


def test_na_is_missing_in_text_if_missing_in_numeric_columns():
    frame = read_text("x,sex\n" + "1,f\n2,m\n" * 10 + "NA,NA\n3,NA\n")
    assert frame.sex.isna().sum() == 2
    assert 'NA in "sex" is read as missing' in " ".join(frame.attrs["notes"])


def test_invalid_number_is_reported_with_its_row():
    with pytest.warns(UserWarning, match='"two" in row 3 of "size"'):
        frame = read_text(CLEAN.replace("\n2,", "\ntwo,"))
    np.testing.assert_equal(frame["size"].to_numpy(), [1.5, np.nan, -3.25, 4])


def test_codes_that_resemble_typos_are_kept():
    frame = read_text("kids,genes\n" + "0,AA\n1,Aa\n2,aa\n" * 9 + "3+,aa\n3+,AA\n")
    assert (frame.kids.nunique(), frame.genes.nunique()) == (4, 3)


def test_an_ambiguous_number_needs_a_choice():
    text = "x\ty\n1,234\ta\n5,678\tb\n"
    with pytest.raises(ValueError, match="1,234 is ambiguous"):
        read_text(text)
    assert read_text(text, decimal=",").x.tolist() == [1.234, 5.678]
    assert read_text(text, decimal=".").x.tolist() == [1234, 5678]


def build_zip_bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 11_000_000)
    return file.getvalue()


def build_far_corner_xlsx():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)
    return file.getvalue()


PROSE = """Dear class,
This week we look at nearest neighbors, and at how far apart two points are.
Bring a ruler, a pencil, and your notes from last week.
See you on Monday.
"""
INVALID_FILES = {
    "is empty": lambda: b" \n",
    "no rows": lambda: b"x,y,z\n",
    "binary": lambda: b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)),
    "Row 3 has the control character U.001B": lambda: CLEAN.replace("30,", "30,\x1b").encode(),
    "JSON": lambda: b'[{"x": 1, "y": 2}]',
    "10 MB": lambda: b"1,2\n" * 3_000_000,
    "200,000 rows": lambda: b"x,y\n" + b"1,2\n" * 200_001,
    "201 columns": lambda: (b"1," * 200 + b"1\n") * 3,
    "damaged": lambda: build_workbook(A=ROWS)[:900],
    "text over the limit of 1 MB": build_zip_bomb,
    "16,384 columns": build_far_corner_xlsx,
    "row 3 has a quote": lambda: CLEAN.replace("30,tea", '30,"tea').encode(),
    "row 2 has a quote": lambda: b'x,c\n1,"big\n2,a\n3,b\n'.replace(b"x,c", b'x,5 ft 1"'),
    "not a table": lambda: PROSE.encode(),
    "Row 3 has 4 cells": lambda: CLEAN.replace("30", "3,0").encode(),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_errors_name_the_cause(cause):
    with pytest.raises(ValueError, match=cause):
        read_table(INVALID_FILES[cause]())


def test_a_table_at_the_limit_is_read():
    text = pd.DataFrame({"x": range(200_000), "y": 0.5}).to_csv(index=False)
    assert read_text(text).shape == (200_000, 2)


@pytest.mark.parametrize("header", [None, True])
@pytest.mark.parametrize("age", ["NA", "", "?", "-", "unknown"])
@pytest.mark.parametrize("others", [2, 30])
@pytest.mark.filterwarnings("ignore:.unknown")
def test_first_row_with_a_missing_value_is_not_the_header(age, header, others):
    rows = "".join(f"N{n},{20 + n},{'FM'[n % 2]},Town{n % 3}\n" for n in range(others))
    frame = read_text(f"name,age,sex,city\nAnn,{age},F,Paris\n{rows}", header=header)
    assert list(frame) == ["name", "age", "sex", "city"]
    assert (len(frame), frame.name[0]) == (others + 1, "Ann")


def test_header_option_overrides_inference():
    text = "Pets\nmade by,Ann\nmass,size\n" + "4,30\n5,31\n" * 5
    assert list(read_text(text)) == ["mass", "size"]
    assert list(read_text(text, header=True)) == ["made by", "Ann"]
    assert list(read_text("1,2\n3,4\n", header=True)) == ["1", "2"]
    assert read_text("a,b\nc,d\n", header=False).shape == (2, 2)


def build_ratings_csv():
    values = ["unknown" if row in (7, 90) else row % 9 + 1 for row in range(200)]
    return "rating,kind\n" + "".join(f"{value},a\n" for value in values)


def test_rare_text_in_a_discrete_numeric_column_is_reported():
    with pytest.warns(UserWarning, match='"unknown" in row 9 .* in row 92'):
        assert read_text(build_ratings_csv()).rating.isna().sum() == 2


def test_a_columns_type_can_be_chosen():
    assert read_text(build_ratings_csv(), types={"rating": "categories"}).rating.nunique() == 10
    assert read_text("zip,n\n01,1\n02,2\n", types={"zip": "categories"}).zip.tolist() == [
        "01",
        "02",
    ]
    text = "seats,kind\n" + "2,a\n4,b\nmore,a\n" * 5
    assert '"seats" is read as categories' in " ".join(read_text(text).attrs["notes"])
    with pytest.warns(UserWarning, match='"more"'):
        assert read_text(text, types={"seats": "numbers"}).seats.sum() == 30
    with pytest.raises(ValueError, match="no such column"):
        read_text(text, types={"seat": "numbers"})
    with pytest.raises(ValueError, match="seats"):
        read_text(text, types={"seats": "int"})


@pytest.mark.parametrize("cells", ["32.000 55.500 900", "32.125 55.512 900", "32.000 55.500 7.000"])
def test_a_point_that_may_mark_thousands_needs_a_choice(cells):
    text = "pay\tkind\n" + "".join(f"{cell}\ta\n" for cell in cells.split())
    with pytest.raises(ValueError, match="is ambiguous"):
        read_text(text)
    assert read_text(text, decimal=",").pay.tolist() == list(
        map(int, cells.replace(".", "").split())
    )


@pytest.mark.parametrize("cells", ["1.234 2.345 3.456", "1.234 2.500 0", "1.234 2", "1.500 0.500"])
def test_plain_measurements_need_no_choice(cells):
    text = "x\tkind\n" + "".join(f"{cell}\ta\n" for cell in cells.split())
    assert read_text(text).x.tolist() == list(map(float, cells.split()))


@pytest.mark.parametrize("padded", [1, 4])
def test_alignment_tabs_are_collapsed(padded):
    frame = read_text("1.5\t2.5\t1\n" * (6 - padded) + "3.5\t\t4.5\t2\n" * padded)
    assert (frame.shape, frame.iloc[-1].tolist()) == ((6, 3), [3.5, 4.5, 2])


def test_double_tab_in_a_full_length_row_is_a_missing_value():
    frame = read_text("a\tb\tc\n1\t2\t3\n4\t\t6\n7\t8\t9\n")
    np.testing.assert_equal(frame.to_numpy()[1], [4, np.nan, 6])


@pytest.mark.parametrize(
    ("rows", "kg"), [("4,30,cat\n5,31,dog\n", [4, 5]), ("Tom,4,30\nRex,5,31\n", [4, 5])]
)
def test_header_with_one_name_missing_is_noted(rows, kg):
    frame = read_text(f"kg,cm\n{rows}")
    assert frame.kg.tolist() == kg
    assert "2 names for 3 columns" in " ".join(frame.attrs["notes"])


def test_a_short_row_is_noted():
    assert "Too few cells in row 3" in " ".join(
        read_text("a,b,c\n1,2,3\n4,5\n6,7,8\n").attrs["notes"]
    )


def test_sentences_in_cells_are_still_a_table():
    assert (
        read_text('review,mood\n"Good, and not too long.",up\n"It was far too slow.",down\n').size
        == 4
    )


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_keep_their_numbers_after_blank_and_quoted_lines(end):
    text = 'x,c\n\n,\n1,"a\nb"\n"",""\n2,c\noops,c\n3,c\n'.replace("\n", end)
    with pytest.warns(UserWarning, match="in row 8 "):
        assert read_text(text).c[0] == "a b"


@given(st.lists(st.text("0123459.,-+e $%()x", max_size=9), min_size=1, max_size=20))
def test_batch_parsing_matches_single_cell_parsing(cells):
    for mark, values in parse_by_decimal_mark(cells).items():
        np.testing.assert_equal(values, [parse_number(cell, mark) for cell in cells])


FORMATTED_NUMBERS = {
    "$ 1,200.5": 1200.5,
    "-$3": -3,
    "($3.50)": -3.5,
    "3-": -3,
    "\u22123": -3,
    "33.3 %": 0.333,
    "(7%)": -0.07,
    "1'234": 1234,
    "1\u00a0234 €": 1234,
    "'12": 12,
    '="12"': 12,
    " 12 ": 12,
    "\uff11\uff12": 12,
    "1e3": 1000,
} | dict.fromkeys(["", "1 2", "%", "7%%", "(3", "(-3)", "1-2", "1e999", "inf", "0,123"], np.nan)


@pytest.mark.parametrize("cell", FORMATTED_NUMBERS)
def test_formatted_numbers_are_parsed(cell):
    np.testing.assert_equal(parse_number(cell, "."), FORMATTED_NUMBERS[cell])


PET_ROWS = "4,30,cat\n21,60,dog\n5,28,cat\n25,65,dog\n"
LABEL_FIRST_ROWS = "cat,4,30\ndog,21,60\ncat,5,28\ndog,25,65\n"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("kg,cm,pet\n", "unknown,unknown"),
        ("kg,cm,pet\n", "not measured,not measured"),
        ("kg,cm,pet\n", "lost,lost"),
        ("", "unknown,unknown"),
    ],
)
def test_first_row_with_words_for_numbers_is_reported_as_missing(header, cells):
    with pytest.warns(UserWarning, match="is not a number"):
        frame = read_text(f"{header}{cells},bird\n{PET_ROWS}")
    assert len(frame) == 5 and frame.iloc[0].fillna(-1).tolist() == [-1, -1, "bird"]


@pytest.mark.parametrize("labels", [["bird"], ["sea bird"], ["bird", "fish"]])
@pytest.mark.parametrize(
    "footer", ["", "Source: the vet,,\n", ",,\nConfidential,,\n", "Total,55,\n"]
)
def test_last_row_with_only_a_label_is_data(labels, footer):
    rows = "".join(f"{label},,\n" for label in labels)
    frame = read_text(f"pet,kg,cm\n{LABEL_FIRST_ROWS}{rows}{footer}")
    assert frame.pet.tolist()[4:] == labels and frame.kg.isna().sum() == len(labels)


def test_headerless_first_row_with_only_a_known_label_is_data():
    assert read_text(f"cat,,\n{LABEL_FIRST_ROWS}").shape == (5, 3)


@pytest.mark.parametrize(
    "row", ["kg,cm,", "-,-,-", "kg,cm,name", "kg/m2,mmHg,", "Body mass,Height,Species"]
)
def test_units_and_descriptions_under_the_header_are_skipped(row):
    frame = read_text(f"a,b,pet\n{row}\n{PET_ROWS}", header=True)
    assert frame.a.tolist() == [4, 21, 5, 25]
