"""The list of browser tests that run by default."""

from pathlib import Path

BROWSER_DIRECTORY = Path(__file__).parent / "browser"
_LINES = (BROWSER_DIRECTORY / "smoke_tests.txt").read_text(encoding="utf-8").splitlines()
SMOKE_TESTS = {line for line in _LINES if line and not line.startswith("#")}


def is_smoke_test(item):
    """Return whether `SMOKE_TESTS` has the file, the function or the case of pytest's `item`."""
    test_id = f"{item.path.name}::{item.name}"
    return not SMOKE_TESTS.isdisjoint([item.path.name, test_id.partition("[")[0], test_id])
