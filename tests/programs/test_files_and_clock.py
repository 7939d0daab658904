"""What a program may use: declared files, the simulated clock, and a stack and heap of any size."""

from dataclasses import replace

import pytest
from support.gem5 import needs_gem5
from support.plugins import write_main
from support.runner import command

import opgain
from opgain.backends.builtin import BuiltinBackend
from opgain.base.errors import InputError, RunError
from opgain.model.kept_files import kept_files
from opgain.runner.one_run import plan_job, single_point

pytestmark = pytest.mark.usefixtures("fresh_store")
on_both = pytest.mark.parametrize("backend", ["builtin", pytest.param("gem5", marks=needs_gem5)])

SUM = """FILE *file = fopen(argv[1], "r");
    if (file == NULL) { perror(argv[1]); return FAILURE; }
    int sum = 0;
    for (int value; fscanf(file, "%d", &value) == 1;) sum += value;
    printf("%d", sum);"""
TIMED = """struct timeval before, after;
    struct timespec fine;
    const clock_t start = clock();
    gettimeofday(&before, NULL);
    opgain_begin(0);
    for (volatile int i = 0; i < 10000; i++) {}
    opgain_end(0);
    gettimeofday(&after, NULL);
    const double by_clock = (double)(clock() - start) / CLOCKS_PER_SEC;
    sleep(3);
    clock_gettime(CLOCK_MONOTONIC, &fine);
    printf("%ld %.0f %d %d", (long)(after.tv_usec - before.tv_usec), by_clock * 1e6,
           (int)fine.tv_sec, (int)time(NULL));"""
CLOCKS = "#include <sys/time.h>\n#include <time.h>\n#include <unistd.h>"


def sweep(folder, table, **options):
    text = f'baseline = {{ accel = "none" }}\n[program.p]\nsources = ["main.c"]\n{table}\n'
    (folder / "e.toml").write_text(text + '[params]\naccel = ["none", "other"]')
    return opgain.sweep(folder / "e.toml", jobs=1, report=False, **options)


def test_a_file_can_be_read_once_it_is_declared(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_main(tmp_path / "main.c", SUM, "#define FAILURE 1")
    for numbers, total in (("3 4 5", "12"), ("3 4 6", "13")):
        (tmp_path / "n.txt").write_text(numbers)
        assert opgain.run("main.c", args=["n.txt"], files=["*.txt"]).stdout == total
    assert command(capsys, "run", "main.c", "--file", "n.txt", "--", "n.txt").out.startswith("13")
    with pytest.raises(RunError, match=r"No such file.*add --file n\.txt, or files = "):
        opgain.run("main.c", args=["n.txt"])
    with pytest.raises(InputError, match=r"absent\.txt: there is no such file"):
        opgain.run("main.c", files=["absent.txt"])


def test_runs_that_agree_for_want_of_a_file_are_not_verified(tmp_path):
    write_main(tmp_path / "main.c", 'puts("hello");' + SUM, "#define FAILURE 0")
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "n.txt").write_text("1")
    table = sweep(tmp_path, 'args = ["data/n.txt"]')
    assert all("missing-file" in flags for flags in table["flags"])
    assert table.verified.isna().all()
    assert sweep(tmp_path, 'args = ["data/n.txt"]\nfiles = ["data"]').verified[1]


def test_written_files_are_compared_and_kept_inside_the_output_folder(tmp_path):
    body = f"""const char *names[] = {{"a/b.txt", "../../up.txt", "{tmp_path}/main.c"}};
        for (int i = 0; i < 3; i++) fputs(ANSWER, fopen(names[i], "w"));"""
    choice = '#ifdef ACCEL_NONE\n#define ANSWER "right"\n#else\n#define ANSWER "wrong"\n#endif'
    source = write_main(tmp_path / "main.c", body, choice)
    text = source.read_text()
    for _ in ("simulated", "stored"):
        table = sweep(tmp_path, "", output=tmp_path / "out")
        assert "differs from the baseline's" in table.status[1]
        assert (tmp_path / "out/files/1/a/b.txt").read_text() == "right"
        assert (tmp_path / "out/files/2/up.txt").read_text() == "wrong"
    assert source.read_text() == text


