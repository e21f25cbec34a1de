"""Load the glossary, and find the entry for a term that a lesson has in italics."""

import re
from functools import cache
from pathlib import Path

import msgspec
from markdown_it.tree import SyntaxTreeNode

from knnviz.lessons.markdown_parser import parse_markdown
from knnviz.scene.options import Options

_GLOSSARY_PATH = Path(__file__).parent / "glossary.toml"


class Term(Options, frozen=True):
    name: str
    definition: str  # Markdown.
    forms: tuple[str, ...] = ()  # Other spellings, such as the plural.

    @property
    def html_id(self) -> str:
        return "term-" + re.sub("[^a-z0-9]+", "-", self.name.casefold())


@cache
def load_glossary() -> tuple[Term, ...]:
    """Return the glossary's terms in alphabetical order."""
    document = msgspec.toml.decode(_GLOSSARY_PATH.read_bytes(), type=dict[str, list[Term]])
    return tuple(sorted(document["term"], key=lambda term: term.name.casefold()))


def find_term(text: str) -> Term | None:
    """Return the term whose name or other form is `text`, ignoring case and spacing."""
    return _index_terms().get(_normalize_spelling(text))


def find_marked_term(node: SyntaxTreeNode) -> Term | None:
    """Return the term that `node` has in italics, or None. A term inside a link doesn't count."""
    if node.type != "em":
        return None
    ancestor = node.parent
    while ancestor and ancestor.type != "link":
        ancestor = ancestor.parent
    if ancestor or any(child.type not in ("text", "softbreak") for child in node.children):
        return None
    return find_term("".join(child.content or " " for child in node.children))


def list_marked_terms(*texts: str) -> list[Term]:
    """Return the distinct terms that the Markdown `texts` have in italics."""
    nodes = (node for text in texts for node in parse_markdown(text).walk())
    return list(dict.fromkeys(filter(None, map(find_marked_term, nodes))))


@cache
def _index_terms() -> dict[str, Term]:
    return {
        _normalize_spelling(spelling): term
        for term in load_glossary()
        for spelling in (term.name, *term.forms)
    }


def _normalize_spelling(text: str) -> str:
    return " ".join(text.casefold().split())
