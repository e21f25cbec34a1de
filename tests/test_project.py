import doctest
import re
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

from knnviz.lessons.course import load_builtin_lessons
from tests.server import ROOT
from tests.smoke import BROWSER_DIRECTORY, SMOKE_TESTS

LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"


def lint_imports(directory):
    """Checks the contracts in pyproject.toml against the package in this folder."""
    options = ["--no-cache", "--config", ROOT / "pyproject.toml"]
    command = [sys.executable, "-X", "utf8", "-c", LINT_IMPORTS, *options]
    return subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")


def test_imports_keep_to_the_contracts():
    result = lint_imports(ROOT)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("package", "line", "contract"),
    [
        ("core", "from .. import data", "only from those after it"),
        ("export", "def late(): import os, streamlit.components", "uses Streamlit"),
        ("app/scheduling", "import knnviz.app.main", "need no Streamlit"),
        ("app", "from sklearn.neighbors import KDTree", "our own"),
    ],
)
def test_a_wrong_import_breaks_its_contract(tmp_path, package, line, contract):
    shutil.copytree(ROOT / "knnviz", tmp_path / "knnviz")
    (tmp_path / "knnviz" / package / "wrong.py").write_text(line)
    result = lint_imports(tmp_path)
    assert result.returncode == 1 and f"{contract} BROKEN" in result.stdout


def test_no_modules_import_each_other_in_a_cycle():
    graph = grimp.build_graph("knnviz", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_every_listed_smoke_test_exists():
    for entry in SMOKE_TESTS:
        file_name, _, function_name = entry.partition("[")[0].partition("::")
        source = (BROWSER_DIRECTORY / file_name).read_text(encoding="utf-8")
        assert not function_name or f"def {function_name}(" in source, entry


def test_the_api_examples_run():
    page = str(ROOT / "docs" / "api.md")
    result = doctest.testfile(page, module_relative=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert result.attempted > 10 and not result.failed


def test_the_lecture_plan_links_every_lesson():
    plan = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert re.findall(r"lesson=([\w-]+)` \|", plan) == list(load_builtin_lessons())
