"""A sweep builds its programs side by side."""

import threading

from support.runner import experiment

import opgain
from opgain.base.errors import InputError
from opgain.runner import jobs

LEVELS = ["O0", "O1", "O2"]


def test_later_programs_are_built_while_the_first_is_not_yet_done(monkeypatch):
    together, compile_program = threading.Barrier(len(LEVELS), timeout=60), jobs.compile_program

    def meet(*arguments, **options):
        together.wait()  # a second build of any would wait here in vain
        return compile_program(*arguments, **options)

    monkeypatch.setattr(jobs, "compile_program", meet)
    table = opgain.sweep(experiment(seeds=3, params={"opt": LEVELS}))
    assert list(table["status"]) == ["ok"] * 9
    assert list(table["opt"]) == [level for level in LEVELS for _ in range(3)]
    assert table.groupby("opt")["program"].nunique().eq(1).all()
    assert table["program"].nunique() == len(LEVELS)


def test_a_build_that_fails_last_costs_its_own_points_alone(monkeypatch):
    others_built, compile_program = threading.Semaphore(0), jobs.compile_program

    def fail_the_first(sources, *arguments, **options):
        if "-O0" in sources.cflags:
            assert all(others_built.acquire(timeout=60) for _ in LEVELS[1:])
            raise InputError("Cannot compile it.")
        elf = compile_program(sources, *arguments, **options)
        others_built.release()
        return elf

    monkeypatch.setattr(jobs, "compile_program", fail_the_first)
    done = opgain.run_sweep(experiment(seeds=2, params={"opt": LEVELS}))
    assert list(done.table()["status"]) == ["Cannot compile it."] * 2 + ["ok"] * 4
    assert done.exit_status == 2
