"""Annotated disassembly and Kanata traces."""

import pytest
from support.assembly import assemble

import opgain
from opgain.cli import main
from opgain.insight import annotate, trace

LOOP = """
    mov r4, #100
    begin
1:  .inst 0xe0532492
    eor r2, r2, r3
    ldr r5, [sp]
    subs r4, r4, #1
    bne 1b
    finish
    exit"""


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "loop.elf"
    path.write_bytes(assemble(LOOP))
    return path


def test_annotation_adds_up_and_charges_the_wait_to_the_multiply(program):
    settings = {"units.poly_mul.latency": 20}
    listed = annotate(program, settings=settings)
    assert sum(each.cycles for each in listed) == opgain.run(program, settings=settings).cycles
    worst = max(listed, key=lambda each: each.cycles)
    assert (worst.function, worst.text, worst.runs) == ("_start", "mulgf r2, r3, r2, r4", 100)
    assert max(worst.causes, key=worst.causes.get) == "dependence"
    assert listed[1].text == "eor r2, r2, r3"


def test_a_program_without_marks_is_annotated_whole(tmp_path):
    path = tmp_path / "plain.elf"
    path.write_bytes(assemble("nop; exit"))
    assert [each.runs for each in annotate(path)] == [1] * 4


def test_a_trace_holds_the_window_with_each_stage_at_its_cycle(program):
    header, start, *lines = trace(program, skip=250, count=5).splitlines()
    assert header == "Kanata\t0004"
    now, labels, stages, retired = int(start.removeprefix("C=\t")), {}, {}, []
    for command, first, *rest in (line.split("\t") for line in lines):
        if command == "C":
            now += int(first)
        elif command == "L" and rest[0] == "0":
            labels[first] = rest[1]
        elif command == "S":
            stages[first, rest[1]] = now
        elif command == "R":
            retired.append(int(first))
    assert retired == list(range(6))  # the load is two rows
    assert labels["0"].endswith("mulgf r2, r3, r2, r4")
    assert stages["1", "X"] - stages["0", "X"] == 3


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["annotate", "-f", "_stat"], "Did you mean '_start'"),
        (["annotate", "--region", "4"], "no region 4"),
        (["trace", "--skip", "9999"], "only 501 instructions"),
        (["trace", "--count", "0"], "1 to 100,000"),
    ],
)
def test_bad_requests_get_a_sentence(program, capsys, arguments, phrase):
    with pytest.raises(SystemExit, match="2"):
        main([*arguments, str(program)])
    assert phrase in capsys.readouterr().err


def test_a_trace_replaces_only_a_trace(program, tmp_path):
    def status(output):
        with pytest.raises(SystemExit) as stop:
            main(["trace", str(program), "-o", str(output)])
        return stop.value.code

    assert [status(tmp_path / "out.log"), status(tmp_path / "out.log")] == [0, 0]
    assert status(program) == 2
    assert program.read_bytes() == assemble(LOOP)
