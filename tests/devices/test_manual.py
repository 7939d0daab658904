"""The manual's examples and figures."""

import re

import pytest
from support.devices import keys

import opgain
from opgain.base.paths import data_path
from opgain.curves.designs.karatsuba import gate_counts
from opgain.devices.cost import design_cost
from opgain.devices.cost_table import load_cost_table
from opgain.hardware.synthesiser import Synthesiser
from opgain.plugins import description, device_file, extension_file
from opgain.plugins.scaffold import new_plugin


def page(name):
    return (data_path("docs") / f"{name}.md").read_text(encoding="utf-8")


def examples(name, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page(name), re.DOTALL | re.MULTILINE)
    return [text for kind, text in blocks if kind == language]


def example(name, language):
    return examples(name, language)[0]


def tabled_keys(name, heading):
    """For each table with this first heading, the keys in its first column."""
    tables = re.findall(rf"^\| {heading} \| Meaning \|\n((?:\|.*\n)+)", page(name), re.MULTILINE)
    columns = ("".join(row.split("|")[1] for row in table.splitlines()) for table in tables)
    return [sorted(re.findall(r"`(\w+)[.`]", column)) for column in columns]


def test_the_tables_of_keys_are_those_that_the_readers_take():
    common, of_extension = tabled_keys("extensions", "Key")
    of_device = tabled_keys("device-bus", "Key")[0]
    assert common == sorted(description.COMMON_ENTRIES)
    assert sorted(common + of_extension) == sorted(extension_file._ENTRIES)
    assert sorted(common + of_device) == sorted(device_file._ENTRIES)
    assert tabled_keys("extensions", "Key of an instruction") == [
        sorted(extension_file._INSTRUCTION_ENTRIES)
    ]
    assert tabled_keys("device-bus", "Key of a parameter") == [sorted(description._KEY_ENTRIES)]


def test_the_example_instructions_run(tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "extension.toml").write_text("".join(examples("extensions", "toml")))
    (folder / "mine.c").write_text("#include <stdint.h>\n" + "".join(examples("extensions", "c")))
    program = tmp_path / "main.c"
    program.write_text(
        "#include <opgain.h>\n#include <stdio.h>\n"
        "static uint32_t table[] = {0, 0, 5};\n"
        "int main(void) {\n"
        "    hamming(0, 7, 2);\n"
        '    printf("%d %d", (int)hamming(1, 2, 3), (int)lookup(12, table, 2));\n'
        "}\n"
    )
    assert opgain.run(program, extensions=[folder]).stdout == "12 9"


@pytest.mark.parametrize(("machine", "has_cache"), [("ibex", False), ("xscale", True)])
def test_dma_pays_the_memorys_latency_only_behind_a_cache(tmp_path, machine, has_cache):
    folder = tmp_path / "scrambler"
    new_plugin(folder, device=True, dma=True)

    def cycles(latency):
        return opgain.run(
            folder / "benchmark.c",
            machine=machine,
            params={"accel": "scrambler"},
            settings={"memory.latency": latency},
            extensions=[folder],
        ).counters["bus.wait_cycles"]

    assert (cycles(200) != cycles(24)) == has_cache


def test_the_example_schedule_keeps_its_bound():
    names = {}
    exec(example("device-bus", "python"), names)
    assert names["result"].cycles >= names["result"].lower_bound > 0


def test_the_example_formula_doubles(tmp_path):
    path = tmp_path / "my.formula"
    path.write_text(examples("device-bus", "")[-1])
    assert opgain.run("kp", params={"accel": "malu"}, settings=keys("malu", formulas=path)).verified


def test_the_cost_examples_work_together(tmp_path):
    path = tmp_path / "costs.toml"
    path.write_text(example("cost", "toml"))
    names = {}
    exec(example("cost", "python"), names)
    own = design_cost("malu", names["run"].params, names["run"].machine, path)
    assert own.parts["units"] == 31500
    counted = design_cost(
        "malu", names["run"].params, {**names["run"].machine, "synthesis.gates": False}
    )
    assert own.parts["registers"] > counted.parts["registers"]
    assert names["cost"].total == names["run"].gates


def test_the_tables_of_cells_and_gates_are_current():
    cells = {**load_cost_table().cells, **Synthesiser.of({}).cells.gates}
    cells = {cell: round(cells[cell], 2) for cell in load_cost_table().cells}
    assert " | ".join(f"`{cell}`" for cell in cells) in page("cost")
    assert " | ".join(f"{price:g}" for price in cells.values()) in page("cost")
    ckm = data_path("coprocessors", "ckm", "README.md").read_text(encoding="utf-8")
    for width in (8, 16, 24, 32, 64):
        counts = gate_counts(width).values()
        assert " | ".join(f"{n:,}" for n in (width, *counts, sum(counts))) in ckm
