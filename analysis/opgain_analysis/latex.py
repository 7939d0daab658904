"""A table as LaTeX, for a paper: in one column if it can be read there, or else across two."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, product
from string import ascii_lowercase

from opgain_analysis.content import Table
from opgain_analysis.latex_text import escape
from opgain_analysis.table_view import View, view_of
from opgain_analysis.wording import label

_ROWS_OF_A_FLOAT = 40
_MOST_ROWS = 1050
_LINES_OF_A_FLOAT = 52
_MOST_IN_CELL = 500
_MOST_IN_CAPTION = 1200
_LETTERS_OF_A_NOTE_LINE = 70
_NARROWER = {label("gates"): "Gates (GE)"}
_AS_NOTES = ("Best", "Note")
"""Columns that become footnotes."""
_SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"

# In ems. IEEE's and ACM's columns hold these with type of 7 points or more.
_COLUMN, _PAGE = 34.0, 70.0
_GAP, _TIGHT_GAP = 1.0, 0.6
_CELL_LETTERS = (60, 40, 30, 22, 16, 12)
_LETTERS_OF_A_HEADING = 12
_MOST_LINES_IN_A_COLUMN = 3
_EMS = {
    **dict.fromkeys(" ,.:;fijlt/", 0.27),
    **dict.fromkeys("()-rI", 0.34),
    **dict.fromkeys("acesz", 0.44),
    **dict.fromkeys("mwMW%", 0.85),
}
"""Widths in Times, roughly."""

_Lines = list[str]


@dataclass(frozen=True)
class _Column:
    group: str
    heading: _Lines
    cells: list[_Lines]
    side: str

    @cached_property
    def ems(self) -> float:
        return _widest([self.heading, *self.cells])


def _widest(texts: Sequence[_Lines]) -> float:
    def ems(sign: str) -> float:
        return _EMS.get(sign, 0.7 if sign.isupper() else 0.5 if sign < "\u3000" else 4.5)

    return max((sum(map(ems, line)) for text in texts for line in text), default=0)


def _cut(text: str, most: int) -> str:
    """So that it has at most so many characters once escaped. The CSV file has all of it."""
    if len(escape(text)) <= most:
        return text
    text = text[:most]
    while len(escape(text)) > most:
        text = text[: len(text) * 9 // 10]
    return text + "…"


def _wrapped(text: str, letters: int) -> _Lines:
    """Only a word that is longer than any line is broken."""
    if len(text) <= letters and text.isprintable() and not text.endswith(" "):
        return [text]
    width = max(letters, min(_CELL_LETTERS[0], max(map(len, text.split()), default=1)))
    return textwrap.wrap(text, width, break_on_hyphens=False) or [""]


def _columns(shown: View, letters: int) -> list[_Column]:
    groups = [title for title, count in shown.groups for _ in range(count)]
    columns = []
    for place, (name, is_numeric) in enumerate(zip(shown.columns, shown.numeric, strict=True)):
        cells = [_wrapped(_cut(row[place], _MOST_IN_CELL), letters) for row in shown.rows]
        name = _cut(_NARROWER.get(name, name), _MOST_IN_CELL)
        longest = max((len(line) for cell in cells for line in cell), default=1)
        heading = _wrapped(
            name, max(longest, min(letters // 3, _LETTERS_OF_A_HEADING), len(name) // 3 + 2)
        )
        columns.append(_Column(groups[place] if groups else "", heading, cells, "lr"[is_numeric]))
    return columns


def _ems(columns: Sequence[_Column], gap: float = _TIGHT_GAP) -> float:
    return sum(column.ems + gap for column in columns) - gap


def _fitted(shown: View) -> list[list[_Column]]:
    """With as few broken lines as fit. What a page cannot hold goes into further tables."""
    choices = []
    for letters in _CELL_LETTERS:
        choices.append(columns := _columns(shown, letters))
        tallest = max((len(cell) for column in columns for cell in column.cells), default=1)
        if _ems(columns) <= _COLUMN and tallest <= _MOST_LINES_IN_A_COLUMN:
            return [columns]
    if fitting := [columns for columns in choices[:-1] if _ems(columns) <= _PAGE]:
        return fitting[:1]
    first, *others = choices[2]
    parts = [[first]]
    for column in others:
        if parts[-1][1:] and _ems([*parts[-1], column]) > _PAGE:
            parts.append([first])
        parts[-1].append(column)
    return parts


def _box(lines: _Lines, side: str, base: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    text = r"\\".join(map(escape, lines))
    return rf"\begin{{tabular}}[{base}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _group_titles(columns: Sequence[_Column]) -> Iterator[str]:
    cells, rules, start = [], [], 0
    for end, column in enumerate(columns, 1):
        if end < len(columns) and columns[end].group == column.group:
            continue
        lines = _wrapped(column.group, int(2.1 * _ems(columns[start:end])))
        cells.append(rf"\multicolumn{{{end - start}}}{{c}}{{{_box(lines, 'c', 'b')}}}")
        rules += [rf"\cmidrule(l){{{start + 1}-{end}}}"] * bool(column.group)
        start = end
    if rules:
        yield from (_line(cells), "".join(rules))


def _head(columns: Sequence[_Column]) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{@{{}}{''.join(one.side for one in columns) or 'l'}@{{}}}}"
    yield r"\toprule"
    yield from _group_titles(columns)
    yield _line([_box(column.heading, column.side, "b") for column in columns])
    yield r"\midrule"


def _without_notes(shown: View) -> tuple[View, list[list[str]]]:
    """And each row's notes."""
    kept = [place for place, name in enumerate(shown.columns) if name not in _AS_NOTES or not place]
    moved = [place for place in range(len(shown.columns)) if place not in kept]
    groups = [title for title, size in shown.groups for _ in range(size)]
    rest = replace(
        shown,
        columns=[shown.columns[place] for place in kept],
        numeric=[shown.numeric[place] for place in kept],
        rows=[[row[place] for place in kept] for row in shown.rows],
        groups=[(groups[place], 1) for place in kept] if groups else [],
    )
    return rest, [[_cut(row[at], _MOST_IN_CELL) for at in moved if row[at]] for row in shown.rows]


