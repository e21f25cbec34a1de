from functools import cache

import pytest
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from knnviz.app.state.session import Session
from knnviz.board.scene_store import PLAYGROUND

MAIN_SCRIPT = "from knnviz.app import main; main.main()"


@pytest.fixture(scope="session", autouse=True)
def cache_component_scan():
    """Cache the scan of installed packages, which takes longer than the AppTest that repeats it."""
    scan = cache(manifest_scanner.scan_component_manifests)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", scan)
        yield


@pytest.fixture
def run_app():
    def run(scene=None):
        app = AppTest.from_string(MAIN_SCRIPT, default_timeout=60)
        if scene:
            app.session_state["session"] = state = Session()
            state.scenes.open(PLAYGROUND, lambda: scene)
        assert not app.run().exception
        return app

    return run
