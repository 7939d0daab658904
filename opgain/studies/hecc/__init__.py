"""The genus-2 coprocessor's paper: Tables 2 to 8."""

from opgain.studies.answers import at_a_glance
from opgain.studies.base import Study
from opgain.studies.hecc import area, schedulers, timing

STUDY = Study(
    "hecc",
    "A coprocessor for genus-2 curves",
    "How many multipliers, of what digit size, should a genus-2 coprocessor over GF(2^81) have? "
    "The HECC paper schedules the affine formulas on sixteen designs. Here each design executes "
    "its schedule, driven by the core, and the answer is checked by Cantor's algorithm. One key "
    "has a calibrated default: the cycles of register access in every operation.",
    ("hecc-designs", "hecc-variants"),
    (
        timing.addition,
        timing.doubling,
        timing.overlap,
        timing.utilisation,
        timing.fastest,
        timing.multiplication,
        area.area_time,
        area.registers,
        schedulers.variants,
        schedulers.bounds,
        schedulers.gantt,
        at_a_glance("hecc-designs"),
    ),
)
