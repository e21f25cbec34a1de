"""Renders a link, and its QR code, that other devices can open."""

__lazy_modules__ = ["segno"]  # Slow to import.

import ipaddress
from string.templatelib import Template
from urllib.parse import urlsplit

import segno
import streamlit as st

from knnviz.app.streamlit_compat.server import get_lan_address
from knnviz.app.ui.session_access import get_session
from knnviz.drawing.html import render_html
from knnviz.scene import sharing

ROWS_WARNING = "The link contains your rows. Anyone who has it can read them."

# deep_link.js keeps a parameter that starts with "embed" in the URL.
EMBED_PARAMETER = "embed_board"

_MAX_QR_LENGTH = 2_900
_LOOPBACK_WARNING = (
    "**This link opens only on this computer.** For students on your network, start the app with "
    "`--server.address 0.0.0.0`. For anyone else, put it on Streamlit Community Cloud."
)


def _is_local_host(host: str) -> bool:
    """Return whether `host` is localhost, its subdomain, or a loopback or unspecified address."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def get_public_url(page_url: str, bind_address: str | None) -> str | None:
    """Return `page_url` as another device would open it, or None if no other device can.

    `bind_address` is the server's `server.address` option.
    """
    parts = urlsplit(page_url)
    if not _is_local_host(parts.hostname or ""):
        return page_url
    is_wildcard = bind_address in (None, "", "0.0.0.0", "::")
    host = get_lan_address() if is_wildcard else bind_address
    if host is None or _is_local_host(host):
        return None
    host = f"[{host}]" if ":" in host else host
    return parts._replace(netloc=f"{host}:{parts.port}" if parts.port else host).geturl()


def make_qr_code(link: str) -> str:
    """Return the QR code of `link` as an SVG data URI."""
    # Any mask is scannable. Evaluating all eight would take most of a second on a long link.
    return segno.make_qr(link, error="L", mask=2).svg_data_uri(scale=4, light="#fff")


def render_link(page: str | None = None, /, **parameters: object) -> bool:
    """Render a link to `page` (by default the current one) and its QR code.

    Returns False, and renders nothing, if the link exceeds the maximum length.
    """
    link, is_public = _build_link(page, parameters)
    if len(link) > sharing.MAX_LINK_LENGTH:
        return False
    if not is_public:
        st.warning(_LOOPBACK_WARNING)
    _render_copy_field(t'<input readonly aria-label="The link" value="{link}">', "Copy the link")
    if len(link) <= _MAX_QR_LENGTH:
        source = make_qr_code(link)
        st.html(render_html(t'<img class="knn-qr" alt="The link as a QR code" src="{source}">'))
    else:
        st.caption("This link is too long for a QR code.")
    return True


def render_embed_code(token: str) -> None:
    """Render the HTML of a frame that shows only the board of the scene in `token`."""
    link, _ = _build_link("", {"s": token, EMBED_PARAMETER: 1})
    source = urlsplit(link)._replace(query="embed=true").geturl()
    code = render_html(
        t'<iframe src="{source}" width="720" height="520" title="Interactive kNN figure" '
        t'loading="lazy" style="border: 0; max-width: 100%"></iframe>'
    )
    # Streamlit's sanitizer would drop an attribute that holds a closing tag.
    field = t'<textarea readonly rows="1" aria-label="The embed code">{str(code)}</textarea>'
    _render_copy_field(field, "Copy embed code")


def get_app_url() -> str:
    """Return the URL of the app's first page, as other devices open it if they can."""
    return _build_link("", {})[0]


def _build_link(page: str | None, parameters: dict[str, object]) -> tuple[str, bool]:
    """Return the link to `page` (None is this one), and whether other devices can open it."""
    current_page = get_session().transient.navigation.page or ""
    root_url = (st.context.url or "/").rstrip("/").removesuffix(current_page).rstrip("/") + "/"
    if page := current_page if page is None else page:
        parameters = {"page": page} | parameters
    public_url = get_public_url(root_url, st.get_option("server.address"))
    return sharing.build_link(public_url or root_url, **parameters), public_url is not None


def _render_copy_field(field: Template, button_label: str) -> None:
    # The option disableDataExport removes st.code's Copy button. copy_link.js handles this one.
    button = t'<button aria-live="polite">{button_label}</button>'
    st.html(render_html(t'<div class="knn-link">{field}{button}</div>'))
