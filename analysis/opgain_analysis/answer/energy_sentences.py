"""The answer in energy, in words, and how it stands to the answer in time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgain_analysis.answer import sentences
from opgain_analysis.answer.answer import Answer
from opgain_analysis.answer.entry import Setting
from opgain_analysis.answer.goals import ENERGY_DELAY
from opgain_analysis.answer.pareto import Offer, Ranking, doubt_of_fronts, doubt_of_leaders, leaders
from opgain_analysis.answer.sentences import absent, marked, opened
from opgain_analysis.content import Finding
from opgain_analysis.sweep import GEOMETRIC_MEAN
from opgain_analysis.wording import joules, rounded, some

_MOST_NAMED = 4


@dataclass(frozen=True)
class Winners:
    """Those of one setting in both goals."""

    in_energy: Ranking
    in_time: Ranking

    @property
    def thriftiest(self) -> list[Offer]:
        return leaders(self.in_energy.offers)

    @property
    def fastest(self) -> list[Offer]:
        return leaders(self.in_time.offers)

    @property
    def energy_of_fastest(self) -> Offer | None:
        """Of several that tie, the thriftiest. None if they have no total."""
        names = {offer.name for offer in self.fastest}
        found = leaders(offer for offer in self.in_energy.offers if offer.name in names)
        return found[0] if found else None

    @property
    def are_one(self) -> bool:
        return self.energy_of_fastest in self.thriftiest

    @property
    def doubt(self) -> str:
        """What could change who they are."""
        found = (doubt_of_leaders(one) for one in (self.in_energy, self.in_time))
        return "".join(dict.fromkeys(found))


def winners(answer: Answer, rankings: Sequence[Ranking]) -> list[Winners]:
    """For those of these rankings in energy that compare designs. `answer` is in time."""
    in_time = {tuple(one.setting.items()): one for one in answer.rankings}
    places = ((one, tuple(one.setting.items())) for one in rankings if len(one.offers) > 1)
    return [Winners(one, in_time[place]) for one, place in places if place in in_time]


def _named(offers: Sequence[Offer]) -> str:
    return some(list(map(marked, offers)))


def thriftiest(answer: Answer, ranking: Ranking) -> str:
    """Without its first capital. `answer` is in time, and `ranking` in energy."""
    best = leaders(ranking.offers)
    text = f"the thriftiest {'design is' if len(best) == 1 else 'designs are'} {_named(best)}"
    if ranking.setting.get("workload") != GEOMETRIC_MEAN:
        text += f", at {joules(best[0].entry.amount)}"
    if not best[0].entry.is_baseline:
        baseline = answer.in_energy.baseline_name(ranking)
        text += f", with an energy gain of {rounded(best[0].gain)}× over {baseline}"
    text, doubt = f"{text}.", doubt_of_leaders(ranking)
    for both in winners(answer, [ranking]):
        doubt = both.doubt
        if both.are_one:
            text += f" {'It' if len(best) == 1 else marked(best[0])} is also the fastest."
        elif fastest := both.energy_of_fastest:
            ratio = rounded(best[0].gain / fastest.gain)
            text += f" The fastest, {marked(fastest)}, takes {ratio} times that energy."
        else:
            text += f" The fastest, {_named(both.fastest)}, has no total to compare."
    return text + doubt + absent(answer.in_energy, ranking)


def agreement(answer: Answer) -> Iterator[str]:
    """How often the fastest design is the thriftiest, without the first capital."""
    found = winners(answer, answer.in_energy.measured_rankings)
    found = [both for both in found if both.energy_of_fastest]
    if len(found) > 1:
        same = sum(both.are_one for both in found)
        yield (
            f"the fastest design is also the thriftiest in {same:,} of the {len(found):,} settings."
            + sentences.unsure_settings(sum(bool(both.doubt) for both in found))
        )


def least_energy_delay(answer: Answer, setting: Setting) -> Iterator[Finding]:
    product = Answer(answer.sweep, ENERGY_DELAY)
    for ranking in (one for one in product.rankings if one.setting == setting):
        best = leaders(ranking.offers)
        text = f"the least energy-delay product is that of {_named(best)}"
        if not best[0].entry.is_baseline:
            baseline = product.baseline_name(ranking)
            text += f", with a gain of {rounded(best[0].gain)}× over {baseline}"
        yield Finding(opened(ranking.setting, f"{text}.") + doubt_of_leaders(ranking))


def front(ranking: Ranking) -> Iterator[Finding]:
    if any(offer.gates for offer in ranking.priced):
        count = f"{len(ranking.front)} of the {len(ranking.priced)} designs whose cost is known"
        held = _named(ranking.front) if len(ranking.front) <= _MOST_NAMED else count
        text = f"the Pareto front in energy holds {held}."
        yield Finding(opened(ranking.setting, text) + doubt_of_fronts(ranking))


def findings(answer: Answer) -> Iterator[Finding]:
    """`answer` is in time."""
    energy = answer.in_energy
    ranking = energy.main_ranking
    if ranking and len(ranking.offers) > 1:
        yield Finding(opened(ranking.setting, thriftiest(answer, ranking)))
        if energy.budget is not None:
            yield sentences.budget_finding(energy, ranking, energy.budget)
        yield from least_energy_delay(answer, ranking.setting)
        if counts := sentences.tally_of_leaders(energy):
            yield Finding(counts.strip())
        yield from (Finding(opened({}, text)) for text in agreement(answer))
        yield from front(ranking)
    yield from sentences.break_evens(energy)
