from dataclasses import replace

import pandas as pd

from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.verdict import build_verdict
from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import Table
from knnviz.data.suggest import suggest_names
from knnviz.export.tables import export_points_csv
from knnviz.scene import edits, sharing
from knnviz.scene.loading import from_source
from knnviz.scene.options import Source

PEOPLE = from_source(Source(name="people"))


def test_a_name_stays_with_its_point_through_edits_and_links():
    scene = edits.add_point(edits.erase_points(PEOPLE, [0, 2]), (5.5, 30), 70)
    scene = edits.move_point(scene, 3, (5.1, 25))
    assert scene.points.names == ("Ben", "Dara", "Eli", "Femi", "Gus", "")
    assert sharing.from_token(sharing.to_token(scene)).points.names == scene.points.names
    assert (
        "The true answer for Dara is 58."
        in build_verdict(create_displayed_fit(edits.query_point(scene, 3))).notes[-1]
    )


def test_the_countries_have_their_names():
    for name in ("gapminder", "gapminder-table"):
        points = from_source(Source(name=name)).points
        assert points.X[points.names.index("Albania"), :2].tolist() == [5937, 76.4]


def test_a_column_of_names_is_suggested_and_follows_the_rows_that_are_kept():
    cells = {"kind": list("aabb"), "who": list("pqrs"), "x": [1, None, 3, 4], "y": [1.0, 2, 3, 4]}
    frame = pd.DataFrame(cells)
    assert suggest_names(frame, ["x", "y"]) == "who"
    assert suggest_names(frame, ["x", "who"]) is None
    prepared = prepare_dataset(
        Table(frame, frame.index.to_numpy()), ["x"], "y", True, 9, 9, name_column="who"
    )
    assert prepared.data.names == ("p", "r", "s")


def test_names_are_exported_as_text():
    names = ("=1+1", *PEOPLE.points.names[1:])
    lines = export_points_csv(
        replace(PEOPLE, points=replace(PEOPLE.points, names=names))
    ).splitlines()
    assert lines[0].endswith(b"name,height (ft),age (years),weight (kg)")
    assert lines[1] == b"'=1+1,6,40,60"
