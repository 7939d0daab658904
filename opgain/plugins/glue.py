"""Writes the C that presents an extension's plain functions, or a device, through `plugin.h`."""

from collections.abc import Iterable

from opgain.plugins.model import Device, Extension, Instruction

C_TYPES = ("void", "uint32_t", "uint64_t")
"""By the number of registers that a value fills."""

DESCRIBED_ENTRY = "opgain_described_entry"


def extension_glue(extension: Extension, revision: str) -> str:
    """To be compiled after the extension's sources, in one unit, so that its meanings inline."""
    adapters = "\n".join(_adapter(extension, item) for item in extension.instructions)
    return _table(extension, revision, adapters)


def table_glue(extension: Extension, revision: str) -> str:
    """For instructions whose execute functions are compiled apart, as those in Verilog are."""
    names = (item.mnemonic for item in extension.instructions)
    declared = "".join(f"void opgain_execute_{name}(opgain_operands *);\n" for name in names)
    return _table(extension, revision, declared)


def _table(extension: Extension, revision: str, adapters: str) -> str:
    rows = ",\n".join(_row(extension, item) for item in extension.instructions)
    return f"""\
#include <opgain/plugin.h>
{_revision(revision)}
{adapters}
static const opgain_instruction opgain_instructions[] = {{
{rows}
}};

const opgain_plugin *opgain_plugin_entry(void)
{{
    static const opgain_plugin plugin = {{OPGAIN_PLUGIN_VERSION, "{extension.name}",
        opgain_instructions, {len(extension.instructions)}, {len(extension.state)}, NULL,
#if OPGAIN_PLUGIN_VERSION > 1 /* the folder may have a copy of an older plugin.h */
        OPGAIN_SIZES, "{extension.instructions[0].family}"
#endif
    }};
    return &plugin;
}}
"""


def device_glue(device: Device, revision: str) -> str:
    """Makes the description's name and address the ones that count."""
    return f"""\
#include <opgain/plugin.h>
#include <string.h>
{_revision(revision)}
const opgain_plugin *{DESCRIBED_ENTRY}(void);

const opgain_plugin *opgain_plugin_entry(void)
{{
    static opgain_plugin plugin;
    static opgain_device device;
    const opgain_plugin *described = {DESCRIBED_ENTRY}();
    const int is_old = described->version == 1; /* from a copy of the first headers */
    memcpy(&plugin, described, is_old ? offsetof(opgain_plugin, sizes) : sizeof plugin);
    if (plugin.device != NULL) {{
        memcpy(&device, plugin.device, is_old ? offsetof(opgain_device, connect) : sizeof device);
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
    parameters = []
    for index, name in enumerate(extension.state):
        if name in instruction.state_writes:
            parameters.append((f"uint32_t *{name}", f"&opgain_io->state[{index}]"))
        elif name in instruction.state_reads:
            parameters.append((f"uint32_t {name}", f"opgain_io->state[{index}]"))
    for names in instruction.arguments:
        low, *high = (f"opgain_io->source[{instruction.sources.index(name)}]" for name in names)
        value = f"(uint64_t){high[0]} << 32 | {low}" if high else low
        parameters.append((f"{C_TYPES[len(names)]} {'_'.join(reversed(names))}", value))
    for index, name in enumerate(instruction.immediates):
        parameters.append((f"uint32_t {name}", f"opgain_io->immediate[{index}]"))
    return parameters


def meaning_prototype(extension: Extension, instruction: Instruction) -> str:
    declared = ", ".join(text for text, _ in _parameters(extension, instruction)) or "void"
    return f"{C_TYPES[len(instruction.results)]} {instruction.mnemonic}({declared})"


def _adapter(extension: Extension, instruction: Instruction) -> str:
    name, results = instruction.mnemonic, len(instruction.results)
    parameters = _parameters(extension, instruction)
    types = ", ".join(text.rpartition(" ")[0] + "*" * ("*" in text) for text, _ in parameters)
    call = f"{name}({', '.join(value for _, value in parameters)});"
    steps = [f"const uint64_t opgain_value = {call}" if results else call]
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


def _row(extension: Extension, instruction: Instruction) -> str:
    shifts = instruction.bits.shifts
    immediates = (f"{{{shifts[name]}, {bits}}}" for name, bits in instruction.immediates.items())

    def state_mask(names: Iterable[str]) -> int:
        return sum(1 << extension.state.index(name) for name in names)

    fields = {
        "mnemonic": f'"{instruction.mnemonic}"',
        "syntax": f'"{", ".join(_placeholder(instruction, o) for o in instruction.operands)}"',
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
        "execute": f"opgain_execute_{instruction.mnemonic}",
    }
    return "    " + _braces(f".{name} = {value}" for name, value in fields.items())


def _placeholder(instruction: Instruction, operand: str) -> str:
    if operand in instruction.results:
        return f"%r{instruction.results.index(operand)}"
    if operand in instruction.sources:
        return f"%s{instruction.sources.index(operand)}"
    return f"#%i{list(instruction.immediates).index(operand)}"


def _braces(items: Iterable[object]) -> str:
    return "{" + (", ".join(map(str, items)) or "0") + "}"
