"""The runs that a reader must know about: failed, flagged or left out."""

from collections.abc import Iterator

import pandas as pd

from opgain_analysis.axes import describe
from opgain_analysis.cells import cells_of, columns_of, flag_counts, records
from opgain_analysis.content import Table
from opgain_analysis.sweep import SweepResults
from opgain_analysis.wording import counted

_FLAGS = {
    "unchecked": "nothing was there to check the answer against",
    "extension-unused": "the extension was never executed, so no gain comes from it",
    "no-baseline": "there is no finished baseline to compare with",
    "bus-overrun": "more lines moved than the memory's bus could have carried, so the cycles are "
    "too few; set memory.bandwidth = bus",
    "estimated-clock": "the device's clock rests on an estimated critical path, good to 15%",
    "chance": "one violation of memory order more or fewer could move the cycles by over 5%, so "
    "average over several inputs",
    "too-fast": "a clock or latency that was set by hand is more than the design can meet, so "
    "the findings leave such runs out",
}


def warnings(sweep: SweepResults) -> Iterator[str]:
    if failed := len(sweep.results) - len(sweep.finished):
        yield f"{counted(failed, 'run')} failed, and no figure or finding includes a failed run."
    for flag, count in flag_counts(cells_of(sweep.finished["flags"])).items():
        meaning = f": {_FLAGS[flag]}" if flag in _FLAGS else ""
        yield f"{counted(count, 'run')} flagged {flag}{meaning}."
    if not sweep.skipped.empty:
        yield f"{counted(len(sweep.skipped), 'impossible point')} left out."
    further = sweep.manifest.get("further", {})
    if len(sweep.further) < further.get("runs", 0):
        yield "further.csv is missing, so a break-even is only as narrow as the sweep's own points."
    elif not sweep.further.empty and (failed := int(sweep.further["status"].ne("ok").sum())):
        yield f"{counted(failed, 'further run')} for break-evens failed; further.csv says why."


def table(sweep: SweepResults, name: str) -> Iterator[Table]:
    """One table of them all, if there are any."""
    runs = sweep.results
    where = list(dict.fromkeys(["workload", *sweep.axes, *(["seed"] if sweep.seeds > 1 else [])]))
    rows = []
    for kind, source, chosen, reason in (
        ("failed", runs, runs["status"] != "ok", "status"),
        ("flagged", sweep.finished, sweep.finished["flagged"], "flags"),
        ("left out", sweep.skipped, slice(None), "reason"),
    ):
        wanted = [one for one in dict.fromkeys(["run", reason, *where]) if one in source]
        axes = [axis for axis in where if axis in source]
        for row in records(columns_of(source.loc[chosen, wanted], wanted)):
            rows.append((kind, row.get("run"), describe(row, axes), row[reason]))
    if rows:
        yield Table(
            f"{name}-problems" if name else "problems",
            f"Failed, flagged and impossible points{f' of {name}' if name else ''}",
            "Run numbers are those of the experiment's results.csv.",
            pd.DataFrame(rows, columns=["What", "Run", "Point", "Why"]),
        )
