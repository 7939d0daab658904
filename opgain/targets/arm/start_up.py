"""The instructions with which ARM start-up code makes a constant, and gets to where it does."""

from opgain.targets.own_stack import Effect, Known, Read, StartUp, gathered, plus, signed

_SP, _LR, _PC = 13, 14, 15
_ALWAYS = 14
_SUB, _ADD, _ORR, _MOV, _BIC, _MVN = 2, 4, 12, 13, 14, 15


def _effect(address: int, known: Known, read: Read) -> Effect:
    word = read(address, 4)
    if word is None:
        return Effect(())
    writes = _writes(word, address, {**known, _PC: address + 8}, read)
    target = writes.pop(_PC, address + 4)
    if word >> 28 == _ALWAYS:
        return Effect((target,), writes)
    return Effect((address + 4, target), dict.fromkeys(writes))


def _writes(word: int, address: int, known: Known, read: Read) -> dict[int, int | None]:
    kind, loads = word >> 25 & 7, word >> 20 & 1
    rn, rd, rm = word >> 16 & 15, word >> 12 & 15, word & 15
    if kind == 5:  # B and BL
        link: dict[int, int | None] = {_LR: address + 4} if word >> 24 & 1 else {}
        return {**link, _PC: address + 8 + 4 * signed(word & 0xFF_FFFF, 24)}
    if word & 0x0FFF_FFD0 == 0x012F_FF10:  # BX and BLX
        return {_LR: address + 4 if word & 0x20 else known.get(_LR), _PC: known.get(rm)}
    if kind == 4:  # LDM and STM
        return dict.fromkeys([rn, *(one for one in range(16) if loads and word >> one & 1)])
    if kind in (2, 3):  # LDR and STR
        if word & 0x0F70_0000 == 0x0510_0000:
            offset = (word & 0xFFF) * (1 if word >> 23 & 1 else -1)
            return {rd: read(plus(known.get(rn), offset), 4)}
        moves_base = word & 0x0120_0000 != 0x0100_0000
        return dict.fromkeys([*[rd] * loads, *[rn] * moves_base])
    if kind == 0 and word & 0x90 == 0x90:  # multiplies, and transfers of other sizes
        return dict.fromkeys({rn, rd} - {_PC})
    operation = word >> 21 & 15
    if kind > 1 or 8 <= operation < 12:  # a comparison, or a move to or from a status register
        return {rd: None} if kind == 0 and rd != _PC and not loads else {}
    turn = 2 * gathered(word, (11, 8))
    immediate = ((word & 255) >> turn | (word & 255) << 32 - turn) & 0xFFFF_FFFF
    second = immediate if kind else None if word & 0xFF0 else known.get(rm)
    return {rd: None if second is None else _result(operation, known.get(rn), second)}


def _result(operation: int, first: int | None, second: int) -> int | None:
    if operation in (_MOV, _MVN):
        return second if operation == _MOV else second ^ 0xFFFF_FFFF
    if first is None:
        return None
    results = {_SUB: first - second, _ADD: first + second, _ORR: first | second}
    return plus((results | {_BIC: first & ~second}).get(operation), 0)


START_UP = StartUp(_SP, _effect)
