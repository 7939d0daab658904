"""`opgain rtl`: hold the machine ibex against the real core's Verilog."""

import typer

from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.programs import WithArguments
from opgain.cli.text import say

app = typer.Typer(help="Work with Ibex's own Verilog.", no_args_is_help=True)


@app.command(cls=WithArguments)
@takes_a_point
def compare(point: PointOptions) -> None:
    """Check that each instruction retires in the same cycle on the simulator and on the Verilog."""
    from opgain.agreement.retirements import compare_with_rtl
    from opgain.runner.one_run import plan_job, single_point

    found = compare_with_rtl(plan_job(single_point(**point, profile=True), "rtl"))
    for difference in found.differences:
        say(difference)
    if found.differences:
        raise typer.Exit(1)
    say(
        f"All {found.instructions:,} instructions retire in the same cycle on both. "
        f"Region 0 takes {found.cycles:,} cycles."
    )
