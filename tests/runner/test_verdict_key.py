import pytest

from opgain.backends import get_backend
from opgain.experiment import load_experiment
from opgain.runner import check
from opgain.runner.check import reference_sources
from opgain.runner.plan import Planner


def test_a_verdict_is_keyed_by_the_code_that_reaches_it():
    names = {f"{path.parent.name}/{path.name}" for path in reference_sources()}
    assert {"reference/field.py", "suite/wire.py"} <= names


@pytest.mark.parametrize(("slow", "looked_up"), [(60, check.QUICK_PROBLEMS), (0, 20)])
def test_quick_verdicts_are_soon_no_longer_looked_up(monkeypatch, tmp_path, slow, looked_up):
    monkeypatch.setenv("OPGAIN_CACHE", str(tmp_path))
    monkeypatch.setattr(check, "SLOW_SECONDS", slow)
    reads = []
    monkeypatch.setattr(check.Store, "read", lambda _, key, decode: reads.append(key))
    (tmp_path / "e.toml").write_text('workload = "field-mul"\nseeds = 20\n')
    experiment = load_experiment(tmp_path / "e.toml")
    planner = Planner(experiment, get_backend("builtin"))
    checker = check.Checker(experiment.workloads)
    for choice in planner.choices():
        software = planner.point(choice).software
        wrong = checker.check(software, b"")
        assert wrong.verified is False
        answer = f"result={wrong.reason.split()[-1]}\n".encode()
        assert checker.check(software, answer).verified
    assert len(set(reads)) in (2 * looked_up - 1, 2 * looked_up)
