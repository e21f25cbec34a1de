"""Workbooks, and Weka's and Orange's files."""

from pathlib import Path

import pytest

from knnviz import read_table
from knnviz.data.suggest import suggest_features, suggest_target
from tests.data.workbooks import build_ods_file, build_workbook, format_ods_cell, format_ods_row

PETS = {"kg": [1.234, 2, 30.5, 31], "kind": ["cat", "cat", "dog", "dog"]}
ROWS = [list(PETS), *zip(*PETS.values(), strict=True)]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_numbers_are_never_parsed_as_text(decimal):
    data = build_workbook(A=[["a", "b", 0.5], [1.234, "1,5", 1.125], [2.345, "2,5", "3,5"]])
    frame = read_table(data, decimal=decimal, header=True)
    assert frame.to_dict("list") == {"a": [1.234, 2.345], "b": [1.5, 2.5], "0.5": [1.125, 3.5]}


def test_a_hidden_sheet_is_read_only_when_chosen():
    def hide(book):
        book["Old"].sheet_state = "hidden"

    data = build_workbook(hide, Old=[["x", "y"]] + [[1, 2]] * 9, Pets=ROWS)
    assert read_table(data).to_dict("list") == PETS
    assert read_table(data, sheet=0).shape == (9, 2)


def test_merged_cells_fill_their_rows():
    def merge(book):
        for cells in ("A1:B1", "B3:B4", "B5:B6"):
            book["A"].merge_cells(cells)

    assert read_table(build_workbook(merge, A=[["Our pets"], *ROWS])).to_dict("list") == PETS


@pytest.mark.parametrize("is_first", [True, False])
def test_only_the_chosen_sheet_has_to_fit(is_first):
    sheets = [("Wide", [list(range(300))] * 3), ("Pets", ROWS)]
    data = build_workbook(**dict(sheets if is_first else sheets[::-1]))
    frame = read_table(data)
    assert frame.to_dict("list") == PETS and '"Wide"' in " ".join(frame.attrs["notes"])
    with pytest.raises(ValueError, match="300 columns"):
        read_table(data, sheet="Wide")


def test_oversized_sheet_does_not_fall_back_to_a_cover_sheet():
    with pytest.raises(ValueError, match="300 columns"):
        read_table(build_workbook(Cover=[["Read me"], ["first"]], Wide=[list(range(300))] * 3))


def test_xls():
    """The file has a hidden sheet, PETS with merged kinds, and a sheet with a value in IV65536."""
    path = Path(__file__).with_name("pets.xls")
    assert read_table(path).to_dict("list") == PETS
    with pytest.raises(ValueError, match="limit"):
        read_table(path, sheet="Far")


def test_ods():
    span, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    padding = '<table:table-cell table:number-columns-repeated="1022"/>'
    rows = [
        format_ods_row(format_ods_cell("kg"), format_ods_cell("kind"), padding),
        format_ods_row(format_ods_cell(1.234), format_ods_cell("cat", span)),
        format_ods_row(format_ods_cell(2), covered),
        format_ods_row(format_ods_cell(30.5), format_ods_cell("dog")),
        format_ods_row(format_ods_cell(31), format_ods_cell("dog")),
        format_ods_row(padding, repeats=1_048_571),
    ]
    data = build_ods_file(
        Hidden=format_ods_row(format_ods_cell(1), format_ods_cell(2), repeats=9), Pets="".join(rows)
    )
    assert read_table(data).to_dict("list") == PETS


ARFF = """% Pets, weighed
@RELATION pets
@attribute 'body mass' REAL
@attribute coat\t{short, 'long, soft'}
@attribute class {0,1}

@data
1.250,short,0
% The rest are dogs.
30, 'long, soft', 1 % Rex
?,"long, soft",1,{2}
{0 7, 2 1}
"""


def test_arff():
    assert read_table(ARFF.encode()).fillna(-1).to_dict("list") == {
        "body mass": [1.25, 30, -1, 7],
        "coat": ["short", "long, soft", "long, soft", "short"],
        "class": ["0", "1", "1", "1"],
    }
    with pytest.raises(ValueError, match="Row 8 needs 3 values"):
        read_table(ARFF.replace("short,0", "0").encode())
    with pytest.raises(ValueError, match="no rows"):
        read_table(ARFF[: ARFF.index("1.250")].encode())


@pytest.mark.parametrize("types", ["d\tc\tc\td", "1 2\tcontinuous\tcontinuous\tdiscrete"])
def test_orange(types):
    rows = "1\t4\t7\tu\n2\t30\t9\tv\n1\t5\t8\tv\n"
    frame = read_table(f"pet\tkg\ttag\tcoat\n{types}\nclass\t\tmeta\t\n{rows}".encode())
    assert (frame.pet.tolist(), frame.kg.tolist()) == (["1", "2", "1"], [4, 30, 5])
    assert (suggest_target(frame), suggest_features(frame, "pet")) == ("pet", ["kg", "coat"])


