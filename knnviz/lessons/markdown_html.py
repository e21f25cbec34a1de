"""Render a lesson's Markdown as HTML. Math becomes MathML, which needs no script or font."""

__lazy_modules__ = ["knnviz.lessons.mathml"]  # It is slow to import.

from collections.abc import Callable
from string.templatelib import Template

from markdown_it.tree import SyntaxTreeNode

from knnviz.drawing.html import Html, render_html
from knnviz.lessons.glossary import Term, find_marked_term, list_marked_terms
from knnviz.lessons.markdown_parser import parse_markdown
from knnviz.lessons.mathml import convert_to_mathml

_TAGS = {
    "paragraph": "p",
    "heading": "h3",
    "bullet_list": "ul",
    "ordered_list": "ol",
    "list_item": "li",
}
_TAGS |= {name: name for name in ("strong", "em", "table", "thead", "tbody", "tr", "th", "td")}

type TermRenderer = Callable[[Term, Html], Template]


def markdown_to_html(text: str) -> str:
    """Return `text` as HTML. A glossary term is a button that opens its definition as a popover."""
    definitions = [
        t'<aside popover id="{term.html_id}"><h3>{term.name}</h3>'
        t"{_render_node(parse_markdown(term.definition))}</aside>"
        for term in list_marked_terms(text)
    ]
    html = render_html(t"{_render_node(parse_markdown(text), _render_term_button)}{definitions}")
    return str(html)  # msgspec cannot encode a subclass of str.


def markdown_to_inline_html(text: str) -> str:
    """Return the Markdown `text` as HTML without paragraph tags, for use inside a button."""
    html = str(_render_node(parse_markdown(text)))
    return html.replace("<p>", "").replace("</p>", " ").strip()


def markdown_to_linked_html(text: str) -> Html:
    """Return `text` as HTML. A glossary term is a link to its entry in the same page."""
    return _render_node(parse_markdown(text), _render_term_link)


def _render_term_button(term: Term, label: Html) -> Template:
    return t'<button class="term" popovertarget="{term.html_id}">{label}</button>'


def _render_term_link(term: Term, label: Html) -> Template:
    return t'<a class="term" href="#{term.html_id}">{label}</a>'


def _render_node(node: SyntaxTreeNode, render_term: TermRenderer | None = None) -> Html:
    # Each level is rendered at once, which keeps the recursion as shallow as the tree.
    children = Html("".join([_render_node(child, render_term) for child in node.children]))
    if render_term and (term := find_marked_term(node)):
        return render_html(render_term(term, children))
    return render_html(_build_element(node, children))


def _build_element(node: SyntaxTreeNode, children: Html) -> Template:
    """Return the HTML template for `node`, given its rendered `children`.

    A formula that MathML cannot express becomes <code>. An unknown type yields only `children`.
    """
    match node.type:
        case "text":
            return t"{node.content}"
        case "softbreak":
            return t" "
        case "hardbreak":
            return t"<br>"
        case "code_inline":
            return t"<code>{node.content}</code>"
        case "link":
            return t'<a href="{node.attrs["href"]}" rel="noreferrer">{children}</a>'
        case "math_inline" | "math_inline_double" | "math_block":
            try:
                formula = convert_to_mathml(node.content)
            except ValueError:  # Not all browsers would render it correctly, so show the source.
                return t"<code>{node.content}</code>"
            return (
                t'<div class="formula">{formula}</div>'
                if node.type == "math_block"
                else t"{formula}"
            )
        case "ordered_list" if "start" in node.attrs:
            return t'<ol start="{node.attrs["start"]}">{children}</ol>'
    return t"<{tag}>{children}</{tag}>" if (tag := _TAGS.get(node.type)) else t"{children}"
