"""The columns of a sweep that measures energy."""

from opgain.base.keys import Value
from opgain.model.columns import ENERGY
from opgain.runner.output.rows import Row


def energy_cells(row: Row) -> dict[str, Value | None]:
    cells: dict[str, Value | None] = dict.fromkeys(ENERGY)
    if row.energy is None or not row.regions:
        return cells
    cells |= row.energy.figures(row.microseconds)
    before = row.baseline.energy.total if row.baseline and row.baseline.energy else None
    if before and row.energy.total:
        cells["energy_gain"] = before / row.energy.total
    return cells
