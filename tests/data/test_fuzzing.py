"""Seeded mutations of small files: each is rejected by the reader's own check, or is usable."""

import io
import random
import re
import traceback
import zipfile
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import ReadOptions, parse_table
from knnviz.data.suggest import suggest_features, suggest_names, suggest_regression, suggest_target
from knnviz.scene import sharing
from knnviz.scene.loading import from_dataset
from knnviz.scene.options import Source
from tests.data.workbooks import (
    build_ods_file,
    build_workbook,
    build_zip,
    format_ods_cell,
    format_ods_row,
)

TEXT_SEEDS = {
    "csv": [
        'Pets\n\nid,kg,born,pet\n1,4.5,2020-01-02,cat\n2,"1,030",,dog\n3,NA,2021-05-06,\'+\nTotal,9\n',
        "kg;cm;pet\nkg;cm;\n4,5;30;Cat\n21;6 000;dog\n5;28;cat\n",
        "1 2.5\t3/4/21 x\n4 5e3\t13/4/21 y\n",
    ],
    "arff": [
        "@relation r\n@attribute 'a b' real\n@attribute c {x,'y\\n'}\n"
        "@attribute d date 'dd/MM/yy'\n@inputs c\n@outputs d\n"
        "@data\n1,x,01/02/20\n?,'y\\n',? % note\n{0 7, 2 03/04/21},{2}\n"
    ],
    "orange": [
        "kg\tpet\tday\nnumeric\ta b\ttime\nmeta\tclass\t\n4\ta\t2020-01-02\n30\tb\t?\n",
        "C#kg,cD#pet,mS#name\n4,a,Tom\n30,b,Rex\n",
    ],
}
FRAGMENTS = [
    *"\n\r\t ,;|\"'\\{}%#?-+=.0<>/&\x85\u2028\u0301²٣İ",
    *["", "NA", "1e999", "1e308", "-1", "9" * 30, "9" * 5000, "a" * 300, "1048577", "nan", "XFD"],
    *["0001-01-01T00:00+23:59", "9999-12-31", "\n\n", "class", "@data\n", "Total", "_xD800_"],
]
TOKEN = re.compile(r"\w+|\W")


def mutate_text(text, rng):
    tokens = TOKEN.findall(text)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(tokens) + 1)
        end = start + rng.choice([0, 1, 1, 1, 3, 12])
        tokens[start:end] = rng.choice([[rng.choice(FRAGMENTS)], tokens[start:end] * 3, []])
    return "".join(tokens)


def mutate_xml(xml, rng):
    """Change attribute values and texts, or drop or repeat elements. Mostly stays well-formed."""
    pattern = rng.choice(
        [r'(?<==")[^"]*', r"(?<=>)[^<]+", r"<([\w:]+)[^<>]*>.*?</\1>", r"<[^<]*/>"]
    )
    if not (matches := list(re.finditer(pattern, xml.partition(">")[2]))) or rng.random() < 0.1:
        return mutate_text(xml, rng)
    match = rng.choice(matches)
    replacement = rng.choice([rng.choice(FRAGMENTS), rng.choice(matches)[0], match[0] * 2, ""])
    offset = xml.index(">") + 1
    return xml[: offset + match.start()] + replacement + xml[offset + match.end() :]


@cache
def load_workbook_parts(file_format):
    rows = [["kg", "born", "pet"], [4.5, date(2020, 1, 2), "cat"], [30, None, True], [5, 1, "cat"]]
    if file_format == "xlsx":
        data = build_workbook(lambda book: book["A"].merge_cells("C2:C3"), A=rows, B=[["note"]])
    else:
        counts = 'table:number-columns-repeated="2" table:number-rows-spanned="2"'
        sheet = format_ods_row(*map(format_ods_cell, "abc")) + format_ods_row(
            format_ods_cell(1.5, counts), format_ods_cell("cat")
        )
        data = build_ods_file(
            A=sheet + format_ods_row(*map(format_ods_cell, [2, 3, "dog"]), repeats=2), Hidden=sheet
        )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def generate_file(file_format, rng):
    if file_format in TEXT_SEEDS:
        return mutate_text(rng.choice(TEXT_SEEDS[file_format]), rng).encode()
    if file_format == "xls":
        data = bytearray(Path(__file__).with_name("pets.xls").read_bytes())
        for _ in range(rng.randint(1, 8)):
            data[rng.randrange(8, len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
        return bytes(data)
    parts = dict(load_workbook_parts(file_format))
    names = [name for name in parts if re.search("sheet1|workbook|styles|Strings|content", name)]
    for name in rng.choices(names, [5 if "sheet1" in name else 1 for name in names], k=2):
        parts[name] = mutate_xml(parts[name], rng)
    return build_zip(parts)


def check_file(data):
    """Load `data` as the dialog does. Return whether it gave a scene, which must be storable."""
    try:
        table = parse_table(data, ReadOptions())
        frame = table.frame
        assert len(frame) == len(table.row_numbers) > 0 and (np.diff(table.row_numbers) > 0).all()
        target = suggest_target(frame)
        if not (features := suggest_features(frame, target)):
            return False
        is_regression, names = suggest_regression(frame[target]), suggest_names(frame, features)
        prepared = prepare_dataset(
            table, features, target, is_regression, 20_000, 32, name_column=names
        )
    except ValueError as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        assert "knnviz" in Path(origin.filename).parts and origin.line.startswith("raise"), error
        return False
    scene = from_dataset(prepared.data, Source(name="own"), on_board=False)
    assert sharing.from_file(sharing.to_file(scene)).columns == scene.columns
    return True


@pytest.mark.parametrize("file_format", ["csv", "arff", "orange", "xlsx", "ods", "xls"])
def test_mutated_file_is_rejected_or_usable(file_format):
    results = {check_file(generate_file(file_format, random.Random(seed))) for seed in range(40)}
    assert results == {True, False}
