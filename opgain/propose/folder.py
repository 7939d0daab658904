"""Writes proposed instructions as an ordinary extension."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgain.plugins.extension_file import EXTENSION_FILE
from opgain.propose.c_text import c_text
from opgain.propose.sentences import sentence
from opgain.propose.shape import BASE, INDEX, OFFSET, Memory, Shape
from opgain.propose.toml_text import entry
from opgain.propose.verilog_text import verilog_text

NAME = "proposed"


@dataclass(frozen=True)
class Named:
    mnemonic: str
    shape: Shape
    latency: int = 1

    @property
    def syntax(self) -> str:
        shape = self.shape
        operands = [*shape.registers, *(f"#{name}" for name in shape.immediate_names)]
        return f"{self.mnemonic} {', '.join([*operands, *_address(shape.memory)])}"


def _step(memory: Memory) -> str | int:
    return INDEX if memory.has_index else OFFSET if memory.offset else memory.constant


def _address(memory: Memory | None) -> list[str]:
    if memory is None:
        return []
    step = _step(memory)
    written = str(step) if memory.has_index else f"#{step}"
    if memory.moves == "after":
        return [f"[{BASE}]!", *[written] * isinstance(step, str)]
    return [f"[{BASE}, {written}]" + "!" * bool(memory.moves) if step else f"[{BASE}]"]


def instruction_table(named: Named) -> dict[str, object]:
    """Its `[[instruction]]`."""
    shape, memory, access = named.shape, named.shape.memory, f"[{BASE}]"
    table: dict[str, object] = {
        "syntax": named.syntax,
        "reads": [*shape.sources, *[access] * shape.loads],
        "writes": [*shape.results, *[access] * shape.stores],
        "immediates": {name: field.bits for name, field in shape.fields.items()},
        "signed": [name for name, field in shape.fields.items() if field.is_signed],
    }
    if memory:
        table["bytes"] = memory.bytes
        table |= {"scale": memory.scale} if memory.scale > 1 else {}
        table |= {"increment": _step(memory)} if memory.moves == "after" else {}
    return {key: value for key, value in table.items() if value} | {"unit": named.mnemonic}


def write_extension(
    folder: Path,
    instructions: Sequence[Named],
    only: str | None,
    with_verilog: bool = True,
    remark: str = "",
) -> Path:
    """Each instruction has a unit of its own, so its gates and its latency are its own too."""
    files = {f"{NAME}.c": c_text({one.mnemonic: one.shape for one in instructions})}
    modules = {
        f"{one.mnemonic}.sv": verilog_text(one.mnemonic, one.shape)
        for one in instructions
        if with_verilog
    }
    files[EXTENSION_FILE] = (
        "\n".join(_description(instructions, list(modules), only, remark)) + "\n"
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (files | modules).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="# ")


def _description(
    instructions: Sequence[Named], modules: list[str], only: str | None, remark: str
) -> Iterator[str]:
    yield from _comment(remark)
    top = {"name": NAME, "summary": "Instructions that opgain proposed", "only": only}
    yield from (entry(key, value) for key, value in (top | {"verilog": modules}).items() if value)
    for one in instructions:
        yield from ("", *_comment(sentence(one.shape)), "[[instruction]]")
        yield from (entry(key, value) for key, value in instruction_table(one).items())
        # Without pipeline registers, a unit holds its operands until the result.
        yield from ("", f"[units.{one.mnemonic}]", entry("latency", one.latency))
        yield from [entry("interval", one.latency)] * (one.latency > 1)
