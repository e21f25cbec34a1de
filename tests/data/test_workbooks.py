"""The XML of .xlsx and .ods files, as spreadsheets write it."""

import pytest

from knnviz import read_table
from tests.data.workbooks import (
    build_ods_file,
    build_raw_xlsx,
    build_workbook,
    format_ods_cell,
    format_ods_row,
)


def test_xlsx_larger_than_10_mb_unpacked_is_read():
    cells = "".join(f'<c s="0" t="n"><v>{index}.123456789012345</v></c>' for index in range(20))
    frame = read_table(build_raw_xlsx(f"<row>{cells}</row>" * 15_000))
    assert frame.shape == (15_000, 20) and frame.iloc[-1, 3] == 3.123456789012345


def test_ods_larger_than_10_mb_unpacked_is_read():
    formula = 'table:formula="of:=SUM([.A1:.B1])" calcext:value-type="float"'
    first, second = (
        format_ods_row(*[format_ods_cell(value, formula)] * 20) * 6_000 for value in (1.5, 2.5)
    )
    data = build_ods_file(First=first, Second=second)
    assert read_table(data).shape == (6_000, 20)
    assert (read_table(data, sheet="Second") == 2.5).all(axis=None)


def test_xlsx_cell_types():
    strings = (
        "<si><r><t>ca</t></r><r><t>t</t></r><rPh><t>phonetic</t></rPh></si>"
        "<si><t>two_x000D_lines</t></si>"
    )
    cells = [
        '<c t="s"><v>0</v></c>',
        '<c t="s"><v>1</v></c>',
        '<c t="inlineStr"><v>1</v><is><t>dog</t></is></c>',
        '<c t="str"><f>A1</f><v>cat</v></c>',
        '<x:c t="b"><x:v>0</x:v></x:c>',
        '<c r="G1"><f>1/4</f><v>2.5E-1</v></c>',
        '<c t="e"><v>#DIV/0!</v></c>',
    ]
    frame = read_table(build_raw_xlsx(f"<row>{''.join(cells)}</row>", strings), header=False)
    assert frame.iloc[0].tolist() == ["cat", "two lines", "dog", "cat", "False", 0.25]


@pytest.mark.parametrize("code", ['0.0 "days"', "[Red]0.0", r"0.0\m", "0.0E+00", "[h]:mm", "0%"])
def test_number_formats_with_date_letters_stay_numbers(code):
    def set_format(book):
        book["A"]["A2"].number_format = code

    assert read_table(build_workbook(set_format, A=[["x"], [1.5]])).x.tolist() == [1.5]


def test_ods_comments_errors_and_repeats():
    comment = "<office:annotation><text:p>a comment</text:p></office:annotation>"
    label = "<text:p>big<text:s/><text:span>cat</text:span></text:p>"
    error = 'office:value="0" calcext:value-type="error"'
    row = format_ods_row(
        f'<table:table-cell office:value-type="string">{comment}{label}</table:table-cell>',
        format_ods_cell(7, 'table:number-columns-repeated="2"'),
        format_ods_cell("#DIV/0!", error),
        '<table:table-cell office:value-type="error"><text:p>#N/A</text:p></table:table-cell>',
        repeats=2,
    )
    frame = read_table(build_ods_file(A=row), header=False)
    assert frame.to_numpy().tolist() == [["big cat", 7, 7]] * 2


def test_truncated_sheet_is_rejected():
    with pytest.raises(ValueError, match="damaged"):
        read_table(build_raw_xlsx("<row><c><v>1</v></c></row>" * 3 + "<row><c><v>"))


def test_rows_keep_their_sheet_numbers():
    data = build_workbook(A=[[], ["x", "y"], [1, 2], [], [3, 4], ["oops", 6], [7, 8]])
    with pytest.warns(UserWarning, match='"oops" in row 6'):
        read_table(data)
