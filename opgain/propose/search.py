"""From candidates to instructions that pay: estimates choose, and synthesis and runs decide."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from opgain.base.errors import RunError
from opgain.model.job import Machine
from opgain.model.machine import isa_of
from opgain.plugins import PluginSet
from opgain.propose.candidates import Candidate
from opgain.propose.choice import LEAST_GAIN, Chooser, Cost
from opgain.propose.estimate import Hardware, estimate
from opgain.propose.folder import Named, write_extension
from opgain.propose.limits import Clock, Limits, Wishes
from opgain.propose.pricing import synthesised
from opgain.propose.room import fits, only_for
from opgain.propose.sentences import mnemonic
from opgain.propose.shape import Shape
from opgain.propose.tidying import tidied
from opgain.propose.trials import Measurement, Trials
from opgain.targets import TARGETS

_RIVALS = 3
_NEAR = 0.8
"""A choice under narrower limits is measured too, if it promises this share of the best gain."""
_ROUNDS_OF_SYNTHESIS = 3
_MOST_REFUSALS = 6


class Workshop:
    """Names, prices and measures candidates."""

    def __init__(
        self,
        machine: Machine,
        clock: Clock,
        plugins: PluginSet,
        trials: Trials,
        scratch: Path,
        jobs: int,
    ) -> None:
        self._machine, self._clock, self._plugins = machine, clock, plugins
        self._trials, self._scratch, self._jobs = trials, scratch, jobs
        self._family = TARGETS[isa_of(machine)].family
        self._taken = {one.mnemonic for owner in plugins.extensions for one in owner.instructions}
        self._fitting: dict[frozenset[Shape], bool] = {}
        self.built: dict[Shape, Hardware] = {}
        """What has been synthesised."""

    def hardware(self, shape: Shape) -> Hardware:
        if shape in self.built:
            return self.built[shape]
        guess = estimate(shape)
        return Hardware(guess.gates, guess.nanoseconds * self._clock.scale)

    def latency(self, shape: Shape) -> int:
        return self._clock.latency(self.hardware(shape).nanoseconds, bool(shape.memory))

    def cost(self, shape: Shape) -> Cost:
        gates, nanoseconds = self.hardware(shape)
        return Cost(gates, self._clock.cycles(nanoseconds, bool(shape.memory)))

    def named(self, shapes: Sequence[Shape]) -> list[Named]:
        found: list[Named] = []
        for shape in shapes:
            tidy = tidied(shape)
            name = mnemonic(tidy, self._taken | {one.mnemonic for one in found})
            found.append(Named(name, tidy, self.latency(shape)))
        return found

    def encodable(self, shapes: Sequence[Shape]) -> bool:
        key = frozenset(shapes)
        if key not in self._fitting:
            self._fitting[key] = fits(self.named(shapes), self._plugins, self._family)
        return self._fitting[key]

    def only(self, named: Sequence[Named]) -> str | None:
        return only_for(named, self._plugins, self._family)

    def synthesise(self, shapes: Sequence[Shape]) -> None:
        """Each alone and under one name, so that the store knows it in any company."""
        folders = [
            write_extension(
                self._scratch / f"unit-{len(self.built) + k}", [Named("x_unit", tidied(one))], None
            )
            for k, one in enumerate(shapes)
        ]
        for shape, units in zip(
            shapes, synthesised(folders, self._machine, self._jobs), strict=True
        ):
            (self.built[shape],) = units.values()

    def write(self, folder: Path, shapes: Sequence[Shape], remark: str) -> list[Named]:
        """The whole extension. Synthesis moves a little with a unit's company, so it runs again."""
        named = self.named(shapes)
        write_extension(folder, named, self.only(named))
        (units,) = synthesised([folder], self._machine, self._jobs)
        self.built |= {shape: units[one.mnemonic] for shape, one in zip(shapes, named, strict=True)}
        named = self.named(shapes)
        write_extension(folder, named, self.only(named), remark=remark)
        return named

    def measure(self, shapes: Sequence[Shape]) -> Measurement:
        named = self.named(shapes)
        return self._trials.measure(named, self.only(named))


