"""A program from several files, from an experiment file, or from its compile_commands.json."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
from support.runner import command

import opgain
from opgain.plugins import load_plugins
from opgain.runner.one_run import single_point
from opgain.toolchain.main_function import definitions
from opgain.toolchain.program import compiler_arguments
from opgain.workloads.compile_commands import read_project
from opgain.workloads.words import separate_programs

FILES = {
    "inc/scale.h": "unsigned scale(unsigned);\n",
    "lib/scale.c": """#include "scale.h"
unsigned scale(unsigned x) { return (x & ~(x >> 3)) * FACTOR; }
#ifdef SELF_TEST
int main(void) { return 1; }
#endif
""",
    "lib/net.c": "#include <sys/no_such_header.h>\nint connect_to(void) { return 0; }\n",
    "app.c": """#include <stdio.h>
#include "scale.h"
int main(int argc, char **argv) { printf("%u %s\\n", scale(2), argv[argc - 1]); }
""",
    "client.c": "int connect_to(void);\nint main(void) { return connect_to(); }\n",
}
HOST = "-march=x86-64-v3 -m64 -fPIC -flto -fcolor-diagnostics -fno-such-flag -Werror -MD -MF x.d"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "build").mkdir()
    return folder


@pytest.fixture
def cli(tree, capsys, monkeypatch):
    monkeypatch.chdir(tree)
    return lambda *words: command(capsys, *words)


def entry(file, flags="", output=None):
    words = f"/opt/host/cc {HOST} -I../inc {flags} -o {output or Path(file).stem + '.o'} -c"
    return {"directory": ".", "file": f"../{file}", "command": f"{words} ../{file}"}


def project(*entries):
    Path("build/compile_commands.json").write_text(json.dumps(entries))
    return "build/compile_commands.json"


def cmake(*more):
    return project(
        entry("lib/scale.c", "-DFACTOR=3", "CMakeFiles/scale.dir/scale.c.o"),
        entry("lib/net.c", "", "CMakeFiles/scale.dir/net.c.o"),
        entry("app.c", "", "CMakeFiles/demo.dir/app.c.o"),
        entry("client.c", "", "CMakeFiles/client.dir/client.c.o"),
        *more,
    )


BY_HAND = ("app.c", "lib/scale.c", "-I", "inc", "-DFACTOR=3")


def test_every_command_takes_several_sources_with_headers_and_macros(cli):
    assert cli("run", *BY_HAND, "--", "last.c").out.startswith("6 last.c\n")
    assert cli("run", *BY_HAND, "plain").out.startswith("6 plain\n")
    assert "scale" in cli("annotate", *BY_HAND, "-f", "scale").out
    assert cli("trace", *BY_HAND, "--count", "3").out.startswith("Kanata")
    assert "speed-up" in cli("compare", *BY_HAND, "--to", "core.width=2").out


def test_a_library_is_linked_by_its_name_or_by_its_path_in_any_place(cli):
    flags = [*compiler_arguments(load_plugins()), "-Iinc", "-DFACTOR=5", "-c", "lib/scale.c"]
    subprocess.run(["arm-none-eabi-gcc", *flags], check=True)
    subprocess.run(["arm-none-eabi-ar", "rcs", "lib/libscale.a", "scale.o"], check=True)
    for words in (["app.c", "-Llib", "-lscale"], ["lib/libscale.a", "app.c"], ["app.c", "scale.o"]):
        assert cli("run", *words, "-Iinc").out.startswith("10 ")
    found = opgain.run("app.c", include="inc", libraries=["scale"], library_folders=[Path("lib")])
    assert found.stdout.startswith("10 ")
    assert "built for the core" in cli("run", "app.c", "-Iinc", "-lz").sentence(2)


def test_a_library_for_the_host_is_named_as_such(cli):
    subprocess.run(["cc", "-Iinc", "-DFACTOR=5", "-c", "lib/scale.c", "-ohost.o"], check=True)
    assert "built for the core" in cli("run", "app.c", "host.o", "-Iinc").sentence(2)


def test_the_options_choose_a_point_of_an_experiment_with_the_rest_of_its_grid(cli):
    Path("e.toml").write_text("""
        baseline = { accel = "none" }
        set.core.width = [1, 2]
        program.first = { sources = ["client.c"] }
        program.demo = { sources = ["app.c", "lib/scale.c"], include = ["inc"] }
        [[grid]]
        params.accel = "fast"
        set.memory.latency = 7
        [[grid]]
        params.accel = "none"
    """)
    ended = cli("run", "e.toml:demo", "-DFACTOR=3", "-p", "accel=fast")
    machine = opgain.run("e.toml:demo", defines="FACTOR=3", params={"accel": "fast"}).machine
    assert (machine["memory.latency"], machine["core.width"]) == (7, 1)
    assert "this takes core.width=1 memory.latency=7." in ended.err
    notes = []
    (grid,) = single_point("e.toml", settings={"core.width": 4}, tell=notes.append).grids
    assert grid == {"workload": ("first",), "core.width": (4,), "accel": ("none",)}
    assert "workload=first" in notes[0]
    assert "e.toml:NAME" in notes[0]
    notes = cli("compare", "e.toml:demo", "-DFACTOR=3", "--to", "accel=fast").err
    assert "for the second run, of the lists in e.toml, this takes core.width=1 memory" in notes
    assert "name first or demo" in cli("run", "e.toml:third").sentence(2)


@pytest.mark.parametrize("machine", ["xscale", "ibex", "cortex-m4"])
def test_a_project_gives_the_program_that_its_files_give_by_hand(cli, machine):
    by_hand = opgain.run(
        ["lib/scale.c", "app.c"], include="inc", defines="FACTOR=3", machine=machine
    )
    found = opgain.run(f"{cmake()}:demo", machine=machine)
    assert (found.stdout, found.cycles) == (by_hand.stdout, by_hand.cycles)


def test_several_programs_and_builds_are_chosen_as_the_message_says(cli):
    file = cmake(entry("lib/scale.c", "-DFACTOR=4", "libwide.a.p/scale.c.o"))
    assert "name client or demo, as in compile_commands.json:client" in cli("run", file).sentence(2)
    twice = cli("run", f"{file}:demo").sentence(2)
    assert "scale.c in several ways; name libwide.a or scale, as in " in twice
    assert twice.endswith("compile_commands.json:demo,libwide.a.")
    assert cli("run", f"{file}:demo,libwide.a").out.startswith("8 ")
    assert cli("run", f"{file}:app.c,-libwide.a").out.startswith("6 ")
    assert "Did you mean" in cli("run", f"{file}:demon").sentence(2)
    assert "the program needs its connect_to" in cli("run", f"{file}:client").sentence(2)


def test_two_builds_that_give_one_object_are_one(cli):
    file = cmake(entry("lib/scale.c", "-DFACTOR=3 -DSHARED", "CMakeFiles/so.dir/scale.c.o"))
    assert cli("run", f"{file}:demo").out.startswith("6 ")


def test_a_main_that_a_macro_hides_is_a_program_too(cli):
    Path("hidden.c").write_text("#define START int ma##in(void)\nSTART { return 0; }")
    file = project(entry("app.c"), entry("lib/scale.c", "-DFACTOR=3"), entry("hidden.c"))
    assert "name app.c or hidden.c" in cli("run", file).sentence(2)
    assert opgain.run(f"{file}:hidden").stdout == ""


def test_whether_a_weak_function_is_replaced_is_left_to_the_user(cli):
    weak = "__attribute__((weak)) unsigned scale(unsigned x) { return 0; }\n"
    Path("weak.c").write_text(weak + FILES["app.c"])
    file = cmake(entry("weak.c", "", "CMakeFiles/weak.dir/weak.c.o"))
    assert "link it with compile_commands.json:weak,scale.c" in cli("run", f"{file}:weak").err
    assert cli("run", f"{file}:weak,scale.c").out.startswith("6 ")
    assert cli("run", f"{file}:weak,-scale.c").out.startswith("0 ")


def test_without_targets_one_main_takes_every_file(cli):
    file = project(entry("app.c"), entry("lib/scale.c", "-DFACTOR=3"), entry("lib/net.c"))
    assert "leave it out with compile_commands.json:-net.c" in cli("run", file).sentence(2)
    assert cli("run", f"{file}:-net.c", "-DFACTOR=7").out.startswith("14 ")


def test_ones_own_main_takes_a_project_as_its_library_and_can_be_rewritten(cli):
    Path("own.toml").write_text(f"""
        machine = "ibex"
        baseline = {{ accel = "none" }}
        params = {{ accel = ["none", "zbs"], rewrite = true }}
        program.own = {{ sources = ["own.c"], compile_commands = "{cmake()}" }}
    """)
    Path("own.c").write_text("""#include <stdio.h>
        #include "scale.h"
        int main(int argc, char **argv) { printf("%u", scale(1u << argc) | 1u << (argc + 8)); }
    """)
    assert opgain.run("own.toml").stdout == "1036"
    rewritten = opgain.run("own.toml", params={"accel": "zbs"})
    assert (rewritten.stdout, bool(rewritten.rewriting.places)) == ("1036", True)


def test_only_flags_that_bear_on_the_meaning_are_kept_and_nothing_is_run(cli, tree):
    Path("build/more.rsp").write_text("-I ../lib '-DTEXT=\"a b\"' -std=gnu11")
    flags = (
        "@more.rsp -fplugin=./p.so -B ./tools -wrapper ./w -specs=s -isystem /usr/include -Os"
        " -Xclang -load -Wp,-DX=1,-D_FORTIFY_SOURCE=2 -include ../inc/scale.h -fwrapv -U Y"
    )
    listed = {"directory": str(tree / "build"), "file": "../app.c"}
    file = project(listed | {"arguments": ["ccache", "cc", *shlex.split(flags), "../app.c"]})
    (found,) = read_project(Path(file)).commands
    assert (found.file, found.include) == (tree / "app.c", (tree / "lib",))
    assert found.flags == (
        *('-DTEXT="a b"', "-std=gnu11", "-Os", "-DX=1"),
        *(f"-include{tree}/inc/scale.h", "-fwrapv", "-UY"),
    )


@pytest.mark.parametrize(("first", "second", "level"), [("-O3", "-O3", "O3"), ("-O3", "", None)])
def test_the_level_is_the_projects_and_blank_if_its_files_differ(cli, first, second, level):
    file = project(entry("app.c", first), entry("lib/scale.c", second))
    assert single_point(file).workloads[file].resolve({})["opt"] == level


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[", "is not JSON"),
        ("{}", "a list of commands"),
        ("[]", "compiles no C"),
        ('[{"file": "a.c"}]', 'entry 1: it needs a "file", and a "command"'),
        ('[{"file": "a.c", "command": "cc \'"}]', "unclosed quote"),
        ('[{"file": "a.c", "command": "cc", "directory": "gone"}]', "gone does not exist"),
        ('[{"file": "a.c", "command": "cc"}]', "a.c does not exist"),
    ],
)
def test_a_faulty_file_is_refused(cli, text, complaint):
    Path("bad.json").write_text(text)
    assert complaint in cli("run", "bad.json").sentence(2)


@pytest.mark.parametrize(
    ("text", "suffix", "count"),
    [
        ("int main(argc, argv)\n  int argc;\n  char *argv[];\n{}", ".c", 1),
        ("int main(void);\nint domain(void) { return main(); } // main() {", ".c", 0),
        ("void f(void) { goto main;\nmain: return; }", ".c", 0),
        ("main: ret", ".S", 1),
    ],
)
def test_a_definition_is_told_from_a_mention(text, suffix, count):
    assert len(list(definitions(text, suffix))) == count


def test_for_a_proposal_each_main_is_a_program(cli):
    words = ["app.c", "kp", "lib/scale.c", "client.c", "x.a"]
    shared = ["lib/scale.c", "x.a"]
    assert separate_programs(words) == [["app.c", *shared], ["kp"], ["client.c", *shared]]
    assert separate_programs(["lib/scale.c", "app.c"], ["SELF_TEST"]) == [
        ["lib/scale.c"],
        ["app.c"],
    ]
