import io
import shutil
import struct
import subprocess
from concurrent.futures import ProcessPoolExecutor

import pytest
from elftools.elf.elffile import ELFFile
from support.plugins import write_extension

from opgain.base.errors import InputError
from opgain.model.workload import Sources
from opgain.plugins import load_plugins
from opgain.runner.one_run import plan_job, single_point
from opgain.toolchain import compile_program
from opgain.toolchain.binutils import built_assembler
from opgain.toolchain.compilation import Compilation

MULGF_R0_R1_R2_R3 = 0xE0510392
ROTATE = """\
[[instruction]]
syntax = "rot Rd, Rn, #amount"
pattern = "cond 0110 0000 Rn Rd amount 00 1 0000"
reads = ["Rn"]
writes = ["Rd"]
immediates = { amount = 5 }
unit = "alu"
"""


def build(*files, assembler="auto", extensions=(), **options):
    return compile_program(Sources(files, **options), load_plugins(extensions), assembler)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def words_of(elf, section=".text"):
    data = ELFFile(io.BytesIO(elf)).get_section_by_name(section).data()
    return list(struct.unpack(f"<{len(data) // 4}I", data))


def assemble(tmp_path, lines, **options):
    source = write(tmp_path / "code.s", f".global _start\n_start:\n{lines}\n")
    return words_of(build(source, assembler="macros", **options))


def test_a_second_build_compiles_nothing(tmp_path, monkeypatch):
    source = write(tmp_path / "main.c", "int main(void) { return 3; }")
    first = build(source)
    monkeypatch.setattr(Compilation, "compile", lambda *_: pytest.fail("it compiled again"))
    assert build(source) == first


def test_a_second_build_of_a_benchmark_starts_no_tool(monkeypatch):
    first = plan_job(single_point("kp")).elf
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: pytest.fail("it started a tool"))
    assert plan_job(single_point("kp")).elf == first


def test_an_edited_header_is_seen(tmp_path):
    source = write(tmp_path / "main.c", '#include "a b/$#.h"\nint main(void) { return N; }')
    for value in (5, 6):
        write(tmp_path / "a b" / "$#.h", f"#define N {value}")
        assert 0xE3A00000 + value in words_of(build(source))  # mov r0, #value


@pytest.mark.parametrize("name", ["n.h", "sub/n.h"])
def test_a_new_header_that_hides_another_is_seen(tmp_path, name):
    source = write(tmp_path / "main.c", f'#include "{name}"\n' + "int main(void) { return N; }")
    for folder, value in ((tmp_path / "far", 55), (tmp_path, 66)):
        write(folder / name, f"#define N {value}")
        assert 0xE3A00000 + value in words_of(build(source, include=(tmp_path / "far",)))


def test_a_file_that_the_assembler_includes_is_seen(tmp_path):
    for value in (1, 2):
        table = write(tmp_path / "table.txt", f".word {value}\n")
        assert assemble(tmp_path, f'.include "{table}"') == [value]


def test_the_bytes_do_not_depend_on_the_folder(tmp_path):
    text = "#include <assert.h>\nint main(int argc, char **argv) { assert(argc); }"
    folders = ("a", "a much lönger, name")
    assert len({build(write(tmp_path / folder / "main.c", text)) for folder in folders}) == 1


@pytest.mark.parametrize("name", ["-o.c", "@file.c", "$(touch x); `y` 'é\".c"])
def test_names_stay_text_on_the_command_line(tmp_path, name):
    source = write(tmp_path / name, "const char text[] = TEXT; int main(void) { return 0; }")
    assert b"$(id); `id` -o x\0" in build(source, defines=('TEXT="$(id); `id` -o x"',))


def test_a_damaged_cache_entry_is_built_again(tmp_path, monkeypatch):
    monkeypatch.setenv("OPGAIN_CACHE", str(tmp_path / "cache"))
    source = write(tmp_path / "main.c", "int main(void) { return 0; }")
    first = build(source)
    entries = list((tmp_path / "cache").rglob("*.built"))
    assert entries
    for entry in [*entries, *(tmp_path / "cache").rglob("*.s")]:
        entry.write_bytes(entry.read_bytes()[:-40])
    assert build(source) == first


