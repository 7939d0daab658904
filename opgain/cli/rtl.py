"""`opgain rtl`: hold the machine ibex against the real core's Verilog."""

import typer

from opgain.cli import options
from opgain.cli.text import say

app = typer.Typer(help="Work with Ibex's own Verilog.", no_args_is_help=True)


@app.command()
def compare(
    workload: options.WorkloadArgument,
    args: options.ProgramArguments = None,
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    extensions: options.ExtensionOption = None,
    stdin: options.StdinOption = None,
    files: options.FileOption = None,
    stack: options.StackOption = None,
    heap: options.HeapOption = None,
    instruction_limit: options.InstructionLimitOption = None,
) -> None:
    """Run on both back ends, and check that every instruction retires in the same cycle."""
    from opgain.agreement.retirements import compare_with_rtl
    from opgain.runner.one_run import plan_job, single_point

    point = single_point(
        workload,
        machine=machine,
        settings=options.assignments(settings),
        params=options.assignments(params),
        extensions=extensions or (),
        args=args or None,
        stdin=options.standard_input(stdin),
        files=files,
        stack=stack,
        heap=heap,
        profile=True,
        instruction_limit=instruction_limit,
    )
    found = compare_with_rtl(plan_job(point, "rtl"))
    for difference in found.differences:
        say(difference)
    if found.differences:
        raise typer.Exit(1)
    say(
        f"All {found.instructions:,} instructions retire in the same cycle on both. "
        f"Region 0 takes {found.cycles:,} cycles."
    )
