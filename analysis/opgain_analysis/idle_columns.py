"""The columns of `results.csv` that no figure, table or finding reads.

They are most of its columns, and so most of the memory that a large sweep's report would take.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from opgain_analysis.answer.units import FPGA
from opgain_analysis.plot import Plot
from opgain_analysis.table_shape import TableShape
from opgain_analysis.unused_keys import CLOCKS

_READ_SETTINGS = ("accel", "seed", FPGA, *CLOCKS)
_READ_COUNTERS = ("cycles.", "bus.", "dma.", "issued.", "waited.")
_RECORDS = ("backend", "baseline_cycles", "total_instructions", "host_seconds", "exit_code")


def settings_of(manifest: Mapping[str, Any]) -> list[str]:
    return [*manifest.get("parameters", ()), *manifest.get("machine_keys", ())]


def idle_columns(manifest: Mapping[str, Any], plots: Iterable[Plot] = ()) -> set[str]:
    """Whatever the experiment or a plot names is not among them."""
    named = {*_READ_SETTINGS, *manifest["axes"], *manifest["baseline"]}.union(
        manifest.get("checksums", ()),
        *manifest["experiment"].get("definition", ()),
        *manifest.get("names", {}).values(),
        *(TableShape(**shape).named_columns for shape in manifest.get("shapes", {}).values()),
        *([*plot.placed(), str(plot.y)] for plot in plots),
    )
    has_energy = "nanojoules" in manifest.get("columns", ())
    settings = (one for one in settings_of(manifest) if not (has_energy and "energy." in one))
    counters = (one for one in manifest.get("counters", ()) if not one.startswith(_READ_COUNTERS))
    return {*settings, *counters, *_RECORDS} - named
