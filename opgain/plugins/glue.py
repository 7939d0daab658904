"""Writes the C that presents an extension's plain functions, or a device, through `plugin.h`."""

from collections.abc import Collection, Iterable, Iterator

from opgain.plugins.model import Device, Extension, IndexedWord, Instruction

C_TYPES = ("void", "uint32_t", "uint64_t")
"""By the number of registers that a value fills."""

DESCRIBED_ENTRY = "opgain_described_entry"
TRAITS = "opgain_traits"
DISPLACEMENTS = "opgain_displacements"


def extension_glue(extension: Extension, revision: str) -> str:
    """To be compiled after the extension's sources, in one unit, so that its meanings inline."""
    adapters = "\n".join(_adapter(extension, item) for item in extension.instructions)
    return _table(extension, revision, adapters)


def table_glue(extension: Extension, revision: str, may_fail: Collection[str] = ()) -> str:
    """For instructions whose execute functions are compiled apart, as those in Verilog are.

    `may_fail` has the modules of those that can end the run.
    """
    names = (item.symbol for item in extension.instructions)
    declared = "".join(f"void opgain_execute_{name}(opgain_operands *);\n" for name in names)
    return _table(extension, revision, declared, may_fail)


def _table(
    extension: Extension, revision: str, adapters: str, may_fail: Collection[str] = ()
) -> str:
    rows = ",\n".join(
        _row(extension, item, item.is_clocked or item.module in may_fail)
        for item in extension.instructions
    )
    return f"""\
#include <opgain/plugin.h>
{_revision(revision)}
{adapters}{"".join(map(_slowed, extension.instructions))}
static const opgain_instruction opgain_instructions[] = {{
{rows}
}};
{_traits(extension)}{_displacements(extension)}
const opgain_plugin *opgain_plugin_entry(void)
{{
    static const opgain_plugin plugin = {{OPGAIN_PLUGIN_VERSION, "{extension.name}",
        opgain_instructions, {len(extension.instructions)}, {extension.state_words}, NULL,
        "{extension.instructions[0].family}"}};
    return &plugin;
}}
"""


def _traits(extension: Extension) -> str:
    """What `plugin.h` has no place for, as simulator/plugins/extensions.cpp reads it."""
    traits = [
        sum(1 << place for place, name in enumerate(item.immediates) if name in item.signed)
        | item.is_clocked << 4
        | (item.is_clocked and item.keeps_state) << 5
        for item in extension.instructions
    ]
    definition = f"const uint8_t {TRAITS}[] = {_braces(traits)};"
    return f'__attribute__((visibility("default"))) {definition}\n' if any(traits) else ""


def _displacements(extension: Extension) -> str:
    """For `displacement.h`, unless every address is one that `plugin.h` can describe."""
    operands = [item.memory for item in extension.instructions if item.memory]
    if not any(one.added or one.constant != one.bytes * one.after for one in operands):
        return ""
    rows = _braces(map(_displacement, extension.instructions))
    return f"""\
#include <opgain/displacement.h>
__attribute__((visibility("default"))) const opgain_displacement {DISPLACEMENTS}[] = {rows};
"""


def _displacement(instruction: Instruction) -> str:
    if not (memory := instruction.memory):
        return "{0}"
    kind, field = "NO", "{0, 0}"
    if added := memory.added:
        kind = "REGISTER" if memory.index else "UN" * (added not in instruction.signed) + "SIGNED"
        field = _braces((instruction.bits.shifts[added], instruction.width(added)))
    return _braces(
        (f"OPGAIN_{kind}_FIELD", field, memory.scale, int(memory.after), memory.constant)
    )


def sign_extended(value: str, bits: int) -> str:
    """Both are C expressions."""
    sign = 1 << bits - 1
    return f"((int32_t)({value} ^ {sign}u) - {sign})"


def _slowed(instruction: Instruction) -> str:
    if not instruction.added_cycles:
        return ""
    name, computed = (
        instruction.symbol,
        "opgain_io->extra_latency + " * instruction.computes_latency,
    )
    return f"""
static void opgain_slowed_{name}(opgain_operands *opgain_io)
{{
    opgain_execute_{name}(opgain_io);
    opgain_io->extra_latency = {computed}{instruction.added_cycles};
}}
"""


