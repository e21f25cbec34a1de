import subprocess
import sys
import zipfile

import psutil
import pytest

from tests.server import ROOT, Server


@pytest.mark.slow
def test_the_wheel_runs_the_same_app_outside_the_checkout(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "elsewhere").mkdir()
    start = (
        f"import sys; sys.path.insert(0, {str(tmp_path / 'site')!r}); "
        "from knnviz.app.cli import main; main()"
    )
    with Server(command=[sys.executable, "-c", start], cwd=tmp_path / "elsewhere") as server:
        app = visit(url=server.url).wait_until_ready().expect_text("Prediction: A")
        accent = "e => getComputedStyle(e).getPropertyValue('--st-primary-color')"
        assert app.board.evaluate(accent) == "#6544d6"
        sockets = psutil.Process(server.process.pid).net_connections()
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} <= {"127.0.0.1", "::1"}
        assert all(url.startswith((server.url, "blob:", "data:")) for url in app.requests)
        app.close_tab()
