"""Chooses among candidates, by the cycles that they should save and the gates that they take."""

import heapq
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opgain.propose.candidates import Candidate
from opgain.propose.limits import Limits
from opgain.propose.place import Place
from opgain.propose.shape import Shape

LEAST_GAIN = 0.002
"""The share of the cycles that an instruction must save."""
GATES_FOR_A_PERCENT = 3000
"""Without a budget, it must also save 1% for each so many of its gates."""
_PRICE = 0.01 / GATES_FOR_A_PERCENT
_PRICES_WITHIN_A_BUDGET = (0.1, 1, 3, 10, 30)
_PRICES_OF_THE_ENCODING = (0.01, 0.2)
"""Of all its room, as a share of the cycles. The higher one serves where room runs out."""


class Cost(NamedTuple):
    gates: float
    cycles: float
    """Of one execution."""


class _Use(NamedTuple):
    rank: tuple[float, int]
    saving: float
    place: Place


_Uses = dict[int, list[_Use]]
"""By block, the most rewarding first."""


def _saving(uses: Iterable[_Use]) -> float:
    """In one block, of as many as can stand together."""
    removed = vanished = needed = 0
    total = 0.0
    for _, saving, place in uses:
        if not (place.removed & removed or place.needed & vanished or place.vanished & needed):
            removed |= place.removed
            vanished |= place.vanished
            needed |= place.needed
            total += saving
    return total


def _in_order(uses: Iterable[_Use]) -> list[_Use]:
    return sorted(uses, key=lambda use: use.rank)


class _Cover:
    """What some candidates save together."""

    def __init__(self) -> None:
        self._uses: _Uses = {}
        self._savings: dict[int, float] = {}

    @property
    def gain(self) -> float:
        return sum(self._savings.values())

    def gain_of(self, more: _Uses) -> float:
        return sum(
            _saving(_in_order([*self._uses[block], *uses])) - self._savings[block]
            if block in self._uses
            else _saving(uses)
            for block, uses in more.items()
        )

    def add(self, more: _Uses) -> None:
        for block, uses in more.items():
            self._uses[block] = _in_order([*self._uses.get(block, ()), *uses])
            self._savings[block] = _saving(self._uses[block])


@dataclass(frozen=True)
class _Option:
    cost: Cost
    uses: _Uses
    alone: float
    """Its gain."""


class Chooser:
    def __init__(
        self,
        candidates: Sequence[Candidate],
        cost_of: Callable[[Shape], Cost],
        encodable: Callable[[Sequence[Shape]], bool],
        count: int,
        budget: float | None,
    ) -> None:
        self._cost_of, self._encodable = cost_of, encodable
        self._count, self._budget = count, budget
        self._struck: set[Candidate] = set()
        self._options = {one: self._option(one) for one in candidates}

    def reprice(self, candidate: Candidate) -> None:
        """After its cost has changed."""
        self._options[candidate] = self._option(candidate)

    def strike(self, candidate: Candidate) -> None:
        """Also those that differ from it only in their encoding, and so would fare alike."""
        places = set(candidate.places)
        for one in [one for one in self._options if places.issuperset(one.places)]:
            if one is candidate or one.shape.ties == candidate.shape.ties:
                self._struck.add(one)

    def _option(self, candidate: Candidate) -> _Option:
        shape = candidate.shape
        cost = self._cost_of(shape)
        blocks: _Uses = {}
        for place in candidate.places:
            cycles = place.cycles - cost.cycles - sum(place.copies[tie] for tie in shape.ties)
            if cycles > 0:
                use = _Use((-cycles, place.removed), cycles * place.weight, place)
                blocks.setdefault(place.block, []).append(use)
        uses = {block: _in_order(found) for block, found in blocks.items()}
        return _Option(cost, uses, _Cover().gain_of(uses))

    def _cover(self, chosen: Iterable[Candidate]) -> _Cover:
        cover = _Cover()
        for one in chosen:
            cover.add(self._options[one].uses)
        return cover

    def gain(self, chosen: Iterable[Candidate]) -> float:
        """The share of the cycles that they should save."""
        return self._cover(chosen).gain

    def worth(self, chosen: Sequence[Candidate]) -> float:
        """Their gain, less a price for their gates."""
        return self.gain(chosen) - self.price(self._gates(chosen))

    def price(self, gates: float) -> float:
        """Within a budget it only breaks ties."""
        return gates * _PRICE * (1 if self._budget is None else 0.1)

    def _gates(self, chosen: Iterable[Candidate]) -> float:
        return sum(self._options[one].cost.gates for one in chosen)

    def choose(
        self,
        limits: Limits,
        kept: Sequence[Candidate] = (),
        among: Collection[Shape] | None = None,
    ) -> list[Candidate]:
        """Those to add to `kept`, the most rewarding first."""
        admitted = [
            one
            for one, option in self._options.items()
            if option.alone >= LEAST_GAIN
            and limits.admit(one.shape)
            and (among is None or one.shape in among)
            and one not in self._struck
        ]
        best: list[Candidate] = list(kept)
        for gate_price in (1,) if self._budget is None else _PRICES_WITHIN_A_BUDGET:
            for room_price in _PRICES_OF_THE_ENCODING:
                prices = {
                    one: gate_price * _PRICE * self._options[one].cost.gates
                    + room_price * limits.words_of(one.shape) / limits.room
                    for one in admitted
                }
                chosen = self._improved(
                    self._filled(kept, prices, limits), len(kept), prices, limits
                )
                best = max(best, chosen, key=self.worth)
                if sum(limits.words_of(one.shape) for one in chosen) < limits.room / 2:
                    break
        return self._filled(kept, dict.fromkeys(best[len(kept) :], 0.0), limits)[len(kept) :]

    def _improved(
        self, chosen: list[Candidate], fixed: int, prices: dict[Candidate, float], limits: Limits
    ) -> list[Candidate]:
        """Tries to do without each in turn."""
        for dropped in chosen[fixed:]:
            rest = [one for one in chosen if one is not dropped]
            others = {one: price for one, price in prices.items() if one is not dropped}
            chosen = max(chosen, self._filled(rest, others, limits), key=self.worth)
        return chosen

    def _filled(
        self, start: Sequence[Candidate], prices: dict[Candidate, float], limits: Limits
    ) -> list[Candidate]:
        """Greedily. A gain seldom grows as others are chosen, so an old one serves as its bound."""
        chosen, cover = list(start), self._cover(start)
        queue = [
            (price - self._options[one].alone, number, -1, one)
            for number, (one, price) in enumerate(prices.items())
            if one not in chosen
        ]
        heapq.heapify(queue)
        gates, room = (
            self._gates(chosen),
            limits.room - sum(limits.words_of(c.shape) for c in chosen),
        )
        while queue and len(chosen) < self._count:
            _, number, as_of, one = heapq.heappop(queue)
            option, words = self._options[one], limits.words_of(one.shape)
            if words > room or (
                self._budget is not None and gates + option.cost.gates > self._budget
            ):
                continue
            if as_of < len(chosen):
                gain = cover.gain_of(option.uses)
                if gain >= max(LEAST_GAIN, self.price(option.cost.gates)):
                    heapq.heappush(queue, (prices[one] - gain, number, len(chosen), one))
            elif self._encodable([*(other.shape for other in chosen), one.shape]):
                chosen.append(one)
                cover.add(option.uses)
                gates, room = gates + option.cost.gates, room - words
        return chosen
