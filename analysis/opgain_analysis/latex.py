"""A table as LaTeX, for a paper."""

import re

from opgain_analysis.content import Table
from opgain_analysis.latex_text import escape
from opgain_analysis.table_view import view

_ROWS_ON_A_PAGE = 35
_MOST_ROWS = 30 * _ROWS_ON_A_PAGE
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LONGEST_CELL = 40
_MOST_IN_CELL = 500
_MOST_IN_CAPTION = 1200
_MOST_ON_A_PAGE = 4000
"""Characters of LaTeX. TeX measures no box of over 5.7 metres, not even to shrink it."""


def _within(text: str, most: int) -> str:
    """Escaped, and cut short if need be. The CSV file has all of it."""
    if len(whole := escape(text)) <= most:
        return whole
    text = text[:most]
    while len(escape(text)) > most:
        text = text[: len(text) * 9 // 10]
    return escape(text + "…")


def _width(escaped: str) -> int:
    """In characters as printed, where a command gives about one."""
    return len(re.sub(r"\\[A-Za-z]+|\\.", "x", re.sub(r"[{}$]|\\allowbreak", "", escaped)))


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _pages(rows: list[list[str]]) -> list[list[list[str]]]:
    pages: list[list[list[str]]] = [[]]
    height = 0
    for row in rows:
        tallest = max(map(len, row), default=0)
        if len(pages[-1]) == _ROWS_ON_A_PAGE or height + tallest > _MOST_ON_A_PAGE:
            pages.append([])
            height = 0
        pages[-1].append(row)
        height += tallest
    return pages


def to_latex(table: Table) -> str:
    shown = view(table.data, _MOST_ROWS)
    more = f" {shown.omitted:,} more rows are in {table.name}.csv." * bool(shown.omitted)
    text = _within(f"{table.title}. {table.full_caption}{more}".strip(), _MOST_IN_CAPTION)
    caption = rf"\caption{{{text}}}\label{{tab:{table.name}}}"
    header, *rows = (
        [_within(cell, _MOST_IN_CELL) for cell in row] for row in (shown.columns, *shown.rows)
    )
    widest = [max(map(_width, column)) for column in zip(header, *rows, strict=True)]
    alignment = "".join(
        r"p{0.3\linewidth}" if width > _LONGEST_CELL * (1 + numeric) else "r" if numeric else "l"
        for numeric, width in zip(shown.numeric, widest, strict=True)
    )
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for number, page in enumerate(_pages(rows)):
        lines += [r"\begin{table}[tp]", r"\centering"]
        lines += [
            rf"Table~\ref{{tab:{table.name}}}, continued\par\smallskip" if number else caption
        ]
        lines += [_SHRINK_TO_FIT, rf"\begin{{tabular}}{{{alignment or 'l'}}}"]
        lines += [r"\toprule", _line(header), r"\midrule"]
        lines += map(_line, page)
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
    return "\n".join(lines) + "\n"