def test_orange_with_no_roles():
    assert read_table(b"kg\tpet\nc\td\n\t\n4\tcat\n30\tdog\n").pet.tolist() == ["cat", "dog"]


def test_letters_that_only_look_like_oranges_header_are_data():
    assert read_table(b"cap\tgill\nc\td\nm\tc\nc\td\nm\td\n").shape == (4, 2)


@pytest.mark.parametrize(
    "header",
    [
        "kg\ttag\tpet\nnumeric\tnumeric\tcategorical\n\tmeta\tclass\n",
        "kg\ttag\tpet\nn\tn\td\n\tm\tc\n",
        "kg,tag,pet\nnumeric,n,categorical\n,ignore,class\n",
        "C#kg\tmC#tag\tcD#pet\n",
        "kg,i#tag,cD#pet\n",
    ],
)
def test_orange_header_variants(header):
    rows = "4,7,1\n30,9,2\n5,8,1\n".replace(",", "\t" if "\t" in header else ",")
    frame = read_table((header + rows).encode())
    assert frame.to_dict("list") == {"kg": [4, 30, 5], "tag": [7, 9, 8], "pet": ["1", "2", "1"]}
    assert (frame.attrs["target"], frame.attrs["ignored"]) == ("pet", ["tag"])


@pytest.mark.parametrize("header", ["numeric\tcategorical\n\t\n", "numeric\tcategorical\n"])
def test_orange_types_without_roles(header):
    frame = read_table(f"kg\tpet\n{header}4\t1\n30\t2\n".encode())
    assert frame.to_dict("list") == {"kg": [4, 30], "pet": ["1", "2"]}


def test_orange_listed_categories_are_kept():
    frame = read_table(b"kg\tpet\nc\tA a null\n\tclass\n4\tA\n5\ta\n6\tnull\n7\t?\n8\tB\n")
    assert frame.pet.fillna("missing").tolist() == ["A", "a", "null", "missing", "B"]


@pytest.mark.parametrize(
    "text", ["name,type\nSepal length,numeric\nSepal width,numeric\n", "C#4,1\nD#4,2\n"]
)
def test_values_that_resemble_an_orange_header_are_data(text):
    assert len(read_table(text.encode())) == 2


def test_arff_categories_are_read_as_declared():
    tokens = ["A", "a", "B", "null", "NA", "'?'", r"'a\nb'", r"'c\td'", r"'it\'s'", r'"\\"']
    tokens.append(r"'\'+'")
    rows = "".join(f"1,{token}\n" for token in [*tokens, "?"])
    text = f"@relation r\n@attribute x real\n@attribute c {{{','.join(tokens)}}}\n@data\n{rows}"
    expected = ["A", "a", "B", "null", "NA", "?", "a\nb", "c\td", "it's", "\\", "'+", "missing"]
    assert read_table(text.encode()).c.fillna("missing").tolist() == expected


@pytest.mark.parametrize("plural", ["s", ""])
def test_keel(plural):
    text = (
        "@relation pets\n@attribute Pet{big cat, dog}\n@attribute Kg real[1.0, 40.0]\n"
        "@attribute Tag integer [1, 9]\n@attribute Cm real [1.0, 90.0]\n"
        f"@input{plural} Kg, Cm\n@output{plural} Pet\n@data\n"
        "big cat, 4.5, 1, <null>\ndog, 30, 2, 60\n"
    )
    frame = read_table(text.encode())
    expected = {"Pet": ["big cat", "dog"], "Kg": [4.5, 30], "Tag": [1, 2], "Cm": [-1, 60]}
    assert frame.fillna(-1).to_dict("list") == expected
    assert (frame.attrs["target"], frame.attrs["ignored"]) == ("Pet", ["Tag"])


SPARSE_HEADER = b"@relation r\n@attribute a real\n@attribute b real\n@attribute c string\n@data\n"


@pytest.mark.parametrize(
    "row", [b"{0 1, 2}", b"{0, 1 2, 2}", b"{0 1, 1 2", b"{0 1} 2", b"{0 1, 2}, {3}", b"{0 1, 0 2}"]
)
def test_malformed_sparse_row_is_rejected(row):
    with pytest.raises(ValueError, match=r"Row 6 (is not a sparse row|gives a column more)"):
        read_table(SPARSE_HEADER + row)


def test_sparse_row_may_be_empty_or_have_a_weight_and_a_comment():
    frame = read_table(SPARSE_HEADER + b"{}\n{ 1 2, 2 'x, }' }, {0.5} % note")
    assert frame.to_numpy().tolist() == [[0, 0, "0"], [0, 2, "x, }"]]
