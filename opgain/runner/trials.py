"""Holds a rewritten program against its baseline, which runs beside it on the same machine."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from opgain.execution.dispatch import Delivery
from opgain.model.columns import UNCHECKED
from opgain.model.job import Outcome
from opgain.model.results import Run
from opgain.model.rewriting import Rewriting
from opgain.model.workload import Sources
from opgain.runner.plan import Point

_Slot = TypeVar("_Slot")
_DIFFERS = (
    "The rewritten program's output differs from its baseline's. Either the program depends on "
    "where its code lies, or a place that is only tested is wrong; the extra 'solver' can tell"
)


class Ticket(NamedTuple, Generic[_Slot]):
    slot: _Slot
    point: Point
    program: str
    """The SHA-256 of the ELF file."""
    rewriting: Rewriting | None
    is_control: bool = False
    """Whether this is the baseline of a rewritten program."""


def as_baseline(point: Point) -> Point:
    program = point.launch.program
    assert isinstance(program, Sources)
    launch = replace(point.launch, program=replace(program, rewrite=()))
    return replace(point, launch=launch)


def needs_control(rewriting: Rewriting | None) -> bool:
    return rewriting is not None and bool(rewriting.used) and rewriting.extra_cycles is None


def with_rewriting(run: Run, rewriting: Rewriting) -> Run:
    was_compared = needs_control(rewriting) and (run.stdout or run.written) and not run.read_clock
    flags = tuple(flag for flag in run.flags if not (was_compared and flag == UNCHECKED))
    return replace(run, rewriting=rewriting, flags=flags)


def decided(deliveries: Iterable[Delivery[Ticket[_Slot]]]) -> Iterator[Delivery[Ticket[_Slot]]]:
    """One for each point. A rewritten program that is slower gives way to its baseline."""
    waiting: dict[_Slot, Delivery[Ticket[_Slot]]] = {}
    for delivery in deliveries:
        ticket = delivery.tag
        if not needs_control(ticket.rewriting):
            yield delivery
        elif (other := waiting.pop(ticket.slot, None)) is None:
            waiting[ticket.slot] = delivery
        else:
            yield _better(other, delivery) if ticket.is_control else _better(delivery, other)


def _better(
    rewritten: Delivery[Ticket[_Slot]], control: Delivery[Ticket[_Slot]]
) -> Delivery[Ticket[_Slot]]:
    new, old = rewritten.outcome, control.outcome
    if old.error is not None:
        return replace(rewritten, outcome=old)
    if new.error is not None:
        return replace(rewritten, outcome=replace(new, error=f"Once rewritten: {new.error}"))
    if _answer(new) != _answer(old) and not (new.read_clock or old.read_clock):
        return replace(rewritten, outcome=Outcome(f"{_DIFFERS}."))
    extra = new.regions[0].cycles - old.regions[0].cycles
    if extra <= 0:
        return rewritten
    assert control.tag.rewriting is not None
    withdrawn = replace(control.tag.rewriting, extra_cycles=extra)
    point = replace(control.tag.point, withdrawn=withdrawn)
    return replace(control, tag=control.tag._replace(point=point, rewriting=withdrawn))


def _answer(outcome: Outcome) -> object:
    return outcome.exit_code, outcome.stdout, dict(outcome.written)