def test_processes_can_share_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPGAIN_CACHE", str(tmp_path / "cache"))
    sources = Sources((write(tmp_path / "main.c", "int main(void) { return 0; }"),))
    with ProcessPoolExecutor(4) as pool:
        programs = set(pool.map(compile_program, [sources] * 4, [load_plugins()] * 4))
    assert programs == {compile_program(sources, load_plugins())}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("int main(void) {\n return x; }", r"main\.c:2:\d+: error: 'x' undeclared"),
        ("void gone(void); int main(void) { gone(); }", "undefined reference to `gone'"),
        ('int main(void) { __asm__("crcget r0"); }', "bad instruction.*--extension"),
        ("int helper;", "no source defines main"),
        ("#include <absent.h>", r"absent\.h: No such file"),
    ],
)
def test_a_failed_build_is_one_line_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        build(write(tmp_path / "main.c", text))
    assert "\n" not in str(caught.value)


def test_a_missing_compiler_is_named_with_its_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt-get install gcc-arm-none-eabi libnewlib-arm-none"):
        build(write(tmp_path / "main.c", ""))


@pytest.mark.parametrize("assembler", ["macros", "auto"])
@pytest.mark.parametrize("cflags", [(), ("-O0",), ("-flto",)])
def test_inline_mulgf_compiles_with_a_stock_assembler_first_on_path(
    tmp_path, monkeypatch, assembler, cflags
):
    (tmp_path / "as").symlink_to(shutil.which("arm-none-eabi-as"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    source = write(
        tmp_path / "main.c",
        '__attribute__((target("arm"), noipa)) void first(void) {}\n'
        'int main(void) { first(); __asm__ volatile("mulgf r0, r1, r2, r3" ::: "r0", "r1"); }',
    )
    assert MULGF_R0_R1_R2_R3 in words_of(build(source, assembler=assembler, cflags=cflags))


@pytest.mark.skipif(built_assembler() is None, reason="the patched assembler is not built")
def test_both_assemblers_give_the_same_program(tmp_path):
    source = write(
        tmp_path / "main.c",
        "#include <opgain.h>\n"
        "int main(int n, char **v) { uint64_t s = mulgf(n, 7); while (n--) s = macgf(s, n, *v[n]);"
        ' __asm__("macgfne ip, lr, fp, sl" ::: "ip", "lr"); return s ^ s >> 32; }',
    )
    assert build(source, assembler="patched") == build(source, assembler="macros")


def test_macros_take_conditions_and_every_name_of_a_register(tmp_path):
    lines = "mulgf r0, r1, r2, r3\nMACGFLO R4, ip, sl, lr\nmulgfeq a1, v1, fp, sp"
    assert assemble(tmp_path, lines) == [MULGF_R0_R1_R2_R3, 0x307C4E9A, 0x00540D9B]


def test_macros_take_an_immediate_in_any_form(tmp_path):
    extension = write_extension(tmp_path / "rot", ROTATE)
    forms = ("#31", "31", "#0x1f", "#(30 + 1)", "#LAST", "#32-1")
    lines = ".set LAST, 31\n" + "\n".join(f"rot r1, r2, {form}" for form in forms)
    assert assemble(tmp_path, lines, extensions=[extension]) == [0xE6021F90] * len(forms)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mulgf r0, r0, r2, r3", "two different registers"),
        ("mulgf r0, r1, pc, r3", "r0 to r14, not pc"),
        ("mulgf r0, r1, r2, #3", "r0 to r14, not #3"),
        ("mulgf r0, r1, r2", "Missing value"),
        ("mulgf r0, r1, r2, r3, r4", "too many"),
        ("rot r0, r1, #32", "from 0 to 31, not #32"),
        ("rot r0, r1, #-1", "from 0 to 31, not #-1"),
        ("rot r0, r1, r2", "non-constant"),
    ],
)
def test_macros_refuse_bad_operands(tmp_path, line, message):
    with pytest.raises(InputError, match=rf"code\.s:3: Error: .*{message}"):
        assemble(tmp_path, line, extensions=[write_extension(tmp_path / "rot", ROTATE)])
