"""Compiles a file's likely functions by themselves, each with a caller that feeds it operands."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from opgain.base.errors import InputError
from opgain.rewrite.calls.outline import NAME, Function, Outline
from opgain.rewrite.proof.image import FLAGS, PORTS, PROBE, link_alone, symbols_of
from opgain.targets import Target
from opgain.toolchain.cache import BuildCache, Compilation, digest

MOST_PARAMETERS = 6
# Each parameter has four ports. Two hold its value, and come back as its type keeps them; the third
# has its size, or the alignment of what it points to. The result follows in the same way.
PORTS_EACH = 4
RESULT = PORTS_EACH * MOST_PARAMETERS

_LOOPS = {"for", "while", "goto"}
_FEWEST_NAMES = 40
"""Straight code that is shorter is matched as a block."""
_DUMPED = re.compile(r"^;; Function (\w+)", re.MULTILINE)
_UNTOUCHABLE = re.compile(r"=\{v\} (?!\{CLOBBER)|\b__asm__\b|\b__(?:atomic|sync)_")


def reached(names: Iterable[str], mentions: Mapping[str, Iterable[str]]) -> set[str]:
    """These functions, and all that they may call."""
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) in mentions and name not in found:
            found.add(name)
            waiting += mentions[name]
    return found


def candidates(outline: Outline) -> list[Function]:
    """Callees come before their callers."""
    mentions, found = outline.mentions, []
    for name, function in outline.definitions.items():
        parameters = function.parameters or ()
        if not (0 < len(parameters) <= MOST_PARAMETERS and all(one.name for one in parameters)):
            continue
        if outline.place(function.start)[2] or not outline.is_used(name):
            continue
        callees = reached([name], mentions)
        words = [word for callee in callees for word in mentions[callee]]
        is_long = len(words) >= _FEWEST_NAMES or not _LOOPS.isdisjoint(words)
        if is_long and not any(map(outline.calls_out, callees)):
            found.append((len(callees), function))
    return [function for _, function in sorted(found, key=lambda pair: pair[0])]


def build_probes(
    outline: Outline,
    functions: Sequence[Function],
    compilation: Compilation,
    target: Target,
    cache: BuildCache,
) -> tuple[bytes, set[str]] | None:
    """The linked code, and the functions that must stay as they are.

    Those have a volatile access or assembly, or the linker may put another in their place.
    """
    needed = reached((one.name for one in functions), outline.mentions)
    parts, done = [], 0
    for one in outline.definitions.values():
        if one.name not in needed:
            parts += [outline.text[done : one.body], ";"]
            done = one.end
    probes = "\n".join(map(_probe, functions))
    # An alias, for one, needs the body of the function that it names.
    for text in ("".join([*parts, outline.text[done:]]), outline.text):
        try:
            compiled, untouchable = _compiled(f"{text}\n{probes}\n", compilation, cache)
            return link_alone(compiled, target, cache), untouchable
        except InputError:
            continue
    return None


def _compiled(text: str, original: Compilation, cache: BuildCache) -> tuple[bytes, set[str]]:
    def build(scratch: Path) -> list[Path]:
        source, dump = scratch / "probes.i", scratch / "probes.ssa"
        source.write_text(text, encoding="latin-1")
        flags = (*original.flags, *FLAGS, f"-fdump-tree-ssa={dump}")
        replace(original, source=source, flags=flags).compile(scratch)
        compiled = (scratch / "product").read_bytes()
        _, *parts = _DUMPED.split(dump.read_text(encoding="latin-1"))
        bodies = dict(zip(parts[::2], parts[1::2], strict=True))
        mentions = {name: {name, *NAME.findall(body)} for name, body in bodies.items()}
        bad = {name for name, body in bodies.items() if _UNTOUCHABLE.search(body)}
        bad |= {one.name for one in symbols_of(compiled) if one["st_info"]["bind"] == "STB_WEAK"}
        untouchable = [
            name
            for name in bodies
            if any(bad & mentions[callee] for callee in reached([name], mentions))
        ]
        (scratch / "product").write_bytes(json.dumps(untouchable).encode() + b"\n" + compiled)
        return []

    key = digest("probes", original.compiler.identity(), original.flags, FLAGS, _UNTOUCHABLE, text)
    names, _, compiled = cache.product(key, build).partition(b"\n")
    return compiled, set(json.loads(names))


def _probe(function: Function) -> str:
    lines, arguments = [], []
    for index, parameter in enumerate(function.parameters or ()):
        name, (low, high, size) = f"opgain_{index}", _ports(PORTS_EACH * index)
        arguments.append(name)
        if parameter.is_pointer:
            lines += [f"{parameter.type} *{name} = (void *){low}", f"{size} = __alignof__(*{name})"]
        else:
            lines.append(f"{parameter.type} {name} = (unsigned long long){high} << 32 | {low}")
            lines += [f"{low} = {name}", f"{high} = (unsigned long long){name} >> 32"]
            lines.append(f"{size} = sizeof {name}")
    call, (low, high, size) = f"({function.name})({', '.join(arguments)})", _ports(RESULT)
    if function.returns == "void":
        lines += [call, f"{size} = 0"]
    else:
        lines += [
            f"{function.returns} opgain_result = {call}",
            "unsigned long long opgain_bits = 0",
            "__builtin_memcpy(&opgain_bits, &opgain_result, "
            "sizeof opgain_result < 8 ? sizeof opgain_result : 8)",
            *(f"{low} = opgain_bits", f"{high} = opgain_bits >> 32"),
            f"{size} = sizeof opgain_result",
        ]
    heading = f"__attribute__((used)) void {PROBE}{function.name}(void)"
    return f"{heading} {{ {'; '.join(lines)}; }}"


def _ports(first: int) -> list[str]:
    return [f"((unsigned *){PORTS:#x})[{first + index}]" for index in range(3)]
