"""A program's own parameters, and `[columns]`."""

import pytest

import opgain

PROGRAM = r"""
#include <stdio.h>

int main(int argc, char **argv)
{
    char line[40] = "";
    fgets(line, sizeof line, stdin);
    printf("%d %s %s", PARAM_BYTES, argc > 1 ? argv[1] : "-", line);
#ifdef PARAM_MODE_CBC
    printf(" %s", PARAM_MODE);
#endif
}
"""
CHECK = """
def check(seed, output, params):
    size, mode = params["bytes"], params["mode"]
    return output == f"{size} n={size} {mode} {{other}}" + " cbc" * (mode == "cbc")
"""


@pytest.fixture
def experiment(tmp_path):
    (tmp_path / "echo.c").write_text(PROGRAM)
    (tmp_path / "check.py").write_text(CHECK)

    def make(own=None, **tables):
        program = {
            "sources": ["echo.c"],
            "params": own or {"bytes": 8, "mode": {"default": "ecb", "choices": ["ecb", "cbc"]}},
            "args": ["n={bytes}"],
            "stdin": "{mode} {other}",
            "check": "check.py",
        }
        return opgain.parse_experiment({"program": {"echo": program}, **tables}, folder=tmp_path)

    return make


def test_a_parameter_reaches_macros_arguments_input_check_and_columns(experiment):
    columns = {
        "per_byte": "cycles / bytes",
        "twice": "2 * per_byte * core.width",
        "no": "loads / 0",
    }
    given = experiment(params={"bytes": [16, 32]}, columns=columns, plot={"y": "per_byte"})
    done = opgain.run_sweep(given.override(params={"mode": "cbc"}), jobs=1)
    rows = done.table()
    assert rows["verified"].all()
    assert done.manifest["axes"] == ["bytes"]
    assert list(rows["per_byte"]) == [rows["cycles"][0] / 16, rows["cycles"][1] / 32]
    assert list(rows["twice"]) == list(2 * rows["per_byte"] * rows["core.width"])
    assert rows["no"].isna().all()
    assert [warning.split()[0] for warning in done.warnings] == ["columns.no"]


def test_a_program_given_by_path_has_the_parameters_that_it_mentions(experiment, tmp_path):
    assert opgain.run(tmp_path / "echo.c", params={"bytes": 5}, args=["{bytes}"]).stdout == "5 5 "
    with pytest.raises(opgain.InputError, match="Did you mean 'bytes'"):
        opgain.run(tmp_path / "echo.c", params={"byte": 5})


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"own": {"cycles": 1}}, "results have a column of that name"),
        ({"own": {"n": {"low": 1}}}, "needs a default"),
        ({"params": {"mode": "ctr"}}, "mode must be ecb or cbc"),
        ({"columns": {"x": "cycles / byte"}}, "Did you mean 'bytes'"),
        ({"columns": {"x": "y", "y": "1"}}, "columns.x names 'y'"),
        ({"columns": {"bytes": "1"}}, "there is a column of that name"),
        ({"columns": {"x": "__import__('os')"}}, "not arithmetic"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(experiment, tables, message):
    with pytest.raises(opgain.InputError, match=message):
        experiment(**tables)
