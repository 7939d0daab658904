"""The study's runs, by design."""

from collections.abc import Mapping

from opgain.studies.base import Results
from opgain.studies.device_runs import DeviceRun, device_runs
from opgain.studies.hecc.paper import Size


def is_calibrated(results: Results) -> bool:
    return any(run.has_default("access_cycles") for run in designs(results).values())


def size_of(run: DeviceRun) -> Size:
    return run.key("digit"), run.key("multipliers")


def is_the_papers_kp(run: DeviceRun) -> bool:
    """Table 7 is for 160 doublings and 80 additions."""
    return (run.counter("ops.inv"), run.counter("span.add_after_double.count")) == (240, 80)


def designs(results: Results) -> Mapping[Size, DeviceRun]:
    return {size_of(run): run for run in device_runs(results, "hecc-designs", "hecc")}


def heading(size: Size) -> dict[str, object]:
    return {"Digit size": size[0], "Multipliers": size[1]}


def in_words(size: Size) -> str:
    return f"{size[1]} multiplier{'' if size[1] == 1 else 's'} of digit size {size[0]}"
