"""Keeps rewriting from changing which branches stall fetch.

A branch to a long instruction that straddles two words takes a further cycle. Were all code after
a rewritten block to move by half a word, that would hide a small gain, or pass for one.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from opgain.rewrite.checking import Code
from opgain.rewrite.placing import Plan
from opgain.rewrite.steps import Function, Step
from opgain.rewrite.writing import Draft, step_of
from opgain.targets.dialect import Dialect

_WORD = 4
_LABEL = re.compile(r"\S+:$")


@dataclass(frozen=True)
class Stretch:
    """The code up to a place that a branch leads to, or up to a function's end."""

    changes_parity: bool
    """Whether it has grown or shrunk by half a word."""
    short_line: int | None
    """An instruction in it that could be written in its long form."""
    gap: int | None
    """A line before which a filler would never run, or only on the way into a loop."""
    gap_is_free: bool
    head: int
    """The line of the instruction at that place."""
    rule: Literal["anywhere", "unmoved", "aligned"]
    """The last is for a long instruction that has taken the place of a short one."""
    gone: tuple["Gone", ...] = ()


class Gone(NamedTuple):
    """Steps that a block has lost, and that the linker may have made shorter than `size`."""

    blank: int
    """An empty line in their place."""
    text: str
    size: int


def aligned(
    lines: Sequence[str], stretches: Sequence[Stretch], odd: Collection[int], dialect: Dialect
) -> list[str]:
    """`odd` has the heads that lie in the middle of a word if nothing moves."""
    lines, moved = list(lines), False
    open_ones: list[Stretch] = []
    for stretch in stretches:
        moved ^= stretch.changes_parity
        open_ones.append(stretch)
        if stretch.rule == "anywhere":
            continue
        if moved != (stretch.rule == "aligned" and stretch.head in odd):
            moved ^= _lengthen(lines, open_ones[::-1], dialect)
        open_ones = []
    return lines


def _lengthen(lines: list[str], stretches: Sequence[Stretch], dialect: Dialect) -> bool:
    gap = next((one.gap for one in stretches if one.gap_is_free), None)
    shorts = (one.short_line for one in stretches if one.short_line is not None)
    for line in shorts if gap is None or dialect.filler is None else ():
        if wide := dialect.widened(lines[line].partition(dialect.comment)[0].strip()):
            lines[line] = f"\t{wide}"
            return True
    gap = stretches[0].gap if gap is None else gap
    if gap is None or dialect.filler is None:
        return False
    lines[gap] = f"\t{dialect.filler}\n{lines[gap]}"
    return True


def stretches_of(
    plans: Sequence[Plan], codes: Sequence[Sequence[Code]], draft: Draft
) -> list[Stretch]:
    """`codes` has, for each plan, what the assembler made of each item."""
    spans = iter(draft.spans)
    rewritten = {
        plan.block.steps[0]: (
            plan,
            [
                (step_of(item), code, next(spans)[0])
                for item, code in zip(plan.items, own, strict=True)
            ],
        )
        for plan, own in zip(plans, codes, strict=True)
    }
    changed = dict.fromkeys(plan.block.function for plan in plans)
    return [one for function in changed for one in _stretches(function, rewritten, draft)]


_Line = tuple[Step | None, Code, int]


def _is_short(line: _Line) -> bool:
    step, code, _ = line
    is_plain = step is None or not (step.arms or step.by_hand)
    return is_plain and code is not None and len(code) == 1 and code[0].size < _WORD


def _stretches(
    function: Function, rewritten: dict[Step, tuple[Plan, list[_Line]]], draft: Draft
) -> Iterator[Stretch]:
    dialect = function.listing.dialect
    targets = {one for step in function.steps for one in step.jumps_to}
    loops = {one for step in function.steps for one in step.jumps_to if one.line <= step.line}
    growth, short, end = 0, None, 0
    gone: tuple[Gone, ...] = ()
    previous: Step | None = None
    for step in function.steps:
        plan, lines = rewritten.get(step, (None, []))
        if plan is None and step.number in draft.moved:
            lines = [(step, step.code, draft.moved[step.number])]
        returns_here = previous is not None and any(one.calls for one in previous.code)
        is_free = previous is None or not previous.falls_through
        if lines and (step in targets or is_free or returns_here or (previous and previous.arms)):
            was_short = bool(step.code) and step.code[0].size < _WORD
            is_short = bool(code := lines[0][1]) and code is not None and code[0].size < _WORD
            head = lines[0][2]
            has_gap = is_free or (step in loops and not returns_here)
            gap = _before_labels(draft.lines, head, dialect) if has_gap else None
            rule: Literal["anywhere", "unmoved", "aligned"]
            rule = "anywhere" if is_short else "aligned" if was_short else "unmoved"
            is_free &= gap is not None
            yield Stretch(growth % _WORD != 0, short, gap, is_free, head, rule, gone)
            growth, short, gone, rest = 0, None, (), lines[1:]
        else:
            rest = lines
        short = next((line[2] for line in reversed(rest) if _is_short(line)), short)
        if plan is not None:
            kept = {one for one, _, _ in lines if one is not None and one.arms}
            growth -= sum(one.size for one in plan.block.steps if one not in kept)
            growth += sum(it.size for one, code, _ in lines if one not in kept for it in code or ())
            gone += _gone(plan, draft)
        elif lines:
            end = lines[0][2] + step.end - step.line
        previous = step
    is_free = previous is not None and not previous.falls_through
    gap = end if is_free else None
    yield Stretch(growth % _WORD != 0, short, gap, is_free, end, "unmoved", gone)


def _gone(plan: Plan, draft: Draft) -> tuple[Gone, ...]:
    kept, steps = {step_of(item) for item in plan.items}, plan.block.steps
    lost = [step for step in steps if step.relocated and not step.arms and step not in kept]
    if not (lost and plan.block.function.listing.dialect.linker_shortens):
        return ()
    text = "\n".join(f"\t{step.text}" for step in lost)
    return (Gone(draft.blanks[steps[0]], text, sum(step.size for step in lost)),)


def _before_labels(lines: Sequence[str], head: int, dialect: Dialect) -> int | None:
    first = None
    notes = (dialect.comment, ".loc", ".file", *dialect.unwinding)
    for at in reversed(range(head)):
        if _LABEL.match(lines[at]):
            first = at
        elif not lines[at].lstrip().startswith(notes):
            break
    return first
