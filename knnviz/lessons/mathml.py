"""Convert LaTeX to MathML Core, the subset of MathML that both Chromium and WebKit render."""

import html
import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element

from latex2mathml.commands import FUNCTIONS
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

from knnviz.drawing.html import Html, render_html

# Any other command is supported only if it is a function's name or a single symbol. This excludes
# macros, which can expand without limit, and marks that need a math font to stretch.
_COMMAND = re.compile(
    r"\\([dt]?frac|[dt]?binom|sqrt|left|right|[bB]igg?[lr]?|(no)?limits|(display|text)style|q?quad"
    r"|hat|bar|tilde|vec|d?dot|overset|underset|operatorname|lim|sup|inf|det|gcd|Pr|(arg)?(max|min)"
    r"|[bp]mod|text(rm|bf|it|tt)?|math(rm|bf|it|tt|sf|bb|cal|frak)|boldsymbol|bm"
    r"|(begin|end)\{([pbBvV]?matrix|cases)\})"
)
_STRETCHED_COMMAND = re.compile(r"\\(over|under|wide|not$)")
_TOKEN_TAGS = {"mi", "mn", "mo", "mtext", "mspace"}
_CONTAINER_TAGS = {"math", "mrow", "mstyle", "msqrt", "mtable", "mtr", "mtd"}
_CHILD_COUNTS = dict.fromkeys(("mfrac", "mroot", "msub", "msup", "mover", "munder"), 2)
_CHILD_COUNTS |= {"msubsup": 3, "munderover": 3}
# None of these can hold a URL.
_ATTRIBUTES = ("accent", "displaystyle", "linethickness", "minsize", "maxsize", "stretchy", "width")


def convert_to_mathml(latex: str) -> Html:
    """Return a <math> element. Raises ValueError if MathML Core cannot express `latex`."""
    latex = re.sub(r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}", latex)  # latex2mathml lacks it.
    for command in re.findall(r"\\(?:(?:begin|end)\{\w+\}|[a-zA-Z]+|.)", latex):
        if command[1].isalpha() and not _is_supported(command):
            raise ValueError(f"The command {command} is not supported.")
    try:
        return _serialize_element(convert_to_element(latex))
    except Exception as error:  # The errors of latex2mathml have no common base class.
        raise ValueError(f"The formula could not be converted: {error!r}") from error


def _is_supported(command: str) -> bool:
    """Return whether the LaTeX `command` is an allowed command, a function or a plain symbol."""
    if _COMMAND.fullmatch(command) or command in FUNCTIONS:
        return True
    code_point = convert_symbol(command)
    if code_point is None or _STRETCHED_COMMAND.match(command):
        return False
    return not unicodedata.category(chr(int(code_point, 16))).startswith("M")  # A combining mark.


def _serialize_element(element: Element) -> Html:
    """Return `element` as MathML Core markup, keeping only the allowed attributes.

    Raises ValueError if it or a descendant has no equivalent in MathML Core.
    """
    tag, source = element.tag, element.text or ""
    if tag in _TOKEN_TAGS:
        is_valid = not len(element) and "\\" not in source and source != "&"
    else:
        is_valid = tag in _CONTAINER_TAGS or len(element) == _CHILD_COUNTS.get(tag)
    if not is_valid or "linebreak" in element.attrib:
        raise ValueError(f"<{tag}> with the text {source!r} has no equivalent in MathML Core.")
    text = html.unescape(source)
    attributes = {name: element.attrib[name] for name in _ATTRIBUTES if name in element.attrib}
    if (variant := element.get("mathvariant")) == "normal":
        attributes["mathvariant"] = variant
    elif variant:
        text = "".join(_apply_variant(character, variant) for character in text)
    if tag == "mi" and f"\\{text}" in FUNCTIONS:  # Otherwise log x would read "logx".
        tag, attributes = "mo", {"lspace": "0.1em", "rspace": "0.1em"}
    pairs = [t' {name}="{value}"' for name, value in attributes.items()]
    return render_html(t"<{tag}{pairs}>{text}{list(map(_serialize_element, element))}</{tag}>")


def _apply_variant(character: str, variant: str) -> str:
    """Return the Unicode character for `character` in `variant`, since Chromium ignores those.

    >>> [unicodedata.name(_apply_variant("R", each)) for each in ("bold", "double-struck")]
    ['MATHEMATICAL BOLD CAPITAL R', 'DOUBLE-STRUCK CAPITAL R']
    """
    if not character.isalnum():
        return character
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("-ITALIC", " ITALIC")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    raise ValueError(f"Unicode has no {variant} form of {character!r}.")
