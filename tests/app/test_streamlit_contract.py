"""Checks the internals that knnviz/app/streamlit_compat relies on, in the installed Streamlit.

After an upgrade, a failure here names the internal that changed. test_cli.py covers the command
line and the signal handlers, which need a running server.
"""

import ast
import inspect
import re
import runpy
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.testing.v1 import AppTest

from tests.server import APP, ROOT

COMPAT_DIRECTORY = ROOT / "knnviz/app/streamlit_compat"
RUN_CONTEXT = "runtime.scriptrunner_utils.script_run_context"
REQUESTS = "runtime.scriptrunner_utils.script_requests"
# Module, attribute, and the names of the parameters that are passed by position.
INTERNALS = [
    ("net_util", "get_internal_ip", []),
    ("url_util", "make_url_path", ["base_url", "path"]),
    ("web.cli", "main", []),
    ("runtime", "exists", []),
    ("runtime", "get_instance", []),
    ("runtime", "Runtime.uploaded_file_mgr", None),
    (
        "runtime.memory_uploaded_file_manager",
        "MemoryUploadedFileManager.remove_file",
        ["self", "session_id", "file_id"],
    ),
    (RUN_CONTEXT, "get_script_run_ctx", []),
    (RUN_CONTEXT, "ThreadState.get", []),
    (REQUESTS, "ScriptRequestType.CONTINUE", None),
    (REQUESTS, "ScriptRequestType.STOP", None),
]


@pytest.mark.parametrize(("module", "name", "expected_parameters"), INTERNALS)
def test_internal_exists_with_its_signature(module, name, expected_parameters):
    message = f"Streamlit {st.__version__} changed {module}.{name}: update streamlit_compat."
    value = import_module(f"streamlit.{module}")
    for attribute in name.split("."):
        assert hasattr(value, attribute), message
        value = getattr(value, attribute)
    if expected_parameters is not None:
        required = [
            parameter.name
            for parameter in inspect.signature(value).parameters.values()
            if parameter.default is parameter.empty
            and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        ]
        assert required == expected_parameters, message


def test_run_context_has_the_expected_fields():
    def run_script():
        import streamlit as st
        from streamlit.runtime.scriptrunner_utils import script_run_context as internals

        context = internals.get_script_run_ctx()
        assert context.session_id and context.script_requests and not context.fragment_ids_this_run
        assert internals.ThreadState.get().fragment_id is None
        st.fragment(lambda: st.text(bool(internals.ThreadState.get().fragment_id)))()

    app = AppTest.from_function(run_script, default_timeout=60).run()
    assert not app.exception and app.text[0].value == "True"


def test_script_requests_expose_the_pending_fragments(monkeypatch):
    from knnviz.app.streamlit_compat import script_runs

    internals = import_module(f"streamlit.{REQUESTS}")
    context = SimpleNamespace(script_requests=internals.ScriptRequests())
    monkeypatch.setattr(script_runs, "get_script_run_ctx", lambda: context)
    assert script_runs._get_pending_fragments() == []
    for fragment_id in ("first", "second"):
        context.script_requests.request_rerun(internals.RerunData(fragment_id=fragment_id))
    assert script_runs._get_pending_fragments() == ["first", "second"]
    context.script_requests.request_rerun(internals.RerunData())
    assert script_runs._get_pending_fragments() is None
    context.script_requests = internals.ScriptRequests()
    context.script_requests.request_stop()
    assert script_runs._get_pending_fragments() is None


def test_an_unvalidated_figure_is_sent_unchanged():
    def run_script():
        import streamlit as st

        from knnviz.app.streamlit_compat.charts import UnvalidatedFigure

        st.plotly_chart(UnvalidatedFigure({"data": [{"unknown": [1.5, float("nan")]}]}))

    [chart] = AppTest.from_function(run_script, default_timeout=60).run().get("plotly_chart")
    assert chart.proto.spec == '{"data":[{"unknown":[1.5,null]}]}'


