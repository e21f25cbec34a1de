"""A real Streamlit server on a free loopback port."""

import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
APP = ROOT / "streamlit_app.py"


_last_ports = {}


def choose_port(role):
    """Return a free loopback port, the same as last time for `role` if possible.

    A browser caches and compiles scripts by URL, so a new port costs each visit a cold start.
    """
    with socket.socket() as probe:
        if os.name == "posix":  # On Windows this would allow a port that is in use.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", _last_ports.get(role, 0)))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        _last_ports[role] = probe.getsockname()[1]
    return _last_ports[role]


class Server:
    def __init__(self, script=APP, *flags, command=None, cwd=ROOT, cores=None):
        self.port = choose_port("server")
        self.cores = cores
        self.url, self.cwd = f"http://127.0.0.1:{self.port}", cwd
        streamlit = [sys.executable, "-m", "streamlit", "run", str(script)]
        self.command = [
            *(command or [*streamlit, "--server.address", "127.0.0.1"]),
            *("--server.port", str(self.port), "--server.headless", "true", *flags),
        ]

    def __enter__(self):
        self._log = tempfile.TemporaryFile("a+")
        self.process = subprocess.Popen(
            self.command, cwd=self.cwd, stdout=self._log, stderr=subprocess.STDOUT
        )
        if self.cores:
            psutil.Process(self.process.pid).cpu_affinity(self.cores)
        for _ in range(600):
            try:
                socket.create_connection(("127.0.0.1", self.port)).close()
                urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.url).close()
                return self
            except urllib.error.HTTPError:
                return self  # It answers, under a path prefix.
            except OSError:
                time.sleep(0.05)
        self.process.kill()
        raise RuntimeError(f"The server did not start:\n{self.read_log()}")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self._log.close()

    def read_log(self):
        self._log.seek(0)
        return self._log.read()
