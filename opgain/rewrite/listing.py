"""From a compiled file to its steps, with all that each reads and writes, and where it leads."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from opgain.rewrite.actions import FLAGS, SATURATED, Decoded
from opgain.rewrite.conditions import forget_overwritten
from opgain.rewrite.effects import Effect, effect_of
from opgain.rewrite.expressions import Expression
from opgain.rewrite.image import Assembler, Image, Span, marked
from opgain.rewrite.selects import with_selects
from opgain.rewrite.steps import Function, Listing, Step
from opgain.rewrite.text import AssemblyText, Body, Statement
from opgain.targets.dialect import Dialect

if TYPE_CHECKING:
    from opgain._simulator import Decoder

_UNKNOWN: Expression = ("unknown",)


def spans_of(text: AssemblyText) -> list[Span]:
    """The lines of each step, by its number."""
    return [(one.line, one.end) for body in text.bodies for one in body.statements]


def read_listing(
    text: AssemblyText, assembler: Assembler, decoder: "Decoder", dialect: Dialect
) -> Listing:
    image = Image(assembler.linked(marked(text.lines, spans_of(text))))
    listing = Listing(text.lines, image, dialect)
    decoded = image.decode(decoder)
    reader = _Reader(text, dialect, _places_of(decoded), 1 if decoder.overlaps else 2)
    codes = enumerate(decoded)
    for body in text.bodies:
        steps = [reader.step(one, *next(codes)) for one in body.statements]
        if steps:
            listing.functions.append(Function(body.name, reader.connected(body, steps), listing))
    return listing


def _places_of(decoded: Iterable[Sequence[Decoded] | None]) -> set[int]:
    """Those that the code writes."""
    lists = {id(one.actions): one.actions for code in decoded for one in code or ()}
    actions = (action for actions in lists.values() for action in actions)
    return {place for one in actions for place in (one.rd, one.rd2, *one.registers) if place}


class _Reader:
    def __init__(
        self, text: AssemblyText, dialect: Dialect, places: set[int], jump_cycles: int
    ) -> None:
        self._text, self._dialect = text, dialect
        self._jump_cycles = jump_cycles
        self._effects: dict[object, Effect] = {}
        everything = frozenset((*places, *dialect.names, *FLAGS))
        self._everything = everything - dialect.temporaries - {dialect.zero}
        # Of the places that are no ordinary registers, only the flags are known not to matter.
        special = self._everything - dialect.names.keys() - set(FLAGS) | {SATURATED}
        self._always = (special | dialect.reserved) & self._everything
        self._clobbered = dialect.scratch | special | set(FLAGS)

    def step(self, it: Statement, number: int, code: tuple[Decoded, ...] | None) -> Step:
        remark = it.remark
        step = Step(number, it.line, it.end, it.text, "", code or (), Effect(), 0)
        step.starts_block, step.unwinds = it.after_directive, it.unwinds
        step.size = sum(one.size for one in step.code)
        if remark is None or code is None:
            step.effect, step.is_barrier, step.by_hand = self._by_hand(code), True, True
            return step
        key = tuple((id(one.actions), one.relocated, one.target) for one in code)
        if key not in self._effects:
            self._effects[key] = effect_of(code, self._dialect)
        step.effect = effect = self._effects[key]
        step.source, step.cycles = remark.source, sum(one.cycles for one in code)
        step.saves, step.in_prefix = remark.saves, any(one.context for one in code)
        if effect.transfers:
            step.volatile, step.is_aligned = remark.is_volatile, remark.is_aligned
        jumps = any(one.target for one in code)
        is_idle = not (effect.writes or effect.transfers or self._dialect.is_prefix(it.text))
        step.is_barrier = jumps or effect.traps or is_idle or remark.has_side_effects
        step.is_barrier |= self._dialect.stays(it.text)
        moves_stack = self._dialect.stack_pointer in effect.writes
        step.is_pinned = step.saves or step.unwinds or step.volatile or moves_stack
        if any(action.verb == "undefined" for one in code for action in one.actions):
            step.effect = self._by_hand(None)
        return step

    def _by_hand(self, code: Sequence[Decoded] | None) -> Effect:
        """What hand-written code can at most do. Its instructions may run in any order."""
        inside = {one.address + at for one in code or () for at in (0, one.size)}
        if code is None or any(
            (one.target and (one.target.register is not None or one.target.value not in inside))
            or any(action.verb == "undefined" for action in one.actions)
            for one in code
        ):
            return Effect(self._everything, dict.fromkeys(self._everything, _UNKNOWN), traps=True)
        if any(one.target for one in code):
            effects = [effect_of([one], self._dialect) for one in code]
            written = {place for effect in effects for place in effect.writes}
            reads = written.union(*(effect.reads for effect in effects))
            return Effect(frozenset(reads), dict.fromkeys(written, _UNKNOWN), traps=True)
        effect = effect_of(code, self._dialect)
        return Effect(
            effect.reads | effect.keeps, dict.fromkeys(effect.writes, _UNKNOWN), traps=True
        )

    def connected(self, body: Body, steps: list[Step]) -> list[Step]:
        pairs = list(zip(body.statements, steps, strict=True))
        by_address = {step.code[0].address: step for step in steps if step.code}
        branches = {
            it.line
            for it, step in pairs
            if it.remark and any(one.target and one.target.register is None for one in step.code)
        }
        entries = [step for it, step in pairs[1:] if self._escapes(it.labels, branches)]
        for step in (steps[0], *entries):
            step.is_entry = True
        saved = {place for step in steps if step.saves for place in step.effect.reads}
        written = {place for step in steps if not step.effect.traps for place in step.effect.writes}
        # A register that it changes for good is a global variable.
        always = self._always | (written - saved) & self._dialect.preserved
        for it, step in pairs:
            if it.remark is None:
                step.jumps_to = entries if step.effect.reads == self._everything else []
            elif any(one.target for one in step.code):
                self._connect(body, it, step, by_address, entries, always)
        _bar_prefixes(steps, self._dialect)
        steps = with_selects(steps, self._text.lines, self._jump_cycles)
        forget_overwritten(steps)
        return steps

    def _escapes(self, labels: Iterable[str], branches: set[int]) -> bool:
        return any(
            not label.startswith(".L")
            or not branches.issuperset(self._text.mentions.get(label, ()))
            for label in labels
        )

    def _connect(
        self,
        body: Body,
        it: Statement,
        step: Step,
        by_address: dict[int, Step],
        entries: list[Step],
        always: frozenset[int],
    ) -> None:
        assert it.remark is not None
        remark, dialect, last = it.remark, self._dialect, step.code[-1]
        end = last.address + last.size
        targets = [one.target for one in step.code if one.target]
        skips = any(one.register is None and one.value == end for one in targets)
        step.falls_through = last.target is None or last.is_guarded or skips
        reads = step.effect.reads | step.effect.keeps
        writes = dict(step.effect.writes)
        if remark.calls and not remark.is_tail_call:
            step.falls_through = True
            step.jumps_to = entries if body.has_handlers else []
            reads |= always | remark.arguments(dialect)
            # The compiler may know which registers a function of this file leaves alone.
            is_ours = remark.callee in self._text.symbols
            lost = {*remark.results(dialect), dialect.link} if is_ours else self._clobbered
            keeps = self._clobbered if last.is_guarded else self._clobbered - lost
            writes |= dict.fromkeys(self._clobbered, _UNKNOWN)
            step.effect = Effect(reads, writes, keeps, traps=True)
            return
        if remark.is_tail_call:
            reads |= always | dialect.preserved | remark.arguments(dialect) | {dialect.link}
        elif remark.returns and body.exit_reads is not None:
            # GCC counts the link register too, though the return may come from the stack.
            results = {place for one in body.exit_reads for place in dialect.places(one, 1)}
            reads |= (always | dialect.preserved | results - {dialect.link}) - writes.keys()
        elif remark.returns or last.calls:
            step.falls_through |= last.calls
            reads, writes = self._everything, dict.fromkeys(self._everything, _UNKNOWN)
        else:
            for target in targets:
                if target.register is None and target.value in by_address:
                    step.jumps_to.append(by_address[target.value])
                elif target.register is not None and entries:
                    step.jumps_to += entries
                else:
                    reads = self._everything
        step.effect = replace(step.effect, reads=reads, writes=writes, keeps=frozenset())


def _bar_prefixes(steps: Sequence[Step], dialect: Dialect) -> None:
    """A prefix and the steps that depend on it are rewritten together or not at all."""
    for index, step in enumerate(steps):
        if not step.is_barrier and dialect.is_prefix(step.text):
            end = index + 1
            while end < len(steps) and steps[end].in_prefix:
                end += 1
            group = steps[index:end]
            if any(one.is_barrier or one.is_pinned or one.starts_block for one in group[1:]):
                for one in group:
                    one.is_barrier = True
