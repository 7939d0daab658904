"""opgain run"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from opgain.base.errors import InputError, RunError
from opgain.cli import options
from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.profile import show_profile
from opgain.cli.rewriting import show_rewriting
from opgain.cli.text import say, say_json, say_table, share
from opgain.model.columns import FLAGS
from opgain.model.results import OK, Run
from opgain.runner.one_run import measure_point, single_point
from opgain.runner.plan import describe

WAITS_WORTH_SAYING = 0.05


@takes_a_point
def run(
    point: PointOptions,
    backend: options.BackendOption = "builtin",
    profile: Annotated[
        bool,
        typer.Option("--profile", help="Show cycles by function, line and kind of instruction."),
    ] = False,
    time_limit: options.TimeLimitOption = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Save the files that the run wrote, and its profile.",
        ),
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Run one workload on one machine, and check its answer."""
    experiment = single_point(**point, profile=profile, time_limit=time_limit)
    measured = measure_point(experiment, backend, progress=sys.stderr.isatty())
    if output is not None:
        _save(measured, output)
    if as_json:
        say_json(measured.as_dict())
    else:
        _show_output(measured)
    if measured.status != OK:
        raise RunError(measured.status)
    for name in experiment.columns:
        if name not in ("workload", "machine", *measured.machine) and (
            measured.params.get(name) is None
        ):
            say(f"Note: {name} does not apply to this run, so it changed nothing.", error=True)
    if measured.written and output is None:
        count = len(measured.written)
        say(
            f"Note: the program wrote {count} file{'s' * (count > 1)}, which -o DIR saves.",
            error=True,
        )
    if not as_json:
        changed = {name: measured.machine.get(name) for name in experiment.columns}
        _show_figures(measured, describe(changed))
        if measured.rewriting:
            show_rewriting(measured.rewriting)
        if profile:
            show_profile(measured)
            if names := ", ".join(measured.profile_files):
                say()
                saved = f"{output} has" if output else "-o DIR saves"
                say(f"For speedscope and KCachegrind, {saved} {names}.")


def _save(measured: Run, folder: Path) -> None:
    """The names are the program's choice, so nothing but an earlier profile is replaced."""
    files = {folder / name: content for name, content in measured.files.items()}
    for path, content in files.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path}: exists already; choose another folder with -o.")
    profiles = {folder / name: content for name, content in measured.profile_files.items()}
    for path, content in (profiles | files).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _show_output(measured: Run) -> None:
    """A benchmark's answer is shown with its figures; a user's program speaks for itself."""
    if measured.output:
        return
    for text, stream in ((measured.stdout, sys.stdout), (measured.stderr, sys.stderr)):
        if text:
            print(text.removesuffix("\n"), file=stream, flush=True)
    if measured.stdout and measured.status == OK:
        say()


def _show_figures(measured: Run, settings: str) -> None:
    source = "from the store" if measured.from_store else "just now"
    rows = [
        ("workload", f"{measured.workload} {describe(measured.params)}"),
        ("machine", f"{measured.machine_name} {settings}"),
        ("design", describe_design(measured)),
        ("cycles", measured.cycles),
        ("instructions", measured.instructions),
        ("ipc", measured.ipc),
        ("microseconds", f"{measured.microseconds:,.2f} at {measured.machine['core.mhz']} MHz"),
        *_energy(measured),
        ("code bytes", measured.code_bytes),
        *([("answer", "verified")] if measured.verified else []),
        *((f"  {name}", value) for name, value in measured.output.items()),
        *(("flag", f"{flag}: {FLAGS[flag]}") for flag in measured.flags),
        *(("note", note) for note in _notes(measured)),
        ("simulated", f"by {measured.backend} in {measured.host_seconds:.3f} s, {source}"),
    ]
    say_table((), rows, "<<")
    if len(measured.regions) > 1:
        say()
        say_table(
            ("region", "cycles", "instructions", "entries"),
            (
                (str(number), region.cycles, region.instructions, region.entries)
                for number, region in sorted(measured.regions.items())
            ),
        )


def _energy(measured: Run) -> Iterator[tuple[str, str]]:
    energy, machine = measured.energy, measured.machine
    if energy is None:
        return
    figures = energy.figures(measured.microseconds)
    if energy.total is None:
        yield "nanojoules", "unknown, since a share is"
    else:
        sampled = f" ± {_figure(energy.interval)}" if energy.interval else ""
        yield "nanojoules", _figure(energy.total) + sampled
    shares = (
        (
            "core",
            energy.core,
            energy.core_source,
            f"{energy.why_no_core}; set energy.core_picojoules",
        ),
        ("design", energy.design, energy.design_source, "it has no Verilog and declares no cost"),
    )
    for name, amount, source, reason in shares:
        if source is not None:
            yield (
                f"  {name}",
                f"unknown: {reason}" if amount is None else f"{_figure(amount)} ({source})",
            )
    prices = (machine[f"energy.{verb}_picojoules"] for verb in ("read", "write"))
    counted = "counted, at {:g} pJ to read a word and {:g} to write one".format(*prices)
    yield "  memory", f"{_figure(energy.memory)} ({counted})"
    clock = "gated" if machine["energy.clock_gating"] else "not gated"
    operands = "isolated" if machine["energy.isolate_operands"] else "not isolated"
    yield "  assumed", f"the clock is {clock}, and a unit's operands are {operands}"
    if figures["milliwatts"] is not None:
        yield "milliwatts", _figure(figures["milliwatts"])
        yield "energy-delay", f"{_figure(figures['energy_delay'])} nJ × µs"


def _figure(value: float) -> str:
    """To four digits, or all before the point."""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _notes(measured: Run) -> Iterator[str]:
    yield from measured.too_fast
    yield from (limit.explanation(measured.machine) for limit in measured.limits if limit.slows)
    cycles, waited = measured.cycles, measured.counters.get("waited.extensions", 0)
    if waited > WAITS_WORTH_SAYING * cycles:
        yield (
            f"{share(waited, cycles)} of the cycles wait for an extension's results; scheduling "
            f"the code to hide that could make it at most {cycles / (cycles - waited):.2f}× as fast"
        )


def describe_design(measured: Run) -> str:
    name, kind = measured.design, measured.design_kind
    if kind == "software":
        return "software" if name == kind else f"{name}: software alone"
    if measured.gates is None:
        return f"{name}: {kind}, of unknown cost"
    luts = f" or {measured.fpga['lut_cost']:,} LUTs" if measured.fpga else ""
    return f"{name}: {kind}, {measured.gates:,.0f} gates ({measured.gates_source}){luts}"
