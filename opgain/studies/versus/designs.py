"""The designs that `versus` compares, and the words for their setting."""

from typing import Any

import pandas as pd
from opgain_analysis.wording import counted, exact

from opgain.studies.base import Results, select
from opgain.studies.naming import subject

SOFTWARE = "none"
SPEEDUP = "Speed-up over software"


def designs(results: Results, experiment: str) -> pd.DataFrame:
    """The runs that have a speed-up."""
    runs = results[experiment]
    runs = select(runs[runs["speedup"].notna()], {})
    return runs.assign(Design=runs["design"], **{SPEEDUP: runs["speedup"].astype(float)})


def workload_name(runs: pd.DataFrame) -> str:
    """`kp on B-163 (tuned code)`, or the name of a user's program."""
    if "curve" not in runs:
        return str(runs["workload"].iloc[0])
    code = runs.loc[runs["accel"] == SOFTWARE, "code"].dropna().unique()
    return subject(runs) + (f" ({code[0]} code)" if len(code) == 1 else "")


def bus_name(run: "pd.Series[Any]") -> str:
    width = exact(run["bus.bytes"])
    return f"a {width}-byte bus with a latency of {counted(int(run['bus.latency']), 'cycle')}"
