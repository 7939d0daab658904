"""The module that the patch puts into Ibex: it decodes the added instructions, and runs them."""

from collections.abc import Iterator, Mapping, Sequence

from opgain.devices.in_core import units
from opgain.devices.in_core.instructions import SOURCE_FIELDS, Decoded
from opgain.devices.in_core.wiring import any_of, instance, module_text, multiplexer, wire

NAME = "opgain_instructions"

_Operands = Sequence[tuple[Decoded, str]]
_RESULT_FIELD = 7
_INPUTS = {
    **dict.fromkeys(("clock", "reset_n", "was_compressed", "executing"), 1),
    **dict.fromkeys(("decoded_a", "decoded_b", "decoded_result"), 5),
    **dict.fromkeys(("instruction", "operand_a", "operand_b"), 32),
}
_OUTPUTS = {
    **dict.fromkeys(("claims", "stalls", "writes"), 1),
    **dict.fromkeys(("register_a", "register_b", "result_register"), 5),
    "result": 32,
}
_FROM_SEQUENCER = {
    **dict.fromkeys(("gathered", "starts", "finishes", "writes_second"), 1),
    **dict.fromkeys(("held_a", "held_b"), 32),
}


def decoder_text(groups: Mapping[str, Sequence[Decoded]]) -> str:
    """`groups` has the instructions of each module of units, by its name."""
    added = [one for group in groups.values() for one in group]
    body = [wire(one.chosen, 1, _recognises(one)) for one in added]
    body.append(f"  assign claims = {any_of(one.chosen for one in added)};")
    body += (wire(name, bits) for name, bits in _FROM_SEQUENCER.items())
    body += _registers(added)
    for module, group in groups.items():
        outputs = {port: f"{module}_{port}" for port in units.OUTPUTS}
        body += (wire(outputs[port], bits) for port, bits in units.OUTPUTS.items())
        inputs = {name: name for name in (*units.INPUTS, *(one.chosen for one in group))}
        if group[0].is_isolated:
            inputs |= _isolated(group)
        body.append(instance(module, f"the_{module}", inputs | outputs))
    body.append(_sequencer(groups))
    names = ", ".join(one.instruction.mnemonic for one in added)
    return module_text(f"What opgain adds to Ibex: {names}.", NAME, _INPUTS, _OUTPUTS, body)


def _recognises(one: Decoded) -> str:
    test = "(instruction & 32'h{0.mask:08x}) {1} 32'h{0.match:08x}".format
    others = (test(row, "!=") for row in one.exceptions)
    return " && ".join(["!was_compressed", test(one.instruction.bits, "=="), *others])


def _isolated(group: Sequence[Decoded]) -> dict[str, str]:
    """A unit's other inputs come from registers that only added instructions write."""
    mask = f"{{32{{{any_of(one.chosen for one in group)}}}}}"
    return {name: f"{name} & {mask}" for name in ("instruction", "operand_a", "operand_b")}


def _registers(added: Sequence[Decoded]) -> Iterator[str]:
    for port, letter in enumerate("ab"):
        first = [(one, name) for one in added if (name := one.reads[port])]
        register = _moved(first, SOURCE_FIELDS[port], f"decoded_{letter}")
        if any(one.reads[2 + port] for one in added):
            later = [(one, one.reads[2 + port] or name) for one, name in first if one.reads[2]]
            register = f"gathered ? ({_fields(later)}) : {register}"
        yield f"  assign register_{letter} = {register};"
    first = [(one, name) for one in added for name in one.instruction.results[:1]]
    register = _moved(first, _RESULT_FIELD, "decoded_result")
    if second := [(one, name) for one in added for name in one.instruction.results[1:]]:
        register = f"writes_second ? ({_fields(second)}) : {register}"
    yield f"  assign result_register = {register};"


def _fields(operands: _Operands, otherwise: str | None = None) -> str:
    return multiplexer(((one.chosen, one.field(name)) for one, name in operands), otherwise)


def _moved(operands: _Operands, usual: int, decoded: str) -> str:
    """A register in its usual field needs no multiplexer, so its read waits for no decoder."""
    moved = [(one, name) for one, name in operands if one.instruction.bits.shifts[name] != usual]
    return _fields(moved, decoded)


def _sequencer(groups: Mapping[str, Sequence[Decoded]]) -> str:
    added = [one for group in groups.values() for one in group]
    bits = max((max(one.latency for one in added) - 1).bit_length(), 1)

    def with_results(count: int) -> list[Decoded]:
        return [one for one in added if len(one.instruction.results) >= count]

    def result(port: str, count: int) -> str:
        giving = with_results(count)
        choices = [
            (one.chosen, f"{module}_{port}")
            for module, group in groups.items()
            for one in group
            if one in giving
        ]
        return multiplexer(choices) if choices else "'0"

    waits = ((one.chosen, f"{bits}'d{one.latency - 1}") for one in added)
    same = ("clock", "reset_n", "operand_a", "operand_b", "stalls", "writes", "result")
    ports = {
        "executing": "executing && claims",
        "has_many_sources": any_of(one.chosen for one in added if one.reads[2]),
        "has_result": any_of(one.chosen for one in with_results(1)),
        "has_two_results": any_of(one.chosen for one in with_results(2)),
        "waits": multiplexer(waits, f"{bits}'d0"),
        "ready": " && ".join(f"{module}_ready" for module in groups),
        "first_result": result("first_result", 1),
        "second_result": result("second_result", 2),
    } | {name: name for name in (*same, *_FROM_SEQUENCER)}
    return instance("opgain_sequencer", "sequencer", ports, {"WaitBits": str(bits)})
