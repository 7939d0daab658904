"""The suite's benchmarks as the runner sees them, and on the simulated core."""

import re

import pytest
from support.host import run_on_host, verdict_on_host

import opgain
from opgain.base.errors import ImpossibleError, InputError
from opgain.base.paths import data_path
from opgain.curves.reference.standard_curves import STANDARD_CURVES
from opgain.curves.suite.accel import suite
from opgain.curves.suite.activities import activity, operation_counts
from opgain.curves.suite.parameters import PARAMETERS
from opgain.curves.suite.weierstrass import WEIERSTRASS

B163 = STANDARD_CURVES["B-163"]
BENCHMARKS = WEIERSTRASS.benchmarks


def profiled(benchmark, **params):
    return opgain.run(benchmark, params=params, profile=True)


def applying(benchmark, **given):
    params = suite()[benchmark].resolve(given)
    always = ("curve", "accel", "code", "warmup")
    return " ".join(n for n, value in params.items() if value is not None and n not in always)


@pytest.mark.parametrize(
    ("benchmark", "given", "names"),
    [
        ("field-mul", {"inv": "euclid", "scalar": "1"}, "mul seed"),
        ("field-sqr", {"mul": "comb4", "accel": "mulgf"}, "sqr seed"),
        ("field-reduce", {}, "seed"),
        ("field-inv", {}, "inv seed"),
        ("field-inv", {"inv": "itoh-tsujii"}, "mul sqr inv seed"),
        ("point-add", {}, "mul sqr coords seed"),
        ("point-add", {"coords": "affine"}, "mul sqr inv coords seed"),
        ("kp", {"coords": "affine", "window": 3}, "mul sqr inv method seed"),
        ("kp", {"method": "comb"}, "mul sqr inv coords method window seed"),
        ("kp", {"scalar": "5"}, "mul sqr inv method scalar"),
        ("kp", {"scalar": "5", "warmup": 1}, "mul sqr inv method seed scalar"),
        ("ecdsa-sign", {"scalar": "5"}, "mul sqr inv method hash seed"),
    ],
)
def test_what_does_not_apply_is_blank(benchmark, given, names):
    assert applying(benchmark, **given) == names


@pytest.mark.parametrize(
    ("benchmark", "given", "reason"),
    [
        ("kp", {"mul": "comb4", "accel": "mulgf"}, "no word multiply"),
        ("point-add-mixed", {"coords": "affine"}, "one projective point"),
        ("hecc-kp", {"curve": "B-163"}, "does not run on the curve B-163"),
    ],
)
def test_an_impossible_combination_is_refused_with_the_reason(benchmark, given, reason):
    with pytest.raises(ImpossibleError, match=reason):
        suite()[benchmark].resolve(given)


@pytest.mark.parametrize("text", ["ff", "0xFF", "00 ff", "f_f"])
def test_spellings_of_a_scalar_are_one_point(text):
    assert suite()["kp"].resolve({"scalar": text})["scalar"] == "ff"


@pytest.mark.parametrize("text", ["", "-1", "0x", "fg", "1" + "0" * 144])
def test_a_bad_scalar_is_refused(text):
    with pytest.raises(InputError, match="scalar must be a number in hex"):
        suite()["kp"].resolve({"scalar": text})


@pytest.mark.parametrize(
    ("k", "point"),
    [
        (0, None),
        (1, B163.base),
        (B163.order - 1, B163.negate(B163.base)),
        (B163.order, None),
        (B163.order << 400 | 1, B163.base),
    ],
)
@pytest.mark.parametrize("method", PARAMETERS["method"].choices)
def test_edge_scalars_on_the_core(method, k, point):
    run = opgain.run("kp", params={"scalar": f"{k:x}", "method": method, "accel": "mulgf"})
    finite = point and {"x": f"{point[0]:x}", "y": f"{point[1]:x}"}
    assert run.output == (finite or {"x": "0", "y": "0", "infinity": "1"})


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_any_change_to_the_output_fails_the_check(benchmark):
    workload = suite()[benchmark]
    params = workload.resolve({"curve": "sect113r1"})
    launch = workload.launch(params, {})
    right = run_on_host(launch.program, launch.stdin)
    assert workload.check(params, right).verified

    lines = right.splitlines(keepends=True)
    wrong = [b"", b"\xff=\0", right + b"infinity=1\n"]
    for line in lines:
        flipped = b"%s%x\n" % (line[:-2], int(line[-2:-1], 16) ^ 1)
        wrong += [right.replace(line, flipped), right.replace(line, b"")]
    for stdout in wrong:
        verdict = workload.check(params, stdout)
        assert verdict.verified is False
        assert "reference" in verdict.reason
    assert not workload.check({**params, "seed": 2}, right).verified


