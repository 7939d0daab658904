"""Small assembly programs, run straight on the built-in simulator."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from opgain.backends.builtin import BuiltinBackend
from opgain.model.job import Job
from opgain.model.machine import resolve_machine
from opgain.plugins import load_plugins

ROOT = Path(__file__).resolve().parents[2]
PROBE = ROOT / "tests" / "plugins" / "probe"

MACROS = """
.syntax unified
.macro begin id=0
    mov r0, #\\id
    .inst 0xee5a0110
.endm
.macro finish id=0
    mov r0, #\\id
    .inst 0xee5b0110
.endm
.macro function name
    .type \\name, %function
    \\name:
.endm
.macro print from, size
    mov r0, #1
    ldr r1, =\\from
    ldr r2, =\\size
    mov r7, #4
    svc 0
.endm
.macro exit
    mov r0, #0
    mov r7, #1
    svc 0
.endm
"""


def link(*arguments, source=None):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "program")
        command = ["arm-none-eabi-gcc", "-nostdlib", *map(str, arguments), "-o", output]
        subprocess.run(command, input=source, text=True, check=True)
        return output.read_bytes()


@cache
def assemble(body, *flags):
    """`body` is the function _start, and may go on to other functions and data."""
    source = f"{MACROS}.global _start\n.balign 256\nfunction _start\n{body}\n"
    return link("-march=armv5te", *flags, "-x", "assembler", "-", source=source)


@cache
def plugins(extra=()):
    return load_plugins(extra)


def job_for(elf, settings=None, machine="xscale", extra=(), **fields):
    loaded = plugins(extra)
    resolved = resolve_machine(machine, settings or {}, loaded.keys())
    return Job(elf, resolved, plugins=loaded.for_job(resolved, {}), **fields)


def simulate(body, settings=None, **options):
    """Runs `body`, then exits."""
    (outcome,) = BuiltinBackend().run([job_for(assemble(body + "\nexit"), settings, **options)])
    return outcome


def measure(body, settings=None, **options):
    outcome = simulate(body, settings, **options)
    assert outcome.error is None
    return outcome.regions[0]
