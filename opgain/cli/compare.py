"""opgain compare"""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from typing import Annotated

import typer

from opgain.base.errors import RunError
from opgain.base.keys import Value
from opgain.base.watch import InputWatch
from opgain.base.wording import find_name
from opgain.cli import options
from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.profile import FUNCTIONS_SHOWN, short
from opgain.cli.rewriting import show_rewriting
from opgain.cli.run import describe_design
from opgain.cli.text import say, say_json, say_table
from opgain.insight import comparison as comparing
from opgain.insight.comparison import Change
from opgain.insight.energy import EnergyComparison
from opgain.model.accel import parts_of
from opgain.model.columns import EXTENSION_UNUSED, FLAGS, TOO_FAST, UNCHECKED
from opgain.model.energy_keys import CLOCK_GATING, ISOLATE_OPERANDS
from opgain.model.results import OK, Run
from opgain.runner.one_run import measure_point, single_point
from opgain.runner.programs import in_place_of

_ENERGY_ROWS = {
    "core_nanojoules": "core (nJ)",
    "design_nanojoules": "design (nJ)",
    "estimated_nanojoules": "  of which estimated",
    "memory_nanojoules": "memory (nJ)",
    "nanojoules": "total (nJ)",
    "nanojoules_interval": "  95% interval, ±",
    "milliwatts": "average power (mW)",
    "energy_delay": "energy × time (nJ µs)",
}
_COMPARED = _ENERGY_ROWS.keys() - {"estimated_nanojoules", "nanojoules_interval"}
_ASSUMED = {
    "energy_source": "sources",
    CLOCK_GATING.name: "clock gating",
    ISOLATE_OPERANDS.name: "operand isolation",
}


@takes_a_point
def compare(
    point: PointOptions,
    to: Annotated[
        list[str],
        typer.Option(
            "--to",
            metavar="NAME=VALUE",
            help="How the second run differs: a parameter, a machine key, machine or workload.",
        ),
    ],
    backend: options.BackendOption = "builtin",
    region: Annotated[int, typer.Option(metavar="ID", help="The region to compare.")] = 0,
    as_json: options.JsonOption = False,
) -> None:
    """Compare two runs by stall cause, by function and, if it is measured, in energy.

    For example: opgain compare kp --to accel=mulgf
    """
    experiments = [
        single_point(**_changed(point, changes), profile=True)
        for changes in ({}, options.assignments(to))
    ]
    measure = InputWatch().over(measure_point)
    before, after = (measure(replace(one, profiles_lines=False), backend) for one in experiments)
    for which, measured in (("first", before), ("second", after)):
        if measured.status != OK:
            raise RunError(f"The {which} run failed. {measured.status}")
    comparison = comparing.compare(before, after, region)
    # The first run is the baseline, and comparing the two is a check of both answers.
    expected = (
        {UNCHECKED} if parts_of(before.params.get("accel")) else {UNCHECKED, EXTENSION_UNUSED}
    )
    _note("first", before, set(comparison.flags_before) - expected)
    _note("second", after, set(comparison.flags_after) - {UNCHECKED})
    if (before.energy or after.energy) and not comparison.energy:
        say("Note: energy is compared only in region 0, and if both runs measure it.", error=True)
    runs = (("before", before), ("after", after))
    rewritten = {which: one.rewriting for which, one in runs if one.rewriting}
    if as_json:
        reports = {f"rewrite_{which}": one.as_dict() for which, one in rewritten.items()}
        say_json(asdict(comparison) | reports)
        return
    speedup = f", a speed-up of {comparison.speedup:.3f}" if comparison.speedup else ""
    total = comparison.total
    say(f"{' '.join(to)}: from {total.before:,} to {total.after:,} cycles{speedup}")
    if {before.design_kind, after.design_kind} != {"software"}:
        _say_both("design", describe_design(before), describe_design(after))
    if comparison.energy:
        _show_energy(comparison.energy)
    _show("cause", comparison.stalls)
    if len(comparison.activities) > 1:
        _show("activity", comparison.activities)
    _show("function", comparison.functions)
    _show("with callees", comparison.with_callees[:FUNCTIONS_SHOWN])
    _show("instructions", comparison.mix)
    for which, rewriting in rewritten.items():
        show_rewriting(rewriting, f"rewrite, {which}")


def _changed(point: PointOptions, changes: dict[str, str]) -> PointOptions:
    """Before the point is read, so that a change can choose among an experiment file's grids."""
    changed = point | {name: dict(point[name]) for name in ("settings", "params")}
    for name, value in changes.items():
        if find_name(name, ("workload",)):
            changed["workload"] = in_place_of(point["workload"], value, point["extensions"])
        elif find_name(name, ("machine",)):
            changed["machine"] = value
        else:
            table = changed["settings" if "." in name else "params"]
            table[find_name(name, table) or name] = value
    if changes:
        changed["tell"] = lambda note: point["tell"](note, "for the second run, ")
    return changed


def _note(which: str, measured: Run, flags: Collection[str]) -> None:
    for flag in sorted(flags):
        for reason in measured.too_fast if flag == TOO_FAST else [FLAGS[flag]]:
            say(f"Note: in the {which} run, {reason} ({flag}).", error=True)


def _show_energy(energy: EnergyComparison) -> None:
    def row(name: str, heading: str) -> tuple[str, ...]:
        before, after = (figures[name] for figures in (energy.before, energy.after))
        if not (isinstance(before, int | float) and isinstance(after, int | float)):
            return heading, _figure(before), _figure(after), ""
        change = f"{after / before - 1:+.1%}" if before and name in _COMPARED else ""
        return heading, _figure(before), _figure(after), change

    say(energy.verdict)
    say()
    shown = (
        name
        for name in _ENERGY_ROWS
        if name in _COMPARED or energy.before[name] or energy.after[name]
    )
    say_table(("energy", "before", "after", "change"), (row(n, _ENERGY_ROWS[n]) for n in shown))
    for name, heading in _ASSUMED.items():
        _say_both(heading, _figure(energy.before[name]), _figure(energy.after[name]))


def _say_both(heading: str, first: str, second: str) -> None:
    say(f"{heading}: {first}" + f"; then {second}" * (first != second))


def _figure(value: Value | None) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unknown" if value is None else value if isinstance(value, str) else f"{value:,.3f}"


def _show(heading: str, changes: Sequence[Change]) -> None:
    rows = list(changes[:FUNCTIONS_SHOWN])
    if rest := changes[FUNCTIONS_SHOWN:]:
        before, after = sum(one.before for one in rest), sum(one.after for one in rest)
        rows.append(Change(f"({len(rest)} more)", before, after))
    if rows:
        say()
        say_table(
            (heading, "before", "after", "change"),
            ((short(row.name), row.before, row.after, f"{row.difference:+,}") for row in rows),
        )
