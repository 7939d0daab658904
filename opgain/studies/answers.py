"""What any sweep with a baseline answers, as a part of a study."""

from collections.abc import Iterator
from dataclasses import replace

from opgain_analysis.answer import exhibits, sentences
from opgain_analysis.content import Figure, Table
from opgain_analysis.glance.choice import glance
from opgain_analysis.glance.designs import Glance
from opgain_analysis.glance.table import designs_table
from opgain_analysis.shaping import shaped

from opgain.base.keys import Value
from opgain.studies.base import Item, Part, Results


def at_a_glance(experiment: str, **prefer: Value) -> Part:
    """The part that gives a study its opening table: the designs of one of its experiments."""

    def part(results: Results) -> Iterator[Item]:
        yield opening_table(experiment, glance(results.answer(experiment), prefer))

    return part


def opening_table(experiment: str, designs: Glance) -> Table:
    return designs_table(designs, f"{experiment}-at-a-glance")


def answer_items(results: Results, experiment: str) -> Iterator[Item]:
    """Its findings, and its figures and tables under names such as `EXPERIMENT-pareto`."""
    answer = results.answer(experiment)
    yield from sentences.findings(answer)
    shown: list[Figure | Table] = [*exhibits.figures(answer), *exhibits.tables(answer)]
    for exhibit in shaped(shown, answer):
        name = f"{experiment}-{exhibit.name}".replace(".", "-").replace("_", "-")
        yield replace(exhibit, name=name)
