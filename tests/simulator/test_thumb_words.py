"""Which of Thumb's words are instructions, and what random ones do, compared with Unicorn."""

import random
import re
import struct
import subprocess
from functools import cache

import pytest
import unicorn
from support.thumb_forms import DATA, FLAGS, thumb_job
from unicorn import arm_const

from opgain import _simulator
from opgain.targets.elf import read_program

WORD_AT = 0x8100
MEMORY = 0x4000
UNDEFINED, SYSTEM_CALL, NO_COPROCESSOR = 1, 2, 17  # Unicorn's numbers for exceptions
# Half of the registers point into the memory, and the others are offsets.
HARNESS = f"""
    ldr r0, =start; vldm r0, {{s0-s31}}; ldr sp, ={DATA + MEMORY // 2}; ldm r0, {{r0-r12, lr}}
    msr apsr_nzcvqg, r0; b 1f; .ltorg; .balign 256
1:  nop.w
    vmov s31, r0; ldr r0, ={DATA}; stm r0!, {{r1-r12, lr}}; mrs r1, apsr; mov r2, sp
    stm r0!, {{r1, r2}}; vstm r0, {{s0-s31}}
    print {DATA}, {MEMORY}; exit
.ltorg; .data
start: .word {", ".join(str((DATA + 0x1800) * (n % 3 < 2) + 52 * n + 8) for n in range(32))}
    .word {", ".join(str(n * 0x9E3779B9 % 2**32) for n in range(MEMORY // 4 - 32))}"""

# The assembler takes these, though the architecture's manual does not, or they are traps.
REFUSED_ON_PURPOSE = re.compile(
    r"""(bkpt|svc|setend|f(ld|st)m\w+x|v(ld|st)[1-4])\b
    | add\ pc,\ pc | msr\ CONTROL | pl[di]\ .*(!|\],)
    | (ldrd|vmov|umaal|sml[as]l\w+)\ (?P<twice>\w+),\ (?P=twice),
    | movs?\.w\ .*\bsp,\ .*(ls[lr]|asr|ror|rrx) | vmov\S*\ .*\b(pc|sp)\b | v(ldm|stm)\w+\ pc""",
    re.VERBOSE,
)


def encoded(word):
    return struct.pack("<2H", *(divmod(word, 1 << 16) if word >> 16 else (word, 0xBF00)))


class Bench:
    def __init__(self):
        job = thumb_job(HARNESS)
        self.program = read_program(job.elf)
        self.machine = _simulator.Settings(
            {key: value for key, value in job.machine.items() if value is not None}
        )
        self.emulator = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
        self.emulator.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M4)
        self.emulator.mem_map(0, 2 * DATA)
        self.emulator.hook_add(unicorn.UC_HOOK_INTR, self.on_exception)
        self.reset = self.emulator.context_save()

    def segments(self, word):
        code, data = self.program.segments
        at = WORD_AT - code.address
        return code._replace(
            content=code.content[:at] + encoded(word) + code.content[at + 4 :]
        ), data

    def ours(self, word):
        """Why it refused the word, or None; and its memory, if it got to the end."""
        program = _simulator.Program(self.program.entry, self.segments(word), [], 4096, 4096)
        (result,) = _simulator.run(program, [self.machine], [], b"", [], 100, False, 0, None)
        refusal = f"The instruction at {WORD_AT:#010x} is undefined".encode()
        if result.error is None:
            return None, result.stdout
        return result.error.decode() if result.error.startswith(refusal) else None, b""

    def on_exception(self, emulator, number, _):
        self.exception = number
        emulator.emu_stop()

    def theirs(self, word):
        """Whether it refused the word, and its memory if it got to the end. WFI halts it."""
        emulator, self.exception = self.emulator, None
        emulator.context_restore(self.reset)
        for segment in self.segments(word):
            emulator.mem_write(segment.address, segment.content)
        emulator.ctl_remove_cache(WORD_AT - 0x100, WORD_AT + 0x100)
        try:
            emulator.emu_start(self.program.entry, 0, count=100)
        except unicorn.UcError as error:
            self.exception = UNDEFINED if error.errno == unicorn.UC_ERR_INSN_INVALID else None
        stopped_there = emulator.reg_read(arm_const.UC_ARM_REG_PC) == WORD_AT
        refused = stopped_there and self.exception in (UNDEFINED, NO_COPROCESSOR)
        return refused, emulator.mem_read(DATA, MEMORY) if self.exception == SYSTEM_CALL else b""


def random_words(rng, count):
    """Most lie in the decoder's rows or a bit away, and often name sp, pc or one register twice."""
    rows = [row for row in _simulator.encodings("armv7e-m") if row[2] >= 0xE8000000]
    for _ in range(count):
        _, mask, match = rng.choice(rows)
        favourites = [0, 0, 13, 15, 15, rng.randrange(13)]
        digits = (
            rng.choice(favourites) if rng.random() < 0.5 else rng.randrange(16) for _ in range(8)
        )
        word = sum(digit << 4 * place for place, digit in enumerate(digits))
        near = word & ~mask | match ^ (rng.random() < 0.3) << rng.randrange(27)
        yield near if rng.random() < 0.9 else rng.randrange(0xE8000000, 1 << 32)


def disassembled(lines, folder):
    """The text of each word, from the lines that the assembler does not object to."""
    source = ".syntax unified; .thumb\n" + "".join(f".balign 4; {line}\n" for line in lines)
    command = ["arm-none-eabi-as", *FLAGS, "-o", folder / "words.o"]
    said = subprocess.run(command, input=source, text=True, capture_output=True, check=False).stderr
    if objections := {int(number) - 2 for number in re.findall(r":(\d+):", said)}:
        return disassembled([it for at, it in enumerate(lines) if at not in objections], folder)
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-dz", command[-1]], text=True)
    rows = (line.split("\t") for line in listing.splitlines())
    return {int(row[1].replace(" ", ""), 16): " ".join(row[2:]) for row in rows if len(row) > 2}


def written_by_the_assembler(words, folder):
    """Those that come out of it again, with their text."""
    texts = disassembled([f".inst {word:#x}" for word in words], folder)
    lines = [texts[word] for word in words if not re.search("UNDEF|UNPRED", texts[word])]
    return {word: text for word, text in disassembled(lines, folder).items() if word in words}


@cache
def bench():
    return Bench()


@pytest.mark.parametrize("size", [16, 32])
def test_a_word_runs_as_on_unicorn_or_is_refused_for_a_reason(size, tmp_path):
    rng = random.Random(size)
    crowded = [*range(0x4400, 0x4800), *range(0xB000, 0xC000)]
    narrow = rng.sample(range(0xE800), 1200) + rng.sample(crowded, 1200)
    compared, undefined, doubtful = 0, 0, set()
    for word in narrow if size == 16 else random_words(rng, 8000):
        (why, ours), (refused, theirs) = bench().ours(word), bench().theirs(word)
        assert why or not refused, f"{word:#x} runs, and is undefined"
        if ours and theirs:
            assert ours == theirs, f"{word:#x}"
            compared += 1
        undefined += refused
        if why and not refused and "floating-point arithmetic" not in why and word >> 8 != 0xBF:
            doubtful.add(word)
    assert compared > 1000
    assert undefined > 100
    # Unicorn runs much that is unpredictable, so the assembler judges those.
    wanted = written_by_the_assembler(doubtful, tmp_path)
    assert [text for text in wanted.values() if not REFUSED_ON_PURPOSE.match(text)] == []
