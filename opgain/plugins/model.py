"""What `extension.toml` and `device.toml` describe."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgain.base.keys import Key
from opgain.hardware.snapshot import Reading
from opgain.model.core_keys import CORE_KEYS
from opgain.model.design_keys import IMPLEMENTATION
from opgain.model.job import Machine
from opgain.plugins.declared_cost import DeclaredCost
from opgain.targets import DEFAULT_TARGET, FAMILIES, Target
from opgain.targets.patterns import Encoding

# The limits of plugin.h.
MAX_SOURCES = 4
MAX_RESULTS = 2
MAX_IMMEDIATES = 4
MAX_INDEXED = 4
MAX_STATE = 64
MAX_TOTAL_STATE = 64
BUS_BASE = 0xD000_0000
BUS_SIZE = 0x0100_0000
DEVICE_WINDOW = 0x1_0000

_VERILOG_GATES = ("and", "nand", "or", "nor", "xor", "xnor", "not", "buf")


@dataclass(frozen=True)
class MemoryOperand:
    """Its displacement is `scale` times its index or immediate, or else `constant`."""

    base: str
    """The register that holds the address."""
    stores: bool
    bytes: int
    increments: bool
    """Whether `base` grows by the displacement."""
    index: str | None = None
    immediate: str | None = None
    immediate_bits: int = 0
    constant: int = 0
    scale: int = 1
    after: bool = False
    """Whether the access goes to `base` itself, or else to the sum."""

    @property
    def added(self) -> str | None:
        """The operand that gives the displacement."""
        return self.index or self.immediate

    @property
    def is_displaced(self) -> bool:
        """Whether the displacement is part of the address, and so stands in the brackets."""
        return not self.after and bool(self.added or self.constant)


@dataclass(frozen=True)
class IndexedWord:
    """The word of a bank that an operand chooses."""

    bank: str
    index: str
    words: int
    """Of the bank."""
    reads: bool
    writes: bool

    @property
    def name(self) -> str:
        return f"{self.bank}_{self.index}"


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    operands: tuple[str, ...]
    """In the order of the assembly syntax."""
    sources: tuple[str, ...]
    results: tuple[str, ...]
    immediates: Mapping[str, int]
    """The width of each that the meaning gets, as it does not a memory operand's."""
    state_reads: tuple[str, ...]
    state_writes: tuple[str, ...]
    """Hidden words and whole banks."""
    unit: str
    encoding: Encoding | None
    """None only until a free pattern has been picked."""
    family: str = DEFAULT_TARGET.family
    """The instruction sets that `encoding` is for."""
    given_encodings: Mapping[str, Encoding] = field(default_factory=dict)
    """Those that its file gives, by family."""
    intrinsic: str = ""
    """The name by which programs call it from C, if that is not its `symbol`."""
    memory: MemoryOperand | None = None
    indexed: tuple[IndexedWord, ...] = ()
    reads_carry: bool = False
    writes_carry: bool = False
    computes_latency: bool = False
    added_cycles: int = 0
    """What every execution takes beyond its unit's latency, and beyond any that it computes."""
    datapath: str = ""
    """A module that it shares with others. Unless that is clocked, its own is one instance."""
    signed: tuple[str, ...] = ()
    """Those of its immediates that are."""
    keeps_state: bool = False
    """Whether its clocked module is known to."""
    is_clocked: bool = False
    """Only the Verilog tells, so this is set only once that has been read for a build."""
    standard: bool = False
    """Whether its extension is. Its mnemonic and encoding may then be the core's too."""

    @property
    def symbol(self) -> str:
        """The name of its C function."""
        return self.mnemonic.replace(".", "_")

    @property
    def module(self) -> str:
        """The name of its Verilog."""
        return self.symbol + "_" * (self.symbol in _VERILOG_GATES)

    @property
    def spelling(self) -> str:
        """Its mnemonic in assembly language."""
        return self.mnemonic if self.standard else self.target.syntax.spelling(self.mnemonic)

    def on(self, family: str) -> "Instruction":
        return replace(self, family=family, encoding=self.given_encodings.get(family))

    @property
    def target(self) -> Target:
        return FAMILIES[self.family]

    @property
    def bits(self) -> Encoding:
        assert self.encoding is not None
        return self.encoding

    def is_immediate(self, operand: str) -> bool:
        return operand in self.immediates or bool(self.memory and operand == self.memory.immediate)

    def width(self, operand: str) -> int:
        if self.memory and operand == self.memory.immediate:
            return self.memory.immediate_bits
        return self.immediates.get(operand, self.target.encodings.register_bits)

    def operand_text(self, texts: Mapping[str, str], number_sign: str = "") -> str:
        """What follows the mnemonic, from the text of each operand.

        `number_sign` goes before a fixed offset. Every assembler takes one without.
        """
        parts = {name: texts[name] for name in self.operands}
        if memory := self.memory:
            inside = parts[memory.base]
            if memory.is_displaced:
                fixed = f"{number_sign}{memory.constant}"
                inside += f", {parts.pop(memory.added) if memory.added else fixed}"
            parts[memory.base] = f"[{inside}]" + "!" * memory.increments
        return ", ".join(parts.values())

    def c_type(self, immediate: str) -> str:
        return "int32_t" if immediate in self.signed else "uint32_t"

    @property
    def writes_something(self) -> bool:
        stores = bool(self.memory and self.memory.stores)
        writes_word = bool(self.state_writes) or any(word.writes for word in self.indexed)
        return bool(self.results) or stores or writes_word or self.writes_carry

    @property
    def has_state(self) -> bool:
        return bool(self.state_reads or self.state_writes or self.indexed)

    @property
    def arguments(self) -> list[tuple[str, ...]]:
        """The sources as C arguments. A pair of results that is also read is one 64-bit value."""
        paired = len(self.results) == 2 and set(self.results) <= set(self.sources)
        groups = (self.results if paired and s in self.results else (s,) for s in self.sources)
        return list(dict.fromkeys(groups))


