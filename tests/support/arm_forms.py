"""Seeded random ARM instructions of every form, in programs that print what each one did."""

import random

CASES = 1000
DATA = 0x400000
SCRATCH_BYTES = 0x8000
RESULTS = DATA + SCRATCH_BYTES
MASK = 0xFFFFFFFF
EDGES = (0, 1, 2, 31, 32, 33, 255, 256, 0x7FFF, 0x8000, 0xFFFF, 0x80008000, 0x7FFF7FFF)
EDGES += (0x3FFFFFFF, 0x40000000, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xC0000000, MASK)
PC = 15


class Case:
    """Registers, flags and one instruction. `spare` is left out of it, to save the others."""

    def __init__(self, rng, number):
        self.rng = rng
        self.landing = f"landing{number}"
        self.spare = rng.randrange(15)
        self.usable = [r for r in range(15) if r != self.spare]
        self.values = [
            rng.choice(EDGES) if rng.random() < 0.4 else rng.getrandbits(32) for _ in range(15)
        ]
        self.flags = rng.getrandbits(5) << 27
        self.condition = 14 if rng.random() < 0.6 else rng.randrange(14)

    def any(self, pc=False):
        return PC if pc and self.rng.random() < 0.1 else self.rng.choice(self.usable)

    def distinct(self, count):
        return self.rng.sample(self.usable, count)

    def bits(self, count):
        return self.rng.getrandbits(count)

    def address(self, alignment):
        return DATA + self.rng.randrange(64, SCRATCH_BYTES - 64, alignment)

    def indexing(self, rn, offset, alignment, translated=False):
        """Sets the base so that the access is aligned and inside the scratch memory."""
        before, back = self.rng.choice([(1, 0), (1, 1), (0, 0)] + [(0, 1)] * translated)
        up = self.bits(1)
        self.values[rn] = self.address(alignment) - before * (offset if up else -offset) & MASK
        return before << 24 | up << 23 | back << 21 | rn << 16


def data(case, operand, pc):
    opcode = case.bits(4)
    compares = 8 <= opcode <= 11
    rn = 0 if opcode in (13, 15) else case.any(pc)
    rd = 0 if compares else case.any()
    return opcode << 21 | (compares or case.bits(1)) << 20 | rn << 16 | rd << 12 | operand


def data_immediate(case):
    return data(case, 1 << 25 | case.bits(case.rng.choice([8, 12])), pc=True)


def data_shifted(case):
    amount = case.rng.choice([0, 1, 31, case.bits(5)])
    return data(case, amount << 7 | case.bits(2) << 5 | case.any(pc=True), pc=True)


def data_shifted_by_register(case):
    return data(case, case.any() << 8 | case.bits(2) << 5 | 0x10 | case.any(), pc=False)


def multiply(case):
    high, low = case.distinct(2)
    kind = case.rng.choice([0, 1, 4, 5, 6, 7])
    fields = high << 16 | (low if kind else 0) << 12 | case.any() << 8 | case.any()
    return kind << 21 | case.bits(1) << 20 | fields | 0x90


def multiply_halves(case):
    high, low = case.distinct(2)
    kind, halves = case.bits(2), case.bits(2)
    accumulates = kind != 3 and not (kind == 1 and halves & 1)
    fields = high << 16 | low * accumulates << 12 | case.any() << 8 | case.any()
    return 0x01000080 | kind << 21 | halves << 5 | fields


def saturate_and_count(case):
    if case.bits(2) == 0:
        return 0x016F0F10 | case.any() << 12 | case.any()
    return 0x01000050 | case.bits(2) << 21 | case.any() << 16 | case.any() << 12 | case.any()


def status(case):
    return case.rng.choice(
        [
            0x010F0000 | case.any() << 12,
            0x0120F000 | case.rng.choice([1, 8, 9]) << 16 | case.any(),
            0x0328F000 | case.bits(12),
        ]
    )


def shift(value, kind, amount, carry):
    if kind == 0:
        return value << amount & MASK
    if kind == 3:
        return (value << 32 | value) >> amount & MASK if amount else carry << 31 | value >> 1
    return (value - (value >> 31 << 32) * (kind == 2)) >> (amount or 32) & MASK


def word_or_byte(case):
    rd, rn, rm = case.distinct(3)
    byte, loads, by_register = case.bits(1), case.bits(1), case.bits(1)
    operand = offset = case.bits(12)
    if by_register:
        kind, amount = case.bits(2), case.rng.choice([0, 2, case.bits(5)])
        operand = amount << 7 | kind << 5 | rm
        offset = shift(case.values[rm], kind, amount, case.flags >> 29 & 1)
    fields = case.indexing(rn, offset, 1 if byte else 4, translated=True)
    if fields & 0x01200000 == 0x01000000 and case.bits(2) == 0:
        rd = rn if loads or byte else PC
    return 1 << 26 | by_register << 25 | byte << 22 | loads << 20 | fields | rd << 12 | operand


