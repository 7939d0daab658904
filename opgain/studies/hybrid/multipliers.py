"""Tables 1 and 2: the multipliers, and what the hybrid one does to a ladder step."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Figure, Finding, Table
from opgain_analysis.wording import listed

from opgain.curves.designs.device_keys import DeviceKeys
from opgain.curves.designs.hybrid.bill import normal_multipliers
from opgain.curves.designs.scheduled import device_strategy
from opgain.schedule import Schedule
from opgain.schedule.gantt import gantt_chart
from opgain.schedule.result import describe
from opgain.studies.base import Item, Measurement, MissingError, Results
from opgain.studies.device_runs import curve_of
from opgain.studies.hybrid.designs import Designs, designs
from opgain.studies.tables import between, deviation, paper

_STEP = "step_after_step"
_EXECUTED = {"PIPO": "multiplier1", "hybrid": "hybrid1"}
_SIZES = ["Multiplier", "Digit size", "Cycles", "Executed", "AND", "XOR", "Registers"]


def sizes(results: Results) -> Iterator[Item]:
    by_size = {
        (curve_of(run).field.m, DeviceKeys("hybrid", run).integer("digit")): run
        for run in designs(results).points.values()
    }
    rows = []
    for (m, digit), run in by_size.items():
        for width in (digit, 2 * digit):
            for name, size in normal_multipliers(m, width).items():
                unit = _EXECUTED.get(name) if width == digit else None
                started = run.get(f"device.hybrid.started.{unit}")
                each = int(run[f"device.hybrid.unit.{unit}"]) / int(started) if started else None
                if width == digit or name != "hybrid":
                    rows.append((m, digit, name, width, size.cycles, each, *size[1:]))
    yield Table(
        "hybrid-table1",
        "Table 1: digit-level multipliers",
        "The paper's formulas at its digit sizes d and at 2d; P and S stand for parallel and "
        "serial input and output. Executed is the cycles of arithmetic that the device's own unit "
        "took for a product.",
        pd.DataFrame(rows, columns=["m", "d", *_SIZES]),
    )


def _step_schedule(runs: Designs, design: str) -> Schedule:
    """The routine for a bit of 0, from the microcode that the run executed."""
    firmware = runs.firmware[design]
    ladder = next(phase for phase in firmware.microcode.phases if phase.name == "ladder")
    routine = firmware.microcode.routines[ladder.name][0]
    strategy = device_strategy(DeviceKeys("hybrid", runs.points[design]))
    return describe(ladder.bodies[0], routine.graph, routine.slots, firmware.datapath, strategy)


def _steps(runs: Designs, kind: str) -> pd.DataFrame:
    schedules = (_step_schedule(runs, design) for design in runs.ids)
    products = [sum(op.operation.startswith("mul") for op in one.operations) for one in schedules]
    single, hybrid = runs.units("multiplier"), runs.units("hybrid")
    rounds, steps = runs.per_span(_STEP, "rounds"), runs.counter(f"span.{_STEP}.count") + 1
    return runs.table(
        {
            "Single": single,
            "Hybrid": hybrid,
            "Products": products,
            "Rounds": rounds,
            "Use (%)": (100 / (rounds * (single + hybrid)) * products).round(1),
            "Paper's use (%)": paper("hybrid.use." + runs.families + f".{kind}"),
            "Cycles a step": runs.counter("phase.ladder") / steps,
        }
    )


def _both_forms(results: Results) -> tuple[Designs, Designs]:
    """The designs that ran without hybrid multipliers and with them."""
    single, hybrid = designs(results, "single"), designs(results)
    ids = hybrid.ids[hybrid.units("hybrid").gt(0) & single.units("hybrid").eq(0)]
    if ids.empty:
        raise MissingError("no design has run both with and without hybrid multipliers")
    return Designs(single.rows.loc[ids]), Designs(hybrid.rows.loc[ids])


def rounds(results: Results) -> Iterator[Item]:
    single, hybrid = _both_forms(results)
    before, after = _steps(single, "single"), _steps(hybrid, "hybrid")
    yield Table(
        "hybrid-table2",
        "Table 2: a ladder step without and with hybrid multipliers",
        "Rounds are the most products that the device ran one after another in a step. Use is the "
        "products divided by rounds times multipliers.",
        pd.concat([before, after]).loc[hybrid.ids],
    )
    said = []
    for family in hybrid.families.unique():
        without, with_them = (
            one["Rounds"][hybrid.families == family].max() for one in (before, after)
        )
        said.append(f"from {without:.3g} to {with_them:.3g} on {family.title()} curves")
        cause = "The scheduler left a product waiting for a multiplier."
        note = f"{without:.3g} without hybrid multipliers."
        yield Measurement(f"hybrid.{family}.rounds", with_them, note, cause)
    change = between(deviation(hybrid.counter("phase.ladder"), single.counter("phase.ladder")))
    yield Finding(
        f"Hybrid-double multipliers take a ladder step's rounds {listed(said)}. The ladder's "
        f"cycles change by {change}, against the paper's third, which counts rounds of products "
        "alone.",
        brief=f"Hybrid-double multipliers change the ladder's cycles by {change}.",
    )


def gantt(results: Results) -> Iterator[Item]:
    single, hybrid = _both_forms(results)
    chart, data = gantt_chart(
        {
            f"{family.title()}, {word} hybrid multipliers": _step_schedule(runs, str(design))
            for design, family in hybrid.families.drop_duplicates().items()
            for runs, word in ((single, "without"), (hybrid, "with"))
        }
    )
    caption = "The step that the device executes, in the first design of each family."
    yield Figure("hybrid-gantt", "One step of the ladder", caption, data, chart)