@pytest.mark.parametrize("curve", STANDARD_CURVES)
def test_every_benchmark_on_every_standard_curve(curve):
    for benchmark in BENCHMARKS if STANDARD_CURVES[curve].field.m < 400 else ("kp", "ecdsa-sign"):
        verdict = verdict_on_host(benchmark, curve=curve, hash="sha256")
        assert verdict.verified, (benchmark, verdict.reason)


@pytest.mark.parametrize("benchmark", BENCHMARKS)
def test_the_instructions_give_the_same_answers(benchmark):
    none, mulgf = (opgain.run(benchmark, params={"accel": a}) for a in ("none", "mulgf"))
    assert none.verified
    assert none.output == mulgf.output
    if benchmark in ("field-sqr", "field-reduce", "field-inv"):
        assert (mulgf.instructions, mulgf.cycles) == (none.instructions, none.cycles)
    else:
        assert mulgf.cycles < none.cycles


@pytest.mark.parametrize(
    ("mul", "curve", "products"),
    [
        ("karatsuba", "B-163", 18),
        ("karatsuba", "B-233", 27),
        ("karatsuba", "B-283", 39),
        ("schoolbook", "B-163", 6 * 6),
        ("montgomery", "B-163", 2 * (2 * 6 * 6 + 6)),
    ],
)
def test_word_products_are_counted_in_software_and_as_instructions(mul, curve, products):
    assert profiled("field-mul", mul=mul, curve=curve).operations()["word_mul"] == products
    for accel in ("mulgf", "macgf"):
        run = profiled("field-mul", mul=mul, curve=curve, accel=accel)
        assert run.counters["executed.mulgf"] + run.counters["executed.macgf"] == products
        assert (run.counters["executed.macgf"] > 0) == (accel == "macgf")
        assert "word_mul" not in run.operations()


@pytest.mark.parametrize(
    ("benchmark", "coords", "cost"),
    [
        ("point-add", "affine", (1, 2, 1)),
        ("point-double", "affine", (1, 2, 1)),
        ("point-add", "jacobian", (0, 14, 5)),
        ("point-add-mixed", "jacobian", (0, 10, 3)),
        ("point-double", "jacobian", (0, 5, 5)),
        ("point-add", "lopez-dahab", (0, 13, 4)),
        ("point-add-mixed", "lopez-dahab", (0, 8, 5)),
        ("point-double", "lopez-dahab", (0, 4, 5)),
    ],
)
def test_a_point_operation_costs_what_its_formula_says(benchmark, coords, cost):
    counts = profiled(benchmark, coords=coords).operations()
    assert (counts["field_inv"], counts["field_mul"], counts["field_sqr"]) == cost
    doubles = benchmark == "point-double"
    assert (counts["point_add"], counts["point_double"]) == (not doubles, doubles)


def test_the_ladders_counts():
    counts = profiled("kp", scalar="1ff").operations()
    steps, muls, squarings = 8, 8 * 6 + 10, 8 * 5 + 3
    assert (counts["ladder_step"], counts["field_mul"], counts["field_sqr"]) == (
        steps,
        muls,
        squarings,
    )
    assert counts["effm"] == 11 + muls + 10


