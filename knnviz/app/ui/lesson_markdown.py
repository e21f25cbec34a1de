"""Sanitizes a lesson's text for `st.markdown`.

Streamlit's Markdown can fetch images and draw diagrams. So the text is parsed by our own rules and
serialized again, with only the elements that those allow.
"""

import re
from functools import lru_cache
from textwrap import indent
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode

from knnviz.app.ui.escaping import WORD_JOINER, escape_markdown
from knnviz.lessons.glossary import Term, find_marked_term
from knnviz.lessons.markdown_parser import parse_markdown

# Maps each letter to one of about the same width.
_MASK = str.maketrans("ijftsczxvykeghuobpqn", "llrrccccccaaaddddddd")


@lru_cache(maxsize=256)
def sanitize_markdown(text: str) -> str:
    """Return the lesson's `text` as Markdown that contains only the allowed elements.

    A glossary term in italics becomes a link, which lesson_links.js handles.
    """
    return _serialize_node(parse_markdown(text))


@lru_cache(maxsize=256)
def mask_markdown(text: str) -> str:
    """Return sanitized Markdown that takes the space of `text`, with letters and digits masked."""
    root = parse_markdown(text)
    for node in root.walk():
        if node.token and node.type != "inline":
            content = re.sub(r"\d", "0", node.content)
            if not node.type.startswith("math"):
                content = re.sub("[A-Z]", "R", content).translate(_MASK)
            node.token.content = content
    return _serialize_node(root, links_terms=False)


def format_definition(term: Term) -> str:
    """Return the name and the definition of `term`, as sanitized Markdown."""
    definition = _serialize_node(parse_markdown(term.definition), links_terms=False)
    return f"**{escape_markdown(term.name)}:** {definition}"


def _serialize_node(node: SyntaxTreeNode, links_terms: bool = True) -> str:
    """Return `node` as escaped Markdown. An unsupported node type yields only its children."""
    parts = [_serialize_node(child, links_terms) for child in node.children]
    content = "".join(parts)
    match node.type:
        case "text":
            # `escape_markdown` strips the text, but a space next to a sibling node must stay.
            return (
                escape_markdown(f"{WORD_JOINER}{node.content}{WORD_JOINER}")[1:-1]
                if node.content
                else ""
            )
        case "softbreak":
            return " "
        case "hardbreak":
            return "  \n"
        case "strong" | "heading":
            return f"**{content}**"
        case "em":
            term = find_marked_term(node) if links_terms else None
            # The joiner keeps a preceding "!" from making the link an image.
            return f"{WORD_JOINER}[*{content}*](#{term.html_id})" if term else f"*{content}*"
        case "link":
            return f"[{content}]({quote(str(node.attrs['href']), safe=':/?#&=%+,;')})"
        case "code_inline":
            return f"`{_sanitize_verbatim(node.content)}`{WORD_JOINER}"
        case "math_inline" | "math_inline_double" | "math_block":
            formula = _sanitize_verbatim(node.content.replace(r"\$", r"\char36 ").replace("$", ""))
            if node.type == "math_block":
                return f"$$\n{{}}{formula}{{}}\n$$"
            return f"${formula}{{}}${WORD_JOINER}"
        case "bullet_list" | "ordered_list":
            marker = f"{node.attrs.get('start', 1)}. " if node.type == "ordered_list" else "-  "
            return "\n".join(marker + indent(part, " " * len(marker)).lstrip() for part in parts)
        case "tr":
            return f"|{'|'.join(parts)}|\n"
        case "thead":
            return content + "|-" * len(node.children[0].children) + "|\n"
        case "root" | "list_item":
            return "\n\n".join(parts)
    return content


def _sanitize_verbatim(text: str) -> str:
    """Return `text` without syntax that would be active if Streamlit read it as plain Markdown."""
    return " ".join(text.replace("`", "'").replace("![", "! [").replace("]{", "] {").split())
