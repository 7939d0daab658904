"""One reading of a design: what its hash follows, and what it ignores."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.runner import COMMAND
from support.verilog import MIX_HEADING, write_instruction

from opgain.accelerators.blocks import extension_blocks
from opgain.base.errors import InputError
from opgain.hardware.export import with_defaults
from opgain.hardware.verilog import Module
from opgain.plugins import load_plugins

FILES = {
    "mix.sv": f'`define BODY "body.svh"\n{MIX_HEADING}\n`include `BODY\nendmodule\n',
    "shared/body.svh": 'reg [31:0] t[2];\ninitial $readmemh({"t", ".hex"}, t);\n'
    "assign out_Rd = t[in_Rn[0]] ^ in_Rm; // café\n",
    "shared/t.hex": "1 2\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def mix_in(folder):
    return Module("mix", (folder / "mix.sv",), include=(folder / "shared",))


def test_the_hash_ignores_folders_comments_spacing_and_encodings(tmp_path):
    first = write(tmp_path / "first", FILES)
    second = shutil.copytree(first, tmp_path / "an other")
    for name, encoding in (("mix.sv", "utf-8-sig"), ("shared/body.svh", "utf-16")):
        text = "/* new */\n" + FILES[name].replace(" = ", "\n  =")
        (second / name).write_text(text, encoding=encoding, newline="\r\n")
    assert mix_in(first).content() == mix_in(second).content()
    assert str(tmp_path) not in repr(mix_in(first).content())


def test_a_table_may_have_underscores_in_an_address_and_end_as_dos_did(tmp_path):
    folder = write(tmp_path, {**FILES, "shared/t.hex": "@0000_0001 2\r\n@0 1\r\n\x1a"})
    assert "t [1] = 32'h2; t [0] = 32'h1;" in mix_in(folder).elaboration.synthesised.code


def test_the_x_of_0x_in_a_table_does_not_become_an_unknown_digit(tmp_path):
    folder = write(tmp_path, {**FILES, "shared/t.hex": "0x00000001\n0x2\n"})
    with pytest.raises(InputError, match=r"t.hex:2: '0x2' begins with 0x"):
        mix_in(folder).content()


def test_a_space_after_a_macros_backslash_is_named(tmp_path):
    folder = write(tmp_path, {"mix.sv": "`define SUM(a) \\ \n ((a) + 1)\n"})
    with pytest.raises(InputError, match=r"mix.sv:2: .* only if no space follows it"):
        mix_in(folder).content()


@pytest.mark.parametrize(
    "edit",
    [
        {"shared/body.svh": FILES["shared/body.svh"].replace("^", "*")},
        {"shared/t.hex": "1 3\n"},
        {"body.svh": "assign out_Rd = in_Rn;"},  # beside the includer, so it is found first
    ],
)
def test_the_hash_follows_every_file_that_is_read(edit, tmp_path):
    module = mix_in(write(tmp_path, FILES))
    before = module.content()
    write(tmp_path, edit)
    assert mix_in(tmp_path).content() != before
    assert module.content() == before


def test_an_include_may_lead_upwards_and_through_a_link(tmp_path):
    write(tmp_path, {**FILES, "deep/mix.sv": FILES["mix.sv"].replace("body", "../link/body")})
    (tmp_path / "link").symlink_to("shared")
    module = Module("mix", (tmp_path / "deep" / "mix.sv",))
    assert module.content() == mix_in(tmp_path).content()


def test_a_plug_in_keeps_one_reading_until_the_next_sweep(tmp_path):
    folder = write_instruction(tmp_path / "mix", '`include "body.svh"')
    plugins = load_plugins([write(folder, {"body.svh": "assign out_Rd = in_Rn ^ in_Rm;"})])

    def priced():
        (block,) = extension_blocks(plugins.member("mix"), {})
        return block.module.elaboration.synthesised.code

    extension_blocks(plugins.member("mix"), {})
    write(folder, {"body.svh": "assign out_Rd = in_Rn * in_Rm;"})
    assert "in_Rn ^ in_Rm" in priced()
    plugins.forget_builds()
    assert "in_Rn * in_Rm" in priced()


def test_a_hash_that_was_taken_once_needs_no_front_end(tmp_path):
    file = write_instruction(tmp_path / "mix", "assign out_Rd = in_Rn;") / "mix.sv"
    content = Module("mix", (file,)).content()
    script = (
        "import sys, pathlib; from opgain.hardware.verilog import Module; "
        "print(Module('mix', (pathlib.Path(sys.argv[1]),)).content(), 'pyslang' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", script, file], text=True)
    assert said == f"{content} False\n"


def test_slang_adds_nothing_to_a_commands_last_words(tmp_path):
    folder = write_instruction(tmp_path / "mix", "logic [31:0] a = in_Rn;\nassign out_Rd = a;")
    done = subprocess.run([*COMMAND, "synth", folder], capture_output=True, text=True, check=False)
    (sentence,) = done.stderr.splitlines()
    assert "mix.sv:2: this sets a only once" in sentence


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("module m #(parameter A = 1, B = f(1, 2)) ();", "module m #(parameter A = 5, B = 6) ();"),
        (
            "module m #(int A, logic [A-1:0] B = {1'b0}) ();",
            "module m #(int A = 5, logic [A-1:0] B = 6) ();",
        ),
        (
            "module m (x); n #(.A(1)) i (); parameter B = `TWO;",
            "module m (x); n #(.A(1)) i (); parameter B = 6;",
        ),
        (
            "module m #(A = 1 /* , B */, localparam B = 2) ();",
            "module m #(A = 5 /* , B */, localparam B = 2) ();",
        ),
    ],
)
def test_parameters_are_found_in_every_style(text, written, tmp_path):
    around = "// café\n`define TWO 2\nmodule m2 #(A = 0); endmodule {} endmodule".format
    (file := tmp_path / "m.sv").write_text(around(text))
    module = Module("m", (file,), {"A": "5", "B": "6"})
    assert with_defaults(module) == {Path("m.sv"): around(written)}


def test_written_verilog_has_its_includes_and_tables(tmp_path):
    module = mix_in(write(tmp_path / "first", FILES))
    written = write(tmp_path / "second", with_defaults(module))
    assert sorted(path.name for path in written.iterdir()) == ["body.svh", "mix.sv", "t.hex"]
    assert Module("mix", (written / "mix.sv",)).content() == module.content()
