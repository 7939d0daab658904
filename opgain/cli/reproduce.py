"""opgain reproduce"""

from typing import Annotated

import typer

from opgain.cli import options
from opgain.cli.opening import say_opening
from opgain.cli.text import plural, say
from opgain.studies import STUDIES

_FAILURES_SHOWN = 10


def reproduce(
    studies: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY]...",
            help=f"Any of {', '.join(STUDIES)}; all if none is named.",
            autocompletion=lambda: list(STUDIES),
        ),
    ] = None,
    output: options.OutputOption = None,
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    budget: options.BudgetOption = None,
    costs: options.CostsOption = None,
    extensions: options.ExtensionOption = None,
    backend: options.BackendOption = "builtin",
    jobs: options.JobsOption = None,
    scheduler: options.SchedulerOption = None,
    force: options.ForceOption = False,
) -> None:
    """Run the studies, into runs/reproduce or runs/STUDY unless -o says otherwise.

    -m, -s and -p (also -p workload=NAME) replace what an experiment holds fixed.
    """
    from opgain.reproduction import reproduce as run_studies

    done = run_studies(
        studies or (),
        output=output,
        machine=machine,
        settings=options.assignments(settings),
        params=options.assignments(params),
        backend=backend,
        budget=budget,
        costs=costs,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        force=force,
        extensions=extensions or (),
    )
    for chapter in done.openings:
        say(f"{chapter.title}\n")
        say_opening(chapter)
    for line in (*done.warnings, *done.failures[:_FAILURES_SHOWN]):
        say(f"Note: {line}", error=True)
    say(
        f"{plural(len(done.results), 'run')}: {done.simulated:,} simulated, "
        f"{done.stored:,} from the store, {len(done.failures):,} failed."
    )
    if not done.claims.empty:
        verdicts = done.claims["verdict"].fillna("not measured").value_counts()
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
        counts = counts.replace("agrees", "agreeing").replace("differs", "differing")
        say(f"{plural(len(done.claims), 'claim')}: {counts}.")
    say(str(done.report))
    raise typer.Exit(done.exit_status)
