"""Rewritten programs print what their originals do."""

from collections import Counter

import pytest
from support.proofs import MACHINES, MIXED, before_and_after
from support.random_c import random_program

from opgain.model.workload import Sources
from opgain.plugins import load_plugins

MNEMONICS = {one.mnemonic for one in load_plugins([MIXED]).member("mixed").instructions}


def rewritten(folder, text, machine, flags=(), settings=None):
    (source := folder / "program.c").write_text(text)
    sources = Sources((source,), cflags=tuple(flags), freestanding=True)
    before, after, report = before_and_after(sources, machine, "mixed", [MIXED], settings)
    assert (after.stdout, after.exit_code) == (before.stdout, before.exit_code)
    counters = after.regions[0].counters
    return report, Counter({one: counters.get(f"executed.{one}", 0) for one in MNEMONICS})


@pytest.mark.parametrize("machine", MACHINES)
def test_random_programs_keep_their_answers_and_run_the_instructions(machine, tmp_path):
    executed, verdicts = Counter(), Counter()
    for seed in range(MACHINES.index(machine), 9, 3):
        text, flags = random_program(seed)
        report, counts = rewritten(tmp_path, text, machine, flags)
        assert counts.total() > 0
        executed += counts
        verdicts.update(place.verdict for place in report.places)
    assert len(executed) >= len(MNEMONICS) - 2
    assert verdicts["proved"] > 0.9 * verdicts.total()


GUARDED = """
#include <opgain.h>
#define FUNCTION(name) __attribute__((noipa)) uint32_t name(uint32_t a, uint32_t *p)
#define MIX(t) (a ^ t) + (t >> 7) + (a << 9)
#define FIRST_STEPS a ^= a << 13; a ^= a >> 17
#ifdef __riscv
#define XOR "xor"
#else
#define XOR "eor"
#endif

FUNCTION(plain_load) { const uint32_t t = *p; return MIX(t); }
FUNCTION(plain_store) { *p = (a ^ a >> 11) + (a << 6); return 0; }
FUNCTION(plain_steps) { FIRST_STEPS; return a ^ a << 5; }
FUNCTION(volatile_load) { const uint32_t t = *(volatile uint32_t *)p; return MIX(t); }
FUNCTION(device_load) { const uint32_t t = opgain_read32((uint32_t)p); return MIX(t); }
FUNCTION(device_store) { opgain_write32((uint32_t)p, (a ^ a >> 11) + (a << 6)); return 0; }
FUNCTION(marked) { const uint32_t t = *p; opgain_begin(1); OPGAIN_KEEP(a); return MIX(t); }
FUNCTION(by_hand) { FIRST_STEPS; __asm__(XOR " %0, %0, %1" : "+r"(a) : "r"(a << 5)); return a; }

int main(void)
{
    uint32_t word = 5, a = device_load(volatile_load(plain_load(7, &word), &word), &word);
    a = marked(plain_steps(a, 0), &word);
    opgain_end(1);
    return (by_hand(a, 0) + plain_store(a, &word) + device_store(word, &word) + word) % 251;
}
"""


@pytest.mark.parametrize("machine", MACHINES)
def test_volatile_accesses_marks_and_assembly_stay_as_they_are(machine, tmp_path):
    report, _ = rewritten(tmp_path, GUARDED, machine)
    assert {(place.function, place.instruction) for place in report.places} == {
        *(("plain_load", "loadmix"), ("plain_store", "storemix")),
        ("plain_steps", "scramble"),
    }


@pytest.mark.parametrize("machine", MACHINES)
def test_a_subtly_wrong_meaning_is_refuted_and_left_out(machine, tmp_path):
    report, executed = rewritten(tmp_path, GUARDED, machine, (), {"extension.mixed.fault": 1})
    verdicts = {place.function: place.verdict for place in report.places}
    assert verdicts == {"plain_load": "proved", "plain_store": "proved", "plain_steps": "refuted"}
    assert (executed["scramble"], executed["loadmix"]) == (0, 1)
