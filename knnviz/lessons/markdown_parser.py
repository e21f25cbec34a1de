"""Parse a lesson's Markdown. HTML and images are not supported, and stay plain text."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from knnviz.lessons.limits import MAX_EMPHASIS_DEPTH

_RULES = ["backticks", "emphasis", "escape", "heading", "link", "list", "newline", "table"]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://"))


_PARSER = _Parser("zero").enable(_RULES)
# As in Pandoc, "$5 and $6" is not a formula.
_PARSER.use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)


def parse_markdown(text: str) -> SyntaxTreeNode:
    """Return the syntax tree of the Markdown `text`, with its nesting depth limited."""
    # An image would otherwise be read as "!" and a link.
    tokens = _PARSER.parse(text.replace("![", r"!\["))
    # The tree is built recursively, and code spans can hide depth from `check_markdown_limits`.
    for token in tokens:
        if token.children:
            token.children = [
                child
                for child in token.children
                if not child.nesting or child.level <= MAX_EMPHASIS_DEPTH
            ]
    return SyntaxTreeNode(tokens)


def markdown_to_text(text: str) -> str:
    """Return the Markdown `text` as plain text.

    >>> markdown_to_text("Is *k* odd?")
    'Is k odd?'
    """
    leaves = (node for node in parse_markdown(text).walk(include_self=False) if not node.children)
    return "".join(" " if "break" in node.type else node.content for node in leaves)


def text_to_markdown(text: str) -> str:
    """Return Markdown that renders as the plain `text`.

    >>> markdown_to_text(text_to_markdown("1. *a* ![b](c) $d$"))
    '1. *a* ![b](c) $d$'
    """
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
