"""An edit to anything that a compiler reads is seen, and no sweep mixes two versions."""

import os
import shutil
import subprocess
import threading
import time
from unittest import mock

import pytest
from support.plugins import PROBE, write_extension

import opgain
from opgain.base.errors import ChangedInputError, InputError
from opgain.base.watch import InputWatch
from opgain.model.workload import Sources
from opgain.plugins import load_plugins
from opgain.runner import jobs
from opgain.runner.one_run import plan_job
from opgain.toolchain import compile_program

pytestmark = pytest.mark.usefixtures("fresh_store")

FROM_HEADER = "#include <n.h>\nint main(void) { return N; }"
FROM_MACRO = "int main(void) { return N; }"
FROM_OBJECT = "extern int n; int main(void) { return n; }"
FROM_SYMBOL = "extern char n[]; int main(void) { return (int)n; }"
INCBIN = r'asm(".data\nn: .inc" "bin \"n.txt\"\n.text"); extern char n[];'
DEFINE = "#define N {n}\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def tool(folder, name, *arguments):
    subprocess.run([f"arm-none-eabi-{name}", *arguments], cwd=folder, check=True)


def experiment(folder, cflags=(), more=""):
    text = f'[program.p]\nsources = ["main.c"]\ncflags = {list(cflags)!r}\n{more}'
    return write(folder / "experiment.toml", text)


def answer(file):
    """The program's exit status, by way of the store."""
    return int(opgain.sweep(file, jobs=1).exit_code[0])


