import html
import re
import unicodedata

import pytest

from knnviz.lessons.markdown_html import markdown_to_html


def render_formula(latex):
    return markdown_to_html(f"$${latex}$$")


@pytest.mark.parametrize(
    "latex",
    [
        r"\boxed{3} \cancel{4}",
        r"\xcancel{4}",
        r"\fbox{4}",
        r"a \not= b",
        r"\color{red} x",
        r"\overline{A \cup B}",
        r"\underbrace{a + b}_{c}",
        r"1 \\ 2",
        r"\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}",
        r"\begin{array}{c|c} 1 & 2 \end{array}",
        r"\unknown{a}{b}",
        r"\text{50\% of x}",
        r"\mathbf{Ж}",
        r"\frac{1}",
    ],
    ids=lambda latex: latex[:20],
)
def test_formula_outside_mathml_core_is_shown_as_source(latex):
    assert render_formula(latex) == f"<code>{html.escape(latex)}</code>"


@pytest.mark.parametrize(
    ("latex", "name"),
    [
        (r"\mathbf{x}", "MATHEMATICAL BOLD SMALL X"),
        (r"\mathbf{wx}", "MATHEMATICAL BOLD SMALL W"),
        (r"\mathbf{12}", "MATHEMATICAL BOLD DIGIT ONE"),
        (r"\textbf{ab}", "MATHEMATICAL BOLD SMALL A"),
        (r"\boldsymbol{\beta}", "MATHEMATICAL BOLD ITALIC SMALL BETA"),
        (r"\mathbb{R}", "DOUBLE-STRUCK CAPITAL R"),
        (r"\mathcal{LD}", "SCRIPT CAPITAL L"),
    ],
)
def test_font_variant_becomes_a_unicode_character(latex, name):
    mathml = render_formula(latex)
    assert unicodedata.name(re.sub("<.*?>", "", mathml)[0]) == name
    assert "mathvariant" not in mathml


@pytest.mark.parametrize(
    "latex",
    [
        r"P(A \mid B) = \dfrac{P(A)\,P(B \mid A)}{P(B)}",
        r"\left( \sum_{i=1}^n |x_i - y_i|^p \right)^{1/p}",
        r"\hat{y} = \arg\max_c \log \|x\|_2 \le 5\%",
        r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}",
        r"\begin{cases} 1 & x > 0 \\ 0 & \text{otherwise} \end{cases}",
    ],
)
def test_common_formula_is_mathml(latex):
    mathml = render_formula(latex)
    assert (
        mathml.startswith('<div class="formula"><math>')
        and "\\" not in mathml
        and "&amp;" not in mathml
    )
