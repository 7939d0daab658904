"""Figs. 1 and 5: field operations."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding
from opgain_analysis.wording import listed

from opgain.studies.bartolini import causes
from opgain.studies.base import Item, Measurement, Results, mean, select
from opgain.studies.naming import equipment, named, seeds_remark

_KINDS = {
    "field-reduce": "reduction",
    "field-sqr": "squaring",
    "field-mul": "multiplication",
    "field-inv": "inversion",
}


def _with_operation(runs: pd.DataFrame) -> pd.DataFrame:
    kind = runs["workload"].map(_KINDS)
    algorithm = runs["inv"].where(kind == "inversion", runs["mul"].where(kind == "multiplication"))
    name = algorithm.map(named, na_action="ignore").fillna(kind)
    return runs.assign(Operation=name.where(kind != "inversion", name + "\ninversion"))


def figure1(results: Results) -> Iterator[Item]:
    runs = _with_operation(results["bartolini-fig1"])
    products = select(runs, {"workload": "field-mul"}).groupby(["curve", "Operation"], sort=False)
    fastest = products["cycles"].mean().unstack().idxmin(axis="columns")
    winners = listed(
        f"{name} on {listed(curves.index)}" for name, curves in fastest.groupby(fastest, sort=False)
    )
    yield Figure(
        "bartolini-fig1",
        f"Fig. 1. Field operations {equipment(runs)}",
        f"Cycles of one operation, reduction included, on a logarithmic scale. The fastest "
        f"multiplication is {winners}.{seeds_remark(runs)}",
        runs,
        Bars(x="Operation", y="cycles", colour="curve", log_y=True),
    )
    small = select(runs, {"curve": "B-163"})

    def cycles(operation: str) -> float:
        return mean(small, "cycles", {"Operation": operation})

    karatsuba, euclid = cycles("Karatsuba"), cycles("Euclid\ninversion")
    yield Finding(
        f"On B-163 a Karatsuba multiplication takes {karatsuba:,.0f} cycles "
        f"{equipment(small)}: "
        f"{karatsuba / cycles('squaring'):.1f} squarings. The comb with window 4 takes "
        f"{cycles('comb 4') / karatsuba:.2f} times as long, and Euclid's inversion "
        f"{euclid / karatsuba:.1f} times."
    )
    yield Measurement("bartolini.mul163.software", karatsuba)
    yield Measurement("bartolini.mul-over-sqr.163", karatsuba / cycles("squaring"))
    cause = causes.fast_inversion(euclid, karatsuba)
    yield Measurement("bartolini.inv-over-mul.163", euclid / karatsuba, cause=cause)
    yield Measurement("bartolini.comb4-over-karatsuba", cycles("comb 4") / karatsuba)
    yield Measurement("bartolini.montgomery-over-karatsuba", cycles("Montgomery") / karatsuba)


def figure5(results: Results) -> Iterator[Item]:
    runs = _with_operation(results["bartolini-fig5"])
    runs["Word multiply"] = runs["accel"].map(named)
    first = select(runs, {"curve": runs["curve"].iloc[0], "workload": "field-mul"})
    cycles = first.groupby(["Operation", "accel"], sort=False)["cycles"].mean().unstack()
    savings = 100 * (1 - cycles["mulgf"] / cycles["none"])
    by_table = runs["sqr"].dropna().eq("table").all()
    squaring = " Squaring is by table, and has no use for it." if by_table else ""
    yield Figure(
        "bartolini-fig5",
        "Fig. 5. Field operations with MULGF",
        f"Cycles of one operation, reduction included. On {first['curve'].iloc[0]}, MULGF saves "
        f"{listed(f'{saving:.0f}% of {name}' for name, saving in savings.items())}."
        f"{squaring} Each panel has its own scale."
        f"{seeds_remark(runs)}",
        runs,
        Bars(x="Operation", y="cycles", colour="Word multiply", column="curve", share_y=False),
    )
    where = {"curve": "B-163", "Operation": "Karatsuba", "accel": "mulgf"}
    yield Measurement(
        "bartolini.mul163.mulgf",
        mean(runs, "cycles", where),
        cause=causes.fast_multiplication(results),
    )