def other_widths(case):
    loads, kind = case.bits(1), case.rng.randint(1, 3)
    double = not loads and kind > 1
    rd = case.rng.choice([r for r in case.usable if not double or _pair_is_usable(case, r)])
    rn, rm = case.rng.sample([r for r in case.usable if r not in (rd, rd + 1)], 2)
    offset = case.bits(8)
    operand = 1 << 22 | offset >> 4 << 8 | offset & 15
    if case.bits(1):
        offset, operand = case.values[rm], rm
    fields = case.indexing(rn, offset, 8 if double else 1 if kind == 2 else 2)
    return fields | loads << 20 | rd << 12 | 0x90 | kind << 5 | operand


def _pair_is_usable(case, rd):
    return rd % 2 == 0 and rd + 1 in case.usable


def multiple(case):
    rn, back, loads = case.any(), case.bits(1), case.bits(1)
    choices = [r for r in case.usable + [PC] * (not loads) if not (back and r == rn)]
    listed = case.rng.sample(choices, case.rng.randint(1, len(choices)))
    case.values[rn] = case.address(4)
    mode = case.bits(2) << 23 | back << 21 | loads << 20
    return 1 << 27 | mode | rn << 16 | sum(1 << r for r in listed)


def swap_and_preload(case):
    rn, rd, rm = case.distinct(3)
    byte = case.bits(1)
    if case.bits(2) == 0:
        case.condition = 15
        return 0x0550F000 | case.bits(1) << 25 | case.bits(1) << 23 | rn << 16 | rm
    case.values[rn] = case.address(1 if byte else 4)
    return 0x01000090 | byte << 22 | rn << 16 | rd << 12 | case.rng.choice([rd, rm])


def jumps(case):
    """Each goes to the landing, two instructions on."""
    rm, other = case.distinct(2)
    form = case.bits(3)
    if form < 2:
        return 0x0A000000 | form << 24  # b, bl
    if form == 2:
        return 0x028FF000  # add pc, pc, #0
    if form < 6:
        case.values[rm] = case.landing
        return (0x012FFF10, 0x012FFF30, 0x01A0F000)[form - 3] | rm  # bx, blx, mov
    case.values[rm] = f"{case.landing}_address - {4 * (form - 6)}"
    return (0x0490F004, 0x08B08000 | 1 << other)[form - 6] | rm << 16  # ldr, ldm


FORMS = [
    data_immediate,
    data_shifted,
    data_shifted_by_register,
    multiply,
    multiply_halves,
    saturate_and_count,
    status,
    word_or_byte,
    other_widths,
    multiple,
    swap_and_preload,
    jumps,
]


def source_of(form, seed):
    rng = random.Random(f"{form.__name__} {seed}")
    lines, words = [], []
    for number in range(CASES):
        case = Case(rng, number)
        words.append(form(case) | case.condition << 28)
        spare, other = f"r{case.spare}", f"r{case.usable[0]}"
        lines.append(f"""
            adr r0, 1f
            ldr r1, [r0, #60]
            msr cpsr_f, r1
            ldm r0, {{r0-r14}}
            .inst {words[-1]:#x}
            mvn {spare}, {spare}
        {case.landing}:
            save {spare}, {other}
            b 3f
        1:  .word {", ".join(map(str, case.values))}, {case.flags}
        2:  .word {RESULTS + 68 * number}
        {case.landing}_address: .word {case.landing}
        3:""")
    size = SCRATCH_BYTES + 68 * CASES
    scratch = ", ".join(str(rng.getrandbits(32)) for _ in range(SCRATCH_BYTES // 4))
    # The spare register's low bit, which tells whether a jump was taken, picks what is stored.
    macro = """.macro save spare, other
        and \\spare, \\spare, #1
        add pc, pc, \\spare, lsl #3
        nop
        ldr \\spare, 2f
        b 4f
        ldr \\spare, 2f
        str \\spare, [\\spare, #64]
    4:  stm \\spare, {r0-r14}
        mrs \\other, cpsr
        str \\other, [\\spare, #60]
    .endm"""
    end = f"print {DATA}, {size}\nexit\n.ltorg\n.data\n.word {scratch}\n.space {68 * CASES}"
    return "\n".join([macro, *lines, end]), words, size