@pytest.mark.parametrize(
    ("main", "cflags", "name", "text"),
    [
        (FROM_HEADER, ["-isystem", "v"], "v/n.h", DEFINE),
        (FROM_HEADER, ["-idirafter", "v"], "v/n.h", DEFINE),
        (FROM_HEADER, ["-Iv", "-Wp,-MD,deps.mk"], "v/n.h", DEFINE),
        (FROM_HEADER, ["-Wp,-Iv", "-P"], "v/n.h", DEFINE),
        (FROM_MACRO, ["-imacros", "n.h"], "n.h", DEFINE),
        (FROM_MACRO, ["@flags"], "flags", "-DN={n}"),
        (FROM_MACRO, ["-specs=my.specs"], "my.specs", "*cpp:\n+ -DN={n}\n"),
        (FROM_SYMBOL, ["n.ld"], "n.ld", "n = {n};"),
        (FROM_SYMBOL, ["-Wl,@flags"], "flags", "--defsym=n={n}"),
        (FROM_OBJECT, ["n.o"], "n.c", "int n = {n};"),
        (FROM_OBJECT, ["libn.a"], "n.c", "int n = {n};"),
        (FROM_OBJECT, ["-L.", "-ln"], "n.c", "int n = {n};"),
        (INCBIN + "int main(void) { return *n - '0'; }", [], "n.txt", "{n}"),
        (INCBIN + "int main(void) { return *n - '0'; }", ["-flto"], "n.txt", "{n}"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_an_edit_is_seen_however_the_file_is_read(tmp_path, main, cflags, name, text):
    write(tmp_path / "main.c", main)
    file = experiment(tmp_path, cflags)
    for n in (5, 6):
        os.utime(write(tmp_path / name, text.format(n=n)), (0, 0))
        if name == "n.c":
            tool(tmp_path, "gcc", "-c", "n.c")
            tool(tmp_path, "ar", "rcs", "libn.a", "n.o")
        assert answer(file) == n
    assert not (tmp_path / "deps.mk").exists()


def test_an_edit_to_a_header_in_latin_1_is_seen(tmp_path):
    write(tmp_path / "main.c", FROM_HEADER)
    for n in (0xE4, 0xF6):
        (tmp_path / "n.h").write_bytes(b'#define N "%c"[0]' % n)
        assert answer(experiment(tmp_path, ["-I."])) == n


def test_a_new_header_in_an_earlier_folder_is_seen(tmp_path):
    write(tmp_path / "main.c", FROM_HEADER)
    (tmp_path / "near").mkdir()
    file = experiment(tmp_path, ["-Inear", "-Ifar"])
    for folder, n in (("far", 5), ("near", 6)):
        write(tmp_path / folder / "n.h", DEFINE.format(n=n))
        assert answer(file) == n


def test_a_precompiled_header_is_seen(tmp_path):
    write(tmp_path / "main.c", FROM_HEADER)
    file = experiment(tmp_path, ["-I."])
    for n in (5, 6):
        write(tmp_path / "other.h", DEFINE.format(n=n))
        tool(tmp_path, "gcc", "-O2", "-marm", "-march=armv5te", "other.h", "-o", "n.h.gch")
        assert answer(file) == n


def test_a_file_of_flags_may_choose_the_level_and_name_another(tmp_path):
    write(tmp_path / "main.c", FROM_HEADER)
    write(tmp_path / "my headers" / "n.h", DEFINE.format(n=5))
    write(tmp_path / "inner", "-Os '-Imy headers'")
    write(tmp_path / "outer", "@inner")
    row = opgain.sweep(experiment(tmp_path, ["@outer"]), jobs=1).iloc[0]
    assert (row.opt, row.exit_code) == ("Os", 5)
    write(tmp_path / "inner", "@outer")
    with pytest.raises(InputError, match="names itself"):
        opgain.sweep(experiment(tmp_path, ["@outer"]))


@pytest.mark.parametrize("cflags", [("-g",), ("-g", "-Wa,-W")])
def test_a_fresh_build_gives_the_same_bytes_so_that_the_store_serves(tmp_path, cflags):
    files = (
        write(tmp_path / "main.c", FROM_OBJECT),
        write(tmp_path / "n.s", ".globl n\nn: x: nop\n"),
    )
    assert len({compile_program(Sources(files, cflags=cflags), load_plugins()) for _ in "12"}) == 1


def test_a_header_that_only_has_to_exist_is_seen_by_extensions_and_devices(tmp_path):
    choose = '#if __has_include("sub/on.h")\n#define N 2\n#else\n#define N 1\n#endif\n'
    meaning = choose + "uint32_t mix(uint32_t n, uint32_t m) { return N * n + m; }"
    extension = write_extension(tmp_path / "mix", meaning=meaning)
    device = shutil.copytree(PROBE, tmp_path / "probe")
    source = device / "probe.cpp"
    write(source, choose + 'extern "C" int chosen() { return N; }\n#undef N\n' + source.read_text())
    write(tmp_path / "main.c", "#include <opgain.h>\nint main(void) { return mix(10, 0); }")
    loaded = opgain.load_experiment(experiment(tmp_path), extensions=[extension, device])

    def libraries():
        return {plugin.name: plugin.library for plugin in plan_job(loaded).plugins}

    assert answer(loaded) == 10
    before = libraries()
    for folder in (extension, device):
        write(folder / "sub" / "on.h", "")
    assert answer(loaded) == 20
    assert libraries()["probe"] != before["probe"]


def sweep_with_edit(file, edit):
    """The edit falls between the builds of two variants, which would otherwise overlap."""
    built, compile_program = threading.Event(), jobs.compile_program

    def announce(*arguments, **options):
        try:
            return compile_program(*arguments, **options)
        finally:
            built.set()

    def where(choice):
        if choice["accel"] == "mulgf":
            assert built.wait(timeout=120)
            edit()
        return True

    with mock.patch.object(jobs, "compile_program", announce):
        return opgain.sweep(file, jobs=1, where=where)


@pytest.fixture
def two_variants(tmp_path):
    write(tmp_path / "main.c", "#include <n.h>\nint main(void) { return N - 5; }")
    write(tmp_path / "far" / "n.h", DEFINE.format(n=5))
    write(tmp_path / "flags", "-Inear -isystem far")
    write(tmp_path / "n.ld", "unused = 1;")
    return experiment(tmp_path, ["@flags", "n.ld"], '[params]\naccel = ["none", "mulgf"]')


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("far/n.h", DEFINE.format(n=6)),
        ("far/n.h", "#error half saved"),
        ("far/n.h", None),
        ("near/n.h", DEFINE.format(n=6)),
        ("flags", "-isystem far -DX"),
        ("n.ld", "unused = 2;"),
    ],
)
def test_an_edit_during_a_sweep_stops_it_and_is_named(tmp_path, two_variants, name, text):
    path = tmp_path / name
    with pytest.raises(ChangedInputError, match=f"^{path}: changed"):
        sweep_with_edit(two_variants, path.unlink if text is None else lambda: write(path, text))


def test_a_file_that_is_saved_unchanged_stops_nothing(tmp_path, two_variants):
    def save():
        shutil.copyfile(tmp_path / "far/n.h", tmp_path / "saved")
        (tmp_path / "saved").replace(tmp_path / "far/n.h")

    table = sweep_with_edit(two_variants, save)
    assert list(table.status) == ["ok", "ok"]


@pytest.mark.parametrize("padding", [0, 2 << 20])
def test_a_new_hard_link_to_a_file_that_was_read_is_no_change(tmp_path, padding):
    write(tmp_path / "n.h", "a" + " " * padding)
    watch = watch_from_now(tmp_path)
    watch.saw(tmp_path / "n.h")
    os.link(tmp_path / "n.h", tmp_path / "copy.h")
    watch.check_all()
    write(tmp_path / "n.h", "b" + " " * (padding + 1))
    with pytest.raises(ChangedInputError):
        watch.check_all()


@pytest.mark.parametrize("link", ["near/copy.h", "copy.h"])
def test_nor_is_a_link_to_a_file_that_is_yet_to_be_read(tmp_path, link):
    write(tmp_path / "near" / "n.h", "a")
    watch = watch_from_now(tmp_path)
    os.link(tmp_path / "near" / "n.h", tmp_path / link)
    assert watch.saw(tmp_path / "near" / "n.h") is None


@pytest.mark.parametrize("put", [os.link, os.rename])
def test_an_old_file_that_comes_to_hide_another_is_a_change(tmp_path, put):
    write(tmp_path / "far" / "n.h", "a")
    write(tmp_path / "prepared", "b")
    watch = watch_from_now(tmp_path)
    watch.saw(tmp_path / "far" / "n.h")
    put(tmp_path / "prepared", tmp_path / "n.h")
    with pytest.raises(ChangedInputError):
        watch.saw(tmp_path / "n.h")


def watch_from_now(folder):
    """Files get their times from a coarse clock, which must pass the watch's start."""
    watch, now, clock = InputWatch(), time.time_ns(), folder / "clock"
    clock.touch()
    while clock.stat().st_ctime_ns <= now:
        clock.touch()
    return watch