def shapes_of(chosen: Sequence[Candidate]) -> list[Shape]:
    return [one.shape for one in chosen]


def functions_of(candidate: Candidate) -> tuple[str, ...]:
    gains: Counter[str] = Counter()
    for place in candidate.places:
        gains[place.function] += round(1e9 * place.weight * (place.cycles - 1))
    return tuple(name for name, _ in gains.most_common())


class Search:
    def __init__(
        self,
        found: Sequence[Candidate],
        shop: Workshop,
        wishes: Wishes,
        seed: int,
        tell: Callable[[str], None],
    ) -> None:
        """Only runs with `seed` decide what gains."""
        self._shop, self._seed, self._tell = shop, seed, tell
        self._chooser = Chooser(
            found, shop.cost, shop.encodable, wishes.instructions, wishes.budget
        )
        self.warnings: list[str] = []

    def run(self, limits: Limits) -> list[Candidate]:
        """Adds one instruction after another, and keeps each that is seen to pay."""
        limits = self._best_limits(limits)
        kept: list[Candidate] = []
        refused: list[Candidate] = []
        waiting = self._built_choice(limits, kept)
        while waiting:
            one = waiting.pop(0)
            if self._pays(kept, one):
                kept.append(one)
                continue
            refused.append(one)
            self._chooser.strike(one)
            if len(refused) <= _MOST_REFUSALS:
                waiting = self._built_choice(limits, kept)
        if self.warnings and not kept:  # which does not show that nothing is worth adding
            raise RunError(self.warnings[0])
        return kept

    def _gain(self, chosen: Sequence[Candidate]) -> float:
        measured = self._shop.measure(shapes_of(chosen))
        return 0 if measured.failures else measured.on([self._seed]).saved("cycles")

    def _pays(self, kept: Sequence[Candidate], one: Candidate) -> bool:
        shapes = shapes_of([*kept, one])
        name = self._shop.named(shapes)[-1].mnemonic
        self._tell(f"Measuring instruction {len(shapes)}, {name}")
        measured = self._shop.measure(shapes)
        if measured.failures:
            self.warnings.append(f"{name} was left out, as a run failed. {measured.failures[0]}")
        least = max(LEAST_GAIN, self._chooser.price(self._shop.built[one.shape].gates))
        return measured.is_sound and self._gain([*kept, one]) - self._gain(kept) >= least

    def _best_limits(self, limits: Limits) -> Limits:
        """Wider instructions need more registers and copies, which only a rewrite reveals."""
        chooser = self._chooser
        choices = {tuple(chooser.choose(one)): one for one in limits.narrower()}
        ranked = sorted(choices, key=chooser.worth, reverse=True)
        near = [one for one in ranked if chooser.gain(one) >= _NEAR * chooser.gain(ranked[0])]
        if len(near) > 1:
            self._tell(f"Measuring {len(near[:_RIVALS])} rival sets")
            near = sorted(
                near[:_RIVALS],
                key=lambda one: self._gain(one) - chooser.gain(one) + chooser.worth(one),
                reverse=True,
            )
        return choices[near[0]]

    def _built_choice(self, limits: Limits, kept: Sequence[Candidate]) -> list[Candidate]:
        """Chooses again while synthesis corrects the estimates."""
        shop, chooser = self._shop, self._chooser
        for _ in range(_ROUNDS_OF_SYNTHESIS):
            chosen = chooser.choose(limits, kept)
            new = [one for one in chosen if one.shape not in shop.built]
            if not new:
                return chosen
            self._tell(f"Synthesising {len(new)} instruction{'s' * (len(new) > 1)}")
            shop.synthesise(shapes_of(new))
            for one in new:
                chooser.reprice(one)
            built = chooser.choose(limits, kept, among=shop.built)
            if chooser.worth([*kept, *built]) >= chooser.worth([*kept, *chosen]) and len(
                built
            ) == len(chosen):
                break
        return built
