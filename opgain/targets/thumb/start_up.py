"""The instructions with which Thumb start-up code makes a constant, and gets to where it does.

Others are passed over, so a register may keep a constant that it has lost.
"""

from opgain.targets.own_stack import Effect, Known, Read, StartUp, gathered, plus, signed

_SP, _LR, _PC = 13, 14, 15


def _effect(address: int, known: Known, read: Read) -> Effect:
    half = read(address, 2)
    if half is None:
        return Effect(())
    known = {**known, _PC: address + 4 & ~3}
    is_wide = half >> 11 > 28
    after = address + (4 if is_wide else 2)
    if is_wide:
        writes = _wide(half << 16 | (read(address + 2, 2) or 0), after, known, read)
    elif half >> 12 == 13 and half >> 9 != 0x6F:  # B with a condition
        return Effect((after, address + 4 + 2 * signed(half & 255, 8)))
    else:
        writes = _narrow(half, after, known, read)
    target = writes.pop(_PC, after)
    return Effect((target and target & ~1,), writes)


def _narrow(half: int, after: int, known: Known, read: Read) -> dict[int, int | None]:
    if half >> 11 == 9:  # LDR of a literal
        return {half >> 8 & 7: read(known[_PC] + 4 * (half & 255), 4)}
    if half >> 11 == 4:  # MOVS
        return {half >> 8 & 7: half & 255}
    if half >> 11 == 13:  # LDR
        return {half & 7: read(plus(known.get(half >> 3 & 7), 4 * (half >> 6 & 31)), 4)}
    if half >> 8 == 0x46:  # MOV
        return {gathered(half, (7, 7), (2, 0)): known.get(half >> 3 & 15)}
    if half >> 8 == 0x47:  # BX and BLX
        return {_LR: after if half & 0x80 else known.get(_LR), _PC: known.get(half >> 3 & 15)}
    if half >> 11 == 28:  # B
        return {_PC: after + 2 + 2 * signed(half & 0x7FF, 11)}
    if half >> 8 == 0xBD:  # POP of pc
        return {_PC: None}
    return {half >> 8 & 7: None} if half >> 12 == 3 else {half & 7: None} if half < 0x2000 else {}


def _wide(word: int, after: int, known: Known, read: Read) -> dict[int, int | None]:
    rn, rd = word >> 16 & 15, word >> 8 & 15
    if word >> 20 == 0xF8D:  # LDR
        return {word >> 12 & 15: read(plus(known.get(rn), word & 0xFFF), 4)}
    if word & 0xFB70_8000 == 0xF240_0000:  # MOVW and MOVT
        value = gathered(word, (19, 16), (26, 26), (14, 12), (7, 0))
        return {rd: value << 16 | known.get(rd, 0) & 0xFFFF if word >> 23 & 1 else value}
    if word & 0xFFEF_8000 in (0xF04F_0000, 0xF44F_0000):  # MOV of a rotated byte
        turn, byte = gathered(word, (26, 26), (14, 12), (7, 7)), word & 127 | 128
        return {rd: byte << 32 - turn & 0xFFFF_FFFF if turn >= 8 else None}
    if word & 0xFFF0_FFFF == 0xF380_8808:  # MSR MSP
        return {_SP: known.get(rn)}
    if word & 0xF800_9000 == 0xF000_9000:  # B and BL
        offset = gathered(word, (26, 26), (13, 13), (11, 11), (25, 16), (10, 0))
        target = after + 2 * signed(offset ^ (0 if word >> 26 & 1 else 3 << 21), 24)
        return {_LR: after if word >> 14 & 1 else known.get(_LR), _PC: target}
    return {_PC: None} if word & 0xFFFF_8000 == 0xE8BD_8000 else {}  # POP of pc


START_UP = StartUp(_SP, _effect)