def device_glue(device: Device, revision: str) -> str:
    """Makes the description's name and address the ones that count."""
    return f"""\
#include <opgain/plugin.h>
{_revision(revision)}
const opgain_plugin *{DESCRIBED_ENTRY}(void);

const opgain_plugin *opgain_plugin_entry(void)
{{
    static opgain_plugin plugin;
    static opgain_device device;
    plugin = *{DESCRIBED_ENTRY}();
    if (plugin.device != NULL) {{
        device = *plugin.device;
        device.name = plugin.name = "{device.name}";
        device.base = {device.base:#x}u;
        plugin.device = &device;
    }}
    return &plugin;
}}
"""


def _revision(revision: str) -> str:
    """Gives every edit of the folder a new shared object, and so new keys in the store."""
    return f'__attribute__((used)) static const char opgain_revision[] = "{revision}";\n'


def _parameters(extension: Extension, instruction: Instruction) -> list[tuple[str, str]]:
    """For each parameter of the meaning, its declaration and what is passed for it."""
    parameters = list(_hidden_parameters(extension, instruction))
    for names in instruction.arguments:
        low, *high = (f"opgain_io->source[{instruction.sources.index(name)}]" for name in names)
        value = f"(uint64_t){high[0]} << 32 | {low}" if high else low
        parameters.append((f"{C_TYPES[len(names)]} {'_'.join(reversed(names))}", value))
    for index, (name, bits) in enumerate(instruction.immediates.items()):
        value = f"opgain_io->immediate[{index}]"
        value = sign_extended(value, bits) if name in instruction.signed else value
        parameters.append((f"{instruction.c_type(name)} {name}", value))
    if instruction.memory and instruction.memory.stores:
        parameters.append((f"{_memory_type(instruction)} *stored", "&opgain_stored"))
    elif instruction.memory:
        parameters.append((f"{_memory_type(instruction)} loaded", "opgain_io->memory"))
    if instruction.writes_carry:
        parameters.append(("uint32_t *carry", "&opgain_io->carry"))
    elif instruction.reads_carry:
        parameters.append(("uint32_t carry", "opgain_io->carry"))
    if instruction.computes_latency:
        parameters.append(("uint32_t *extra_latency", "&opgain_io->extra_latency"))
    return parameters


def _hidden_parameters(extension: Extension, instruction: Instruction) -> Iterator[tuple[str, str]]:
    for name in extension.state:
        place = f"opgain_io->state[{extension.words_of(name).start}]"
        if name in instruction.state_writes:
            yield f"uint32_t *{name}", f"&{place}"
        elif name in instruction.state_reads and name in extension.banks:
            yield f"const uint32_t *{name}", f"&{place}"
        elif name in instruction.state_reads:
            yield f"uint32_t {name}", place
        for number, word in enumerate(instruction.indexed):
            if word.bank == name:
                star, address = ("*", "&") if word.writes else ("", "")
                yield f"uint32_t {star}{word.name}", f"{address}opgain_word{number}"


def _memory_type(instruction: Instruction) -> str:
    return "uint64_t" if instruction.memory and instruction.memory.bytes == 8 else "uint32_t"


def index_operand(instruction: Instruction, word: IndexedWord) -> tuple[str, int]:
    """The member of `opgain_operands` that has the word's index, and where."""
    if word.index in instruction.immediates:
        return "immediate", list(instruction.immediates).index(word.index)
    return "source", instruction.sources.index(word.index)


def _copies(extension: Extension, instruction: Instruction) -> Iterator[tuple[str, str]]:
    """For what the meaning gets a copy of, the statements before its call and after."""
    for number, word in enumerate(instruction.indexed):
        member, index = index_operand(instruction, word)
        first = extension.words_of(word.bank).start
        place, copy = (
            f"opgain_io->state[{first} + opgain_io->{member}[{index}]]",
            f"opgain_word{number}",
        )
        yield f"uint32_t {copy} = {place if word.reads else 0};", f"{place} = {copy};" * word.writes
    if instruction.memory and instruction.memory.stores:
        yield (
            f"{_memory_type(instruction)} opgain_stored = 0;",
            "opgain_io->memory = opgain_stored;",
        )


def meaning_prototype(extension: Extension, instruction: Instruction) -> str:
    declared = ", ".join(text for text, _ in _parameters(extension, instruction)) or "void"
    return f"{C_TYPES[len(instruction.results)]} {instruction.symbol}({declared})"


