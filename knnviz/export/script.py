"""Generates a scikit-learn script that reproduces a scene. User text is escaped by ascii().

The script is plain scikit-learn wherever that must print the screen's numbers, and has knnviz's
rules only elsewhere. Its code comes first, and its data last, on one line.
"""

import re
from collections.abc import Iterator
from textwrap import indent

import numpy as np

from knnviz.analysis.curve import get_validation_rows
from knnviz.analysis.fit import create_displayed_fit
from knnviz.analysis.models import format_model_title
from knnviz.cancellation.checkpoints import yield_to_scheduler
from knnviz.export.script_baselines import generate_baseline
from knnviz.export.script_knn import generate_knn
from knnviz.export.tables import format_exact_number
from knnviz.scene.scene import Scene

_DOCSTRING = '"""A knnviz scene in scikit-learn. It prints the numbers that the app shows."""'
# The names that a script may import, by module.
_STANDARD_IMPORTS = {"io": "StringIO", "statistics": "mode multimode", "warnings": "catch_warnings"}
_LIBRARY_IMPORTS = {
    "scipy.special": "softmax",
    "sklearn.compose": "ColumnTransformer",
    "sklearn.decomposition": "PCA",
    "sklearn.linear_model": "LinearRegression LogisticRegression",
    "sklearn.metrics": (
        "f1_score precision_score recall_score roc_auc_score root_mean_squared_error"
    ),
    "sklearn.model_selection": "LeaveOneOut PredefinedSplit cross_val_predict",
    "sklearn.naive_bayes": "CategoricalNB GaussianNB",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "MinMaxScaler OneHotEncoder StandardScaler",
    "sklearn.tree": "DecisionTreeClassifier DecisionTreeRegressor",
}


def generate_script(scene: Scene) -> str:
    """Return the script's source code. `scene` must have at least one training row."""
    lines, functions = _generate_variables(scene), []
    for index, model in enumerate(scene.models):
        generate = generate_knn if model.kind == "knn" else generate_baseline
        statements, model_functions = generate(scene, index)
        if len(scene.models) > 1:
            title = format_model_title(model, create_displayed_fit(scene, index).k)
            statements.insert(0, f"print({f'== {title} =='!a})")
        lines += ["", *statements]
        functions += model_functions
    main = "def main(data):\n" + indent("\n".join(lines), "    ")
    code = "\n\n\n".join([main, *dict.fromkeys(functions)])
    header = f"{_DOCSTRING}\n\n{_generate_imports(code)}\n\n\n{code}\n\n\n"
    return header + generate_data(scene)


def _generate_imports(code: str) -> str:
    """Return the import statements for the functions and modules that `code` uses."""
    used = {"StringIO", *re.findall(r"\b(\w+)[(.]", code)}

    def list_imports(names_by_module: dict[str, str]) -> list[str]:
        return [
            f"from {module} import {', '.join(used_names)}"
            for module, names in names_by_module.items()
            if (used_names := [name for name in names.split() if name in used])
        ]

    modules = ["import numpy as np"] * ("np" in used) + ["import pandas as pd"]
    return "\n".join(
        [*list_imports(_STANDARD_IMPORTS), "", *modules, *list_imports(_LIBRARY_IMPORTS)]
    )


def _list_column_names(scene: Scene) -> list[str]:
    """Return distinct names for the features, the target and, if the scheme has them, the folds."""
    names: dict[str, None] = {}
    fold = [] if get_validation_rows(scene)[1] is None else ["fold"]
    for name in [*(column.name for column in scene.columns), scene.target, *fold]:
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def _generate_variables(scene: Scene) -> list[str]:
    """Return the statements that define X, y, query and any folds from the DataFrame `data`."""
    target, *fold = _list_column_names(scene)[len(scene.columns) :]
    mapping = f".map({dict(scene.classes)!a})" if scene.classes else ""
    comment = "  # Each category is a number." if any(scene.categorical) else ""
    return [
        *(f"folds = data.pop({name!a}).to_numpy()" for name in fold),
        f"X = data.drop(columns={target!a}).to_numpy(){comment}",
        f"y = data[{target!a}]{mapping}.to_numpy()",
        f"query = [[{', '.join(format_exact_number(float(value)) for value in scene.query)}]]",
    ]


def generate_data(scene: Scene) -> str:
    """Return the code that reads the rows from text: list literals take gigabytes to compile."""
    return "".join(_iter_data_fragments(scene))


def _iter_data_fragments(scene: Scene) -> Iterator[str]:
    rows, folds = get_validation_rows(scene)
    if len(rows) < len(scene.points):
        yield "# The test set is left out.\n"
    yield f'COLUMNS = {_list_column_names(scene)!a}\nROWS = "'
    last_columns = np.column_stack([scene.points.y[rows], *([] if folds is None else [folds])])
    for row, last_values in zip(rows, last_columns, strict=True):
        yield_to_scheduler()
        values = [*scene.points.X[row].tolist(), *last_values.tolist()]
        yield ",".join(map(format_exact_number, values)) + ";"
    yield '"\nmain(pd.read_csv(StringIO(ROWS), names=COLUMNS, dtype=float, lineterminator=";"))\n'
