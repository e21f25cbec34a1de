from datetime import date, datetime, time

import pandas as pd
import pytest

from knnviz import read_table
from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import ReadOptions, parse_table
from knnviz.data.suggest import suggest_features, suggest_names, suggest_target
from tests.data.workbooks import build_ods_file, build_workbook, format_ods_cell, format_ods_row

DATES = [datetime(2020, 1, 2), datetime(2023, 12, 31), datetime(1999, 3, 4)]
TIMES = [value.replace(hour=hour, minute=5) for value, hour in zip(DATES, (0, 12, 17), strict=True)]


def build_csv(cells):
    rows = (f'"{cell}",{index * 7 % 5},{"ab"[index % 2]}\n' for index, cell in enumerate(cells))
    return f"when,x,kind\n{''.join(rows)}".encode()


@pytest.mark.parametrize(
    "date_format",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%m/%d/%Y", "%d/%m/%y", "%d-%m-%Y"],
        *["%d-%b-%y", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y"],
    ],
)
@pytest.mark.parametrize("time_format", ["", " %H:%M", "T%H:%M:%S.%fZ", " %I:%M:%S %p"])
def test_date_formats_are_parsed(date_format, time_format):
    expected = TIMES if time_format else DATES
    frame = read_table(build_csv(value.strftime(date_format + time_format) for value in expected))
    assert frame.when.tolist() == expected


def test_offsets_are_converted_to_utc():
    frame = read_table(build_csv(["2024-01-01T00:30+01:00", "2024-01-01 00:30:00 -0500"]))
    assert frame.when.tolist() == [datetime(2023, 12, 31, 23, 30), datetime(2024, 1, 1, 5, 30)]


def test_ambiguous_order_is_not_guessed():
    data = build_csv(["01/02/2024", "03/04/2024", "01/02/2024"])
    with pytest.warns(UserWarning) as caught:
        frame = read_table(data)
    assert "01/02/2024 in row 2" in str(caught[0].message) and "day_first" in str(caught[1].message)
    assert frame.when[0] == "01/02/2024" and suggest_features(frame, "kind") == ["x"]
    assert read_table(data, day_first=True).when[0] == datetime(2024, 2, 1)
    assert read_table(data, day_first=False).when[0] == datetime(2024, 1, 2)


def test_invalid_date_is_reported_with_its_row():
    with pytest.warns(UserWarning, match='"2023-02-30" in row 4 of "when" is not a date'):
        frame = read_table(build_csv(["2020-01-02", "NA", "2023-02-30", "2021-05-06"]))
    assert frame.when.isna().tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    "cells", ["1.2.10 1.3.11", "1-2-3 4-5-6", "May June", "1/2 3/4", "8:15 9:30"]
)
def test_codes_are_not_dates(cells):
    assert read_table(build_csv(cells.split())).when.tolist() == cells.split()


def test_type_option_overrides_inference():
    data = build_csv(["20200102", "20231231"])
    assert read_table(data).when.tolist() == [20200102, 20231231]
    assert read_table(data, types={"when": "dates"}).when.tolist() == DATES[:2]
    data = build_csv(["2020-01-02", "2023-12-31"])
    assert read_table(data, types={"when": "categories"}).when[0] == "2020-01-02"


@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
def test_xlsx_dates(epoch):
    rows = [["day", "moment", "clock"], [date(2020, 1, 2), TIMES[0], time(8, 15)]]
    rows.append([date(2023, 12, 31), TIMES[1], time(9, 30)])
    frame = read_table(build_workbook(lambda book: setattr(book, "epoch", epoch), A=rows))
    expected = {"day": DATES[:2], "moment": TIMES[:2], "clock": ["08:15:00", "09:30:00"]}
    assert frame.to_dict("list") == expected


def test_ods_dates_ignore_their_display_format():
    cell = '<table:table-cell office:value-type="date" office:date-value="{}">{}</table:table-cell>'
    rows = [cell.format(value.isoformat(), "<text:p>1/2</text:p>") for value in TIMES]
    data = build_ods_file(
        A="".join(format_ods_row(cell_xml, format_ods_cell(1)) for cell_xml in rows)
    )
    assert read_table(data).iloc[:, 0].tolist() == TIMES


def test_arff_dates_follow_their_declared_order():
    header = '@relation r\n@attribute a date "dd/MM/yyyy"\n@attribute b date\n@data\n'
    frame = read_table(f"{header}02/01/2020,2020-01-02T00:05:00\n?,?\n".encode())
    assert frame.iloc[0].tolist() == [DATES[0], TIMES[0]] and frame.iloc[1].isna().all()


def test_date_feature_is_days_since_the_earliest():
    table = parse_table(
        build_csv(["2024-01-01", "2020-01-01", "", "2023-12-31 12:00"]), ReadOptions()
    )
    assert suggest_target(table.frame) == "kind"
    assert suggest_features(table.frame, "kind") == ["x", "when"]
    prepared = prepare_dataset(table, ["when"], "kind", False, 99, 8, name_column="when")
    (column,) = prepared.data.columns
    assert (column.name, column.categories) == ("when (days since 2020-01-01)", None)
    assert (prepared.data.X[:, 0].tolist(), prepared.dropped_rows) == ([1461, 0, 1460.5], [4])
    assert prepared.data.names == ("2024-01-01", "2020-01-01", "2023-12-31 12:00:00")
    assert prepare_dataset(table, ["x"], "when", True, 99, 8).data.target == column.name


def test_form_timestamp_names_the_rows_and_is_no_feature():
    frame = pd.DataFrame({"Timestamp": TIMES, "x": [1.5, 2, 3], "kind": list("aba")})
    assert suggest_features(frame, "kind") == ["x"]
    assert suggest_names(frame, ["x", "kind"]) == "Timestamp"
