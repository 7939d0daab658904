"""How the studies' figures and sentences name algorithms, accelerators and cores."""

from typing import Any

import pandas as pd
from opgain_analysis.wording import counted, exact, listed

from opgain.accelerators import Accelerators

_NAMES = {
    **{name: one.label for name, one in Accelerators().items()},
    "none": "software",
    "karatsuba": "Karatsuba",
    "montgomery": "Montgomery",
    "euclid": "Euclid",
    "itoh-tsujii": "Itoh-Tsujii",
    "jacobian": "Jacobian",
    "lopez-dahab": "López-Dahab",
    "wnaf": "wNAF",
    **{f"comb{window}": f"comb {window}" for window in range(2, 6)},
}


def named(value: object) -> str:
    return _NAMES.get(str(value), exact(value))


def method_name(run: "pd.Series[Any]") -> str:
    """`ladder`, `wNAF 4`."""
    return " ".join(named(run[key]) for key in ("method", "window") if pd.notna(run[key]))


def algorithm_name(run: "pd.Series[Any]") -> str:
    """`ladder`, `wNAF 4, affine`."""
    return method_name(run) + (f", {named(run['coords'])}" if pd.notna(run["coords"]) else "")


def core_name(run: "pd.Series[Any]") -> str:
    return (
        f"width {exact(run['core.width'])}, {run['core.order']}, "
        f"{counted(int(run['units.alu.count']), 'ALU')}, window {exact(run['core.window'])}"
    )


def subject(runs: pd.DataFrame) -> str:
    """`kp on B-163`, from the runs themselves, since a user can change either."""
    curves = runs["curve"].dropna().unique()
    return listed(runs["workload"].unique()) + (f" on {listed(curves)}" if len(curves) else "")


def seeds_remark(runs: pd.DataFrame, intervals: bool = True) -> str:
    seeds = runs["seed"].nunique()
    if seeds < 2:
        return ""
    drawn = ", with 95% intervals where they are wide enough to draw" if intervals else ""
    return f" Means of {seeds} seeds{drawn}."


def equipment(runs: pd.DataFrame) -> str:
    """`in software` or `with MULGF`, from the runs themselves, since a user can change it."""
    accels = list(runs["accel"].unique())
    return "in software" if accels == ["none"] else f"with {listed(list(map(named, accels)))}"


def factor(ratio: float) -> str:
    """A speed-up in whole numbers if it is large, and never rounded to 0 or 1."""
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.3g}"
