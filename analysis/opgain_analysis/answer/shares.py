"""Where each point's energy goes: to the core, to the design and to memory."""

import pandas as pd

from opgain_analysis.answer.contest import with_axes
from opgain_analysis.sweep import SweepResults

SHARES = {"core": "core_nanojoules", "design": "design_nanojoules", "memory": "memory_nanojoules"}
_ESTIMATED = "estimated_nanojoules"
_MEANS = (
    *("nanojoules", "nanojoules_interval", *SHARES.values(), _ESTIMATED),
    *("microseconds", "milliwatts", "energy_delay"),
)
_FIRSTS = ("design", "design_kind", "energy_source")


def energy_points(sweep: SweepResults, rows: pd.DataFrame) -> pd.DataFrame:
    """Of some runs that measured energy: a row for each point, with the means over its seeds."""
    by = [rows[axis] for axis in sweep.axes or ["workload"]]
    means = rows[list(_MEANS)].astype(float).groupby(by, sort=False, dropna=False).mean()
    firsts = rows[list(_FIRSTS)].groupby(by, sort=False, dropna=False).first()
    return means.assign(**{name: firsts[name].to_numpy() for name in _FIRSTS}).reset_index()


def shares_table(sweep: SweepResults) -> pd.DataFrame:
    found = energy_points(sweep, sweep.with_energy).to_dict("records") if sweep.has_energy else []
    points = ({str(name): cell for name, cell in point.items()} for point in found)
    rows = ((point, point) for point in points)
    return with_axes(rows, ("design", *_MEANS), sweep.axes, ("energy_source",))


def parts(rows: pd.DataFrame) -> pd.DataFrame:
    """Columns that add up to each row's energy, with what is estimated apart."""
    core, design, memory = (rows[name].astype(float) for name in SHARES.values())
    estimated = rows[_ESTIMATED].astype(float)
    is_declared = rows["energy_source"].str.contains("core declared")
    cores = {"core": core.mask(is_declared, 0), "core, declared": core.where(is_declared, 0)}
    return pd.DataFrame(
        {
            **{name: share for name, share in cores.items() if share.any()},
            "design": (design - estimated).clip(lower=0),
            "design, estimated": estimated,
            "memory": memory,
        }
    )
