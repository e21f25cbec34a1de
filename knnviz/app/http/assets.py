"""The scripts, stylesheets and HTML pages that the server sends, and their versioned URLs."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template

import msgspec

from knnviz.app.streamlit_compat.server import STREAMLIT_STATIC_DIRECTORY
from knnviz.classroom.limits import POLL_TIMEOUT_SECONDS
from knnviz.export.standalone.page import bundle_modules
from knnviz.scene.sharing import MAX_LINK_LENGTH

_PACKAGE_DIRECTORY = Path(__file__).parents[2]

STYLESHEET = "styles.css"  # Bundles the files below: a browser fetches only six at a time.
_BUNDLED_STYLESHEETS = (
    "app/styles/page.css",
    "app/styles/names.css",
    "app/styles/slides.css",
    "app/styles/contents.css",
    "app/styles/classroom.css",
    "app/styles/playground.css",
    "app/styles/practice.css",
    "app/styles/embed.css",
    "frontend/board/board.css",
    "app/styles/charts.css",
    "frontend/components/digits.css",
)
MAIN_MODULE = "frontend/main.js"
_DEEP_LINK_SCRIPT = "frontend/streamlit/mount/deep_link.js"  # Inlined in the page.
_PHONE_STEM = "frontend/student/phone"
# Streamlit's chunks for the board. Without a preload, it fetches them only after the first run.
_BOARD_CHUNKS = ("BidiComponent", "serialization", "recordbatch", "_arrayReduce", "Html", "purify")


def _find_assets(directory: Path) -> dict[str, Path]:
    """Return the .js and .css files under `directory`, by relative path."""
    paths = sorted([*directory.rglob("*.js"), *directory.rglob("*.css")])
    return {path.relative_to(directory).as_posix(): path for path in paths}


@cache
def _read_assets() -> dict[str, bytes]:
    """Return the package's scripts and stylesheets. They are cached, so they match the version."""
    return {name: path.read_bytes() for name, path in _find_assets(_PACKAGE_DIRECTORY).items()}


@cache
def _compute_version() -> str:
    return hashlib.sha256(msgspec.msgpack.encode(_read_assets())).hexdigest()[:12]


def get_asset_url(name: str) -> str:
    """Return the URL of the package file `name`, relative to the app's root.

    The URL contains a hash of all assets, so a change to one invalidates them all.
    """
    return f"knnviz/{_compute_version()}/{name}"


def load_package_assets() -> dict[str, bytes]:
    """Return the content of each of the package's assets, by URL.

    The app's CSS is bundled, and so is the phone's script, since a whole hall fetches it at once.
    """
    stylesheet = b"\n".join(_read_assets()[name] for name in _BUNDLED_STYLESHEETS)
    phone_script = f"{_PHONE_STEM}.js"
    bundles = {STYLESHEET: stylesheet, phone_script: bundle_modules(phone_script).encode()}
    files = _read_assets() | bundles
    return {
        get_asset_url(name): content
        for name, content in files.items()
        if name not in _BUNDLED_STYLESHEETS
    }


@cache
def find_streamlit_assets() -> dict[str, Path]:
    """Return the path of each of Streamlit's scripts and stylesheets, by URL."""
    return _find_assets(STREAMLIT_STATIC_DIRECTORY)


def find_streamlit_chunk(name: str) -> str:
    """Return the URL of Streamlit's JavaScript chunk `name`, whose file name contains a hash."""
    return next(url for url in find_streamlit_assets() if url.startswith(f"static/js/{name}."))


def _list_board_modules() -> list[str]:
    """Return the URLs of main.js and all that it imports.

    mount/ is sent inside Streamlit's messages, and types.js holds only comments.
    """
    excluded = (
        "frontend/streamlit/mount/",
        "frontend/student/",
        "frontend/deployment_check/",
        "frontend/standalone/",
    )
    names = [
        name for name in _read_assets() if name.endswith(".js") and not name.endswith("types.js")
    ]
    return [get_asset_url(name) for name in names if not name.startswith(excluded)]


def render_index_page() -> bytes:
    """Return Streamlit's index.html, with the deep link script and preloads for the board."""
    modules = [*_list_board_modules(), *map(find_streamlit_chunk, _BOARD_CHUNKS)]
    links = [f'rel="preload" as="style" href="./{get_asset_url(STYLESHEET)}"']
    links += [f'rel="modulepreload" href="./{module}"' for module in modules]
    tags = '<meta name="referrer" content="strict-origin">\n'
    tags += f"<script>{_read_assets()[_DEEP_LINK_SCRIPT].decode()}</script>\n"
    tags += "".join(f'<link {link} fetchpriority="low">\n' for link in links)
    page = (STREAMLIT_STATIC_DIRECTORY / "index.html").read_text(encoding="utf-8")
    return page.replace("</head>", f"{tags}</head>").encode()


def render_join_page() -> bytes:
    """Return the HTML of a student's page in a live class."""
    style, script = get_asset_url(f"{_PHONE_STEM}.css"), get_asset_url(f"{_PHONE_STEM}.js")
    page = Template((_PACKAGE_DIRECTORY / "frontend/student/join.html").read_text(encoding="utf-8"))
    return page.substitute(style=style, script=script).encode()


def render_check_page() -> bytes:
    """Return the HTML of "Check this deployment"."""
    page = Template(
        (_PACKAGE_DIRECTORY / "frontend/deployment_check/check.html").read_text(encoding="utf-8")
    )
    script = get_asset_url("frontend/deployment_check/check.js")
    return page.substitute(
        script=script, max_link_length=MAX_LINK_LENGTH, poll_seconds=POLL_TIMEOUT_SECONDS
    ).encode()
