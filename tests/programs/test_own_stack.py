"""Start-up code that sets a stack for which the linker script has no section."""

import subprocess

import pytest
from support.assembly import job_for
from support.gem5 import needs_gem5

from opgain.backends import get_backend
from opgain.targets import TARGETS
from opgain.targets.elf import read_program

SCRIPT = """
MEMORY { rom : ORIGIN = 0x10000, LENGTH = 64K  ram : ORIGIN = 0x20000000, LENGTH = 64K }
ENTRY(_start)
SECTIONS {
  .text : { *(.text*) *(.rodata*) } > rom
  .data : { *(.sdata* .data*) } > ram
  summit = ORIGIN(ram) + LENGTH(ram);
}
"""
MAIN = """
volatile int seven = 7;
int main(void) {
    volatile int deep[9000];
    deep[0] = deep[8999] = seven;
    %s
    return deep[0] + deep[8999];
}
"""
ARM_EXIT, RISCV_EXIT = "bl main; movs r7, #1; svc 0", "call main; li a7, 93; ecall"
ISAS = {"gem5": "armv5te", "ibex": "rv32im", "cortex-m4": "armv7e-m"}
USUAL = {"gem5": "ldr sp, =summit", "ibex": "la sp, summit", "cortex-m4": "ldr sp, =summit"}


def linked(folder, machine, start, stray="", flags=()):
    mode = ".syntax unified; .thumb; .thumb_func" * (machine == "cortex-m4")
    end = RISCV_EXIT if machine == "ibex" else ARM_EXIT
    (folder / "start.s").write_text(f".globl _start; {mode}\n_start: {start}\n{end}\n")
    (folder / "main.c").write_text(MAIN % stray)
    (folder / "link.ld").write_text(SCRIPT)
    target = TARGETS[ISAS[machine]]
    words = [*target.flags, *flags, "-O1", "-s", "-nostdlib", "-Tlink.ld", "start.s", "main.c"]
    subprocess.run([target.tool("gcc"), *words], cwd=folder, check=True)
    return (folder / "a.out").read_bytes()


@pytest.mark.parametrize(
    ("machine", "backend"),
    [
        *((machine, "builtin") for machine in ISAS),
        ("ibex", "rtl"),
        pytest.param("gem5", "gem5", marks=needs_gem5),
    ],
)
def test_it_runs_and_a_wild_access_still_faults(tmp_path, machine, backend):
    def outcome(stray=""):
        job = job_for(linked(tmp_path, machine, USUAL[machine], stray), machine=machine)
        return get_backend(backend).run([job])[0]

    sound = outcome()
    assert (sound.error, sound.exit_code) == (None, 14)
    for address in (0x2001_0000, 0x1FFF_FFFC):
        error = outcome(f"*(volatile int *){address} = 1;").error
        assert f"writes to {address:#010x}, which is outside the program's memory" in error


@pytest.mark.parametrize(
    ("machine", "start"),
    [
        ("gem5", "b 1f; .word 0; 1: mov r0, #0x20000000; add sp, r0, #0x10000"),
        ("gem5", "ldr pc, =1f; 2: .word summit; 1: adr r1, 2b; ldr r0, [r1]; mov sp, r0"),
        ("gem5", "cmp r0, r0; beq 1f; b .; 1: bl 2f; b 3f; 2: ldr sp, =summit; bx lr; 3:"),
        ("ibex", "li sp, 0x20010000"),
        ("ibex", "li a0, 0; beqz a0, 1f; j .; 1: j 2f; nop; 2: la t0, summit; mv sp, t0"),
        ("ibex", "li sp, 0x20008000; li a1, 0x8000; add sp, sp, a1; addi sp, sp, -32"),
        ("ibex", "lw sp, 1f; j 2f; .balign 4; 1: .word summit; 2:"),
        ("cortex-m4", "b.w 1f; nop; 1: ldr r0, =summit; mov sp, r0"),
        ("cortex-m4", "movw r1, #:lower16:summit; movt r1, #:upper16:summit; msr msp, r1"),
    ],
)
def test_the_top_is_found_however_the_code_makes_it(tmp_path, machine, start):
    for flags in (["-march=rv32im"], ["-march=rv32imc"]) if machine == "ibex" else ([],):
        ram = read_program(linked(tmp_path, machine, start, flags=flags)).segments[-1]
        assert (ram.address, ram.address + ram.size) == (0x2000_0004, 0x2001_0000)


@pytest.mark.parametrize("machine", ISAS)
def test_a_stack_that_is_only_named_gives_no_memory(tmp_path, machine):
    assert len(read_program(linked(tmp_path, machine, "nop")).segments) == 2
