"""The instructions with which RISC-V start-up code makes a constant, and gets to where it does."""

from opgain.targets.own_stack import Effect, Known, Read, StartUp, gathered, plus, signed

_RA, _SP = 1, 2
_LOAD, _IMMEDIATE, _AUIPC, _STORE, _REGISTER = 0x03, 0x13, 0x17, 0x23, 0x33
_LUI, _BRANCH, _JALR, _JAL = 0x37, 0x63, 0x67, 0x6F


def _effect(address: int, known: Known, read: Read) -> Effect:
    known, half = {**known, 0: 0}, read(address, 2)
    if half and half & 3 != 3:
        return _compressed(half, address, known)
    word = read(address, 4)
    return _full_size(word, address, known, read) if half and word else Effect(())


def _full_size(word: int, address: int, known: Known, read: Read) -> Effect:
    opcode, rd, function, after = word & 127, word >> 7 & 31, word >> 12 & 7, address + 4
    first, second = known.get(word >> 15 & 31), known.get(word >> 20 & 31)
    immediate = signed(word >> 20, 12)
    total, value = plus(first, immediate), None
    if opcode in (_LUI, _AUIPC):
        return Effect((after,), {rd: plus(word & ~0xFFF, address * (opcode == _AUIPC))}, True)
    if opcode == _JAL:
        offset = signed(gathered(word, (31, 31), (19, 12), (20, 20), (30, 21)), 20)
        return Effect((plus(address, 2 * offset),), {rd: after})
    if opcode == _JALR:
        return Effect((total,), {rd: after})
    if opcode == _BRANCH:
        offset = signed(gathered(word, (31, 31), (7, 7), (30, 25), (11, 8)), 12)
        return Effect((after, address + 2 * offset))
    if (opcode, function) == (_IMMEDIATE, 0):  # addi
        value = total
    elif (opcode, function) == (_IMMEDIATE, 7) and first is not None:  # andi
        value = first & immediate
    elif (opcode, function, word >> 25) == (_REGISTER, 0, 0):  # add
        value = plus(first, second)
    elif (opcode, function) == (_LOAD, 2):  # lw
        value = read(total, 4)
    return Effect((after,), {} if opcode == _STORE else {rd: value})


def _compressed(half: int, address: int, known: Known) -> Effect:
    form, after = (half & 3, half >> 13), address + 2
    rd, rs2 = half >> 7 & 31, half >> 2 & 31
    immediate = signed(gathered(half, (12, 12), (6, 2)), 6)
    if form in ((1, 1), (1, 5)):  # c.jal and c.j
        fields = (12, 12), (8, 8), (10, 9), (6, 6), (7, 7), (2, 2), (11, 11), (5, 3)
        target = address + 2 * signed(gathered(half, *fields), 11)
        return Effect((target,), {_RA: after} if form == (1, 1) else {})
    if form in ((1, 6), (1, 7)):  # c.beqz and c.bnez
        offset = signed(gathered(half, (12, 12), (6, 5), (2, 2), (11, 10), (4, 3)), 8)
        return Effect((after, address + 2 * offset))
    if form == (2, 4) and not rs2:  # c.jr and c.jalr
        return Effect((known.get(rd) or None,), {_RA: after} if half >> 12 & 1 else {})
    writes: dict[int, int | None] = {}
    if form in ((1, 0), (1, 2)):  # c.addi and c.li
        writes[rd] = plus(known.get(rd) if form == (1, 0) else 0, immediate)
    elif form == (1, 3) and rd == _SP:  # c.addi16sp
        steps = signed(gathered(half, (12, 12), (4, 3), (5, 5), (2, 2), (6, 6)), 6)
        writes[rd] = plus(known.get(rd), 16 * steps)
    elif form == (1, 3):  # c.lui
        writes[rd] = plus(0, immediate << 12)
    elif form == (2, 4):  # c.mv and c.add
        writes[rd] = plus(known.get(rd) if half >> 12 & 1 else 0, known.get(rs2))
    elif form[1] < 5:  # all but the stores
        writes[(8 + rs2 % 8, 8 + rd % 8, rd)[form[0]]] = None
    return Effect((after,), writes)


START_UP = StartUp(_SP, _effect)