def _adapter(extension: Extension, instruction: Instruction) -> str:
    name, results = instruction.symbol, len(instruction.results)
    parameters = _parameters(extension, instruction)
    types = ", ".join(text.rpartition(" ")[0] + "*" * ("*" in text) for text, _ in parameters)
    call = f"{name}({', '.join(value for _, value in parameters)});"
    copies = list(_copies(extension, instruction))
    steps = [before for before, _ in copies]
    steps.append(f"const uint64_t opgain_value = {call}" if results else call)
    steps += [after for _, after in copies if after]
    steps += [
        f"opgain_io->result[{i}] = (uint32_t)(opgain_value >> {32 * i});" for i in range(results)
    ]
    body = "\n    ".join(steps)
    return f"""\
_Static_assert(_Generic(&{name}, {C_TYPES[results]} (*)({types or "void"}): 1, default: 0),
    "{meaning_prototype(extension, instruction)}");

__attribute__((flatten)) static void opgain_execute_{name}(opgain_operands *opgain_io)
{{
    {body}
}}
"""


def _row(extension: Extension, instruction: Instruction, may_fail: bool) -> str:
    shifts = instruction.bits.shifts
    immediates = (f"{{{shifts[name]}, {bits}}}" for name, bits in instruction.immediates.items())

    def state_mask(names: Iterable[str]) -> str:
        return f"{sum(1 << word for name in names for word in extension.words_of(name)):#x}ull"

    placeholders = {name: _placeholder(instruction, name) for name in instruction.operands}
    function = "slowed" if instruction.added_cycles else "execute"
    fields = {
        "mnemonic": f'"{instruction.mnemonic}"',
        "syntax": f'"{instruction.operand_text(placeholders, "#")}"',
        "unit": f'"{instruction.unit}"',
        "mask": hex(instruction.bits.mask),
        "match": hex(instruction.bits.match),
        "source_count": len(instruction.sources),
        "result_count": len(instruction.results),
        "immediate_count": len(instruction.immediates),
        "source_shift": _braces(shifts[name] for name in instruction.sources),
        "result_shift": _braces(shifts[name] for name in instruction.results),
        "immediate": _braces(immediates),
        "state_reads": state_mask(instruction.state_reads),
        "state_writes": state_mask(instruction.state_writes),
        "execute": f"opgain_{function}_{instruction.symbol}",
        "may_fail": int(may_fail),
    }
    given = (*fields.items(), *_optional_fields(extension, instruction))
    return "    " + _braces(f".{name} = {value}" for name, value in given)


def _optional_fields(
    extension: Extension, instruction: Instruction
) -> Iterator[tuple[str, object]]:
    """Those that are zero for most instructions."""
    for number, word in enumerate(instruction.indexed):
        member, index = index_operand(instruction, word)
        place = extension.words_of(word.bank).start, word.words
        use = _use(word.reads, word.writes)
        yield f"indexed[{number}]", _braces((use, *place, int(member == "source"), index))
    if memory := instruction.memory:
        use, shift = _use(not memory.stores, memory.stores), instruction.bits.shifts[memory.base]
        yield "memory", _braces((use, memory.bytes, shift, int(memory.increments)))
    if instruction.reads_carry or instruction.writes_carry:
        yield "carry", _use(instruction.reads_carry, instruction.writes_carry)
    if instruction.computes_latency or instruction.added_cycles:
        yield "computes_latency", 1


def _use(reads: bool, writes: bool) -> str:
    return " | ".join(["OPGAIN_READS"] * reads + ["OPGAIN_WRITES"] * writes)


def _placeholder(instruction: Instruction, operand: str) -> str:
    if operand in instruction.results:
        return f"%r{instruction.results.index(operand)}"
    if operand in instruction.sources:
        return f"%s{instruction.sources.index(operand)}"
    if (memory := instruction.memory) and operand in (memory.base, memory.added):
        return "%m0" if operand == memory.base else "#" * (operand == memory.immediate) + "%d0"
    return f"#%i{list(instruction.immediates).index(operand)}"


def _braces(items: Iterable[object]) -> str:
    return "{" + (", ".join(map(str, items)) or "0") + "}"
