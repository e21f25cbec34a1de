"""The `knnviz` command: `streamlit run` on the app, with any further flags passed on."""

import os
import sys
from pathlib import Path

from knnviz.app.streamlit_compat.server import run_streamlit


def main() -> None:
    """Run the app with the command-line arguments, binding to localhost by default."""
    package = Path(__file__).parents[1]
    # A wheel has the script and its .streamlit directory in site/, and a checkout at its root.
    app_directory = package / "site" if (package / "site").is_dir() else package.parent
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    run_streamlit(app_directory / "streamlit_app.py", sys.argv[1:])
