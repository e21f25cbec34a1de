"""Mounts the frontend in Streamlit.

Streamlit resends a component's code with each change of its data, so the components are tiny: one
loads the frontend's modules, one carries the frames and the edit log, and one delivers files and
blobs. There are no others, since each component adds time and garbage to every script run.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st

from knnviz.app.http import assets
from knnviz.app.state.digests import compute_digest
from knnviz.board.frames import Blob, Frame

_SCRIPT_DIRECTORY = Path(__file__).parents[2] / "frontend" / "streamlit"


@cache
def _read_script(name: str) -> str:
    return (_SCRIPT_DIRECTORY / name).read_text(encoding="utf-8")


@cache
def _get_asset_urls() -> dict[str, str]:
    """Return the URLs of the main module, the stylesheet and Streamlit's Plotly chunk."""
    return {
        "main": assets.get_asset_url(assets.MAIN_MODULE),
        "styles": assets.get_asset_url(assets.STYLESHEET),
        "plotly": assets.find_streamlit_chunk("PlotlyChart"),
    }


def _mount_component(script: str, **options: Any) -> Any:
    name = f"knnviz_{Path(script).stem}"
    return st.components.v2.component(name, js=_read_script(script), isolate_styles=False)(
        **options
    )


def load_scripts() -> Mapping[str, Any]:
    """Load the frontend's modules, and return the state that they have set, unvalidated."""
    return _mount_component("mount/loader.js", key="scripts", data=_get_asset_urls())


def send_file(key: str, name: str, data: bytes) -> None:
    """Make the browser download `data` as the file `name`, once for each `key`."""
    _mount_component(
        "mount/blob.js", key=f"parcel-{key}", data=b"knnviz-save %s\n" % name.encode() + data
    )


def send_blob(blob: Blob) -> None:
    """Send `blob` to blob_sync.js outside the frame, which a large one would delay."""
    data = f"knnviz-blob {blob.version} {blob.key}\n{blob.token}".encode()
    _mount_component(
        "mount/blob.js", key=f"parcel-{blob.version}-{compute_digest(blob.key)}", data=data
    )


def render_element(tag: str, model: int = 0) -> None:
    """Insert the custom element `tag`, for the model with index `model`."""
    script = (
        f'<script data-tag="{tag}" data-model="{model}">{_read_script("mount/element.js")}</script>'
    )
    st.html(script, unsafe_allow_javascript=True)


def send_frame(frame: Frame | None) -> None:
    # As bytes: Streamlit would search a dict for data frames, and then encode it twice.
    _mount_component("mount/frames.js", key="frames", data=msgspec.json.encode(frame))


def render_catch_up_button(on_click: Callable[[], None]) -> None:
    """Render the hidden button with which sync_client.js reruns the enclosing fragment."""
    st.button("Catch up", key="catch-up", on_click=on_click)


def get_edit_log() -> Any:
    """Return the edit log that the browser last sent, unvalidated, or None."""
    return st.session_state.get("frames", {}).get("log")
