"""The experiment format, without running anything."""

import codecs
import random
import re
import tomllib
from pathlib import Path

import pytest
from support.runner import PUPPET

import opgain
from opgain.runner.measure import SweepRunner

DOCS = Path(__file__).parents[2] / "docs" / "experiments.md"
EXAMPLES = re.findall(r"```toml\n(.*?)```", DOCS.read_text(), re.DOTALL)
WIDTHS = EXAMPLES[0]
PLOT = next(example for example in EXAMPLES if example.startswith("[[plot]]"))


def load(tmp_path, text):
    path = tmp_path / "trial.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return opgain.load_experiment(path)


def test_grids_add_their_axes_to_the_top_level(tmp_path):
    experiment = load(tmp_path, WIDTHS)
    assert experiment.size == 48 * 5
    assert experiment.values("seed") == (1, 2, 3, 4, 5)
    assert [grid["units.poly_mul.latency"] for grid in experiment.grids] == [(1, 3, 6), (6,)]
    assert experiment.baseline == {"accel": "none"}


def test_the_other_examples_of_the_docs_load(tmp_path):
    assert load(tmp_path, EXAMPLES[1]).size == 4
    (plot,) = load(tmp_path, WIDTHS + PLOT).plots
    assert (plot.x, plot.y, plot.facets) == ("core.width", "speedup", ("core.order",))
    tables = next(example for example in EXAMPLES if example.startswith("[table."))
    assert load(tmp_path, WIDTHS + tables).shapes["by-width"].across == "core.width"
    names = next(example for example in EXAMPLES if example.startswith("[names]"))
    assert (
        len(load(tmp_path, f'workload = "kp"\nparams.accel = ["none", "malu"]\n{names}').names) == 3
    )


def test_a_grid_replaces_a_top_level_axis(tmp_path):
    text = 'workload = "kp"\nset.core.width = [1, 2]\n[[grid]]\n[[grid]]\nset.core.width = 8'
    assert [grid["core.width"] for grid in load(tmp_path, text).grids] == [(1, 2), (8,)]


def test_a_file_as_windows_saves_it_is_the_same_experiment(tmp_path):
    untidy = WIDTHS.upper().replace("[1, 2, 4]", '["1", 2.0, "0x4", 4]').replace("\n", "\r\n")
    clean, other = load(tmp_path, WIDTHS), load(tmp_path, codecs.BOM_UTF8 + untidy.encode())
    assert (other.grids, other.baseline) == (clean.grids, clean.baseline)


def test_override_can_spare_the_axes(tmp_path):
    experiment = load(tmp_path, WIDTHS)
    changes = {"settings": {"core.width": 8, "core.mhz": 50}, "params": {"curve": "k233"}}
    assert experiment.override(**changes).values("core.width") == (8,)
    spared = experiment.override(**changes, keep_axes=True)
    values = [spared.values(name) for name in ("core.width", "core.mhz", "curve")]
    assert values == [(1, 2, 4), (50,), ("K-233",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds = 2", "workload is missing"),
        ('workloads = "kp"', "Did you mean 'workload'"),
        ('workload = "kpp"', "Did you mean 'kp'"),
        ("workload = []", "workload is an empty list"),
        ("workload = 3", "a name or a path"),
        ('workload = "kp"\nparams.acel = "none"', "Did you mean 'accel'"),
        ('workload = "kp"\nparams.window = [4, 7]', "window must be .* from 2 to 6, not 7"),
        ('workload = "kp"\nparams.core.width = 2', "core.width is a machine key"),
        ('workload = "kp"\nset.accel = "none"', "accel is a workload parameter"),
        ('workload = "kp"\n[params]\nseeds = 2', "move it above the first table"),
        ('workload = "kp"\nseeds = 0', "seeds must be"),
        ('workload = "kp"\nseeds = 2\nparams.seed = 3', "both given"),
        ('workload = "kp"\nbaseline = "none"', "baseline must be a table"),
        ('workload = "kp"\nbaseline.accel = ["none", "mulgf"]', "one value"),
        ('workload = "kp"\nbaseline.seed = 1', "cannot name a seed"),
        ('workload = "kp"\n[[grid]]\ncore.width = 2', r"\[\[grid\]\] has no key 'core'"),
        ('workload = "kp"\nplot.x = "core.widht"', "Did you mean 'core.width'"),
        ('workload = "kp"\nplot.y = "accel"', "no measured column"),
        ('workload = "kp"\nplot.facets = ["accel", "mul", "inv"]', "at most two"),
        ('workload = "kp"\nextensions = ["nowhere"]', "no extension.toml"),
        ('workload = "kp"\nformat = 2', "upgrade"),
        ('[program]\nsources = ["a.c"]', r"write \[program.NAME\]"),
        (
            f'workload = "kp"\n[set]\ncore.mhz = {list(range(1, 1002))}\n'
            f"bus.mhz = {list(range(1, 1001))}",
            "1,001,000 points, and the limit is 1,000,000",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_experiment_is_named_with_the_cause(tmp_path, text, message):
    with pytest.raises(opgain.InputError, match=f"trial.toml: .*{message}"):
        load(tmp_path, text)


def test_a_baseline_outside_the_sweep_is_refused_before_anything_runs(tmp_path):
    experiment = load(tmp_path, WIDTHS.replace('["none", "mulgf"]', '["macgf", "mulgf"]'))
    with pytest.raises(opgain.InputError, match="baseline is accel=none, but the sweep has no"):
        SweepRunner(experiment, "builtin")


def _places(node):
    """Every container in a parsed file, with each of its keys."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


def test_fuzzed_experiments_load_or_are_refused(tmp_path):
    chance = random.Random(1)
    text = WIDTHS + PLOT + f'[program.p]\nsources = ["{PUPPET}"]\nargs = ["a"]\n'
    strange = [0, -1, 10**30, 1.5, float("inf"), True, "", "\0", "~nobody/x", "é" * 300, "/"]
    strange += [[], [[]], [{}], {}, {"a": {"b": 1}}, {"": 1}, ["kp", 1]]
    loaded = 0
    for _ in range(250):
        table = tomllib.loads(text)
        container, key = chance.choice(list(_places(table)))
        container[key] = chance.choice(strange)
        data = bytearray(text.encode())
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 3)] = chance.choices(b'[]{}=.,"\n0a\xff', k=1)
        for attempt, given in ((opgain.parse_experiment, table), (load, bytes(data))):
            try:
                attempt(tmp_path, given) if attempt is load else attempt(given)
                loaded += 1
            except opgain.InputError as error:
                refusal = str(error)
            else:
                continue
            assert "\n" not in refusal
    assert 0 < loaded < 500
