"""Seeded random RISC-V programs that are hard on a fetch stage.

They mix instructions of both lengths with short branches, loops, calls, divisions, misaligned
accesses, counters, marks and system calls. Every result is folded into s1, which is printed.
"""

import random

from support.riscv_programs import (
    BRANCHES,
    LOADS,
    ONE_REGISTER,
    SHIFTS,
    STORES,
    TWO_REGISTERS,
    assemble,
)

# s0 holds the data's address, s1 the sum, s2 a loop's count, and s3 the probe device's address.
_REGISTERS = ("a0", "a1", "a2", "a3", "a4", "a5", "t1", "t2", "s4")
_FUNCTIONS = 4
_PROBE_ACCESSES = (
    *("sw {}, 0(s3)", "sh {}, 2(s3)", "sb {}, 1(s3)", "lw {}, 0(s3)", "lh {}, 2(s3)"),
    *("lb {}, 3(s3)", "lw {}, 12(s3)", "lw {}, 8(s3)", "li t0, 40\nsw t0, 4(s3)"),
)


class _Writer:
    def __init__(self, seed, device):
        self.random = random.Random(seed)
        self.device = device
        self.labels = 0

    def register(self):
        return self.random.choice(_REGISTERS)

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def simple(self):
        choose, below = self.random.choice, self.random.randrange
        rd, first, second = self.register(), self.register(), self.register()
        return choose(
            [
                *[f"{choose(TWO_REGISTERS)} {rd}, {choose([rd, first])}, {second}"] * 4,
                *[f"addi {rd}, {rd}, {below(-32, 32)}", f"add s1, s1, {first}"] * 3,
                f"{choose(ONE_REGISTER)} {rd}, {first}",
                f"{choose(SHIFTS)} {rd}, {rd}, {below(1, 32)}",
                f"li {rd}, {choose([0, below(32), below(1 << 31)])}",
                f"{choose(['div', 'divu', 'rem', 'remu'])} {rd}, {first}, {second}",
                f"{choose(['lw', 'sw'])} {rd}, {4 * below(16)}(s0)",
                f"{choose(LOADS + STORES)} {rd}, {below(64)}(s0)",
                f"csrr {rd}, {choose(['mcycle', 'minstret', 'mcycleh'])}\nadd s1, s1, {rd}",
                choose(["fence", "fence.i", "nop", f"auipc {rd}, 0"]),
            ]
        )

    def straight(self, most):
        return "\n".join(self.simple() for _ in range(self.random.randrange(most + 1)))

    def control(self):
        choose, over = self.random.choice, self.label()
        skipped = f"{self.straight(3)}\n{over}:"
        function = f"function{self.random.randrange(_FUNCTIONS)}"
        region = self.random.randrange(1, 4)
        pieces = [
            *[f"{choose(BRANCHES)} {self.register()}, {self.register()}, {over}\n{skipped}"] * 3,
            f"{choose(['beqz', 'bnez'])} {self.register()}, {over}\n{skipped}",
            f"j {over}\n{skipped}",
            f"jal {function}",
            f"la t0, {function}\njalr t0",
            f"begin {region}\n{self.straight(4)}\nfinish {region}",
            "print data, 2",
        ]
        if self.device:
            pieces += [choose(self.device).format(self.register())] * 2
        return choose(pieces)

    def stretch(self):
        parts = [
            self.control() if self.random.random() < 0.5 else self.straight(6) for _ in range(5)
        ]
        again = self.label()
        return "\n".join(
            [
                f".option {self.random.choice(['rvc', 'rvc', 'norvc'])}",
                f"li s2, {self.random.randrange(1, 5)}\n{again}:",
                *parts,
                f"addi s2, s2, -1\nbnez s2, {again}",
            ]
        )


def timing_program(seed, stretches=60, uses_probe=False):
    return assemble(timing_source(seed, stretches, uses_probe))


def timing_source(seed, stretches, uses_probe):
    writer = _Writer(seed, _PROBE_ACCESSES if uses_probe else ())
    values = (f"li {name}, {writer.random.getrandbits(31)}" for name in _REGISTERS)
    functions = (
        f".type function{number}, @function\nfunction{number}:\n{writer.straight(3)}\nret"
        for number in range(_FUNCTIONS)
    )
    return "\n".join(
        [
            "la s0, data\nli s3, 0xd00f0000",
            *values,
            *(writer.stretch() for _ in range(stretches)),
            "sw s1, 64(s0)\nprint data, 68",
            "exit\n.option rvc",
            *functions,
            ".data\n.balign 4\ndata: .fill 18, 4, 0x12345678\n",
        ]
    )
