"""Shared objects that were built against another plugin.h than today's."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from support.assembly import assemble, job_for
from support.gem5 import needs_gem5, simulate

from opgain.base.paths import data_path
from opgain.model.job import Plugin

RELEASED = Path(__file__).parent.parent / "release" / "v1" / "include"

# Written for version 1, by position. Each `tally r0` adds r0 to a hidden word, and gives the sum.
TALLY = """
#include <opgain/plugin.h>
static void nothing(opgain_operands *io) { (void)io; }
static void tally(opgain_operands *io) { io->result[0] = io->state[1] += io->source[0]; }
static const opgain_instruction instructions[] = {
    {"idle", "", "alu", 0x0fffffff, 0x06100010, 0, 0, 0, {0}, {0}, {{0}}, 0, 1, nothing},
    {"tally", "%r0", "mul", 0x0ffffff0, 0x06000010, 1, 1, 0, {0}, {0}, {{0}}, 2, 2, tally},
};
const opgain_plugin *opgain_plugin_entry(void)
{
    static const opgain_plugin plugin = {OPGAIN_PLUGIN_VERSION, "tally", instructions, 2, 2, NULL};
    return &plugin;
}
"""
PROGRAM = "mov r0, #3; .inst 0xe6000010; .inst 0xe6000010; .inst 0xe6000010; mov r7, #1; svc 0"


def run(source, headers, folder, backend="builtin"):
    library = folder / "tally.so"
    command = ["cc", "-shared", "-fPIC", f"-I{headers}", "-x", "c", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    job = job_for(assemble(PROGRAM), machine="gem5")
    return simulate(replace(job, plugins=(Plugin("tally", library.read_bytes()),)), backend)


def later_headers(folder):
    """Today's, with one more member in an instruction."""
    text = data_path("include", "opgain", "plugin.h").read_text()
    (folder / "opgain").mkdir()
    grown = text.replace("} opgain_instruction;", "uint64_t novelty; } opgain_instruction;")
    (folder / "opgain" / "plugin.h").write_text(grown)
    return folder


@pytest.mark.parametrize("backend", ["builtin", pytest.param("gem5", marks=needs_gem5)])
def test_older_and_newer_plug_ins_run_alike(backend, tmp_path):
    sized = TALLY.replace("NULL}", "NULL, OPGAIN_SIZES}")
    outcomes = [
        run(TALLY, RELEASED, tmp_path, backend),
        run(TALLY, data_path("include"), tmp_path, backend),
        run(sized, later_headers(tmp_path), tmp_path, backend),
    ]
    assert [outcome.exit_code for outcome in outcomes] == [12, 12, 12]
    assert len({outcome.regions[0].cycles for outcome in outcomes}) == 1


def test_a_plug_in_that_needs_a_later_member_is_refused(tmp_path):
    source = TALLY.replace("NULL}", "NULL, OPGAIN_SIZES}").replace(
        "tally},", "tally, .novelty = 1},"
    )
    outcome = run(source, later_headers(tmp_path), tmp_path)
    assert "uses a part of plugin.h that is newer than this back end" in outcome.error
