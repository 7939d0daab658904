"""A table as LaTeX, for a paper."""

import unicodedata

from opgain_analysis.content import Table
from opgain_analysis.table_view import view

_ROWS_ON_A_PAGE = 35
_MOST_ROWS = 30 * _ROWS_ON_A_PAGE
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LONGEST_CELL = 40
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    # After a row's end, LaTeX would take a bracket or a star for an option.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    **{sign: f"${sign}$" for sign in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "×": r"$\times$",
    "µ": r"$\mu$",
    "−": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    "→": r"$\to$",
    "·": r"$\cdot$",
    "²": "$^2$",
    "³": "$^3$",
    "\N{NO-BREAK SPACE}": "~",
}


def escape(text: str) -> str:
    plain = " ".join(part for part in text.splitlines() if part)
    return "".join(
        _ESCAPES.get(sign, " " if unicodedata.category(sign).startswith("C") else sign)
        for sign in plain
    )


def _line(cells: list[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def to_latex(table: Table) -> str:
    shown = view(table.data, _MOST_ROWS)
    more = f" {shown.omitted:,} more rows are in {table.name}.csv." * bool(shown.omitted)
    caption = rf"\caption{{{escape(f'{table.title}. {table.caption}{more}'.strip())}}}"
    caption += rf"\label{{tab:{table.name}}}"
    widest = [max(map(len, column)) for column in zip(*shown.rows, strict=True)]
    alignment = "".join(
        "r" if numeric else r"p{0.3\linewidth}" if width > _LONGEST_CELL else "l"
        for numeric, width in zip(shown.numeric, widest or [0] * len(shown.columns), strict=True)
    )
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for start in range(0, max(len(shown.rows), 1), _ROWS_ON_A_PAGE):
        lines += [r"\begin{table}[tp]", r"\centering"]
        lines += [rf"Table~\ref{{tab:{table.name}}}, continued\par\smallskip" if start else caption]
        lines += [_SHRINK_TO_FIT, rf"\begin{{tabular}}{{{alignment}}}"]
        lines += [r"\toprule", _line(shown.columns), r"\midrule"]
        lines += map(_line, shown.rows[start : start + _ROWS_ON_A_PAGE])
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
    return "\n".join(lines) + "\n"
