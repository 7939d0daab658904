"""opgain sweep"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from opgain.cli import options
from opgain.cli.opening import say_opening
from opgain.cli.text import plural, say
from opgain.experiment import load_experiment
from opgain.runner.sweep import run_sweep

_LINES_SHOWN = 10


def sweep(
    file: Annotated[Path, typer.Argument(metavar="EXPERIMENT.toml", help="The experiment file.")],
    output: options.OutputOption = None,
    jobs: options.JobsOption = None,
    backend: options.BackendOption = "builtin",
    scheduler: options.SchedulerOption = None,
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    extensions: options.ExtensionOption = None,
    instruction_limit: options.InstructionLimitOption = None,
    time_limit: options.TimeLimitOption = None,
    report: Annotated[
        bool, typer.Option(help="Draw the figures and write report.html, beside tables/.")
    ] = True,
    break_evens: Annotated[
        bool, typer.Option(help="Run the further points that narrow each break-even.")
    ] = True,
    force: options.ForceOption = False,
    budget: options.BudgetOption = None,
    costs: options.CostsOption = None,
) -> None:
    """Run every point of an experiment.

    The output folder is runs/EXPERIMENT unless -o says otherwise.
    """
    experiment = load_experiment(file, extensions=extensions or ()).override(
        machine=machine,
        settings=options.assignments(settings),
        params=options.assignments(params),
        instruction_limit=instruction_limit,
        time_limit=time_limit,
    )
    folder = output or Path("runs", experiment.name)
    done = run_sweep(
        experiment,
        output=folder,
        backend=backend,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        report=report,
        tables=True,
        force=force,
        budget=budget,
        costs=costs,
        break_evens=break_evens,
    )
    say_opening(done.opening)
    _list("Left out as impossible:", done.skipped, folder / "skipped.csv")
    _list("Failed:", done.failures, folder / "results.csv")
    for warning in done.warnings:
        say(f"Note: {warning}", error=True)
    say(
        f"{plural(done.manifest['runs'], 'run')}: {done.simulated:,} simulated, "
        f"{done.stored:,} from the store, {len(done.failures):,} failed."
    )
    if further := done.manifest.get("further", {}).get("runs"):
        say(f"{plural(further, 'further run')} for the break-evens, in {folder / 'further.csv'}.")
    for name in ("results.csv", "report.html"):
        if (folder / name).exists():
            say(str(folder / name))
    raise typer.Exit(done.exit_status)


def _list(heading: str, lines: Sequence[str], table: Path) -> None:
    if lines:
        say(heading, error=True)
    for line in lines[:_LINES_SHOWN]:
        say(f"  {line}", error=True)
    if rest := lines[_LINES_SHOWN:]:
        say(f"  and {len(rest):,} more, in {table}", error=True)
