import ctypes
import subprocess

import pytest
from support.plugins import write_main

import opgain
from opgain.base.errors import RunError
from opgain.base.paths import data_path


def test_constructors_main_and_exit_handlers_run_in_order(tmp_path):
    before = """
        __attribute__((constructor)) static void first(void) { printf("constructor "); }
        __attribute__((destructor)) static void last(void) { printf("destructor"); }
        static void handler(void) { printf("handler "); }"""
    program = write_main(tmp_path / "main.c", 'atexit(handler); printf("main ");', before)
    assert opgain.run(program).stdout == "constructor main handler destructor"


def test_the_hosts_files_time_and_environment_are_out_of_reach(tmp_path):
    body = f"""printf("%d %d %d", fopen("{tmp_path}/main.c", "r") == NULL, time(NULL) == 0,
        getenv("PATH") == NULL);"""
    program = write_main(tmp_path / "main.c", body, "#include <time.h>")
    assert opgain.run(program).stdout == "1 1 1"


def test_malloc_fails_softly_and_goes_on(tmp_path):
    body = """
        char *volatile huge = malloc(0x7f000000), *volatile small = malloc(1 << 20);
        small[(1 << 20) - 1] = 1;
        printf("%d %d", huge == NULL, small == NULL);"""
    assert opgain.run(write_main(tmp_path / "main.c", body)).stdout == "1 0"


def test_a_failed_assertion_fails_the_run_with_its_text(tmp_path):
    program = write_main(tmp_path / "main.c", "assert(argc == 7);", "#include <assert.h>")
    with pytest.raises(RunError, match=r"status 134.*argc == 7"):
        opgain.run(program)


def test_a_program_may_bring_its_own_start(tmp_path):
    program = tmp_path / "bare.S"
    program.write_text(".global _start\n_start: mov r0, #0\nmov r7, #1\nsvc 0\n")
    assert opgain.run(program).instructions == 3


def test_the_header_compiles_and_computes_on_the_host(tmp_path):
    (tmp_path / "host.c").write_text(
        "#include <opgain.h>\n"
        "uint64_t f(void) { opgain_begin(0); opgain_end(0); return macgf(sqrgf(3), 1u << 31, 6); }"
    )
    include = f"-I{data_path('benchmarks', 'runtime')}"
    flags = ["-std=c11", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, include, "host.c", "-o", "host.so"], cwd=tmp_path, check=True)
    function = ctypes.CDLL(str(tmp_path / "host.so")).f
    function.restype = ctypes.c_uint64
    assert function() == 0b101 ^ 6 << 31
