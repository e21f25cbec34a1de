"""Runs the lab's solution, and the student notebook with blanks and with typical wrong answers."""

import json
import re

import pytest

from tests.server import ROOT

STUDENT, SOLUTION = (
    json.loads((ROOT / "docs" / name).read_text(encoding="utf-8"))
    for name in ("lab.ipynb", "lab_solution.ipynb")
)


def get_sources(notebook, cell_types=("code",)):
    cells = notebook["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] in cell_types]


STUDENT_CODE, SOLUTION_CODE = get_sources(STUDENT), get_sources(SOLUTION)
EXERCISE_INDICES = [
    index
    for index, source in enumerate(STUDENT_CODE)
    if "= ..." in source or "return ..." in source
]


@pytest.fixture(scope="module")
def namespaces():
    """The solution's global variables after each code cell."""
    namespace, copies = {}, []
    for source in SOLUTION_CODE:
        exec(source, namespace)
        copies.append(namespace.copy())
    return copies


def assert_check_fails(namespaces, index, source, message):
    """Run `source` as the code cell `index`, and assert that the next cell raises `message`."""
    namespace = namespaces[index - 1].copy()
    exec(source, namespace)
    assert STUDENT_CODE[index + 1].startswith("# Check\n")
    with pytest.raises(AssertionError, match=message):
        exec(STUDENT_CODE[index + 1], namespace)


def test_solution_passes_every_check_and_supports_its_answers(namespaces):
    results = namespaces[-1]
    errors, best_k = results["errors"], results["best_k"]
    assert errors.training[1] == 0
    assert errors.validation[1] > errors.validation[best_k] < errors.validation[49]
    matrices = [
        results["build_confusion_matrix"](results["y_test"], results["test_votes"] >= threshold)
        for threshold in (0.5, results["threshold"])
    ]
    (_, old_missed, old_alarms, _), (_, missed, alarms, _) = (
        m.to_numpy().ravel() for m in matrices
    )
    assert (
        f"false negatives fell from {old_missed} to {missed}, "
        f"and the false positives rose from {old_alarms} to {alarms}"
    ) in get_sources(SOLUTION, ["markdown"])[-1]


def test_notebooks_differ_only_in_blanks():
    sources = (get_sources(notebook, ["code", "markdown"]) for notebook in (STUDENT, SOLUTION))
    for student, solution in zip(*sources, strict=True):
        assert re.fullmatch(".+".join(map(re.escape, student.split("..."))), solution)


@pytest.mark.parametrize("index", EXERCISE_INDICES)
def test_check_names_each_blank(namespaces, index):
    student, solution = STUDENT_CODE[index].split("\n"), SOLUTION_CODE[index].split("\n")
    assert_check_fails(namespaces, index, STUDENT_CODE[index], "Fill in the blank")
    for line_index, line in enumerate(student):
        if "..." in line:
            source = "\n".join([*solution[:line_index], line, *solution[line_index + 1 :]])
            assert_check_fails(namespaces, index, source, "Fill in the blank")


WRONG_ANSWERS = [
    ("shuffled[400:]", "shuffled[:169]", "in both sets"),
    ("shuffled[:400]", "X[shuffled[:400]]", "row indices"),
    ("Z_test = standardize(X_test, X_train)", "Z_test = standardize(X_test, X_test)", "leak"),
    ("Z_train = standardize(X_train, X_train)", "Z_train = standardize(X_train, X)", "leak"),
    ("training_rows.mean(axis=0)) / training_rows", "rows.mean(axis=0)) / rows", "from training"),
    ("training_rows.std(axis=0)", "training_rows.std()", "axis=0"),
    ("np.sqrt(((rows", "(((rows", "take the root"),
    ("** 2).sum(axis=1)", "** 2).sum()", "axis=1"),
    ("query))[:k]", "query))[-k:]", "k smallest"),
    ("query))[:k]", "query))[:3]", "the arguments k"),
    ("labels[neighbor_indices].mean()", "labels[neighbor_indices].sum()", "not their count"),
    ("standardize(X_train[others], X_train[others])", "Z_train[others]", "has seen"),
    ("(X_train[held_out], X_train[others])", "(X_train[held_out], X_train[held_out])", "alone"),
    ('errors["validation"].idxmin()', 'errors["training"].idxmin()', "least training error"),
    ('errors["validation"].idxmin()', 'errors["validation"].min()', "Use idxmin"),
    ("px.line(errors,", 'px.line(errors["validation"],', "both columns"),
    ("np.sum(actual & ~predicted)", "np.sum(~actual & predicted)", "Expected the counts"),
    ("np.sum(actual & ~predicted)", "actual & ~predicted", "np.sum"),
    ("/ np.sum(actual)", "/ np.sum(predicted)", "Recall is"),
    ("/ np.sum(predicted)", "/ len(predicted)", "Precision is"),
    ('scores.index[scores["recall"] >= 0.95].max()', "0.5", "Lower the threshold"),
    ('scores.index[scores["recall"] >= 0.95].max()', "0", "A higher threshold"),
]


@pytest.mark.parametrize(("right", "wrong", "message"), WRONG_ANSWERS)
def test_check_explains_wrong_answer(namespaces, right, wrong, message):
    (index,) = (index for index in EXERCISE_INDICES if right in SOLUTION_CODE[index])
    assert_check_fails(namespaces, index, SOLUTION_CODE[index].replace(right, wrong), message)


@pytest.mark.parametrize("notebook", [STUDENT, SOLUTION], ids=["student", "solution"])
def test_notebook_has_no_outputs_machine_details_or_optional_imports(notebook):
    for cell in notebook["cells"]:
        assert not any([cell.get("outputs"), cell.get("execution_count"), cell["metadata"]])
    assert notebook["metadata"]["language_info"] == {"name": "python"}
    imports = re.findall(r"^(?:from|import) (\w+)", "\n".join(get_sources(notebook)), re.MULTILINE)
    assert set(imports) == {"importlib", "numpy", "pandas", "plotly", "knnviz"}
