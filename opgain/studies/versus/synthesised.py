"""Decides where `versus` uses synthesis: wherever that needs no tool, or the user asks for it."""

from collections.abc import Sequence
from dataclasses import replace

from opgain.base.errors import InputError
from opgain.experiment import Experiment
from opgain.model.design_keys import SYNTHESIS, SYNTHESISED_GATES
from opgain.plugins.model import Extension
from opgain.studies.base import Question, Study
from opgain.studies.conduct import apply_question, shipped_experiment
from opgain.studies.recorded_synthesis import is_recorded
from opgain.studies.versus import papers
from opgain.studies.versus.experiments import PROGRAM, load


def clocks_of(family: str) -> str:
    return f"versus-{family}-clocks"


def uses_synthesis(family: str, question: Question) -> bool:
    settings = question.settings
    if family == PROGRAM:
        return False
    if SYNTHESISED_GATES.name in settings:
        return bool(SYNTHESISED_GATES.parse(settings[SYNTHESISED_GATES.name]))
    if SYNTHESIS in settings.values() or any(key.startswith("synthesis.") for key in settings):
        return True
    if question.costs:
        return False  # the user's prices of cells would give way to the library's
    if not (settings or question.params or question.machine):
        return True
    study = Study("versus", "", "", (), (), load=lambda *asked: load_priced((family,), *asked))
    names = (f"versus-{family}-main", clocks_of(family))
    try:
        return all(is_recorded(_shipped_only(apply_question(n, question, study))) for n in names)
    except InputError:
        return False  # the study itself will say what is wrong


def _shipped_only(experiment: Experiment) -> Experiment:
    """Whoever brings Verilog has the tools."""
    own = {entry.name for plugin in experiment.plugins.added for entry in plugin.suite}
    return replace(
        experiment, grids=tuple(g for g in experiment.grids if own.isdisjoint(g["accel"]))
    )


def further_experiments(priced: Sequence[str], question: Question) -> list[str]:
    """A clock of the user's is no design's own, and the papers' designs take no other values."""
    has_own_clocks = question.settings.get("coprocessor.mhz", SYNTHESIS) == SYNTHESIS
    is_plain = not (question.settings or question.params or question.machine)
    names = [clocks_of(family) for family in priced if has_own_clocks]
    return names + [papers.EXPERIMENT] * bool(priced and is_plain)


def load_priced(families: Sequence[str], name: str, question: Question) -> Experiment:
    """The designs of these families are priced by synthesis."""
    family = name.split("-")[1]
    if name == clocks_of(family):
        return _with_own_verilog(shipped_experiment(name, question.extensions))
    if name == papers.EXPERIMENT:
        return shipped_experiment(name, question.extensions)
    experiment = load(name, question)
    if family not in families:
        return experiment
    return experiment.override(settings={SYNTHESISED_GATES.name: True})


def _with_own_verilog(experiment: Experiment) -> Experiment:
    grids = list(experiment.grids)
    for plugin in experiment.plugins.added:
        units = plugin.units if isinstance(plugin, Extension) else ()
        latencies = {f"units.{unit.name}.latency": (SYNTHESIS,) for unit in units}
        if plugin.verilog and plugin.suite:
            grids.append(
                {**grids[0], **latencies, "accel": tuple(one.name for one in plugin.suite)}
            )
    return replace(experiment, grids=tuple(grids))
