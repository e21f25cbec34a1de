"""Bounds on work and allocation, as counts. benchmarks/reading.py measures the seconds."""

import cProfile
import pstats
import sys
import tracemalloc
from contextvars import copy_context
from types import SimpleNamespace

import numpy as np
import pytest

from knnviz.cancellation import checkpoints
from knnviz.data.prepare import prepare_dataset
from knnviz.data.reading.table import ReadOptions, parse_table
from knnviz.data.suggest import suggest_features, suggest_target
from tests.data.large_files import HOSTILE_FILES, VALID_FILES, build_csv, build_xlsx
from tests.data.workbooks import build_workbook

FILES = VALID_FILES | HOSTILE_FILES
QUICK_NAMES = (
    "one row",
    "long text",
    "nested tags",
    "many merges",
    "ODS repeats",
    "xls far column",
)
MAX_CALL_COUNT = 8_000_000  # Under one function call for each byte of the largest file.


def parametrize_files(names):
    cases = [pytest.param(n, marks=() if n in QUICK_NAMES else pytest.mark.slow) for n in names]
    return pytest.mark.parametrize("name", cases)


def describe_result(data):
    try:
        return str(parse_table(data, ReadOptions()).frame.shape)
    except ValueError as error:
        return str(error)


@parametrize_files(FILES)
def test_reading_allocates_under_100_mb(name):
    build, expected = FILES[name]
    data = build()
    tracemalloc.start()
    try:
        result, peak_bytes = describe_result(data), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert expected in result
    assert peak_bytes < 100e6


@parametrize_files(HOSTILE_FILES)
def test_hostile_file_takes_a_bounded_call_count(name):
    data = HOSTILE_FILES[name][0]()
    with cProfile.Profile() as profile:
        describe_result(data)
    assert pstats.Stats(profile).total_calls < MAX_CALL_COUNT


@pytest.mark.parametrize(
    "build", [lambda: build_csv(8, "%.5f", 100), lambda: build_xlsx(3_000, 8)], ids=["csv", "xlsx"]
)
def test_loading_yields_to_the_scheduler_throughout(build):
    data, event_count, yield_points = build(), 0, [0]

    def count_event(*_):
        nonlocal event_count
        event_count += 1

    def load():
        scheduler = SimpleNamespace(yield_to_scheduler=lambda: yield_points.append(event_count))
        checkpoints.current_scheduler.set(scheduler)
        table = parse_table(data, ReadOptions())
        target = suggest_target(table.frame)
        prepare_dataset(table, suggest_features(table.frame, target), target, True, 20_000, 32)

    sys.setprofile(count_event)
    try:
        copy_context().run(load)
    finally:
        sys.setprofile(None)
    assert np.diff([*yield_points, event_count]).max() < event_count / 5


def test_cancellation_is_not_reported_as_a_damaged_workbook():
    def yield_to_scheduler():
        raise checkpoints.JobCancelledError

    context = copy_context()
    context.run(
        checkpoints.current_scheduler.set, SimpleNamespace(yield_to_scheduler=yield_to_scheduler)
    )
    with pytest.raises(checkpoints.JobCancelledError):
        context.run(parse_table, build_workbook(A=[[1]]), ReadOptions())
