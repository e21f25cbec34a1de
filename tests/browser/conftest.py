import pytest

from knnviz.export.standalone.lesson import get_builtin_page
from tests.browser.profiles import SHARE_PROCESSES, Profiles
from tests.driver import Visitor, launch_browser
from tests.server import Server

# Chromium takes only one list of features to disable, so ours repeats those of Playwright's that
# keep a page responsive and the browser off the network.
DISABLED_FEATURES = [
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding", "DestroyProfileOnBrowserClose"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    "ScriptStreaming",  # A streamed script is parsed again, even if the process has it compiled.
]
# Work that a short visit doesn't repay: an address bar's menus, imitating a graphics card,
# optimizing hot scripts, and collecting garbage early.
LOW_CPU_FLAGS = [
    f"--disable-features={','.join(DISABLED_FEATURES)}",
    "--disable-gpu",
    "--disable-gpu-rasterization",
    "--js-flags=--max-optimized-bytecode-size=0 --no-maglev --no-flush-bytecode "
    "--min-semi-space-size=64 --single-threaded-gc",
]


@pytest.fixture(scope="session")
def browser():
    with launch_browser(SHARE_PROCESSES, *LOW_CPU_FLAGS) as launched:
        yield launched


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def lecture_path(tmp_path_factory):
    """The path of the standalone page of the whole lecture."""
    path = tmp_path_factory.mktemp("lecture") / "knn-lecture.html"
    path.write_bytes(get_builtin_page(None))
    return path


@pytest.fixture(scope="session")
def profiles(browser, server):
    return Profiles(browser, home=f"{server.url}/_stcore/health")


@pytest.fixture
def visit(browser, profiles, server):
    """Opens the app. The test fails if the page or the server logs an error.

    A visitor has nothing stored, but may have the app's files cached, unless `is_cached` is false.
    """
    visitors, unshared = [], []

    def open_page(path="", url=None, kind=Visitor, is_cached=True, **options):
        source = profiles if is_cached else browser
        visitors.append(kind(source, url or f"{server.url}/{path}", **options))
        if not is_cached:
            unshared.append(visitors[-1].context)
        return visitors[-1]

    logged = len(server.read_log())
    yield open_page
    profiles.close_tabs()
    for context in unshared:
        context.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
    assert "Traceback" not in server.read_log()[logged:]


@pytest.fixture
def app(visit):
    return visit().wait_until_ready()


@pytest.fixture
def blank(app):
    """An empty board that snaps to whole numbers."""
    return app.select_option("Data", "Blank board").press("Display").press("Snap to whole numbers")
