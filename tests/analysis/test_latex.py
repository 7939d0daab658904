"""Tables that pdfLaTeX can set, whatever text they hold."""

import pandas as pd
import pytest
from opgain_analysis.content import Table
from opgain_analysis.latex import to_latex
from opgain_analysis.latex_text import escape


def test_latex_escapes_text_and_aligns_numbers():
    data = pd.DataFrame({"design": ["[a_b] & 5% µ"], "gates": [12000], "unused": [None]})
    lines = to_latex(Table("t", "Costs", "At 2×.", data)).splitlines()
    assert r"\caption{Costs. At 2$\times$.}\label{tab:t}" in lines
    assert r"\begin{tabular}{@{}lr@{}}" in lines
    assert r"{[}a\_b] \& 5\% $\mu$ & 12,000 \\" in lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("τ-NAF", r"$\tau$-NAF"),
        ("λΛΑ", r"$\lambda$$\Lambda$A"),
        ("ά", r"$\acute{\alpha}$"),
        ("Łódź", r"\L{}\'{o}d\'{z}"),
        ("u\N{COMBINING DIAERESIS}", r"\"{u}"),
        ("x₁²", r"x\textsubscript{1}\textsuperscript{2}"),
        ("~1,200", r"$\sim$1,200"),
        ("--fast", "-{}-fast"),
        ("中", r"{[}U+4E2D]\allowbreak{}"),
        ("ą", r"{[}U+0105]\allowbreak{}"),
        ("a\nb\0c", "a b c"),
    ],
)
def test_text_needs_no_further_font_or_package(text, expected):
    assert escape(text) == expected


def test_no_character_reaches_tex_beyond_printable_ascii():
    text = escape("".join(map(chr, range(0x10000))))
    assert text.isascii()
    assert text.isprintable()


def test_long_texts_are_cut_and_spread_over_pages():
    data = pd.DataFrame({"why": ["word " * 2000] * 20})
    latex = to_latex(Table("t", "W" * 9000, "", data))
    assert max(map(len, latex.splitlines())) < 1300
    assert latex.count(r"\dots{}\end{tabular} \\") == 20
    assert latex.count(r"\begin{table}") == 4  # nine lines to a row, and five rows to a float