@dataclass(frozen=True)
class Unit:
    name: str
    keys: tuple[Key, ...]
    cost: DeclaredCost | None
    """NAND2 equivalents of one."""
    stated: tuple[str, ...] = ()
    """The keys that its file gives a value."""

    def gates(self, machine: Machine) -> float | None:
        """Of all that the machine has."""
        count = next(key for key in self.keys if key.name.endswith(".count"))
        each = None if self.cost is None else self.cost.gates(machine)
        return each and each * int(machine.get(count.name, count.default or 0))


@dataclass(frozen=True)
class SuiteEntry:
    """A `[suite]` table: how a plug-in becomes a value of the suite's `accel`."""

    name: str
    label: str
    """Its name for people."""
    replaces: str
    sources: tuple[Path, ...]
    """The driver, for the simulated core."""
    module: str | None
    """The Python that it needs for its microcode or its bill of cells, if any."""


@dataclass(frozen=True)
class Description:
    """What extensions and devices have in common."""

    name: str
    summary: str
    file: Path
    sources: tuple[Path, ...]
    include: tuple[Path, ...]
    keys: tuple[Key, ...]
    """Its constants or parameters, under their names as machine keys."""
    cost: DeclaredCost | None
    """NAND2 equivalents, apart from an extension's units."""
    suite: tuple[SuiteEntry, ...]
    verilog: tuple[Path, ...] = field(default=(), kw_only=True)
    """The whole design as hardware. Beside it, `sources` may be empty."""
    implementation: str = field(default="model", kw_only=True)
    """What runs unless the machine says: `model`, `verilog`, or `both` to compare them."""
    ports: Mapping[str, str] = field(default_factory=dict, hash=False, kw_only=True)
    """The Verilog's own names for ports, by ours in lower case."""
    reading: Reading = field(default_factory=Reading, compare=False, repr=False, kw_only=True)
    """What was read of its Verilog, for simulation and synthesis alike."""

    def implementation_on(self, machine: Machine) -> str:
        """The machine's choice holds for a design that has both."""
        if self.sources and self.verilog:
            return str(machine.get(IMPLEMENTATION.name, self.implementation))
        return self.implementation

    @property
    def brought_keys(self) -> tuple[Key, ...]:
        """The machine keys that exist only while it is loaded."""
        return self.keys

    @property
    def own_keys(self) -> tuple[Key, ...]:
        """The machine keys that tell one design of it from another."""
        return self.brought_keys

    @property
    def declares_cost(self) -> bool:
        return self.cost is not None

    def declared_gates(self, machine: Machine) -> float | None:
        """None if it declares no cost, or one that depends on an unset key."""
        return None if self.cost is None else self.cost.gates(machine)


