"""Instruction against coprocessor: one workload and one core, with each accelerator."""

from functools import partial

from opgain.accelerators import suite
from opgain.base.errors import InputError
from opgain.studies.base import Question, Study
from opgain.studies.versus import bus, cost

_FAMILIES = ("ecc", "genus2")
_KINDS = ("main", "bus", "cores", "designs")
_GENUS2_WORKLOAD = "hecc-kp"


def _study(*families: str) -> Study:
    return Study(
        "versus",
        "Instruction against coprocessor",
        "One workload on one core, with each accelerator in turn. The drivers are real code, so "
        "every transfer is measured. The software is tuned, since a slow baseline flatters every "
        "accelerator; only the CKM, a drop-in for the word multiply, stays under the generic "
        "Karatsuba. Costs are counted from each design's structure, in NAND2 equivalents; they "
        "are not synthesis results unless you supply some.",
        tuple(f"versus-{family}-{kind}" for family in families for kind in _KINDS),
        tuple(
            partial(part, family)
            for family in families
            for part in (cost.against_cost, bus.split, bus.against_latency, bus.across_cores)
        ),
        narrow=_narrow,
    )


def _is_genus2(question: Question) -> bool:
    if "workload" in question.params:
        return str(question.params["workload"]).lower() == _GENUS2_WORKLOAD
    workload = suite()[_GENUS2_WORKLOAD]
    curve = next(key for key in workload.parameters if key.name == "curve")
    try:
        workload.resolve({"curve": curve.parse(question.params["curve"])})
    except InputError:
        return False
    return True


def _narrow(question: Question) -> Study:
    """A question about one workload or curve concerns only that curve's family."""
    if question.params.keys() & {"workload", "curve"}:
        return _study("genus2" if _is_genus2(question) else "ecc")
    return STUDY


STUDY = _study(*_FAMILIES)
