"""Puts a rewritten block and its original before the prover."""

from collections.abc import Iterator, Mapping, Sequence

from opgain.rewrite import proof
from opgain.rewrite.actions import FLAG_NAMES, Action, Decoded, Source
from opgain.rewrite.matching import Match
from opgain.rewrite.placing import Plan
from opgain.rewrite.registers import Assigned, Copy
from opgain.rewrite.repertoire import operands_in
from opgain.rewrite.steps import Step
from opgain.rewrite.writing import operands_of, renaming_of, step_of

Code = Sequence[Decoded] | None
_Steps = list[proof.Step | proof.Use]


def as_assembled(plan: Plan, codes: Sequence[Code], prover: proof.Prover) -> proof.Verdict:
    """`codes` has what the assembler made of each item."""
    after: _Steps = []
    for item, code in zip(plan.items, codes, strict=True):
        step = step_of(item)
        if step is not None and step.arms:  # its lines are as they were, and some lie elsewhere
            _append(after, step)
        elif code is None:
            return proof.Verdict.REFUTED
        elif isinstance(item, Assigned) and isinstance(item.task.what, Match):
            instruction = item.task.what.instruction
            if [one.extension for one in code] != [instruction.mnemonic]:
                return proof.Verdict.REFUTED
            after.append(proof.Use(instruction, operands_in(instruction, code[0].word)))
        else:
            actions = [one.actions for one in code if one.actions]
            if step is not None and step.relocated:
                actions = list(_with_addresses_of(step, actions))
            after += map(proof.Step, actions)
    return _verdict(plan, after, prover)


def as_planned(plan: Plan, prover: proof.Prover) -> proof.Verdict:
    """Needs no assembler, and so serves to find which match of a refuted block is to blame."""
    dialect = plan.block.function.listing.dialect
    after: _Steps = []
    for item in plan.items:
        if isinstance(item, Copy):
            after.append(proof.Step([Action("move", item.to, b=Source(item.source))]))
        elif isinstance(what := item.task.what, Match):
            after.append(proof.Use(what.instruction, operands_of(item, dialect)))
        elif item.task.is_fixed:
            _append(after, what.step)
        else:
            after += _renamed(what.step, *renaming_of(item))
    return _verdict(plan, after, prover)


def _verdict(plan: Plan, after: _Steps, prover: proof.Prover) -> proof.Verdict:
    block, listing = plan.block, plan.block.function.listing
    before: _Steps = []
    for step in block.steps:
        _append(before, step)
    known = {}
    for place, value in block.entry.items():
        zeros, ones, signs, address = value.fact
        if address is not None:
            zeros, ones = address ^ 0xFFFF_FFFF, address
        if place not in FLAG_NAMES:
            known[place] = proof.Known(zeros, ones, signs)
    if listing.dialect.zero is not None:
        known[listing.dialect.zero] = proof.Known(0xFFFF_FFFF)
    live = {
        FLAG_NAMES.get(place, place): bits & 1 if place in FLAG_NAMES else bits
        for place, bits in block.demanded.items()
    }
    return prover.block(before, after, live, known, listing.image.read_only)


def _append(steps: _Steps, step: Step) -> None:
    if step.arms is None:
        steps += (proof.Step(one.actions) for one in step.code)
        return
    taken, fallen = (
        [proof.Step(one.actions) for part in side for one in part.code] for side in step.arms
    )
    middle = len(steps) + len(fallen) + 2
    steps.append(proof.Step(step.code[0].actions, middle))
    steps += (*fallen, proof.Step((), middle + len(taken)), *taken)


def _with_addresses_of(step: Step, new: Sequence[Sequence[Action]]) -> Iterator[tuple[Action, ...]]:
    """The two files were linked apart, so one symbol has two pretend addresses."""

    def same(source: Source, old: Source) -> Source:
        return old if source.register is None and old.register is None else source

    for actions, old in zip(new, step.code, strict=False):
        yield tuple(
            action._replace(a=same(action.a, was.a), b=same(action.b, was.b))
            for action, was in zip(actions, old.actions, strict=False)
        )


def _renamed(step: Step, reads: Mapping[int, int], writes: Mapping[int, int]) -> _Steps:
    current = dict(reads)

    def read(source: Source) -> Source:
        place = source.register
        return source if place is None else source._replace(register=current.get(place, place))

    def write(place: int | None) -> int | None:
        if place is not None and place in writes:
            current[place] = writes[place]
        return place if place is None else current.get(place, place)

    def action_of(it: Action) -> Action:
        a, b = read(it.a), read(it.b)
        if it.verb == "load":
            for place in it.registers:
                write(place)
        registers = tuple(current.get(place, place) for place in it.registers)
        return it._replace(a=a, b=b, rd=write(it.rd), rd2=write(it.rd2), registers=registers)

    return [proof.Step(tuple(map(action_of, one.actions))) for one in step.code]
