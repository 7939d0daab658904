"""opgain report"""

from pathlib import Path
from typing import Annotated

import typer
from opgain_analysis import Plot, ReportError, build_report

from opgain.base.errors import InputError
from opgain.cli import options
from opgain.cli.text import say
from opgain.runner.budget import parse_budget


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An output folder.")],
    x: Annotated[
        str | None, typer.Option("--x", metavar="COLUMN", help="What runs along the x axis.")
    ] = None,
    y: Annotated[
        str | None, typer.Option("--y", metavar="COLUMN", help="What to plot, such as ipc.")
    ] = None,
    colour: Annotated[
        str | None,
        typer.Option("--colour", "--color", metavar="COLUMN", help="What the colours tell apart."),
    ] = None,
    facets: Annotated[
        list[str] | None,
        typer.Option(
            "--facet", metavar="COLUMN", help="Panels across; a second time, panels down."
        ),
    ] = None,
    kind: Annotated[str | None, typer.Option(metavar="bar|line", help="The kind of plot.")] = None,
    budget: options.BudgetOption = None,
) -> None:
    """Draw the figures and write report.html from an output folder. Nothing is simulated."""
    plot = Plot(x, y, colour, tuple(facets or ()), kind)
    try:
        say(str(build_report(folder, None if plot == Plot() else plot, parse_budget(budget))))
    except ReportError as error:
        raise InputError(str(error)) from None
