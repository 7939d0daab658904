"""Figs. 9 and 10: IPC across cores, and against the multiplier's latency."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Figure, Finding

from opgain.studies import overview
from opgain.studies.bartolini import causes
from opgain.studies.base import Item, Measurement, Results, mean, select
from opgain.studies.claims import published
from opgain.studies.cores import (
    CORE,
    SPEEDUPS,
    UNITS,
    by_core,
    gain_from_units,
    latency_chart,
    loss_from_latency,
)
from opgain.studies.naming import core_name, named, subject

_Core = tuple[int, str, int, int]
_BASE: _Core = (1, "in-order", 2, 32)
_CORES: dict[str, _Core] = {
    "bartolini.ipc-gain.w1-ooo": (1, "out-of-order", 2, 32),
    "bartolini.ipc-gain.w2-inorder": (2, "in-order", 2, 32),
    "bartolini.ipc-gain.w2-ooo": (2, "out-of-order", 2, 32),
    "bartolini.ipc-gain.w4-inorder": (4, "in-order", 2, 32),
    "bartolini.ipc-gain.w4-ooo": (4, "out-of-order", 2, 32),
    "bartolini.ipc-gain.w4-ooo-alu4": (4, "out-of-order", 4, 32),
    "bartolini.ipc-gain.w4-ooo-alu4-large": (4, "out-of-order", 4, 64),
}


def _on(runs: pd.DataFrame, core: _Core) -> pd.DataFrame:
    return select(runs, {**dict(zip(CORE, core, strict=True)), UNITS: 1})


def _published_ipc(runs: pd.DataFrame) -> "pd.Series[float]":
    base = published("bartolini.ipc.base")
    known = {_BASE: base} | {core: base * (1 + published(c) / 100) for c, core in _CORES.items()}
    values = [known.get(core) for core in runs[CORE].itertuples(index=False, name=None)]
    return pd.Series(values, index=runs.index, dtype=float).where(runs[UNITS] == 1)


def figure9(results: Results) -> Iterator[Item]:
    runs = select(results["bartolini-fig9"], {"accel": "mulgf"})
    base = mean(_on(runs, _BASE), "ipc")
    best = runs.iloc[int(runs["ipc"].argmax())]
    units = gain_from_units(runs, 4)
    marked = runs.assign(published=_published_ipc(runs))
    as_published = subject(runs) == "kp on B-163"
    yield Figure(
        "bartolini-fig9",
        "Fig. 9. IPC across cores",
        f"IPC of {subject(runs)} with MULGF, from {runs['ipc'].min():.2f} to {best['ipc']:.2f}."
        + (" Diamonds are the published claims." if as_published else ""),
        *by_core(marked, UNITS, published="published" if as_published else None),
        opens=True,
    )
    yield Finding(
        f"With MULGF, IPC is {base:.2f} on the single-issue in-order core and reaches "
        f"{best['ipc']:.2f} ({100 * (best['ipc'] / base - 1):+.0f}%) at {core_name(best)}.",
        headline=True,
        topic=overview.IPC,
    )
    yield Finding(
        f"Four poly_mul units in place of one add at most {units.percent:.1f}%.", headline=True
    )
    yield Measurement("bartolini.ipc.base", base)
    yield Measurement("bartolini.four-units", units.percent)
    for claim, core in _CORES.items():
        cause = causes.good_scaling(claim, _on(runs, _BASE), _on(runs, core))
        yield Measurement(claim, 100 * (mean(_on(runs, core), "ipc") / base - 1), cause=cause)


def speedups(results: Results) -> Iterator[Item]:
    """IPC cannot compare two programs, so the paper's Fig. 9 does not show what MULGF gains."""
    runs = select(results["bartolini-fig9"], {"accel": "mulgf", UNITS: 1}).dropna(subset="speedup")
    yield Figure(
        "bartolini-speedup",
        "Beyond the paper: what MULGF gains on each core of Fig. 9",
        f"Speed-up of {subject(runs)} over software on the same core, from "
        f"{runs['speedup'].min():.2f} to {runs['speedup'].max():.2f}.",
        *by_core(select(runs, {}), "core.order", row=None, **SPEEDUPS),
    )


def figure10(results: Results) -> Iterator[Item]:
    runs = select(results["bartolini-fig10"], {"accel": ["mulgf", "macgf"]})
    instruction = named(runs["accel"].iloc[0])
    scalar = select(runs, {"core.width": 1})
    narrow, anywhere = loss_from_latency(scalar), loss_from_latency(runs)
    yield Figure(
        "bartolini-fig10",
        f"Fig. 10. IPC against the latency of {instruction}",
        f"IPC of {subject(runs)}. L_P is a unit that takes L cycles and accepts an instruction "
        f"every P cycles. The largest loss from latency 1 to 6 is {anywhere.percent:.1f}%, at "
        f"{anywhere.core}.",
        *latency_chart(runs),
    )
    yield Finding(
        f"Raising the latency of {instruction} from 1 to 6 cycles costs at most "
        f"{narrow.percent:.1f}% of IPC at width 1, and {anywhere.percent:.1f}% on any core.",
        headline=True,
    )
    yield Measurement("bartolini.latency", narrow.percent, cause=causes.exposed_latency(scalar))
    yield Measurement("bartolini.latency.all", anywhere.percent, cause=causes.exposed_latency(runs))