def test_no_kept_file_takes_the_place_of_another():
    written = {name: name.encode() for name in ("/a", "a/b", "../a", "stats.txt", "/stats.txt/c")}
    kept = kept_files({"stats.txt": b"own"}, written)
    assert sorted(kept.values()) == sorted([b"own", *written.values()])
    assert (kept["stats.txt"], kept["a/b"]) == (b"own", b"a/b")
    assert not any(other.startswith(f"{name}/") for name in kept for other in kept)


def test_one_run_saves_files_but_replaces_none(tmp_path, capsys):
    program = write_main(tmp_path / "main.c", 'fputs("new", fopen("main.c", "w"));')
    assert "-o DIR" in command(capsys, "run", program).err
    assert command(capsys, "run", program, "-o", tmp_path / "out").status == 0
    assert (tmp_path / "out" / "main.c").read_text() == "new"
    assert "exists already" in command(capsys, "run", program, "-o", tmp_path).err


@on_both
def test_endless_writing_is_stopped(tmp_path, backend):
    body = 'FILE *file = fopen("x", "w"); fseek(file, 65 << 20, SEEK_SET); fputc(0, file);'
    with pytest.raises(RunError, match="files over the limit of 64 MiB"):
        opgain.run(write_main(tmp_path / "main.c", body), backend=backend)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"settings": {"core.mhz": 33}},
        {"settings": {"core.isa": "rv32im"}},
        pytest.param({"backend": "gem5"}, marks=needs_gem5),
    ],
)
def test_every_clock_tells_the_simulated_time(tmp_path, options):
    run = opgain.run(write_main(tmp_path / "main.c", TIMED, CLOCKS), **options)
    by_day, by_clock, *seconds = map(int, run.stdout.split())
    assert run.microseconds - 1 <= by_day <= by_clock + 1 <= run.microseconds * 1.05
    assert seconds == [3, 3]


def test_the_time_is_the_same_with_the_memo_and_with_other_machines(tmp_path):
    job = plan_job(single_point(write_main(tmp_path / "main.c", TIMED, CLOCKS)))
    changes = ({}, {"core.width": 4, "core.order": "out-of-order"}, {"core.mhz": 50})
    jobs = [plan_job(single_point(tmp_path / "main.c", settings=each)) for each in changes]
    together = BuiltinBackend().run([replace(job, machine=each.machine) for each in jobs])
    alone = [BuiltinBackend(memo_bytes=0).run([each])[0] for each in jobs]
    assert [(one.stdout, one.regions) for one in together] == [
        (one.stdout, one.regions) for one in alone
    ]
    assert len({one.stdout for one in together}) == len(changes)


def test_output_that_differs_after_a_clock_was_read_points_to_check(tmp_path):
    work = "#ifdef ACCEL_NONE\nfor (volatile int i = 0; i < 999; i++) {}\n#endif\n"
    write_main(tmp_path / "main.c", work + 'printf("%ld", clock());', CLOCKS)
    assert "read the clock" in sweep(tmp_path, "").status[1]
    (tmp_path / "check.py").write_text("def check(seed, output): return output.isdigit()")
    assert sweep(tmp_path, 'check = "check.py"').verified.all()


@on_both
def test_stack_and_heap_can_be_raised(tmp_path, backend):
    body = """volatile char frame[20 << 20], *block = malloc(300 << 20);
        frame[0] = 1;
        if (block == NULL) return 1;
        block[(300 << 20) - 1] = 2;
        printf("%d", frame[0] + block[(300 << 20) - 1]);"""
    program = write_main(tmp_path / "main.c", body)
    with pytest.raises(RunError, match="8 MiB stack; raise it with --stack"):
        opgain.run(program, backend=backend)
    with pytest.raises(RunError, match="heap of 256 MiB ran out; raise it with --heap"):
        opgain.run(program, backend=backend, stack="21M")
    assert opgain.run(program, backend=backend, stack="21M", heap="1G").stdout == "3"


def test_a_wrong_sum_printed_with_zu_is_caught(tmp_path):
    choice = "#ifdef ACCEL_NONE\n#define SUM 114317\n#else\n#define SUM 698874\n#endif"
    write_main(tmp_path / "main.c", 'printf("sum=%zu", (size_t)SUM);', choice)
    assert "differs from the baseline's" in sweep(tmp_path, "").status[1]
