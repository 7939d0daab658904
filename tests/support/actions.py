"""Runs a program from its blocks' actions alone, with the meaning that proofs give each verb."""

from collections import Counter

from opgain.rewrite.proof.terms import FALSE, TRUE, const
from opgain.rewrite.proof.verbs import GUARDS, State
from opgain.targets.elf import read_program

MASK = 0xFFFF_FFFF


class Evaluator(State):
    """`call` has the registers of a system call's number and arguments, and the number of write.
    Any other call ends the program. `meanings` has a function of the word and the registers for
    each extension's mnemonic."""

    def __init__(self, elf, blocks, call, meanings=None):
        super().__init__()
        program = read_program(elf)
        self.call, self.meanings = call, meanings
        self.code = {
            it.address: (it, it.actions, block.target if it is last else None)
            for block in sorted(blocks, key=lambda block: block.target is not None)
            for *others, last in [block.instructions]
            for it in (*others, last)
        }
        self.memory = {
            segment.address + at: byte
            for segment in program.segments
            for at, byte in enumerate(segment.content)
        }
        self.pc = program.entry & ~1
        self.output = b""
        self.runs = Counter()
        self.retired = 0
        self.verbs = set()

    def initial(self, place):
        return FALSE if isinstance(place, str) else const(0)

    def load(self, address, size):
        return const(int.from_bytes(self.bytes_at(address.value, size), "little"), 8 * size)

    def store(self, address, value, condition):
        assert condition is TRUE
        content = value.value.to_bytes(value.width // 8, "little")
        self.memory.update(enumerate(content, address.value))

    def bytes_at(self, address, count):
        return bytes(self.memory.get(address + at, 0) for at in range(count))

    def run(self):
        while self.pc is not None:
            instruction, actions, target = self.code[self.pc]
            self.runs[self.pc] += 1
            self.pc += instruction.size
            if all(self.goes_on(action, instruction) for action in actions) and target is not None:
                self.pc = self.read(target).value
            self.retired += 1
        return self

    def goes_on(self, action, instruction):
        """False if it is a guard that fails."""
        verb = action.verb
        self.verbs.add(verb)
        if verb in GUARDS:
            return self.passes(action) is TRUE
        if verb == "call_meaning":
            self.with_numbers(lambda r: self.meanings[instruction.extension](instruction.word, r))
        elif verb == "call_system":
            self.with_numbers(self.call_system)
        elif verb in ("read_retired", "read_cycles"):
            assert verb == "read_retired" or action.b.value == 32, "only timing knows the low half"
            self.places[action.rd] = const(self.retired >> action.b.value)
        else:
            self.act(action)
        return True

    def with_numbers(self, change):
        registers = [self[number].value for number in range(32)]
        change(registers)
        self.places.update(enumerate(map(const, registers)))

    def call_system(self, r):
        number, first, write = self.call
        if r[number] == write:
            self.output += self.bytes_at(r[first + 1], r[first + 2])
            r[first] = r[first + 2]
        else:
            self.pc = None
