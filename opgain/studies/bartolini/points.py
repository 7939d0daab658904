"""Tables 2 and 3 and Figs. 2, 3 and 6: point operations and scalar multiplication."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Figure, Finding, Table

from opgain.studies.bartolini import causes
from opgain.studies.base import Item, Measurement, Results, Where, mean, select
from opgain.studies.naming import algorithm_name, equipment, named, seeds_remark, subject
from opgain.studies.profiles import activities, by_activity, operations, share
from opgain.studies.tables import paper, stacked

_LADDER: Where = {"method": "ladder"}
_WNAF4: Where = {"method": "wnaf", "window": 4, "coords": "lopez-dahab"}
_COMB4: Where = {"method": "comb", "window": 4, "coords": "lopez-dahab"}
_PRECOMPUTATION = 1

_POINT_OPERATIONS = {
    "point-add": "addition",
    "point-add-mixed": "mixed addition",
    "point-double": "doubling",
}
_PHASES = ["computation", "precomputation"]
_COUNTS = {
    "point_add": "Additions",
    "point_double": "Doublings",
    "field_sqr": "S",
    "field_mul": "M",
    "field_inv": "I",
    "effm": "EFFM",
    "word_mul": "Word multiplies",
}


def table2(results: Results) -> Iterator[Item]:
    runs = operations(results, "bartolini-table2").sort_values(["coords", "workload"])
    yield Table(
        "bartolini-table2",
        "Table 2. Point operations in field operations",
        f"Multiplications (M), squarings (S) and inversions (I) that one operation on "
        f"{runs['curve'].iloc[0]} called. The paper leaves squarings out; it also lists temporary "
        "variables, which no run can count.",
        pd.DataFrame(
            {
                "Coordinates": runs["coords"].map(named),
                "Operation": runs["workload"].map(_POINT_OPERATIONS),
                **{_COUNTS[name]: runs[name] for name in ("field_mul", "field_sqr", "field_inv")},
                "Cycles": runs["cycles"],
                "Published": paper("bartolini.table2." + runs["coords"] + "." + runs["workload"]),
            }
        ),
    )


def _phase_counts(results: Results, totals: pd.DataFrame) -> pd.DataFrame:
    counts = list(_COUNTS)
    whole = totals.set_index("run")
    early = operations(results, "bartolini-table3", _PRECOMPUTATION).set_index("run")[counts]
    phases = {
        "precomputation": early,
        "computation": whole.loc[early.index, counts] - early,
        "total": whole[counts],
    }
    rows = pd.concat(phases, names=["Phase", "run"]).reset_index().sort_values("run", kind="stable")
    rows["Method"] = rows["run"].map(whole.apply(algorithm_name, axis="columns"))
    means = rows.groupby(["Method", "Phase"], sort=False)[counts].mean()
    return means.round(1).rename(columns=_COUNTS).reset_index()


def table3(results: Results) -> Iterator[Item]:
    runs = operations(results, "bartolini-table3")
    table = _phase_counts(results, runs)
    fewest = select(table, {"Phase": "total"}).sort_values("EFFM").iloc[0]
    yield Table(
        "bartolini-table3",
        "Table 3. Operations in a scalar multiplication",
        f"Calls counted in {subject(runs)}. EFFM is the paper's ⌈S/4⌉ + M + 10 I; the "
        f"{fewest['Method']} needs fewest, {fewest['EFFM']:,.0f}. The ladder works on x alone, and "
        f"calls no point operation.{seeds_remark(runs, intervals=False)}",
        table,
    )
    for claim, count, where in (
        ("ladder.mul", "field_mul", _LADDER),
        ("ladder.sqr", "field_sqr", _LADDER),
        ("wnaf4.add", "point_add", _WNAF4),
        ("wnaf4.dbl", "point_double", _WNAF4),
        ("comb4.add", "point_add", _COMB4),
        ("comb4.dbl", "point_double", _COMB4),
    ):
        yield Measurement(f"bartolini.count.{claim}", mean(runs, count, where))


def _by_phase(results: Results, experiment: str) -> pd.DataFrame:
    runs, regions = results[experiment], results.table(experiment, "regions")
    early = regions[regions["region"] == _PRECOMPUTATION].set_index("run")["cycles"]
    runs["precomputation"] = runs["run"].map(early).fillna(0)
    runs["computation"] = runs["cycles"] - runs["precomputation"]
    runs["Algorithm"] = runs.apply(algorithm_name, axis="columns")
    runs["Word multiply"] = runs["accel"].map(named)
    return runs


def figure2(results: Results) -> Iterator[Item]:
    runs = _by_phase(results, "bartolini-fig2")
    means = runs.groupby("Algorithm")[["cycles", "computation"]].mean()
    yield Figure(
        "bartolini-fig2",
        f"Fig. 2. Scalar multiplication {equipment(runs)}",
        f"Cycles of {subject(runs)}. Fastest: {means['cycles'].idxmin()}, at "
        f"{means['cycles'].min():,.0f} cycles. Where precomputation can be kept for a fixed point: "
        f"{means['computation'].idxmin()}, at {means['computation'].min():,.0f}."
        f"{seeds_remark(runs, intervals=False)}",
        *stacked(runs, "Algorithm", _PHASES, "Phase"),
    )
    saved = 100 * (1 - mean(runs, "cycles", _LADDER) / mean(runs, "cycles", _WNAF4))
    yield Measurement("bartolini.ladder-over-wnaf", saved, cause=causes.cheap_wnaf(results, saved))


def figure3(results: Results) -> Iterator[Item]:
    runs = activities(results, "bartolini-fig3")
    runs["Point"] = runs["curve"] + ", " + runs.apply(algorithm_name, axis="columns")
    runs = runs.sort_values("curve", kind="stable")
    small = select(runs, {"curve": "B-163"})
    words = share(select(small, _LADDER), "word multiply")
    affine = select(small, {"coords": "affine"})
    inversion = share(affine, "inversion")
    yield Figure(
        "bartolini-fig3-cycles",
        "Fig. 3, left. Where a scalar multiplication's cycles go",
        f"Cycles of {subject(runs)} {equipment(runs)}, by activity.",
        *by_activity(runs, "Point"),
    )
    yield Figure(
        "bartolini-fig3-shares",
        "Fig. 3, right. The same, as shares",
        f"On B-163, inversion takes {inversion:.0f}% of the cycles in affine coordinates, and the "
        f"word multiply takes {words:.0f}% of the ladder's.",
        *by_activity(runs, "Point", percent=True),
    )
    yield Measurement("bartolini.word-share.kp163", words)
    yield Measurement(
        "bartolini.inv-share.affine", inversion, cause=causes.small_inversion_share(affine)
    )


def figure6(results: Results) -> Iterator[Item]:
    runs = _by_phase(results, "bartolini-fig6")
    cycles = runs.groupby(["accel", "Algorithm"])["cycles"].mean()
    savings = 100 * (1 - cycles["mulgf"] / cycles["none"])
    yield Figure(
        "bartolini-fig6",
        "Fig. 6. Scalar multiplication with MULGF",
        f"Cycles of {subject(runs)}. MULGF saves from {savings.min():.0f}% ({savings.idxmin()}) to "
        f"{savings.max():.0f}% ({savings.idxmax()}).{seeds_remark(runs, intervals=False)}",
        *stacked(runs, "Algorithm", _PHASES, "Phase", column="Word multiply"),
    )
    before = mean(runs, "cycles", {**_LADDER, "accel": "none"})
    after = mean(runs, "cycles", {**_LADDER, "accel": "mulgf"})
    saved = 100 * (1 - after / before)
    yield Finding(
        f"MULGF saves {saved:.0f}% of the cycles of {subject(runs)} with the ladder, from "
        f"{before:,.0f} to {after:,.0f}: a speed-up of {before / after:.2f}.",
        brief=f"MULGF saves {saved:.0f}% of the cycles of {subject(runs)} with the ladder.",
    )
    yield Measurement("bartolini.saving.kp163", saved)
