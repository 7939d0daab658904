"""Seeded random instructions of every form, compared with Unicorn."""

import struct

import pytest
import unicorn
from support.arm_forms import DATA, FORMS, SCRATCH_BYTES, source_of
from support.assembly import assemble, job_for
from unicorn import arm_const

from opgain.backends.builtin import BuiltinBackend
from opgain.targets.elf import read_program


def run_on_unicorn(elf, size):
    program = read_program(elf)
    emulator = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
    emulator.ctl_set_cpu_model(arm_const.UC_CPU_ARM_PXA255)
    emulator.mem_map(0, 2 * DATA)
    for segment in program.segments:
        emulator.mem_write(segment.address, segment.content)
    emulator.reg_write(arm_const.UC_ARM_REG_CPSR, 0x10)
    emulator.hook_add(unicorn.UC_HOOK_INTR, lambda *_: emulator.emu_stop())
    emulator.emu_start(program.entry, 0)
    return bytes(emulator.mem_read(DATA, size))


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.__name__)
def test_registers_flags_and_memory_equal_unicorns(form):
    source, words, size = source_of(form, seed=1)
    elf = assemble(source, f"-Wl,-Tdata={DATA:#x}")
    (outcome,) = BuiltinBackend().run([job_for(elf)])
    assert outcome.error is None
    ours, theirs = outcome.stdout, run_on_unicorn(elf, size)

    assert any(theirs[-68:]), "Unicorn stopped before the last case"
    for number, word in enumerate(words):
        at = SCRATCH_BYTES + 68 * number
        state = struct.unpack_from("<17I", ours, at)
        assert state == struct.unpack_from("<17I", theirs, at), f"{word:#010x}"
    assert ours[:SCRATCH_BYTES] == theirs[:SCRATCH_BYTES]
