"""Schedules as Gantt charts: in text, and as the data of a drawn one."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from opgain.schedule.result import Schedule

if TYPE_CHECKING:
    import pandas as pd
    from opgain_analysis.content import Gantt


def text_lanes(schedule: Schedule, width: int) -> Iterator[tuple[str, str]]:
    """For each unit, `width` letters at most: # where it is held throughout, + in part, . never."""
    stride = cycles_per_letter(schedule, width)
    letters = -(-schedule.cycles // stride)
    held = {unit: [0] * letters for unit in schedule.datapath.latencies}
    for operation in schedule.operations:
        for letter in range(operation.start // stride, -(-operation.end // stride)):
            first, end = letter * stride, (letter + 1) * stride
            held[operation.unit][letter] += min(end, operation.end) - max(first, operation.start)
    for unit, lane in held.items():
        yield unit, "".join("#" if cycles == stride else "+" if cycles else "." for cycles in lane)


def cycles_per_letter(schedule: Schedule, width: int) -> int:
    return -(-schedule.cycles // width)


def gantt_chart(panels: Mapping[str, Schedule]) -> tuple["Gantt", "pd.DataFrame"]:
    """A panel for each schedule, under its title. Colours tell programs apart, or operations."""
    import pandas as pd
    from opgain_analysis.content import Gantt

    rows = [
        (title, unit, op.start, op.end, op.program, op.operation, op.target)
        for title, schedule in panels.items()
        for unit in schedule.datapath.latencies
        for op in schedule.operations
        if op.unit == unit
    ]
    columns = ["Schedule", "Unit", "Start", "End", "Program", "Operation", "Result"]
    data = pd.DataFrame(rows, columns=columns)
    colour = "Program" if data["Program"].nunique() > 1 else "Operation"
    chart = Gantt(
        unit="Unit", start="Start", end="End", colour=colour, label="Result", column="Schedule"
    )
    return chart, data
