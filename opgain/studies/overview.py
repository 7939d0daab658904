"""What opens the report of several studies: the project's own question, and the IPC sweep."""

from collections.abc import Sequence
from dataclasses import replace

from opgain_analysis.content import DESIGNS, Chapter, Figure, Finding, Table

NAME = "overview"
GAIN, CORES, IPC, COPROCESSOR, ENERGY = TOPICS = ("gain", "cores", "ipc", "coprocessor", "energy")
_TITLE = "What does the instruction gain, on which core, and would a coprocessor gain more?"
_TABLE_OF, _FIGURE_OF = "versus", "bartolini"


def _overview(chapters: Sequence[Chapter]) -> Chapter | None:
    by_name = {chapter.name: chapter for chapter in chapters}
    if not {_TABLE_OF, _FIGURE_OF} <= set(by_name):
        return None
    table, figure = by_name[_TABLE_OF].opening_table, by_name[_FIGURE_OF].opening_figure
    if not (table and figure):
        return None
    found = [finding for chapter in chapters for finding in chapter.findings]
    firsts = (next((one for one in found if one.topic == topic), None) for topic in TOPICS)
    findings = tuple(Finding(one.short, headline=True) for one in firsts if one)
    return Chapter(NAME, _TITLE, "", findings, (table, figure))


def _as_designs(exhibit: Figure | Table) -> Figure | Table:
    is_opening = isinstance(exhibit, Table) and exhibit.opens
    return replace(exhibit, name=DESIGNS) if is_opening else exhibit


def with_opening(chapters: Sequence[Chapter]) -> list[Chapter]:
    """The overview comes first, if its studies ran. The first chapter's table is `designs`."""
    overview = _overview(chapters)
    first, *others = [overview, *chapters] if overview else chapters
    return [replace(first, exhibits=tuple(map(_as_designs, first.exhibits))), *others]
