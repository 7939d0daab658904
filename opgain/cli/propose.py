"""opgain propose"""

from pathlib import Path
from typing import Annotated

import typer

from opgain.base.keys import Key
from opgain.cli import completion, options
from opgain.cli import programs as program_options
from opgain.cli.opening import say_opening
from opgain.cli.text import say, say_json, say_table
from opgain.propose.limits import Wishes
from opgain.propose.proposal import Proposal
from opgain.propose.proposer import make_proposal
from opgain.propose.report import chapter_of
from opgain.runner.budget import parse_budget
from opgain.runner.one_run import with_inputs
from opgain.runner.programs import read_programs
from opgain.workloads.words import BuildOptions, separate_programs, split_flags

_INSTRUCTIONS = Key("--instructions", "integer", Wishes.instructions, "", 1, 32)


def propose(
    context: typer.Context,
    programs: Annotated[
        list[str],
        typer.Argument(
            help="As for run, but each source or folder that has a main is a program, as is each "
            "benchmark. One program's arguments follow --.",
            metavar="PROGRAM...",
            autocompletion=completion.workloads,
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="DIR",
            help="For the extension, its experiment and the report.",
        ),
    ],
    machine: options.MachineOption = None,
    settings: options.SetOption = None,
    params: options.ParamOption = None,
    instructions: Annotated[
        int, typer.Option("--instructions", metavar="N", help="The most to add.")
    ] = Wishes.instructions,
    budget: Annotated[
        str | None,
        typer.Option("--budget", metavar="GATES", help="The most NAND2 equivalents to add."),
    ] = None,
    memory: Annotated[
        bool | None,
        typer.Option(
            "--memory/--no-memory",
            help="Whether an instruction may load or store. If unset it may, except on the real "
            "Ibex, into which such a one cannot be built.",
            show_default=False,
        ),
    ] = None,
    include: program_options.IncludeOption = None,
    defines: program_options.DefineOption = None,
    libraries: program_options.LibraryOption = None,
    library_folders: program_options.LibraryFolderOption = None,
    cflags: program_options.FlagsOption = None,
    extensions: options.ExtensionOption = None,
    stdin: options.StdinOption = None,
    files: options.FileOption = None,
    stack: options.StackOption = None,
    heap: options.HeapOption = None,
    instruction_limit: options.InstructionLimitOption = None,
    jobs: options.JobsOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace an earlier proposal in that folder.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Find the instructions that would speed programs up, build them and measure them.

    For example: opgain propose main.c -m ibex -o found
    """
    wishes = Wishes(int(_INSTRUCTIONS.parse(instructions)), parse_budget(budget), memory)
    flags = split_flags(cflags or ())
    experiment = read_programs(
        separate_programs(programs, defines or ()),
        BuildOptions(include or (), defines or (), libraries or (), library_folders or (), flags),
        extensions=extensions or (),
        machine=machine,
        settings=options.assignments(settings),
        params=options.assignments(params),
        tell=program_options.Notes(),
        untold=("seed", "accel"),
    ).override(instruction_limit=instruction_limit)
    arguments = program_options.program_arguments(context) or None
    experiment = with_inputs(
        experiment, arguments, options.standard_input(stdin), files, stack, heap
    )
    proposal = make_proposal(
        experiment, output, wishes, jobs=jobs, force=force, tell=lambda text: say(text, error=True)
    )
    chapter = chapter_of(proposal)
    if as_json:
        say_json(proposal.as_dict() | {"findings": chapter.headlines, "details": chapter.details})
    else:
        say_opening(chapter)
        _show(proposal, output)
    for warning in proposal.warnings:
        say(f"Note: {warning}", error=True)


propose.__dict__["command_class"] = program_options.WithArguments


def _show(proposal: Proposal, output: Path) -> None:
    if proposal.steps:
        say_table(
            ("instruction", "latency", "gates"),
            ((one.named.syntax, one.named.latency, round(one.gates)) for one in proposal.steps),
        )
        say()
    say(f"The report is {output / 'report.html'}.")
