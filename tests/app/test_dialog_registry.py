import subprocess
import sys
from typing import get_args

import pytest

from knnviz.app.dialogs import registry
from knnviz.app.dialogs.lifecycle import DialogName
from tests.server import ROOT

NAMES = get_args(DialogName.__value__)


@pytest.mark.parametrize("name", NAMES)
def test_dialog_is_rendered_by_the_module_of_its_name(name):
    assert registry._load_dialog(name).render.__module__ == f"knnviz.app.dialogs.{name}"


def test_loading_a_dialog_imports_no_other():
    code = (
        "import sys; from knnviz.app.dialogs import registry; registry._load_dialog('share'); "
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert [name for name in NAMES if f"knnviz.app.dialogs.{name}" in modules] == ["share"]
    assert "pandas" not in modules
