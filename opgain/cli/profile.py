"""The tables of opgain run --profile"""

from collections.abc import Iterator

from opgain.base.wording import listed
from opgain.cli.text import say, say_table, share
from opgain.model.location import NO_LINES
from opgain.model.results import Run

FUNCTIONS_SHOWN = 25
LINES_SHOWN = 15
_LONGEST_NAME = 60


def short(name: str) -> str:
    """A C++ name can fill several lines."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def show_profile(measured: Run) -> None:
    total = measured.cycles
    for heading, cycles in (("cause", measured.stalls()), ("activity", measured.activities())):
        if len(cycles) > 1:
            say()
            say_table(
                (heading, "cycles", "share"),
                ((name, count, share(count, total)) for name, count in cycles.items() if count),
            )
    _show_functions(measured)
    _show_callers(measured)
    _show_lines(measured)
    if mix := measured.mix():
        say()
        say_table(
            ("kind", "instructions", "share", "cycles", "share"),
            (
                (kind, count, share(count, measured.instructions), spent, share(spent, total))
                for kind, count, spent in mix
            ),
        )
    if operations := {name: count for name, count in measured.operations().items() if count}:
        say()
        say_table(("operation", "count"), operations.items())
    if total and (lacking := list(_lacking(measured))):
        say()
        say(f"Note: the back end {measured.backend} gives no {listed(lacking)}.")


def _lacking(measured: Run) -> Iterator[str]:
    if not measured.stacks():
        yield "call stacks"
    if not measured.mix():
        yield "mix of instructions"
    if not measured.region().profile.instructions:
        yield "source lines"


def _show_functions(measured: Run) -> None:
    functions = measured.functions()
    rows = [
        (short(cost.name), measured.activity(cost.name), cost.cycles, cost.instructions, cost.calls)
        for cost in functions[:FUNCTIONS_SHOWN]
    ]
    if rest := functions[FUNCTIONS_SHOWN:]:
        rows.append(
            (
                f"({len(rest)} more)",
                "",
                sum(cost.cycles for cost in rest),
                sum(cost.instructions for cost in rest),
                sum(cost.calls for cost in rest),
            )
        )
    say()
    say_table(
        ("function", "activity", "own cycles", "share", "instructions", "calls"),
        ((*row[:3], share(row[2], measured.cycles), *row[3:]) for row in rows),
        "<<",
    )


def _show_callers(measured: Run) -> None:
    own = {cost.name: cost.cycles for cost in measured.functions()}
    # Those that merely lead to the region say nothing.
    rows = [
        (short(name), cycles, share(cycles, measured.cycles), own[name])
        for name, cycles in measured.with_callees().items()
        if name in own
    ]
    if rows:
        say()
        say_table(("function", "with callees", "share", "own cycles"), rows[:FUNCTIONS_SHOWN])


def _show_lines(measured: Run) -> None:
    lines = measured.lines()
    rows = [
        (
            f"{one.file}:{one.line}" if one.file else "(no line)",
            f"{short(one.inlined)} in {short(one.function)}"
            if one.inlined
            else short(one.function),
            one.cycles,
            one.instructions,
        )
        for one in lines[:LINES_SHOWN]
    ]
    if rest := lines[LINES_SHOWN:]:
        sums = sum(one.cycles for one in rest), sum(one.instructions for one in rest)
        rows.append((f"({len(rest)} more)", "", *sums))
    if any(one.file for one in lines):
        say()
        say_table(
            ("line", "function", "own cycles", "share", "instructions"),
            ((*row[:3], share(row[2], measured.cycles), row[3]) for row in rows),
            "<<",
        )
    if measured.has_lines is False:
        say()
        say(NO_LINES)