@pytest.mark.parametrize("coords", PARAMETERS["coords"].choices)
@pytest.mark.parametrize(
    ("method", "table", "rest"),
    [
        ("wnaf", (3, 1), (1, 8)),  # 255 = 256 - 1
        ("comb", (11, 3 * 41), (7, 7)),  # eight columns, with a bit in the first row each
    ],
)
def test_precomputation_is_region_1(method, table, rest, coords):
    run = profiled("kp", method=method, coords=coords, scalar="ff", warmup=1)
    total, first = (
        (counts["point_add"], counts["point_double"]) for counts in map(run.operations, (0, 1))
    )
    assert first == table
    assert total == (table[0] + rest[0], table[1] + rest[1])
    assert run.regions[1].entries == 1


def test_an_itoh_tsujii_inversion_is_not_charged_twice():
    counts = profiled("field-inv", inv="itoh-tsujii").operations()
    assert (counts["field_inv"], counts["field_mul"], counts["field_sqr"]) == (1, 9, 162)
    assert counts["effm"] == 41 + 9


@pytest.mark.parametrize("order", ["in-order", "out-of-order"])
def test_the_activities_add_up(order):
    run = opgain.run("ecdsa-sign", settings={"core.order": order, "core.width": 2}, profile=True)
    assert sum(run.activities().values()) == run.cycles
    assert set(run.activities()) == {
        *("word multiply", "field multiply", "squaring", "reduction", "inversion"),
        *("hashing", "order arithmetic", "other"),
    }


@pytest.mark.parametrize(
    ("benchmark", "params", "own"),
    [
        ("field-inv", {"inv": "euclid"}, {"inversion"}),
        ("field-inv", {"inv": "almost-inverse"}, {"inversion"}),
        ("field-mul", {"mul": "comb4"}, {"field multiply", "reduction"}),
        ("field-mul", {"mul": "montgomery"}, {"field multiply", "word multiply"}),
        ("field-sqr", {}, {"squaring", "reduction"}),
    ],
)
def test_no_helper_escapes_into_other(benchmark, params, own):
    functions = profiled(benchmark, **params).functions()
    assert {activity(f.name) for f in functions} == own | {"other"}
    assert sum(f.instructions for f in functions if activity(f.name) == "other") < 25


def test_the_compilers_clones_count_once():
    calls = {"ec_ladder_step.isra.0": 5, "ec_add": 3, "ec_add.part.0": 2}
    counts = operation_counts(calls)
    assert (counts["ladder_step"], counts["point_add"]) == (5, 3)


def test_inlined_operations_are_not_reported_as_few():
    assert operation_counts({"ec_mul_tuned": 1, "gf_mul": 10}) == {}


@pytest.mark.parametrize("benchmark", ["field-mul", "field-reduce"])
def test_a_warm_up_leaves_no_miss_and_the_same_operands(benchmark):
    cold, warm = (opgain.run(benchmark, params={"warmup": count}) for count in (0, 1))
    assert (cold.output, cold.instructions) == (warm.output, warm.instructions)
    assert cold.counters["icache.misses"] > 0
    assert warm.counters["icache.misses"] == warm.counters["dcache.misses"] == 0


def test_set_up_is_short():
    run = opgain.run("kp", params={"scalar": "1", "coords": "jacobian", "method": "wnaf"})
    assert run.as_dict()["total_instructions"] - run.instructions < 10_000


def test_the_manual_names_every_benchmark_parameter_and_choice():
    manual = data_path("docs", "benchmarks.md").read_text()
    choices = (choice for key in PARAMETERS.values() for choice in key.choices)
    assert {*suite(), *PARAMETERS, *choices} <= set(re.findall(r"`([\w-]+)`", manual))


@pytest.mark.parametrize("opt", ["O0", "O3"])
def test_answer_and_counts_do_not_depend_on_the_optimiser(opt):
    params = {"method": "wnaf", "coords": "jacobian", "inv": "itoh-tsujii", "scalar": "b7e15163"}
    usual, other = profiled("kp", **params), profiled("kp", opt=opt, **params)
    assert (other.output, other.operations()) == (usual.output, usual.operations())


def test_a_program_whose_input_is_cut_short_says_so():
    launch = suite()["kp"].launch(suite()["kp"].resolve({}), {})
    with pytest.raises(AssertionError, match="the input ends too early"):
        run_on_host(launch.program, launch.stdin[:-1])