@dataclass(frozen=True)
class Extension(Description):
    instructions: tuple[Instruction, ...]
    state: tuple[str, ...]
    units: tuple[Unit, ...]
    only: str | None = None
    """The family of instruction sets that it is for, if not for all."""
    banks: Mapping[str, int] = field(default_factory=dict)
    """The words of each name in `state` that is a bank."""
    always_loaded: bool = False
    standard: bool = False
    """Whether it is a ratified part of its instruction set, which the compiler knows by name."""
    in_ibex: bool = False
    """Whether the unmodified Ibex has its instructions, at one cycle each."""
    chosen_by: str | None = None
    """The parameter beside `accel` that brings it into a design, by having its name as value."""

    @property
    def state_words(self) -> int:
        return sum(self.banks.get(name, 1) for name in self.state)

    def words_of(self, name: str) -> range:
        """Where a name of `state` lies among the hidden words."""
        first = sum(self.banks.get(other, 1) for other in self.state[: self.state.index(name)])
        return range(first, first + self.banks.get(name, 1))

    def slowed(self, added_cycles: Mapping[str, int]) -> "Extension":
        """With instructions that take so many further cycles, by their unit.

        Those with a memory operand also take the cycles under `beside_an_access(unit)`.
        """

        def added(item: Instruction) -> int:
            own_cycle = added_cycles.get(beside_an_access(item.unit), 0) if item.memory else 0
            return added_cycles.get(item.unit, 0) + own_cycle

        slower = (replace(item, added_cycles=added(item)) for item in self.instructions)
        return replace(self, instructions=tuple(slower))

    def with_clocked(self, mnemonics: Collection[str]) -> "Extension":
        marked = (replace(i, is_clocked=i.mnemonic in mnemonics) for i in self.instructions)
        return replace(self, instructions=tuple(marked))

    def added_to(self, bitmanip: bool) -> tuple[Instruction, ...]:
        """Its instructions, less those that a core with this `core.bitmanip` has anyway."""
        if not (self.standard and self.only):
            return self.instructions
        core = FAMILIES[self.only].with_bitmanip(bitmanip)
        return tuple(item for item in self.instructions if not core.has_instruction(item.mnemonic))

    def serves(self, family: str) -> bool:
        return FAMILIES[family].is_named_by(self.only)

    @property
    def brought_keys(self) -> tuple[Key, ...]:
        return (*self.keys, *(key for unit in self.units for key in unit.keys))

    @property
    def own_keys(self) -> tuple[Key, ...]:
        # Every machine has the keys of poly_mul, but only an extension's instructions run there.
        if all(item.unit != "poly_mul" for item in self.instructions):
            return self.brought_keys
        shared = (key for key in CORE_KEYS if key.name.startswith("units.poly_mul."))
        return (*self.brought_keys, *shared)

    @property
    def declares_cost(self) -> bool:
        return self.cost is not None or any(unit.cost is not None for unit in self.units)

    def declared_gates(self, machine: Machine) -> float | None:
        shares = [] if self.cost is None else [self.cost.gates(machine)]
        shares += [unit.gates(machine) for unit in self.units if unit.cost is not None]
        return sum(filter(None, shares)) if shares and None not in shares else None

    def constants(self, machine: Machine) -> dict[str, str]:
        return dict(
            constant_macro(k.name, int(machine.get(k.name, k.default or 0))) for k in self.keys
        )


@dataclass(frozen=True)
class Device(Description):
    base: int | None
    """None only until a free address has been picked."""


def beside_an_access(unit: str) -> str:
    return f"{unit}[]"


def constant_macro(key: str, value: int) -> tuple[str, str]:
    """The C macro for a machine key `extension.NAME.CONSTANT`, and its text."""
    _, extension, constant = key.split(".")
    # Without the suffix, C would make a 32-bit mask a 64-bit number.
    return f"{extension}_{constant}".upper(), f"{value}u" if value >= 1 << 31 else str(value)
