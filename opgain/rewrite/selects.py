"""Turns a short branch over steps that only compute into one step, which selects its results."""

from collections import Counter
from collections.abc import Sequence

from opgain.rewrite.effects import either
from opgain.rewrite.steps import Step

LONGEST_SIDE = 6


def with_selects(steps: list[Step], lines: Sequence[str], jump_cycles: int) -> list[Step]:
    """`jump_cycles` is what it costs to take a branch."""
    finder = _Finder(steps, lines, jump_cycles)
    kept = [step for index, step in enumerate(steps) if finder.keeps(index)]
    return [step for step in kept if step not in finder.absorbed]


def _only_computes(step: Step) -> bool:
    is_special = step.is_barrier or step.is_pinned or step.is_entry or step.in_prefix
    return bool(step.effect.writes) and not (is_special or step.effect.transfers or step.arms)


def _is_jump(step: Step, guarded: bool) -> bool:
    return (
        len(step.jumps_to) == len(step.code) == 1
        and step.falls_through == guarded
        and step.code[0].target is not None
        and step.code[0].target.register is None
        and not (step.effect.writes or step.effect.traps or step.in_prefix or step.unwinds)
    )


class _Finder:
    def __init__(self, steps: list[Step], lines: Sequence[str], jump_cycles: int) -> None:
        self._steps, self._lines, self._jump_cycles = steps, lines, jump_cycles
        self._index = {step: index for index, step in enumerate(steps)}
        self._jumps = Counter(target for step in steps for target in step.jumps_to)
        self.absorbed: set[Step] = set()

    def keeps(self, index: int) -> bool:
        step = self._steps[index]
        if step not in self.absorbed and _is_jump(step, guarded=True):
            self._try(index)
        return step not in self.absorbed

    def _side(self, start: int, is_jumped_to: bool) -> tuple[list[Step], int]:
        """Its steps, with a closing jump if there is one, and the place of the step after it."""
        steps, end = self._steps, start

        def is_private(at: int) -> bool:
            first = at == start and is_jumped_to
            return (
                at < len(steps)
                and self._jumps[steps[at]] == first
                and not steps[at].is_entry
                and (first or not steps[at].starts_block)
            )

        if is_jumped_to and steps[start - 1].falls_through:
            return [], start
        while end - start < LONGEST_SIDE and is_private(end) and _only_computes(steps[end]):
            end += 1
        if is_private(end) and _is_jump(steps[end], guarded=False):
            return steps[start : end + 1], self._index[steps[end].jumps_to[0]]
        return steps[start:end], end

    def _try(self, index: int) -> None:
        steps, branch = self._steps, self._steps[index]
        target = self._index[branch.jumps_to[0]]
        fallen, join = self._side(index + 1, is_jumped_to=False)
        taken, other = ([], target) if target == join else self._side(target, is_jumped_to=True)
        if join != other or not index < join < len(steps) or not (taken or fallen):
            return
        between = steps[index + 1 : join]
        if not {*fallen, *taken}.issuperset(between) or any(s.starts_block for s in between):
            return
        arms = [[step for step in side if not step.is_barrier] for side in (taken, fallen)]
        if not any(arms):
            return
        ways = [
            sum(step.cycles for step in side) + self._jump_cycles * (side is taken)
            for side in (taken, fallen)
        ]
        after, own = steps[join], (branch, *taken, *fallen)
        self.absorbed.update(own[1:])
        inner_jumps = sum(step.jumps_to == [after] for step in own)
        is_shared = self._jumps[after] != inner_jumps or after.is_entry or after.starts_block
        last = between[-1] if between else branch
        labels = (at + 1 for at in range(last.end, after.line) if self._lines[at].endswith(":"))
        branch.end = last.end if is_shared else max(labels, default=last.end)
        branch.effect = either(branch.effect, *([step.effect for step in side] for side in arms))
        branch.cycles += min(ways)
        branch.size += sum(step.size for step in between)
        branch.arms = tuple(arms[0]), tuple(arms[1])
        branch.jumps_to, branch.is_barrier, branch.ends_block = [], False, is_shared
        after.starts_block |= is_shared
