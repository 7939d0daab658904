"""Prints what `rewrite` did to a run's program."""

from collections import Counter

from opgain.cli.text import say, say_table
from opgain.model.rewriting import Rewriting

PLACES_SHOWN = 40


def show_rewriting(rewriting: Rewriting, heading: str = "rewrite") -> None:
    say()
    say(f"{heading}: {rewriting.summary}")
    for note in rewriting.notes():
        say(f"  {note}")
    rows = [
        (one.function, one.source, one.instruction, one.verdict, count)
        for one, count in Counter(rewriting.places).items()
    ]
    if rows:
        say_table(
            ("function", "line", "instruction", "verdict", "uses"), rows[:PLACES_SHOWN], "<<<<"
        )
    if rest := rows[PLACES_SHOWN:]:
        say(f"({sum(row[-1] for row in rest):,} more, which --json lists)")
