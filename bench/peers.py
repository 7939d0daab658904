"""Runs other simulators on an ELF file, and gives their CPU time."""

import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

SIMPLESCALAR_INSTRUCTIONS = 3_000_000
"""It is stopped after so many, since it has no warming up to pay for."""
_ARM_MARKS = (0xEE5A0110, 0xEE5B0110)
_ARM_NOP = 0xE1A00000


def timed(command: Sequence[str | Path], *, check: bool = True) -> tuple[str, float]:
    """A command's output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if check and done.returncode != 0:
        words = " ".join(map(str, command))
        sys.exit(f"{words} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return done.stdout + done.stderr, seconds


def simplescalar_speed(
    binary: Path, program: Path, length: int, order: str, width: int
) -> float | None:
    """Instructions a second, on its nearest to the machine `xscale`. None if it fails.

    `length` is how many instructions the program runs in its build for opgain."""
    options = f"""
        -max:inst {SIMPLESCALAR_INSTRUCTIONS} -issue:inorder {str(order == "in-order").lower()}
        -decode:width {width} -issue:width {width} -commit:width {width} -fetch:ifqsize 8
        -res:ialu {width} -ruu:size {16 * width} -lsq:size {8 * width}
        -cache:il1 il1:32:32:32:l -cache:dl1 dl1:32:32:32:l -cache:il2 none -cache:dl2 none
        -tlb:itlb none -tlb:dtlb none -mem:lat 24 1 -mem:width 4"""
    # It computes a few programs wrongly, and passes on their status. Its speed is no different.
    output, seconds = timed([binary, *options.split(), program], check=False)
    counts = re.findall(r"sim_num_insn +(\d+)", output)
    if not counts or re.search(r"^(fatal|panic)", output, re.MULTILINE):
        return None
    # It may also go astray and stop without a word. The time would then be that of its start-up.
    if int(counts[0]) < min(length, SIMPLESCALAR_INSTRUCTIONS) / 2:
        return None
    return int(counts[0]) / seconds


def qemu_seconds(binary: Path, program: Path, repeats: int) -> float:
    """For the whole process, at best."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, program.name)
        copy.write_bytes(_without_marks(program))
        copy.chmod(0o700)
        return min(timed([binary, copy])[1] for _ in range(repeats))


def _without_marks(program: Path) -> bytes:
    """To QEMU, the marks of a region are undefined instructions."""
    image = bytearray(program.read_bytes())
    with program.open("rb") as file:
        segments = [each.header for each in ELFFile(file).iter_segments("PT_LOAD")]
    for segment in segments:
        if segment["p_flags"] & P_FLAGS.PF_X:
            start = segment["p_offset"]
            for at in range(start, start + segment["p_filesz"], 4):
                if int.from_bytes(image[at : at + 4], "little") in _ARM_MARKS:
                    image[at : at + 4] = _ARM_NOP.to_bytes(4, "little")
    return bytes(image)
