"""How much of an in-order run's time rests on the order of its instructions.

The compiler does not know an extension's latency, so it may put a result's use straight after it.
"""

from collections.abc import Iterator

import pandas as pd

from opgain_analysis.axes import describe
from opgain_analysis.content import Finding
from opgain_analysis.sweep import SweepResults
from opgain_analysis.wording import counted

WAITED = "waited.extensions"
_WORTH_SAYING = 0.05


def share_waited(runs: pd.DataFrame) -> "pd.Series[float]":
    """Of each run's cycles. It is empty out of order, and where a back end does not count it."""
    if WAITED not in runs:
        return pd.Series(float("nan"), index=runs.index)
    return runs[WAITED].astype(float) / runs["cycles"].astype(float)


def findings(sweep: SweepResults) -> Iterator[Finding]:
    shares = share_waited(sweep.finished).mask(sweep.too_fast)
    count = int((shares > _WORTH_SAYING).sum())
    if not count:
        return
    share, run = shares.max(), sweep.finished.iloc[int(shares.argmax())]
    place = describe(run, sweep.axes)
    speedup = run["speedup"]
    if pd.notna(speedup) and run["baseline_run"] != run["run"]:
        gain = f"raise its speed-up from {speedup:.2f}× to at most {speedup / (1 - share):.2f}×"
    else:
        gain = f"make it at most {1 / (1 - share):.2f}× as fast"
    yield Finding(
        f"In {counted(count, 'in-order run')}, over {_WORTH_SAYING:.0%} of the cycles go in "
        "waiting for an extension's results, whose latency the compiler does not know. The worst"
        f"{f', with {place},' if place else ''} loses {share:.0%} so; scheduling the code to hide "
        f"those waits could {gain}.",
        brief=f"In-order runs wait up to {share:.0%} of their cycles for an extension, which "
        "scheduling could hide.",
    )
