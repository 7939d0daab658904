"""The energy of two runs side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

from opgain.base.keys import Value
from opgain.model.energy import Energy
from opgain.model.energy_keys import CLOCK_GATING, ISOLATE_OPERANDS
from opgain.model.results import Run

_Figures = Mapping[str, Value | None]


@dataclass(frozen=True)
class EnergyComparison:
    before: _Figures
    """The columns of energy, and the keys for clock gating and operand isolation."""
    after: _Figures
    gain: float | None
    """The energy before over the energy after. None if a total lacks a share."""
    energy_delay_gain: float | None
    is_sure: bool
    """Whether it is known which run takes less, whatever the errors of the two."""
    verdict: str


def compare_energy(before: Run, after: Run) -> EnergyComparison | None:
    """None unless both runs measured it."""
    if before.energy is None or after.energy is None:
        return None
    # They load pandas, which a comparison in time alone does not wait for.
    from opgain_analysis.answer.doubts import Score, close_calls, doubt_of
    from opgain_analysis.answer.margins import Margin
    from opgain_analysis.tables import ESTIMATED_CLOCK
    from opgain_analysis.wording import joules

    first, second = figures = _figures(before), _figures(after)
    if not (before.nanojoules and after.nanojoules and after.microseconds):
        verdict = f"The energies are not compared, since {_obstacle(before.energy, after.energy)}."
        return EnergyComparison(*figures, None, None, False, verdict)
    scores = [
        Score(
            f"the {which} run",
            total,
            Margin.of({**own, "design_kind": run.design_kind}),
            ESTIMATED_CLOCK in run.flags,
        )
        for which, run, total, own in (
            ("first", before, before.nanojoules, first),
            ("second", after, after.nanojoules, second),
        )
    ]
    doubt = doubt_of(close_calls(scores[:1], scores[1:]))
    gain = before.nanojoules / after.nanojoules
    return EnergyComparison(
        *figures,
        gain,
        gain * before.microseconds / after.microseconds,
        not doubt,
        f"From {joules(before.nanojoules)} to {joules(after.nanojoules)}, an energy gain of "
        f"{gain:.3f}.{doubt}",
    )


def _obstacle(*energies: Energy) -> str:
    if any(energy.core is None for energy in energies):
        return "the core's share is unknown; set energy.core_picojoules, or use the machine ibex"
    if any(energy.design is None for energy in energies):
        return "the design's share is unknown; give it Verilog or a cost"
    return "a total is zero"


def _figures(run: Run) -> _Figures:
    assert run.energy is not None
    assumed = {key.name: run.machine[key.name] for key in (CLOCK_GATING, ISOLATE_OPERANDS)}
    return {**run.energy.figures(run.microseconds), **assumed}
