"""The Bartolini paper's question on the Cortex-M4, beside xscale and ibex."""

from collections.abc import Iterator

import pandas as pd
from opgain_analysis.content import Bars, Figure, Finding, Table
from opgain_analysis.wording import counted, exact, listed

from opgain.studies import overview
from opgain.studies.answers import at_a_glance
from opgain.studies.base import Item, MissingError, Results, Study, mean, select
from opgain.studies.cores import LATENCY
from opgain.studies.naming import named, subject
from opgain.studies.tables import means

_M4 = "cortex-m4"
_WAIT = "memory.code_wait"
_DESIGN = "Instruction"


def _instructions(runs: pd.DataFrame) -> list[str]:
    accels = [str(accel) for accel in runs["accel"].unique() if accel != "none"]
    if not accels:
        raise MissingError("no run has an instruction")
    return accels


def _labelled(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(**{_DESIGN: runs["accel"].map(named)})


def _gains(runs: pd.DataFrame) -> str:
    """`2.90 times as fast with MULGF and 3.50 with MACGF`."""
    return listed(
        f"{mean(runs, 'speedup', {'accel': accel}):.2f}{' times as fast' * (index == 0)} "
        f"with {named(accel)}"
        for index, accel in enumerate(_instructions(runs))
    )


def _by_core(runs: pd.DataFrame) -> str:
    accel = _instructions(runs)[0]
    gains = select(runs, {"accel": accel}).groupby("machine", sort=False)["speedup"].mean()
    each = listed(f"{gain:.2f} on {machine}" for machine, gain in gains.dropna().items())
    return f"In {runs['code'].iloc[0]} code, {named(accel)}'s speed-up is {each}."


def beside_other_cores(results: Results) -> Iterator[Item]:
    runs = results["cortex-m4-cores"]
    own = select(runs, {"machine": _M4})
    for code, rows in runs.groupby("code", sort=False):
        here = select(rows, {"machine": _M4})
        others = "".join(
            f" On {machine} it takes {mean(there, 'cycles', {'accel': 'none'}):,.0f}, and is "
            f"{_gains(there)}."
            for machine, there in rows[rows["machine"] != _M4].groupby("machine", sort=False)
        )
        yield Finding(
            f"In {code} code on {_M4}, {subject(rows)} takes "
            f"{mean(here, 'cycles', {'accel': 'none'}):,.0f} cycles in software, and is "
            f"{_gains(here)}.{others}",
            brief=_by_core(rows) if code == "tuned" else "",
            topic=overview.CORES if code == "tuned" else "",
        )
    yield Figure(
        "cortex-m4-cores",
        "Carry-less multiplication on three cores",
        f"Cycles of {subject(runs)}; each panel has its own scale. A core has a bar for each "
        "instruction that ran on it.",
        _labelled(runs),
        Bars(x="machine", y="cycles", colour=_DESIGN, column="code", share_y=False),
        opens=True,
    )
    shown = ["code", "machine", _DESIGN, LATENCY, "cycles", "instructions", "speedup"]
    shown += ["gates", "code_bytes"]
    yield Table(
        "cortex-m4-runs",
        "Cycles, instructions and code size on each core",
        "A speed-up is over the same code in software on the same core.",
        _labelled(runs).sort_values("code", kind="stable")[shown].round({"speedup": 2, "gates": 0}),
    )
    yield _against_tuning(own)


def _against_tuning(runs: pd.DataFrame) -> Finding:
    """What a paper would credit to the instruction, if its baseline were the generic library."""
    generic = select(runs, {"code": "generic"})
    software = mean(generic, "cycles", {"accel": "none"})
    tuned = mean(runs, "cycles", {"code": "tuned", "accel": "none"})
    best = min(_instructions(generic), key=lambda accel: mean(generic, "cycles", {"accel": accel}))
    helped = mean(generic, "cycles", {"accel": best})
    verdict = "less than" if tuned > helped else "more than" if tuned < helped else "as much as"
    return Finding(
        f"On {_M4}, tuning the software alone makes it {software / tuned:.2f} times as fast. That "
        f"is {verdict} the generic code gains from {named(best)}, the best instruction there "
        f"({software / helped:.2f}).",
        brief=f"On {_M4}, tuning the software gains {software / tuned:.2f} times, {verdict} the "
        f"{software / helped:.2f} that generic code gains from {named(best)}.",
    )


def _along(runs: pd.DataFrame, key: str, held: str) -> pd.DataFrame:
    """The instructions' speed-ups by `key`, with the other key at its least."""
    rows = select(runs, {"accel": [*_instructions(runs)]})
    rows = means(rows[rows[held] == rows[held].min()], [key, "accel"], ["speedup"])
    if rows[key].nunique() < 2:
        raise MissingError(f"the runs have only one value of {key}")
    return rows.sort_values(key, kind="stable")


def _setting(runs: pd.DataFrame) -> str:
    return f"In {listed(runs['code'].unique())} code on {listed(runs['machine'].unique())}"


def _from_to(rows: pd.DataFrame) -> str:
    return listed(
        f"from {own['speedup'].iloc[0]:.2f} to {own['speedup'].iloc[-1]:.2f} for {named(accel)}"
        for accel, own in rows.groupby("accel", sort=False)
    )


def by_latency(results: Results) -> Iterator[Item]:
    runs = results["cortex-m4-latency"]
    rows = _along(runs, LATENCY, _WAIT)
    yield Finding(
        f"{_setting(runs)}, as the multiplier's latency grows from {exact(rows[LATENCY].min())} "
        f"to {counted(int(rows[LATENCY].max()), 'cycle')}, the speed-up goes {_from_to(rows)}.",
        brief=f"A latency of {counted(int(rows[LATENCY].max()), 'cycle')} in place of "
        f"{exact(rows[LATENCY].min())} takes the speed-up {_from_to(rows)}.",
    )
    yield Figure(
        "cortex-m4-latency",
        "Speed-up by the multiplier's latency",
        f"Of {subject(runs)}, over software on the same core.",
        _labelled(rows),
        Bars(x=LATENCY, y="speedup", colour=_DESIGN, level=1),
    )


def by_wait_states(results: Results) -> Iterator[Item]:
    runs = results["cortex-m4-latency"]
    rows = _along(runs, _WAIT, LATENCY)
    yield Finding(
        f"{_setting(runs)}, as the wait states of the code's memory grow from "
        f"{exact(rows[_WAIT].min())} to {exact(rows[_WAIT].max())}, the speed-up goes "
        f"{_from_to(rows)}."
    )
    yield Figure(
        "cortex-m4-waits",
        "Speed-up by the wait states of the code's memory",
        f"Of {subject(runs)}, over software with the same wait states.",
        _labelled(rows),
        Bars(x=_WAIT, y="speedup", colour=_DESIGN, level=1),
    )


STUDY = Study(
    "cortex-m4",
    "The same question on the Cortex-M4",
    "Reviewers now ask what an instruction gains over a Cortex-M4. This study asks that of MULGF "
    "and MACGF, beside the XScale of Bartolini et al. and the RISC-V core Ibex. The tuned software "
    "is ordered for each core; on the Cortex-M4 it takes the faster of the comb and of integer "
    "products with holes.",
    ("cortex-m4-cores", "cortex-m4-latency"),
    (
        beside_other_cores,
        by_latency,
        by_wait_states,
        at_a_glance("cortex-m4-cores", code="tuned", machine=_M4),
    ),
)
