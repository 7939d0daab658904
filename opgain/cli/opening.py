"""Prints what opens a report."""

from typing import TYPE_CHECKING

from opgain.cli.text import say

if TYPE_CHECKING:
    from opgain_analysis.content import Chapter


def say_opening(chapter: "Chapter") -> None:
    from opgain_analysis.glance.terminal import glance_lines  # pandas is slow to load

    for line in glance_lines(chapter.opening_table, chapter.headlines):
        say(line)
