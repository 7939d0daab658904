"""Seeded programs of extensions' instructions, for Ibex with those built in."""

import random
from pathlib import Path

from support.riscv_programs import assemble

MIXED = Path(__file__).parents[1] / "rtl" / "mixed"
REGISTERS = (0, *range(8, 16))  # few, so that they often coincide
INDEX = 5


def word(instruction, **operands):
    bits = instruction.bits
    return f".word {bits.match | sum(operands[name] << at for name, at in bits.shifts.items())}"


def random_use(instruction, rng):
    operands = {name: rng.choice(REGISTERS) for name in instruction.sources}
    results = rng.sample(REGISTERS, len(instruction.results))
    operands |= dict(zip(instruction.results, results, strict=True))
    operands |= {name: rng.getrandbits(bits) for name, bits in instruction.immediates.items()}
    for chosen in instruction.indexed:
        is_register = chosen.index in instruction.sources
        operands[chosen.index] = INDEX if is_register else rng.randrange(chosen.words)
    return f"li x{INDEX}, {rng.randrange(3)}\n" * bool(instruction.indexed) + word(
        instruction, **operands
    )


def random_program(instructions, seed):
    rng, lines = random.Random(seed), ["la x6, results", "begin"]
    for instruction in rng.sample([*instructions.values()] * 12, 12 * len(instructions)):
        a, b = (f"x{number}" for number in rng.sample(REGISTERS[1:], 2))
        use = random_use(instruction, rng)
        lines += rng.choice(
            [
                [use],
                [use, use],
                [f"li {a}, {rng.getrandbits(32)}", use, f"add {a}, {a}, {b}"],
                [f"lw {a}, 0(x6)", use, f"sw {b}, 0(x6)"],
                [f"bltu {a}, {b}, 1f", use, "1:"],
                [f"mulh {a}, {a}, {b}", use, f"ror {b}, {b}, {a}"],
                ["j 1f", use, "1:", use, f"xor x7, x7, {a}"],
                [use, f"csrr {a}, minstret", f"zext.h {b}, {b}"],
            ]
        )
    lines += ["finish", *(f"sw x{number}, {4 * number}(x6)" for number in range(7, 16))]
    return assemble("\n".join([*lines, "print results, 64; exit; .data; results: .space 64"]))
