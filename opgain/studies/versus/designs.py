"""The designs that `versus` compares, and their names."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from opgain_analysis.wording import counted, exact

from opgain.base.keys import Value
from opgain.plugins import load_plugins
from opgain.studies.base import Results, select
from opgain.studies.naming import named, subject

SOFTWARE = "none"
INSTRUCTIONS = ["mulgf", "macgf"]
SPEEDUP = "Speed-up over software"


def _design_name(run: "pd.Series[Any]", defaults: Mapping[str, Value | None]) -> str:
    """The accelerator, with those of its keys that are not at their defaults."""
    prefix = f"coprocessor.{run['accel']}."
    changes = []
    for key, default in defaults.items():
        value = run.get(key)
        if key.startswith(prefix) and pd.notna(value) and value != default:
            name = key.removeprefix(prefix).replace("_", " ")
            if isinstance(default, bool):
                changes.append(name if value else f"no {name}")
            else:
                changes.append(value if isinstance(value, str) else f"{name} {exact(value)}")
    return named(run["accel"]) + (f" ({', '.join(changes)})" if changes else "")


def designs(results: Results, experiment: str) -> pd.DataFrame:
    """The runs that have a speed-up, with the name of each one's design."""
    runs = results[experiment]
    runs = select(runs[runs["speedup"].notna()], {})
    defaults = {key.name: key.default for key in load_plugins().keys()}  # noqa: SIM118
    return runs.assign(
        Design=[_design_name(run, defaults) for _, run in runs.iterrows()],
        Accelerator=runs["accel"].map(named),
        is_device=~runs["accel"].isin([SOFTWARE, *INSTRUCTIONS]),
        **{SPEEDUP: runs["speedup"].astype(float)},
    )


def workload_name(runs: pd.DataFrame) -> str:
    """`kp on B-163 (tuned code)`."""
    code = runs.loc[runs["accel"] == SOFTWARE, "code"].dropna().unique()
    return subject(runs) + (f" ({code[0]} code)" if len(code) == 1 else "")


def bus_name(run: "pd.Series[Any]") -> str:
    width = exact(run["bus.bytes"])
    return f"a {width}-byte bus with a latency of {counted(int(run['bus.latency']), 'cycle')}"
