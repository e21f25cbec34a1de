"""Builds HTML from template strings, escaping every value that is not HTML already."""

from html import escape
from string.templatelib import Interpolation, Template, convert


class Html(str):
    """A string that is valid HTML, which `render_html` inserts without escaping."""


def render_html(template: Template) -> Html:
    """Return `template` as HTML. Each value is escaped, unless it is `Html` or another template.

    A list or a tuple is rendered item by item, with no separator. Attribute values need quotes.

    >>> render_html(t"<ul>{[t'<li>{name}</li>' for name in ('a<b', Html('<hr>'))]}</ul>")
    '<ul><li>a&lt;b</li><li><hr></li></ul>'
    >>> render_html(t'<p title="{'"'}">{2 / 3:.2f}</p>')
    '<p title="&quot;">0.67</p>'
    """
    return Html(
        "".join(part if isinstance(part, str) else _render_interpolation(part) for part in template)
    )


def _render_interpolation(part: Interpolation[object]) -> str:
    return _render_value(convert(part.value, part.conversion), part.format_spec)


def _render_value(value: object, format_spec: str) -> str:
    """Render an interpolated `value`: keep `Html`, recurse into containers, and escape the rest."""
    match value:
        case Html():
            return value
        case Template():
            return render_html(value)
        case list() | tuple():
            return "".join(_render_value(item, format_spec) for item in value)
    return escape(format(value, format_spec))