def test_only_the_runtime_loop_handles_batches_of_messages():
    from knnviz.app.streamlit_compat.messages import BATCH_SIZE

    runtime = import_module("streamlit.runtime.runtime")
    loop_source = inspect.getsource(runtime.Runtime._loop_coroutine)
    assert "for msg in msg_list:" in loop_source and loop_source.count("msg_list") == 2
    sources = "".join(path.read_text("utf-8") for path in Path(st.__file__).parent.rglob("*.py"))
    for call in (".flush_browser_queue(", "._send_message("):
        assert sources.count(call) == loop_source.count(call) == 1
    server_config = import_module("streamlit.web.server.starlette.starlette_server_config")
    assert 2 * BATCH_SIZE < server_config.WEBSOCKET_MAX_SEND_QUEUE_SIZE


def test_cached_theme_equals_streamlits_own(monkeypatch):
    from knnviz.app.streamlit_compat.messages import cache_theme_messages

    sessions = import_module("streamlit.runtime.app_session")
    original = runpy.run_path(sessions.__file__)["_populate_theme_msg"]
    monkeypatch.setattr(sessions, "_populate_theme_msg", original)
    cache_theme_messages.__wrapped__()
    expected, actual = sessions.CustomThemeConfig(), sessions.CustomThemeConfig()
    for populate, theme in ((original, expected), (sessions._populate_theme_msg, actual)):
        populate(theme)
        populate(theme.dark, "theme.dark")
        populate(theme.sidebar, "theme.sidebar")
    assert actual == expected and actual.dark.primary_color and not actual.HasField("sidebar")


def test_reading_a_components_state_defines_no_class():
    def script():
        import streamlit as st

        from knnviz.app.streamlit_compat.component_state import disable_state_presenters

        disable_state_presenters()
        mount = st.components.v2.component("probe", js="export default () => {}")
        mount(key="probe", default={"count": 1}, on_count_change=lambda: None)
        assert type(st.session_state["probe"]) is type(st.session_state["probe"])
        assert st.session_state["probe"] == {"count": 1}

    assert not AppTest.from_function(script, default_timeout=60).run().exception


def test_uploads_are_spooled_by_starlettes_multipart_parser():
    routes = import_module("streamlit.web.server.starlette.starlette_routes")
    assert "request.form()" in inspect.getsource(routes), "Streamlit parses uploads another way."
    assert "max_size=self.spool_max_size" in inspect.getsource(MultiPartParser)


def test_static_directory_has_the_index_page_and_the_preloaded_chunks():
    from knnviz.app.http import assets
    from knnviz.app.streamlit_compat.server import STREAMLIT_STATIC_DIRECTORY

    assert "</head>" in (STREAMLIT_STATIC_DIRECTORY / "index.html").read_text(encoding="utf-8")
    for chunk in (*assets._BOARD_CHUNKS, "PlotlyChart"):
        paths = list(STREAMLIT_STATIC_DIRECTORY.glob(f"static/js/{chunk}.*"))
        assert paths, f"Streamlit {st.__version__} has no chunk {chunk}: update http/assets.py."


def find_internal_uses(source):
    """Return the imports and attribute accesses in `source` that reach Streamlit's internals."""
    names = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import():
                names += [alias.name for alias in node.names]
            case ast.ImportFrom():
                names += [f"{node.module}.{alias.name}" for alias in node.names]
            case ast.Attribute(value=ast.Name(id="st"), attr=name):
                is_submodule = inspect.ismodule(getattr(st, name, None))
                if name.startswith("_") or is_submodule:
                    names.append(f"streamlit.{name}")
    internal = r"streamlit\.(?!(typing|column_config|components)\b)|starlette\.formparsers"
    return [name for name in names if re.match(internal, name)]


@pytest.mark.parametrize(
    "source",
    ["import streamlit.runtime", "from streamlit import net_util", "st.runtime", "st.__file__"],
)
def test_internal_use_is_detected(source):
    assert find_internal_uses(source)


def test_only_streamlit_compat_uses_internals():
    paths = {APP, *(ROOT / "knnviz/app").rglob("*.py")} - set(COMPAT_DIRECTORY.iterdir())
    uses = {path.name: names for path in paths if (names := find_internal_uses(path.read_bytes()))}
    assert uses == {}
