"""Writes a page's markup, scripts, stylesheets and data as one HTML file."""

import base64
import hashlib
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from knnviz.drawing.html import Html, render_html
from knnviz.export.standalone.blobs import BlobStore

_PACKAGE_DIRECTORY = Path(__file__).parents[2]
_BASE_STYLESHEETS = (
    "frontend/standalone/theme.css",
    "frontend/board/board.css",
    "frontend/standalone/figure.css",
)
_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"(\.[^"]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|class|const) (\w+))", re.MULTILINE)
# A comment that starts a line. In a template literal, such a line would be removed too.
_LEADING_COMMENT = re.compile(r"^ *(?://.*|/\*(?s:.*?)\*/)\n?", re.MULTILINE)
_UNSUPPORTED_SYNTAX = re.compile(r"^(?:import|export)\b.*|</script|<!--", re.MULTILINE)


def render_page(
    title: str, body: Html, entry_module: str, blobs: BlobStore, stylesheets: Sequence[str] = ()
) -> str:
    """Return an HTML document with `body` and `blobs`, which runs `entry_module`.

    `entry_module` and `stylesheets` are paths within the package. The document's
    Content-Security-Policy forbids every request, and every script but that module's bundle.
    """
    script = bundle_modules(entry_module)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    style = "\n".join(map(_read_source, (*_BASE_STYLESHEETS, *stylesheets)))
    return render_html(t"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{Html(style)}</style>
</head>
<body>
{body}
<noscript>This page needs JavaScript.</noscript>
{blobs.render_elements()}<script type="module">{Html(script)}</script>
</body>
</html>
""")


@cache
def _read_source(name: str) -> str:
    return _LEADING_COMMENT.sub("", (_PACKAGE_DIRECTORY / name).read_text(encoding="utf-8"))


@cache
def bundle_modules(entry_module: str) -> str:
    """Return one script with `entry_module` and its imports, each in a function scope.

    Raise ValueError for a default, namespace or renamed import or export.
    """
    definitions: dict[str, str] = {}

    def add_module(name: str) -> None:
        def replace_import(match: re.Match[str]) -> str:
            dependency = posixpath.normpath(posixpath.join(posixpath.dirname(name), match[2]))
            if dependency not in definitions:
                add_module(dependency)
            return f'const {match[1]} = modules["{dependency}"];' if match[1] else ""

        source = _IMPORT.sub(replace_import, _read_source(name))
        exports = ", ".join(match[2] for match in _EXPORT.finditer(source))
        source = _EXPORT.sub(r"\1", source)
        if unsupported := _UNSUPPORTED_SYNTAX.search(source):
            raise ValueError(f"{name} cannot be inlined, since it contains {unsupported[0]!r}.")
        definitions[name] = (
            f'modules["{name}"] = await (async () => {{\n{source}return {{ {exports} }};\n}})();\n'
        )

    add_module(entry_module)
    return "const modules = {};\n" + "".join(definitions.values())
