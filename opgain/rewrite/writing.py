"""Writes plans into their file's assembly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from opgain.rewrite.image import Span
from opgain.rewrite.matching import Match
from opgain.rewrite.placing import Plan
from opgain.rewrite.registers import Assigned, Copy
from opgain.rewrite.repertoire import line_of
from opgain.rewrite.steps import Listing, Step
from opgain.rewrite.values import Operation
from opgain.targets.dialect import Dialect


def step_of(item: Assigned | Copy) -> Step | None:
    """The compiler's step that it is, if any."""
    what = item.task.what if isinstance(item, Assigned) else None
    return what.step if isinstance(what, Operation) else None


def last_step_of(match: Match) -> Step:
    """Its place in the source is that of this step."""
    makers = (value.maker for value in match.results if value.maker)
    return max(makers, key=lambda maker: maker.number).step


def operands_of(item: Assigned, dialect: Dialect) -> dict[str, int]:
    """Of a match. An operand that does not matter is zero, or a register that does not change."""
    match = item.task.what
    assert isinstance(match, Match)
    given = item.reads | item.writes | match.immediates
    unchanged = (place for place in item.reads.values() if place not in item.writes.values())
    others = dialect.names.keys() - dialect.reserved - set(item.writes.values())
    idle = next(unchanged, min(others)) if dialect.zero is None else dialect.zero
    return {
        name: given.get(name, 0 if match.instruction.is_immediate(name) else idle)
        for name in match.instruction.operands
    }


def renaming_of(item: Assigned) -> tuple[dict[int, int], dict[int, int]]:
    """Of an operation: its new registers, by those that it read and wrote."""
    reads, writes = (
        {old: new for old, new in side.items() if isinstance(old, int)}
        for side in (item.reads, item.writes)
    )
    return reads, writes


@dataclass
class Draft:
    """A file with some blocks rewritten."""

    lines: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    """The lines of each item of each plan."""
    moved: dict[int, int] = field(default_factory=dict)
    """For each step outside the plans, by its number, where its line has gone."""
    blanks: dict[Step, int] = field(default_factory=dict)
    """For each plan, by its block's first step, an empty line after it."""


def draft_of(listing: Listing, plans: Sequence[Plan]) -> Draft:
    """The plans are in the file's order."""
    draft, done = Draft(), 0
    starts = {step.line: step.number for function in listing.functions for step in function.steps}
    current: str | None = None

    def carry_on(end: int) -> None:
        nonlocal current
        for at in range(done, end):
            if at in starts:
                draft.moved[starts[at]] = len(draft.lines)
            current = _location(listing.lines[at]) or current
            draft.lines.append(listing.lines[at])

    for plan in plans:
        steps = plan.block.steps
        carry_on(steps[0].line)
        current = _Writer(listing, plan, draft, current).write()
        draft.blanks[steps[0]] = len(draft.lines)
        draft.lines.append("")
        done = steps[-1].end
    carry_on(len(listing.lines))
    return draft


def _location(line: str) -> str | None:
    """The file, line and column that a directive gives the code after it."""
    return " ".join(line.split()[1:4]) if line.startswith("\t.loc ") else None


class _Writer:
    """Labels and lines for the debugger stay in their order, and each step keeps its location."""

    def __init__(self, listing: Listing, plan: Plan, draft: Draft, location: str | None) -> None:
        self._listing, self._plan, self._draft, self._current = listing, plan, draft, location
        self._dialect = dialect = listing.dialect
        kept = {step_of(item) for item in plan.items}
        self._notes: list[tuple[int, str]] = []
        self._locations: dict[Step, str | None] = {}
        at = plan.block.steps[0].line
        for step in plan.block.steps:
            for number in range(at, step.end):
                line = listing.lines[number]
                if number == step.line:
                    self._locations[step] = location
                location = _location(line) or location
                is_note = line.lstrip().startswith(".") and not line.startswith(dialect.comment)
                if is_note and (number < step.line or step not in kept):
                    self._notes.append((number, line))
            at = step.end
        self._notes.reverse()
        self._final = location

    def write(self) -> str | None:
        """Returns the location that then holds."""
        lines = self._draft.lines
        steps = list(map(step_of, self._plan.items))
        prefixes = self._dialect.prefixes([s.text if s and s.in_prefix else None for s in steps])
        for item, step, prefix in zip(self._plan.items, steps, prefixes, strict=True):
            if isinstance(item, Assigned):
                what = item.task.what
                origin = what.step if isinstance(what, Operation) else last_step_of(what)
                self._catch_up(origin.line)
                self._locate(self._locations[origin])
            start = len(lines)
            lines += [f"\t{prefix}"] if prefix else []
            lines += self._lines(item, step)
            self._draft.spans.append((start, len(lines)))
            for line in lines[start:]:
                self._current = _location(line) or self._current
        self._catch_up(len(self._listing.lines))
        self._locate(self._final)
        return self._final

    def _catch_up(self, end: int) -> None:
        while self._notes and self._notes[-1][0] < end:
            line = self._notes.pop()[1]
            self._draft.lines.append(line)
            self._current = _location(line) or self._current

    def _locate(self, location: str | None) -> None:
        if location is not None and location != self._current:
            self._draft.lines.append(f"\t.loc {location}")
            self._current = location

    def _lines(self, item: Assigned | Copy, step: Step | None) -> Iterator[str]:
        dialect = self._dialect
        if isinstance(item, Copy):
            yield f"\t{dialect.copy(item.to, item.source)}"
        elif step is None:
            assert isinstance(item.task.what, Match)
            yield f"\t{line_of(item.task.what.instruction, operands_of(item, dialect), dialect)}"
        else:
            yield f"\t{self._text(step, *renaming_of(item))}"
            yield from self._listing.lines[step.line + 1 : step.end]

    def _text(self, step: Step, reads: Mapping[int, int], writes: Mapping[int, int]) -> str:
        is_same = all(old == new for side in (reads, writes) for old, new in side.items())
        return step.text if is_same else self._dialect.renamed(step.text, reads, writes)
