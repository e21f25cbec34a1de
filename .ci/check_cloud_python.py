"""Starts the app under the Python given as the argument, and opens each page in a browser."""

import subprocess
import sys

from knnviz.app.main import PAGE_TITLES
from tests.driver import Visitor, launch_browser
from tests.server import APP, ROOT, Server

# Dialogs and panels are imported only when they are opened.
IMPORT_ALL_MODULES = """
import importlib, pkgutil
for module in pkgutil.walk_packages(["knnviz"], "knnviz."):
    importlib.import_module(module.name)
"""


def check_pages(python):
    subprocess.run([python, "-c", IMPORT_ALL_MODULES], cwd=ROOT, check=True)
    command = [python, "-m", "streamlit", "run", APP, "--server.address", "127.0.0.1"]
    with Server(command=command) as server, launch_browser() as browser:
        for name, title in PAGE_TITLES.items():
            visitor = Visitor(browser, f"{server.url}/{'' if name == 'playground' else name}")
            visitor.wait_until_idle()  # This fails if the page shows an exception.
            assert visitor.page.locator("a[aria-current=page]").inner_text() == title
            assert visitor.page.locator(".st-key-stamp").count() == 1, f"{title} is incomplete."
            assert visitor.errors == [], visitor.errors
            visitor.close_tab()
            print(f"{title} opens.")
        assert "Traceback" not in server.read_log(), server.read_log()


if __name__ == "__main__":
    check_pages(sys.argv[1])
