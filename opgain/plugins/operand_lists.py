"""Reads what `extension.toml` says an instruction touches: its syntax, `reads` and `writes`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opgain.base.errors import InputError
from opgain.base.wording import find_name, listed, shown, suggest
from opgain.plugins import description as read
from opgain.plugins.address import WrittenAddress, read_address, read_memory_operand
from opgain.plugins.model import (
    MAX_IMMEDIATES,
    MAX_INDEXED,
    MAX_RESULTS,
    MAX_SOURCES,
    MAX_STATE,
    IndexedWord,
    Instruction,
    MemoryOperand,
)

_CARRY = "carry"
_EXTRA_LATENCY = "extra_latency"
_WIDEST_IMMEDIATE = 24
_SUBSCRIPTED = re.compile(r"\s*([^\s\[\]]*)\s*\[([^\[\]]*)\]\s*(!?)\s*")


@dataclass(frozen=True)
class State:
    names: tuple[str, ...]
    banks: Mapping[str, int]


def read_state(given: object) -> State:
    names, banks = [], {}
    for word in read.words(given, "state"):
        bank = _SUBSCRIPTED.fullmatch(word)
        is_bank = bank is not None and not bank[3]
        names.append(read.identifier(bank[1] if bank and is_bank else word, "a name in state"))
        if bank and is_bank:
            banks[names[-1]] = read.integer(bank[2], f"the size of {names[-1]}", 1, MAX_STATE)
    read.refuse_repeats(names, "state")
    if (words := sum(banks.get(name, 1) for name in names)) > MAX_STATE:
        raise InputError(f"state has {words} words; the most is {MAX_STATE}.")
    return State(tuple(names), banks)


def read_operands(
    entries: Mapping[str, Any], mnemonic: str, syntax: Sequence[str], state: State, unit: str
) -> Instruction:
    """`syntax` has the operands as they are written."""
    operands, address = _read_syntax(syntax)
    addresses = [address.base] if address else []
    read.refuse_repeats((*operands, *state.names), "the syntax, with state,")
    widths = {
        _find(name, [o for o in operands if o not in addresses], "immediates"): read.integer(
            width, f"the width of {name}", 1, _WIDEST_IMMEDIATE
        )
        for name, width in read.named(entries.get("immediates", {}), "immediates").items()
    }
    memory = read_memory_operand(entries, address, operands, widths)
    added = memory.added if memory else None
    registers = [name for name in operands if name not in widths and name not in addresses]
    accesses = [f"[{base}]" for base in addresses]
    # An operand or a hidden word may have one of these names, and then that is meant.
    carry, latency = (
        [] if find_name(name, (*operands, *state.names)) else [name]
        for name in (_CARRY, _EXTRA_LATENCY)
    )
    known = [*registers, *accesses, *state.names, *carry]
    reads = _read_names(entries, "reads", known, operands, state)
    writes = _read_names(entries, "writes", known + latency, operands, state)
    if unused := [name for name in registers + accesses if name not in (*reads, *writes, added)]:
        also = "" if unused[0] in accesses else " or to immediates"
        raise InputError(f"add {unused[0]} to reads{',' if also else ' or'} to writes{also}.")
    signed = [
        _find(w, list(widths), "signed") for w in read.words(entries.get("signed", []), "signed")
    ]
    instruction = Instruction(
        mnemonic=mnemonic,
        operands=operands,
        sources=tuple(name for name in reads if name in registers),
        results=tuple(name for name in writes if name in registers),
        immediates={name: widths[name] for name in operands if name in widths and name != added},
        signed=tuple(name for name in operands if name in signed),
        state_reads=tuple(name for name in state.names if name in reads),
        state_writes=tuple(name for name in state.names if name in writes),
        unit=unit,
        encoding=None,
        memory=memory and _with_direction(memory, reads, writes),
        indexed=_indexed_words(reads, writes, state),
        reads_carry=bool(carry) and _CARRY in reads,
        writes_carry=bool(carry) and _CARRY in writes,
        computes_latency=bool(latency) and _EXTRA_LATENCY in writes,
    )
    _check(instruction)
    return instruction


def _read_syntax(syntax: Sequence[str]) -> tuple[tuple[str, ...], WrittenAddress | None]:
    """The operands' names, and the address among them."""
    operands: list[str] = []
    addresses = []
    for part in syntax:
        if address := read_address(part):
            operands += address.operands
            addresses.append(address)
        else:
            operands.append(read.identifier(part.strip().removeprefix("#"), "an operand"))
    read.refuse_repeats(operands, "the syntax")
    if len(addresses) > 1:
        raise InputError(f"it has {len(addresses)} memory operands; the most is 1.")
    return tuple(operands), next(iter(addresses), None)


def _read_names(
    entries: Mapping[str, Any],
    what: str,
    known: Sequence[str],
    operands: Sequence[str],
    state: State,
) -> list[str]:
    names = []
    for word in read.words(entries.get(what, []), what):
        subscripted = _SUBSCRIPTED.fullmatch(word)
        if not subscripted:
            names.append(_find(word, known, what))
        elif not subscripted[1]:
            names.append(_find(f"[{subscripted[2].partition(',')[0].strip()}]", known, what))
        elif bank := find_name(subscripted[1], state.banks):
            names.append(f"{bank}[{_find(subscripted[2], operands, f'the index of {bank}')}]")
        else:
            raise InputError(
                f"{what} has {shown(word)}, but state has no such bank; "
                f'declare one as in state = ["{subscripted[1]}[8]"].'
            )
    read.refuse_repeats(names, what)
    return names


def _with_direction(memory: MemoryOperand, reads: list[str], writes: list[str]) -> MemoryOperand:
    access = f"[{memory.base}]"
    if access in reads and access in writes:
        raise InputError(f"{access} is a load or a store, not both; keep it in reads or in writes.")
    if memory.index in writes and access in writes:
        raise InputError(f"{memory.index} is part of a store's address; take it out of writes.")
    if memory.index in writes and memory.index not in reads:
        raise InputError(f"{memory.index} is part of the address, so add it to reads too.")
    return replace(memory, stores=access in writes)


def _indexed_words(reads: list[str], writes: list[str], state: State) -> tuple[IndexedWord, ...]:
    found = (_SUBSCRIPTED.fullmatch(name) for name in dict.fromkeys(reads + writes))
    return tuple(
        IndexedWord(word[1], word[2], state.banks[word[1]], word[0] in reads, word[0] in writes)
        for word in found
        if word and word[1]
    )


def _check(instruction: Instruction) -> None:
    for word in instruction.indexed:
        if word.index in instruction.signed:
            raise InputError(f"{word.index} is an index of {word.bank}; take it out of signed.")
        if word.index not in (*instruction.sources, *instruction.immediates):
            raise InputError(
                f"the index of {word.bank}[{word.index}] must be an immediate, "
                "or a register under reads."
            )
    for names, most, what in (
        (instruction.sources, MAX_SOURCES, "registers that it reads"),
        (instruction.results, MAX_RESULTS, "registers that it writes"),
        (instruction.immediates, MAX_IMMEDIATES, "immediates"),
        (instruction.indexed, MAX_INDEXED, "indexed words"),
    ):
        if len(names) > most:
            raise InputError(f"it has {len(names)} {what}; the most is {most}.")


def _find(word: str, known: Sequence[str], what: str) -> str:
    if name := find_name(word, known):
        return name
    raise InputError(
        f"{what} names {shown(word)}; it can name {listed(known)}.{suggest(word, known)}"
    )
