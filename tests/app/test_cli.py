import json
import signal
import sys
from http.client import HTTPConnection

import psutil
import pytest
from websockets.sync.client import connect

from knnviz.app.scheduling.process_tuning import count_usable_cores
from knnviz.classroom.registry import derive_join_code
from tests.app.waiting import wait_until
from tests.server import APP, Server

# Without this, the worker would start only once tasks queue up.
START_WORKER = """
import time
from knnviz.app.scheduling.worker import worker
worker.start()
while not worker.is_ready:
    time.sleep(0.01)
"""
CLASS_KEY = "k" * 32
# The polls outlast the test's timeout, so the server can only exit by ending them.
OPEN_CLASS = f"""
from knnviz.classroom import limits
limits.POLL_TIMEOUT_SECONDS = 3600
from knnviz.classroom.registry import rooms
rooms.open_room({CLASS_KEY!r}, {{}})
"""
COMMANDS = {
    "knnviz": ("knnviz.app.cli", []),
    "streamlit run": ("streamlit.web.cli", ["run", str(APP), "--server.address", "127.0.0.1"]),
}


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def send_post(server, route, message):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", f"/knnviz/class/{route}", json.dumps(message))
    return connection


def open_polls(server):
    """Return the connections of a teacher's, a phone's and a deployment check's long poll."""
    watch = {"key": CLASS_KEY, "root": f"{server.url}/"}
    follow = {"code": derive_join_code(CLASS_KEY), "phone": "p" * 16}
    polls = [send_post(server, "check", {})]
    for route, message in (("follow", follow), ("watch", watch)):
        version = json.load(send_post(server, route, message).getresponse())["version"]
        polls.append(send_post(server, route, message | {"version": version}))
    return polls


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C would reach the whole console.")
@pytest.mark.skipif(count_usable_cores() <= 1, reason="There is no worker on one core.")
@pytest.mark.parametrize("name", COMMANDS)
def test_ctrl_c_stops_the_server_and_its_worker_during_a_class(name):
    module, flags = COMMANDS[name]
    code = f"{START_WORKER}{OPEN_CLASS}from {module} import main; main()"
    with Server(command=[sys.executable, "-c", code, *flags]) as server:
        process = psutil.Process(server.process.pid)
        [worker] = process.children()
        listening = {s.laddr.ip for s in process.net_connections() if s.status == "LISTEN"}
        assert listening and listening <= {"127.0.0.1", "::1"}
        polls = open_polls(server)
        with connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", proxy=None):
            for receiver in (worker, process):  # A terminal sends it to both.
                receiver.send_signal(signal.SIGINT)
            status = server.process.wait(30)
        assert [poll.getresponse().status for poll in polls] == [503] * 3
        wait_until(lambda: has_exited(worker))
        assert "Traceback" not in server.read_log()
        if name == "knnviz":  # `streamlit run` ends every st.App with "Aborted!" and status 1.
            assert status == 0 and "Aborted" not in server.read_log()
