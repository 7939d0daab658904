"""What any sweep with a baseline answers, as a part of a study."""

from collections.abc import Iterator
from dataclasses import replace

from opgain_analysis.answer import exhibits, sentences
from opgain_analysis.content import Figure, Table

from opgain.studies.base import Item, Results


def answer_items(results: Results, experiment: str) -> Iterator[Item]:
    """Its findings, and its figures and tables under names such as `EXPERIMENT-pareto`."""
    answer = results.answer(experiment)
    yield from sentences.findings(answer)
    shown: list[Figure | Table] = [*exhibits.figures(answer), *exhibits.tables(answer)]
    for exhibit in shown:
        name = f"{experiment}-{exhibit.name}".replace(".", "-").replace("_", "-")
        yield replace(exhibit, name=name, caption=f"{exhibit.caption} Runs {answer.sweep.setting}.")
