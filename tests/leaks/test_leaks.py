import json
import re
from pathlib import Path

import pytest

import opgain
from opgain.cli import main
from opgain.curves.suite.parameters import PARAMETERS
from opgain.insight.leaks.secrets import choose_seeds

CASES = Path(__file__).with_name("cases.c")
HARDWARE = Path(__file__).with_name("hardware")
MACHINES = ["xscale", "ibex", "cortex-m4"]
ARM = ["xscale", "cortex-m4"]


def search(case, machine, secrets=6, **options):
    return opgain.leaks(CASES, machine=machine, args=["{seed}", case], secrets=secrets, **options)


def marked(function, word):
    """What the comments in a function of cases.c say, with their lines."""
    text = CASES.read_text()
    start = text.index(f" {function}(const")
    comments = re.compile(rf"/\* {word}: (\w+)").finditer(text, start, text.index("\n}", start))
    return [(it[1], text.count("\n", 0, it.start()) + 1) for it in comments]


def command(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(["leaks", *map(str, words)])
    return stop.value.code, *capsys.readouterr()


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("case", ["clean", "copies", "several", "late", "indirect"])
def test_just_the_marked_lines_leak(case, machine):
    found = search(case, machine)
    assert [(it.kind, it.line) for it in found.leaks] == marked(case, "leaks")
    assert all((it.function, Path(it.file).name) == (case, "cases.c") for it in found.leaks)


def test_equal_cycles_hide_nothing():
    found = search("late", "ibex", secrets=2)
    assert found.leaks
    assert found.cycles[0] == found.cycles[1]


@pytest.mark.parametrize(
    ("case", "machine", "library"),
    [*(("compares", machine, "memcmp") for machine in MACHINES), ("dividend", "xscale", "div")],
)
def test_library_code_is_named_with_its_caller(case, machine, library):
    ((_, line),) = marked(case, "calls")
    found = search(case, machine).leaks
    assert "branch" in {it.kind for it in found}
    assert all(library in it.function for it in found)
    assert {(it.caller.function, it.caller.line) for it in found} == {(case, line)}


def test_a_division_leaks_where_its_time_follows_its_operands():
    assert [it.kind for it in search("dividend", "cortex-m4").leaks] == ["latency"]
    assert [(it.kind, it.line) for it in search("zero", "ibex").leaks] == marked("zero", "leaks")
    steady = search("dividend", "ibex")
    assert (steady.leaks, [it.function for it in steady.cautions]) == ((), ["dividend"])


@pytest.mark.parametrize(
    ("case", "kinds", "machine"),
    [
        *(("selects", [], machine) for machine in ARM),
        *(("skips_load", ["address"], machine) for machine in ARM),
        *(("skips_slow", ["latency"], machine) for machine in ARM),
        ("delays", ["latency"], "cortex-m4"),
    ],
)
def test_a_condition_leaks_if_it_decides_an_access_or_the_time(case, kinds, machine):
    found = search(case, machine)
    assert [(it.kind, it.function) for it in found.leaks] == [(kind, case) for kind in kinds]
    if machine == "cortex-m4":  # with no caches, the run's own cycles agree
        assert (found.cycles[0] != found.cycles[1]) == bool(kinds)


@pytest.mark.parametrize("machine", MACHINES)
def test_a_region_that_ignores_the_seed_does_not_pass(machine):
    with pytest.raises(opgain.InputError, match="worked on the same values for all 6 seeds"):
        search("unused", machine)


def search_hardware(machine, **options):
    extensions = [HARDWARE / "probe", HARDWARE / "box"]
    found = opgain.leaks(
        HARDWARE / "main.c", machine=machine, extensions=extensions, secrets=8, **options
    )
    return {(it.function, it.kind) for it in found.leaks}


@pytest.mark.parametrize("machine", MACHINES)
def test_extensions_devices_and_dma(machine):
    assert search_hardware(machine) == {
        ("awaits", "latency"),
        *(("polls", "branch"), ("polls", "latency")),
        ("transfers", "address"),
        *(("extends", "address"), ("extends", "latency")),
        ("delayed", "branch"),
    }


def test_the_phase_of_a_slow_device_is_no_leak():
    settings = {"core.mhz": 70, "coprocessor.mhz": 10}
    assert search_hardware("ibex", region=1, settings=settings) == set()
    assert search_hardware("ibex", region=2, settings=settings) == {("awaits", "latency")}


def test_the_seeds_are_distinct_and_of_many_lengths():
    seeds = choose_seeds(16, None)
    assert seeds[:8] == list(range(1, 9))
    assert len(set(seeds)) == 16
    assert 1 << 29 < max(seeds) < 1 << 31
    assert choose_seeds(3, 9) == [9, 10, 11]


def test_the_status_tells_a_leak_from_an_error(capsys):
    start = CASES, "-m", "ibex", "--secrets", 4
    status, out, _ = command(capsys, *start, "--", "{seed}", "clean")
    assert status == 0
    assert "4 secrets tried" in out
    assert "is no proof" in out
    status, out, _ = command(capsys, *start, "--json", "--", "{seed}", "late")
    (leak,) = json.loads(out)["leaks"]
    assert (status, leak["kind"], leak["function"]) == (1, "address", "late")
    status, _, err = command(capsys, *start, "--", "1", "clean")
    assert status == 2
    assert "the seed never reaches the program" in err
    status, _, err = command(capsys, *start, "--", "{seed}", "clean", "small")
    assert status == 3
    assert "status 7. If it takes only small seeds, add -p seed=1" in err
    assert command(capsys, *start, "-p", "seed=1", "--", "{seed}", "clean", "small")[0] == 0


def test_a_program_without_marks_is_compared_whole(tmp_path):
    (tmp_path / "plain.c").write_text(
        "volatile char table[256];\nint main(int n, char **v) { return table[v[1][0]]; }\n"
    )
    found = opgain.leaks(tmp_path / "plain.c", machine="ibex", secrets=4)
    assert [(it.kind, it.function, it.line) for it in found.leaks] == [("address", "main", 2)]
    assert found.regions == ()


def test_a_public_input_of_a_benchmark_stays_fixed():
    def kinds(*public):
        found = opgain.leaks(
            "field-mul", machine="ibex", params={"mul": "comb4"}, public=public, secrets=4
        )
        return {it.kind for it in found.leaks if it.function == "poly_mul_comb"}

    # The comb's table is made of one operand, and indexed by the other.
    assert sorted([kinds("a"), kinds("b")], key=len) == [set(), {"address"}]
    with pytest.raises(opgain.InputError, match="has no input 'peer'; choose a, b"):
        kinds("peer")


def rows_of_the_manual():
    text = (Path(__file__).parents[2] / "docs/benchmarks.md").read_text().partition("## Limits")[2]
    return re.findall(r"^\| `([\w-]+)` \| `(.+?)` \| (.+?) \| (.*?) ?\|$", text, re.MULTILINE)


def test_the_manual_covers_each_method():
    settings = {word for _, params, _, _ in rows_of_the_manual() for word in params.split()}
    for name in ("mul", "inv", "method", "code"):
        values = {
            value for value in PARAMETERS[name].choices if not re.fullmatch("comb[235]", value)
        }
        assert {f"{name}={value}" for value in values} <= settings


@pytest.mark.parametrize(("benchmark", "params", "kinds", "functions"), rows_of_the_manual())
def test_the_manual_says_which_methods_leak(benchmark, params, kinds, functions):
    params = dict(word.split("=") for word in params.split())
    found = opgain.leaks(benchmark, machine="ibex", params=params).leaks
    assert (", ".join(sorted({it.kind for it in found})) or "none found") == kinds
    assert set(re.findall(r"`(\w+)`", functions)) <= {it.function for it in found}


def test_a_rewritten_program_is_checked_as_it_runs(tmp_path):
    (tmp_path / "bits.c").write_text(
        "#include <opgain.h>\n#include <stdlib.h>\nvolatile uint32_t table[64];\n"
        "int main(int n, char **v) {\n  uint32_t s = atoi(v[1]), x = 0;\n  OPGAIN_KEEP(s);\n"
        "  opgain_begin(0);\n  for (int i = 0; i < 64; i++) x ^= 1u << (table[i] + s & 31);\n"
        "  table[s % 64] = x;\n  opgain_end(0);\n}\n"
    )
    point = {"machine": "ibex", "params": {"accel": "zbs", "rewrite": True, "seed": 1}}
    assert opgain.run(tmp_path / "bits.c", **point).rewriting.used
    found = opgain.leaks(tmp_path / "bits.c", secrets=4, **point).leaks
    assert [(it.kind, it.function, it.line) for it in found] == [("address", "main", 9)]


@pytest.mark.parametrize("machine", ["ibex", "cortex-m4"])
def test_a_leak_among_hot_misaligned_accesses(machine, tmp_path):
    source = tmp_path / "misaligned.c"
    source.write_text("""#include <stdlib.h>
#include <opgain.h>
static volatile unsigned char table[2048];
#define WORD_AT(place) (*(volatile unsigned *)(table + (place)))
int main(int argc, char **argv) {
    unsigned secret = strtoul(argv[1], 0, 0) * 2654435761U >> 24, sum = 0;
    OPGAIN_KEEP(secret); opgain_begin(0);
    for (unsigned i = 0; i < 1000; i++) {
        sum += WORD_AT(i);
        sum += WORD_AT(1 + 4 * (secret & -(i / 999)));
        WORD_AT(i + 2) = i;
    }
    opgain_end(0);
    table[0] = sum;
    return 0;
}""")
    found = opgain.leaks(source, machine=machine, args=["{seed}"], secrets=4)
    assert [(it.kind, it.line) for it in found.leaks] == [("address", 10)]
