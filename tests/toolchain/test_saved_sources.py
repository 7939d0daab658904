"""Sources, flags and libraries as editors, shells and build tools leave them."""

import subprocess

import pytest

import opgain
from opgain.base.errors import InputError
from opgain.toolchain.flags import expanded
from opgain.toolchain.main_function import likely_has_main
from opgain.workloads.reading import program_from_table, sources_at

FILES = {
    "main.c": '#include <stdio.h>\n#include "defs.h"\nint twice(int);\n'
    'int main(void) { printf("%d", twice(VALUE)); }\n',
    "defs.h": "// Größe\n#define VALUE (20 + \\\n 1)\n",
    "twice.s": ".global twice\n.type twice, %function\ntwice: add r0, r0, r0\nbx lr\n",
    "link.ld": "SECTIONS { .mine : { *(.mine) } } INSERT AFTER .data;\n",
}


def run_saved(folder, **encodings):
    for name, text in FILES.items():
        (folder / name).write_text(text, encodings.get(name[:-2], "cp1252"), newline="\r\n")
    return opgain.run([folder / "main.c", folder / "twice.s"], cflags=[f"-T{folder}/link.ld"])


def test_a_program_that_windows_saved_runs(tmp_path):
    assert run_saved(tmp_path, main="utf-8-sig").stdout == "42"


@pytest.mark.parametrize(
    ("encodings", "cause"),
    [
        ({"defs": "utf-16"}, r"defs.h is in UTF-16; save it as UTF-8\.$"),
        ({"link.": "utf-16"}, r"link.ld is in UTF-16; save it as UTF-8\.$"),
        ({"twice": "utf-8-sig"}, r"twice.s has a byte-order mark; save it as UTF-8 without one\.$"),
    ],
)
def test_an_encoding_that_the_tools_cannot_read_is_named(encodings, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        run_saved(tmp_path, **encodings)


def test_a_source_with_its_suffix_in_capitals_is_not_taken_for_an_elf_file(tmp_path):
    (tmp_path / "MAIN.CPP").write_text("int main() {}")
    with pytest.raises(InputError, match=r"MAIN.CPP: a source must end in .*\.cpp"):
        opgain.run(tmp_path / "MAIN.CPP")


def test_a_condition_behind_a_byte_order_mark_hides_a_main(tmp_path):
    (file := tmp_path / "lib.c").write_text("#ifdef TEST\nint main() {}\n#endif\n", "utf-8-sig")
    assert not likely_has_main(file, [])
    assert likely_has_main(file, ["TEST"])


def test_a_pattern_matches_a_hidden_file_only_if_it_says_so(tmp_path):
    for name in ("src/main.c", "src/._main.c", "src/.old/main.c"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert sources_at("src/**/*.c", tmp_path) == (tmp_path / "src/main.c",)
    assert sources_at("src/.old/*.c", tmp_path) == (tmp_path / "src/.old/main.c",)


def test_a_backslash_continues_a_line_of_words(tmp_path):
    (tmp_path / "flags").write_bytes(b"-DA \\\r\n  -DB\r\n")
    assert list(expanded(["@flags"], tmp_path)) == ["-DA", "-DB"]
    table = {"elf": "flags", "args": "first \\\n  second"}
    assert program_from_table("mine", table, tmp_path / "e.toml").args == ("first", "second")


def test_the_advice_on_a_thin_archive_links_it(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for command in ("as -march=armv5te twice.s -o twice.o", "ar rcsT libthin.a twice.o"):
        subprocess.run(f"arm-none-eabi-{command}".split(), cwd=tmp_path, check=True)
    with pytest.raises(InputError, match="name a thin archive with -L and -l"):
        opgain.run([tmp_path / "main.c", tmp_path / "libthin.a"])
    assert opgain.run(tmp_path / "main.c", cflags=[f"-L{tmp_path}", "-lthin"]).stdout == "42"
