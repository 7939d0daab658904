"""Where the study's energies come from: the records, unless the user has them measured anew."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from opgain_analysis.answer.answer import Answer
from opgain_analysis.content import Figure, Finding, Table, remarked
from opgain_analysis.energy_findings import assumptions

from opgain.base.keys import Value
from opgain.model.energy_keys import MEASURE
from opgain.studies.base import MissingError, Question, Results
from opgain.studies.recorded_energy import recorded


def _is_recorded(question: Question) -> bool:
    return replace(question, budget=None, extensions=()) == Question()


def is_answerable(question: Question) -> bool:
    asked: Value = question.settings.get(MEASURE.name, False)
    return _is_recorded(question) or bool(MEASURE.parse(asked))


@cache
def _recorded_answer(experiment: str) -> Answer:
    return Answer(recorded(experiment))


def answer_of(results: Results, experiment: str) -> Answer:
    """In time, of runs that have their energy too."""
    live = results.answer(experiment)
    if live.sweep.has_energy:
        return live
    if not _is_recorded(results.question):
        raise MissingError(
            f"energy is recorded only for the study as shipped; add -s {MEASURE.name}=true"
        )
    return _recorded_answer(experiment)


def drift(results: Results, experiment: str) -> Iterator[Finding]:
    """Another compiler makes other programs than those whose energy is recorded."""
    sweep, live = answer_of(results, experiment).sweep, results.answer(experiment).sweep
    if list(sweep.results["cycles"]) != list(live.results["cycles"]):
        yield Finding(
            f"The runs of {experiment} take other cycles here than when their energy was recorded, "
            f"with {sweep.manifest['compiler']}. The study shows the recorded runs; add "
            f"-s {MEASURE.name}=true to measure yours.",
            brief=f"The energies of {experiment} are of recorded runs, whose cycles are not yours.",
        )


def as_part_of(experiment: str, answer: Answer, exhibit: Figure | Table) -> Figure | Table:
    """Under a name such as `energy-kp-shares`, with what its energies assume."""
    return replace(
        remarked(exhibit, assumptions(answer.sweep)),
        name=f"{experiment}-{exhibit.name.removeprefix('energy-')}".replace(".", "-"),
    )
