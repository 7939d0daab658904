"""Where each curve family and each variant of the code is. A variant is imported when used."""

from functools import cache
from pkgutil import resolve_name

from opgain.workloads.build import Family, Variant

_FAMILIES = (
    "opgain.workloads.weierstrass:WEIERSTRASS",
    "opgain.workloads.families:EDWARDS",
    "opgain.workloads.families:HESSIAN",
    "opgain.workloads.families:COMPOSITE",
    "opgain.workloads.families:GENUS2",
)

_VARIANTS = {
    ("code", "tuned"): "opgain.workloads.tuned:TUNED",
    ("sqr", "sqrgf"): "opgain.workloads.squaring:SQRGF",
    ("accel", "mulgf"): "opgain.workloads.word_multiply:MULGF",
    ("accel", "macgf"): "opgain.workloads.word_multiply:MACGF",
    ("accel", "ckm"): "opgain.workloads.coprocessors:CKM",
    ("accel", "ffcp"): "opgain.workloads.coprocessors:FFCP",
    ("accel", "malu"): "opgain.workloads.coprocessors:MALU",
    ("accel", "hecc"): "opgain.workloads.scheduled:HECC",
    ("accel", "hybrid"): "opgain.workloads.scheduled:HYBRID",
}


@cache
def families() -> tuple[Family, ...]:
    return tuple(resolve_name(place) for place in _FAMILIES)


@cache
def variant(parameter: str, value: str) -> Variant | None:
    """None for a value that leaves the family's build as it is."""
    place = _VARIANTS.get((parameter, value))
    return None if place is None else resolve_name(place)
