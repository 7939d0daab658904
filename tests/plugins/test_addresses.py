"""A memory operand with an index, an offset or an increment of its own."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support.contest import INDEXING, PROGRAMS, job_for
from support.gem5 import simulate
from support.plugins import write_extension, write_main
from support.verilog import write_instruction

import opgain
from opgain.backends.builtin import BuiltinBackend, inspect_job
from opgain.base.errors import InputError
from opgain.plugins import load_plugins
from opgain.plugins.intrinsics import intrinsic_prototype


@cache
def checking_job(machine):
    return job_for(PROGRAMS / "indexing.c", [INDEXING], machine)


@pytest.mark.parametrize("machine", ["xscale", "gem5", "ibex", "cortex-m4"])
def test_every_address_is_that_of_plain_c_and_the_fast_paths_are_exact(machine):
    backends = BuiltinBackend(translate_after=1), BuiltinBackend(0, translate_after=None)
    (quick,), (plain,) = (backend.run([checking_job(machine)]) for backend in backends)
    assert (quick.error, quick.exit_code) == (None, 0)
    assert quick.regions == plain.regions


@pytest.mark.parametrize("machine", ["xscale", "ibex", "cortex-m4"])
def test_the_disassembly_has_the_whole_address(machine):
    costs = inspect_job(checking_job(machine), 0, 0, 0).costs.values()
    lettered = str.maketrans("x", "r", "#0123456789")
    texts = {cost.extension_text for cost in costs}
    shapes = {text.partition(" ")[2].translate(lettered) for text in texts}
    assert {"r, r, [r, r]", "r, r, [r, r]!", "[r, r]", "r, [r]!, r", "r, [r, -]!, r"} <= shapes
    for part in (", #-8], #3", ", #28]!", ", #8]", "]!, #-8, "):
        assert any(part in text for text in texts), part


# The cycles on ibex with 2 read ports and 1 write port, and with 3 and 2.
ON_IBEX = {
    "lw a0, 4(a4)": (2, 2),
    "ldindex a0, a0, [a4, a5]": (2, 2),
    "ldtied a0, a1, [a4, a5]!": (2, 2),
    "ldoffset a0, [a4, -1], 1": (2, 2),
    "ldstride a0, [a4]!, a5": (2, 2),
    "ldback a0, a1, [a4]!": (2 + 1 + 1, 2 + 1),  # a second word, and a second result
    "ldslow a0, a0, [a4, 8]": (2 + 2, 2 + 2),
    "stindex [a4, a5], a0": (1 + 2, 2),  # three registers to read before it can start
    "stpush a0, [a4, -4]!, a1": (2, 2),
    "ststep [a4]!, -2, a1": (2, 2),
    "stslow [a4, a5], a0": (2 + 2, 2 + 2),
}
# ARM's own increments take a cycle of this core, so an extension's do too.
ON_IBEX_FOR_ARM = {
    "ldr r0, [r4], r5": 3,
    "ldstride r0, [r4]!, r5": 3,
    "ldindex r0, r0, [r4, r5]": 2,
}
# A load's address is as free as in the core's own, and the meaning has a cycle to itself.
ON_CORTEX_M4 = {
    "ldr r0, [r4, r5]; add r0, r0, r1": 3,
    "ldindex r0, r1, [r4, r5]": 3,
    "ldstride r0, [r4]!, r5": 3,
}
# A sum takes a micro-operation of this core, which also moves the base on.
ON_XSCALE = {
    "ldr r0, [r4, r5]; add r1, r1, r2": 3,
    "ldindex r0, r1, [r4, r5]": 3,
    "ldtied r0, r1, [r4, r5]!": 3,
    "stindex [r4, r5], r1": 3,
}


def cycles_each(bodies, machine, *settings, **keys):
    """For each of `settings`, by body. Registers 4 and 5 hold an address and zero."""
    letter = "a" if "a4" in next(iter(bodies)) else "r"
    text = f'register char *p __asm__("{letter}4"); register int q __asm__("{letter}5");'
    for region, (body, times) in enumerate((body, n) for body in bodies for n in (16, 32)):
        series = f'"{"; ".join([body] * times)}" : "+r"(p), "+r"(q) :: "{letter}0", "{letter}1"'
        loop = f"p = room + 512, q = 0; opgain_begin({region}); __asm__ volatile({series});"
        text += f"{loop} opgain_end({region});\n"
    with TemporaryDirectory() as folder:
        room = "_Alignas(8) char room[1024];"
        job = job_for(write_main(Path(folder, "p.c"), text, room), [INDEXING], machine, **keys)
    for setting in settings:
        regions = simulate(job, "builtin", **setting).regions
        yield {
            body: round((regions[2 * n + 1].cycles - regions[2 * n].cycles) / 16)
            for n, body in enumerate(bodies)
        }


def test_ibex_shares_the_cycles_of_the_access():
    wide = {"core.read_ports": 3, "core.write_ports": 2}
    stock, wider, waiting = cycles_each(ON_IBEX, "ibex", {}, wide, {"memory.data_wait": 2})
    assert {body: (stock[body], wider[body]) for body in ON_IBEX} == ON_IBEX
    assert {waiting[body] - stock[body] for body in ON_IBEX if "ldback" not in body} == {2}


@pytest.mark.parametrize(
    ("expected", "machine", "keys"),
    [
        (ON_IBEX_FOR_ARM, "ibex", {"core.isa": "armv5te"}),
        (ON_CORTEX_M4, "cortex-m4", {}),
        (ON_XSCALE, "xscale", {"icache.size": 0, "dcache.size": 0}),
    ],
)
def test_an_address_costs_what_the_cores_own_do(expected, machine, keys):
    assert list(cycles_each(expected, machine, {}, **keys)) == [expected]


LOAD = """\
[[instruction]]
syntax = "mix Rd, Rn, [Rp, Rq]"
reads = ["Rn", "[Rp]"]
writes = ["Rd"]
unit = "alu"
"""


def test_logic_that_does_not_fit_beside_the_access_costs_a_cycle(tmp_path):
    heading = "module mix(input [31:0] in_Rn, input [31:0] in_loaded, output [31:0] out_Rd);"
    design = write_instruction(
        tmp_path / "mix", "assign out_Rd = in_Rn + in_loaded;", heading, LOAD
    )
    body = """static uint32_t words[] = {1, 3};
    uint32_t x = 0;
    opgain_begin(0);
    #pragma GCC unroll 100
    for (int i = 0; i < 100; i++) x = mix(x, words, 4);
    OPGAIN_KEEP(x);
    opgain_end(0);
    return x != 300;"""
    program = write_main(tmp_path / "p.c", body)

    def run(mhz):
        return opgain.run(program, machine="ibex", extensions=[design], settings={"core.mhz": mhz})

    (limit,) = run(100).limits
    whole = 1000 / (limit.nanoseconds + limit.margin)
    fits, late, too_long = (run(int(whole * share)) for share in (0.69, 0.72, 1.1))
    assert [one.cycles // 100 for one in (fits, late, too_long)] == [2, 2 + 1, 2 + 2]
    assert "70% of a cycle" in late.limits[0].explanation(late.machine)
    assert "too-fast" not in late.flags + too_long.flags


@pytest.mark.parametrize(
    ("machine", "line", "complaint"),
    [
        ("ibex", "ldindex a0, a1, [a2, a3]!", r"an address such as \[a1, a2\], not a3\]!"),
        ("ibex", "ldahead a0, [a2, 4]", r"an address such as \[a1, 1\]!, not 4\]"),
        ("ibex", "ldoffset a0, [a2, 8], 0", "an immediate from -8 to 7, not 8"),
        ("ibex", "ldtied a0, a1, [a2, a2]!", "different registers for Rp and Rq"),
        ("xscale", "ldslow r0, r1, [r2, #4]", "only the offset 8, not #4"),
        ("xscale", "ldoffset r0, [r2, #1]!, #0", r"an address such as \[a1, 1\]"),
        ("cortex-m4", "ldindex r0, r1, [r2, pc]", "an address such as"),
    ],
)
def test_the_assembler_refuses_a_wrong_address(machine, line, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        job_for(write_main(tmp_path / "p.c", f'__asm__("{line}");'), [INDEXING], machine)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Rq]", "Rq, lsl #2]", "for a scaled index, write"),
        ("Rq]", "#0]", "it adds 0 to Rp"),
        ("Rq]", "Rn]", "Rn"),
        ('Rq]"', 'Rq]"\nscale = 3', "scale must be 1, 2, 4"),
        ('Rq]"', '#4]"\nscale = 4', "scale needs a register or an immediate"),
        ('Rq]"', 'Rq]!"\nincrement = 4', r"increment is for \[Rp\]!"),
        (', Rq]"', ']!"\nincrement = "Rq"', "or another operand of the syntax"),
        ('["Rd"]', '["Rd", "Rq"]', "add it to reads too"),
        (', "[Rp]"]\nwrites = ["Rd"', ', "Rq"]\nwrites = ["Rd", "Rq", "[Rp]"', "a store's address"),
    ],
)
def test_a_wrong_description_is_refused(old, new, complaint, tmp_path):
    with pytest.raises(InputError, match=complaint):
        load_plugins([write_extension(tmp_path / "mix", LOAD.replace(old, new))])


def test_the_intrinsic_takes_what_is_added_after_the_pointer():
    prototypes = set(map(intrinsic_prototype, load_plugins([INDEXING]).added[0].instructions))
    assert {
        "uint32_t ldindex(uint32_t Rn, const T *Rp, int32_t Rq)",
        "uint32_t ldchase(uint32_t Rq, const T *Rp)",
        "uint32_t ldoffset(uint32_t k, const T *Rp, int32_t i)",
        "uint32_t stpush(uint32_t Rn, T **Rp)",
    } <= prototypes
