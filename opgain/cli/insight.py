"""opgain annotate and opgain trace"""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from opgain import insight
from opgain.base.errors import InputError
from opgain.base.wording import shown, suggest
from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.text import say, say_table
from opgain.model.location import NO_LINES

FUNCTIONS_SHOWN = 3

RegionOption = Annotated[int, typer.Option("--region", help="The region to look at.", min=0)]


@takes_a_point
def annotate(
    point: PointOptions,
    region: RegionOption = 0,
    functions: Annotated[
        list[str] | None,
        typer.Option("--function", "-f", help="A function to show; else the three costliest."),
    ] = None,
) -> None:
    """Show disassembly with each instruction's cycles and stall causes."""
    by_function: dict[str, list[insight.AnnotatedInstruction]] = defaultdict(list)
    for instruction in insight.annotate(**point, region=region):
        by_function[instruction.function].append(instruction)
    cycles = {name: sum(each.cycles for each in listed) for name, listed in by_function.items()}
    chosen = [name for wanted in functions or () for name in _meant(wanted, cycles, region)]
    total = sum(cycles.values())
    for name in chosen or sorted(cycles, key=lambda each: -cycles[each])[:FUNCTIONS_SHOWN]:
        say(f"{name}: {cycles[name]:,.0f} cycles, {cycles[name] / total:.1%} of region {region}")
        lines = list(map(_line, by_function[name]))
        rows = [
            (*_row(instruction), "" if line == before else line)
            for instruction, line, before in zip(
                by_function[name], lines, ["", *lines], strict=False
            )
        ]
        say_table(
            ("address", "instruction", "runs", "cycles", "per run", "stalls per run", "line"),
            rows,
            "<<>>><<",
        )
        say()
    if not any(one.locations[0].file for listed in by_function.values() for one in listed):
        say(NO_LINES)


def _meant(wanted: str, names: Collection[str], region: int) -> list[str]:
    """`f` also stands for `f(int)` and `f (a.c)`."""
    from opgain.targets.names import demangled  # slow to import

    whole = demangled(wanted)
    found = [
        name for name in names if name == whole or name.startswith((f"{whole}(", f"{whole} ("))
    ]
    if not found:
        advice = suggest(wanted, names) or " `opgain run --profile` lists those that did."
        raise InputError(f"No function {shown(wanted)} ran in region {region}.{advice}")
    return found


def _line(instruction: insight.AnnotatedInstruction) -> str:
    """With the line of the function itself, for code that was inlined there."""
    inner, outer = instruction.locations[0], instruction.locations[-1]
    return inner.place if inner is outer else f"{inner.place} from {outer.place}"


def _row(instruction: insight.AnnotatedInstruction) -> tuple[object, ...]:
    stalls = (
        f"{cause} {cycles / instruction.runs:.2f}"
        for cause, cycles in instruction.causes.items()
        if cause != "base" and cycles / instruction.runs >= 0.005
    )
    return (
        f"{instruction.address:08x}",
        instruction.text,
        instruction.runs,
        round(instruction.cycles),
        f"{instruction.cycles / instruction.runs:.2f}",
        ", ".join(stalls),
    )


@takes_a_point
def trace(
    point: PointOptions,
    region: RegionOption = 0,
    skip: Annotated[int, typer.Option(help="Instructions of the region before the window.")] = 0,
    count: Annotated[int, typer.Option(help="Instructions in the window.")] = 1000,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write; else standard output.")
    ] = None,
) -> None:
    """Write a window of the pipeline in the Kanata format, for the Konata viewer."""
    if output is not None and output.is_file():
        with output.open("rb") as existing:
            if not b"Kanata".startswith(existing.read(6)):
                raise InputError(f"{output} exists and is no trace; choose another name with -o.")
    text = insight.trace(**point, region=region, skip=skip, count=count)
    if output is None:
        say(text.removesuffix("\n"))
        return
    try:
        output.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from None
    say(f"Wrote {output}.")
