"""The hybrid-double multiplier's paper: Tables 1 to 3."""

from opgain.studies.answers import at_a_glance
from opgain.studies.base import Study
from opgain.studies.hybrid import latency, multipliers

STUDY = Study(
    "hybrid",
    "Hybrid-double multipliers for Edwards and Hessian curves",
    "A hybrid-double multiplier finds a product of three elements in one cycle more than a product "
    "of two, and so removes a round from the w-coordinate ladder. Here each of the paper's designs "
    "executes its schedule in a Gaussian normal basis, driven by the core, and recovers the full "
    "point, which is checked. Two keys have calibrated defaults: a multiplier's extra cycles and "
    "the controller's cycles in a step.",
    ("hybrid-designs", "hybrid-single", "hybrid-uncalibrated", "hybrid-software"),
    (
        multipliers.sizes,
        multipliers.rounds,
        multipliers.gantt,
        latency.latency,
        latency.calibration,
        latency.area,
        latency.software,
        at_a_glance("hybrid-software", curve="edwards-163"),
    ),
)
