"""A device's whole program: phases, scheduled and with registers, as the text that it loads."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from opgain.schedule.controller import Routine, Strategy, keeping, schedule_loop, schedule_once
from opgain.schedule.datapath import Datapath
from opgain.schedule.formula import Formula
from opgain.schedule.graph import LITERALS, Graph, Operand, build_graph
from opgain.schedule.registers import BEFORE, FOREVER, Life, allocate, most_live

FORMAT_VERSION = 1
OPCODE_BITS = 1
"""No unit has more than two operations."""

Body = tuple[Formula, ...]
"""Programs in sequence. The device counts their cycles under their names."""


@dataclass(frozen=True)
class Phase:
    """One body runs once. Of two, each bit of the scalar chooses one, from the top."""

    name: str
    bodies: tuple[Body, ...]


@dataclass(frozen=True, eq=False)
class Microcode:
    phases: tuple[Phase, ...]
    routines: Mapping[str, tuple[Routine, ...]]
    """By the name of the phase."""
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    constants: tuple[str, ...]
    registers: Mapping[Hashable, int]
    """By a variable's name, or by a temporary's routine and operation."""
    most_live: int

    @property
    def register_count(self) -> int:
        return max(self.registers.values()) + 1

    def text(self, constants: Mapping[str, int]) -> str:
        """Read by coprocessors/scheduled/microcode.hpp. Constants are in the polynomial basis."""
        lines = [f"microcode {FORMAT_VERSION}", f"registers {self.register_count}"]
        lines += [f"constant {self._address(n)} {constants[n]:x}" for n in self.constants]
        lines += [f"input {self._address(name)}" for name in self.inputs]
        lines += [f"output {self._address(name)}" for name in self.outputs]
        for phase in self.phases:
            lines.append(f"{'loop' if len(phase.bodies) > 1 else 'once'} {phase.name}")
            for routine in self.routines[phase.name]:
                lines += self._routine_text(routine, phase.bodies[routine.body])
        return "\n".join(lines) + "\n"

    def rom_shape(self, datapath: Datapath) -> tuple[int, int, int]:
        """Its words, their width, and the longest routine's cycles.

        An operation's word has its start, unit, opcode, rotation and register addresses. One more
        word ends each routine.
        """
        routines = list(self._all_routines())
        cycles = max(slot.end for routine in routines for slot in routine.slots)
        addresses = 4 if datapath.count("hybrid") else 3
        width = (
            cycles.bit_length()
            + (len(datapath.latencies) - 1).bit_length()
            + OPCODE_BITS
            + max(len(self.rotations) - 1, 0).bit_length()
            + addresses * (self.register_count + 1).bit_length()
        )
        return sum(len(routine.slots) + 1 for routine in routines), width, cycles

    @property
    def rotations(self) -> set[int]:
        """The numbers of squarings that single operations do."""
        operations = (op for routine in self._all_routines() for op in routine.graph.operations)
        return {operation.squarings for operation in operations if operation.squarings}

    def fan_ins(self) -> list[int]:
        """How many places feed each register and each input of a unit."""
        feeds: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        for name in self.inputs:
            feeds[self._address(name)].add("bus")
        for routine in self._all_routines():
            for index, (unit, _, _) in enumerate(routine.slots):
                target, *sources = self._addresses(routine, index)
                feeds[target].add(unit)
                for port, source in enumerate(sources):
                    feeds[unit, port].add(source)
        return [len(places) for places in feeds.values()]

    def _all_routines(self) -> Iterator[Routine]:
        return (routine for group in self.routines.values() for routine in group)

    def _addresses(self, routine: Routine, index: int) -> list[int]:
        """Of an operation's result and of its operands."""
        operands = routine.graph.operations[index].operands
        return [self._address(_value(routine, operand)) for operand in (index, *operands)]

    def _routine_text(self, routine: Routine, body: Body) -> Iterator[str]:
        yield " ".join(map(str, ("routine", routine.advance, *routine.successors)))
        part = None
        for index, operation in enumerate(routine.graph.operations):
            if operation.part != part:
                part = operation.part
                yield f"part {body[part].name}"
            unit, start, end = routine.slots[index]
            registers = " ".join(map(str, self._addresses(routine, index)))
            yield f"op {start} {end} {unit} {operation.kind} {operation.squarings} {registers}"

    def _address(self, value: Hashable) -> int:
        """The literals are wired to addresses 0 and 1."""
        if value in LITERALS:
            return LITERALS.index(value)
        return len(LITERALS) + self.registers[value]


@lru_cache(maxsize=256)
def assemble(
    phases: tuple[Phase, ...],
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    datapath: Datapath,
    strategy: Strategy,
) -> Microcode:
    """The host writes `inputs` and reads `outputs`. Whatever else is read first is a constant."""
    graphs = [[build_graph(body, datapath) for body in phase.bodies] for phase in phases]
    needed = [set(outputs)]  # before each phase, and at the end
    for bodies in reversed(graphs):
        # A loop may run for no bits, so only other phases are sure to set their results.
        passed_on = needed[0] - (set(bodies[0].results) if len(bodies) == 1 else set())
        needed.insert(0, passed_on.union(*(body.inputs for body in bodies)))
    constants = sorted(needed[0] - set(inputs))

    routines: dict[str, tuple[Routine, ...]] = {}
    timelines = [[Life(name, BEFORE, FOREVER) for name in (*constants, *inputs)]]
    for phase, bodies, before, after in zip(phases, graphs, needed, needed[1:], strict=False):
        kept = {*constants, *(after if len(bodies) == 1 else before)}
        bodies = [keeping(body, kept) for body in bodies]
        group = routines[phase.name] = _schedule(bodies, datapath, strategy)
        for routine in group:
            timelines.append(list(_lives([routine], kept)))
            timelines += [list(_lives([routine, group[n]], kept)) for n in routine.successors]
    return Microcode(
        phases,
        routines,
        inputs,
        outputs,
        tuple(constants),
        allocate(timelines),
        max(map(most_live, timelines)),
    )


def _schedule(
    bodies: Sequence[Graph], datapath: Datapath, strategy: Strategy
) -> tuple[Routine, ...]:
    if len(bodies) == 1:
        return (schedule_once(bodies[0], datapath, strategy),)
    return schedule_loop(bodies, datapath, strategy)


def _value(routine: Routine, operand: Operand) -> Hashable:
    if isinstance(operand, str):
        return operand
    return routine.graph.variables.get(operand) or (routine, operand)


def _lives(sequence: Sequence[Routine], kept: Collection[str]) -> Iterator[Life]:
    """Of every value while these routines run in turn. The variables in `kept` outlast them."""
    current: dict[str, Life] = {}
    origin = 0
    for routine in sequence:
        reads = routine.last_reads
        for name in routine.graph.inputs:
            life = current.get(name, Life(name, BEFORE, BEFORE))
            current[name] = life._replace(last=max(life.last, origin + reads[name]))
        for index, slot in enumerate(routine.slots):
            life = Life(_value(routine, index), origin + slot.end, origin + reads[index])
            if isinstance(life.value, str):
                if life.value in current:
                    yield current[life.value]
                current[life.value] = life
            else:
                yield life
        origin += routine.advance
    for name in sorted({*current, *kept}):
        life = current.get(name, Life(name, BEFORE, FOREVER))
        yield life._replace(last=FOREVER) if name in kept else life