def _pages(columns: Sequence[_Column], notes: Sequence[list[str]]) -> list[list[int]]:
    """The rows of each float."""
    pages: list[list[int]] = [[]]
    height, told = 0, set[str]()
    for row, own in enumerate(notes):
        lines = max(len(column.cells[row]) for column in columns)
        lines += sum(1 + len(note) // _LETTERS_OF_A_NOTE_LINE for note in {*own} - told)
        if pages[-1] and (len(pages[-1]) == _ROWS_OF_A_FLOAT or height + lines > _LINES_OF_A_FLOAT):
            pages.append([])
            height, told = 0, set()
        pages[-1].append(row)
        height, told = height + lines, told | {*own}
    return pages


def _letters() -> Iterator[str]:
    return ("".join(word) for size in count(1) for word in product(ascii_lowercase, repeat=size))


def _sentence(note: str) -> str:
    return escape(note.removesuffix(".") + ".")


def _body(
    columns: Sequence[_Column], notes: dict[int, list[str]], remarks: Sequence[str]
) -> Iterator[str]:
    """Of the rows that `notes` has, and what stands under them."""
    told = dict.fromkeys(note for own in notes.values() for note in own)
    letters = dict(zip(told, _letters(), strict=False))
    for row, own in notes.items():
        first, *others = (_box(column.cells[row], column.side, "t") for column in columns)
        mark = rf"\textsuperscript{{{','.join(map(letters.__getitem__, own))}}}" * bool(own)
        yield _line([first + mark, *others])
    yield from (r"\bottomrule", r"\end{tabular}}")
    under = [rf"\textsuperscript{{{letter}}}{_sentence(note)}" for note, letter in letters.items()]
    if under := [*under, *(escape(_cut(remark, _MOST_IN_CAPTION)) for remark in remarks)]:
        yield from (r"\par\smallskip\raggedright", *under, r"\par")


def to_latex(table: Table, in_one_float: bool = False) -> str:
    shown, notes = _without_notes(view_of(table, _ROWS_OF_A_FLOAT if in_one_float else _MOST_ROWS))
    if in_one_float:
        most = min(len(_pages(columns, notes)[0]) for columns in _fitted(shown))
        shown, notes = _without_notes(view_of(table, most))
    rows = len(shown.rows)
    more = f" The first {rows:,} of {rows + shown.omitted:,} rows." * bool(shown.omitted)
    title = f"{table.title.removesuffix('.')}. " * bool(table.title)
    text = _cut(f"{title}{table.caption}".strip(), _MOST_IN_CAPTION)
    caption = rf"\caption{{{escape(text + more)}}}\label{{tab:{table.name}}}"
    lines = [r"% Needs \usepackage{booktabs,graphicx}."]
    for columns in _fitted(shown):
        kind, room = ("table", _COLUMN) if _ems(columns) <= _COLUMN else ("table*", _PAGE)
        gap = _GAP if _ems(columns, _GAP) <= 0.92 * room else _TIGHT_GAP
        for page in _pages(columns, notes):
            lines += [rf"\begin{{{kind}}}[tp]", r"\centering", caption]
            lines += [rf"\footnotesize\setlength{{\tabcolsep}}{{{gap / 2}em}}", _SHRINK_TO_FIT]
            lines += [*_head(columns), *_body(columns, {n: notes[n] for n in page}, table.notes)]
            lines.append(rf"\end{{{kind}}}")
            caption = rf"{{\footnotesize Table~\ref{{tab:{table.name}}}, continued\par\smallskip}}"
    return "\n".join(lines) + "\n"
