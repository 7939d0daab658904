"""Rewrites the assembly of one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

from opgain.base.errors import InputError
from opgain.model.rewriting import Place
from opgain.rewrite import misses
from opgain.rewrite.alignment import stretches_of
from opgain.rewrite.checking import Code, as_assembled, as_planned
from opgain.rewrite.cover import Cover
from opgain.rewrite.flow import Flow
from opgain.rewrite.graph import Block, block_of
from opgain.rewrite.image import Assembler, Image, marked
from opgain.rewrite.layout import Layout
from opgain.rewrite.matching import Finder, Match
from opgain.rewrite.misses import Miss
from opgain.rewrite.placing import Placer, Plan
from opgain.rewrite.proof import Prover, Verdict
from opgain.rewrite.steps import Function, Listing
from opgain.rewrite.writing import draft_of

if TYPE_CHECKING:
    from opgain._simulator import Decoder

_MOST_ROUNDS = 4


@dataclass
class Rewritten:
    layout: Layout
    places: list[Place] = field(default_factory=list)
    miss: Miss | None = None


@dataclass(eq=False)
class _Site:
    """A block in which something matches."""

    placer: Placer
    matches: list[Match]
    plan: Plan | None = None
    verdict: Verdict | None = None


class FileRewriter:
    def __init__(
        self,
        listing: Listing,
        assembler: Assembler,
        decoder: "Decoder",
        finder: Finder,
        prover: Prover,
        order_matters: bool,
    ) -> None:
        """Unless `order_matters`, a block takes the sum of its instructions' cycles."""
        self._order_matters = order_matters
        self._listing, self._assembler, self._decoder = listing, assembler, decoder
        self._finder, self._prover = finder, prover
        self._result = Rewritten(Layout(listing.lines, ()))
        self._last: tuple[list[Plan], list[list[Code]]] | None = None
        self._flows = {function: Flow(function) for function in listing.functions}

    def blocks(self) -> Iterator[Block]:
        for function, flow in self._flows.items():
            yield from (block_of(function, run) for run in flow.runs())

    def rewrite(self) -> Rewritten:
        sites = list(self._sites())
        for rounds_left in reversed(range(_MOST_ROUNDS)):
            sites = self._assembling(sites)
            unsettled = [site for site in sites if site.verdict is None]
            for site, codes in zip(sites, self._decoded(sites) if unsettled else (), strict=False):
                if site.verdict is None:
                    self._judge(site, codes, rounds_left > 0)
            sites = [site for site in sites if site.plan is not None]
            if all(site.verdict is not None for site in sites):
                break
        sites = self._assembling(sites)
        plans = [site.plan for site in sites if site.plan]
        if plans:
            draft = draft_of(self._listing, plans)
            stretches = stretches_of(plans, self._decoded(sites), draft)
            self._result.layout = Layout(draft.lines, stretches)
        for site, plan in zip(sites, plans, strict=True):
            assert site.verdict is not None
            for match in plan.matches:
                self._report(plan.block, match, site.verdict)
        return self._result

    def _sites(self) -> Iterator[_Site]:
        spare = self._spare_registers()
        usable = {function: spare | _written(function) for function in self._flows}
        for block in self.blocks():
            if matches := self._finder.matches(block):
                placer = Placer(block, usable[block.function], self._finder.repertoire.copy_cycles)
                site = _Site(placer, matches, placer.plan(matches))
                if site.plan is None:
                    self._note_unplaced(site)
                else:
                    yield site

    def _spare_registers(self) -> set[int]:
        """The compiler lets a caller in this file rely on those that its callee leaves alone."""
        dialect = self._listing.dialect
        if any(
            flag.startswith(("-ffixed", "-fcall")) for flag in self._assembler.compilation.flags
        ):
            return set()
        relied_on = (flow.live_across_calls() for flow in self._flows.values())
        return set(dialect.scratch - {dialect.link}).difference(*relied_on)

    def _decoded(self, sites: Sequence[_Site]) -> list[list[Code]]:
        """For each site, what the assembler makes of each item of its plan."""
        plans = [site.plan for site in sites if site.plan]
        if self._last is None or self._last[0] != plans:
            draft = draft_of(self._listing, plans)
            image = Image(self._assembler.linked(marked(draft.lines, draft.spans)))
            codes = iter(image.decode(self._decoder))
            self._last = plans, [list(islice(codes, len(plan.items))) for plan in plans]
        return self._last[1]

    def _assembling(self, sites: list[_Site]) -> list[_Site]:
        """Without those that the assembler refuses, as when a literal comes out of reach."""
        try:
            if sites:
                self._decoded(sites)
        except InputError:
            if len(sites) == 1:
                return []
            half = len(sites) // 2
            fewer = self._assembling(sites[:half]) + self._assembling(sites[half:])
            return self._assembling(fewer if len(fewer) < len(sites) else sites[:half])
        return sites

    def _judge(self, site: _Site, codes: Sequence[Code], may_retry: bool) -> None:
        plan = site.plan
        assert plan is not None
        if self._order_matters and not self._is_quicker(plan, codes):
            site.plan = None
            reason = "would not shorten the block on this core"
            self._miss(misses.NOT_CHEAPER, plan.block, plan.matches[0], reason)
            return
        verdict = as_assembled(plan, codes, self._prover)
        if verdict is not Verdict.REFUTED:
            site.verdict = verdict
            return
        wrong = [match for match in plan.matches if self._is_refuted_alone(site.placer, match)]
        for match in wrong:
            self._report(plan.block, match, verdict)
            self._miss(misses.REFUTED, plan.block, match, "differs for rare operands")
        # Or else one match relies on bits that another has left undefined.
        wrong = wrong or [match for match in plan.matches if not match.is_exact]
        banned = {(match.instruction.mnemonic, match.cone) for match in wrong}
        site.matches = [m for m in site.matches if (m.instruction.mnemonic, m.cone) not in banned]
        site.plan = site.placer.plan(site.matches) if wrong and may_retry else None
        if not wrong:
            for match in plan.matches:
                self._report(plan.block, match, verdict)
            self._miss(misses.REFUTED, plan.block, plan.matches[0], "changes its block's results")

    def _is_refuted_alone(self, placer: Placer, match: Match) -> bool:
        cover = Cover(placer.block, {match: match.cycles})
        cover.take(match, -float("inf"))
        plan = placer.fit(cover)
        return plan is not None and as_planned(plan, self._prover) is Verdict.REFUTED

    def _is_quicker(self, plan: Plan, codes: Sequence[Code]) -> bool:
        """What a select costs depends on the predictor, so there the estimate stands."""
        steps = plan.block.steps
        if any(step.arms for step in steps):
            return True
        old = [one.raw for step in steps for one in step.code]
        new = [one.raw for code in codes for one in code or ()]
        return self._decoder.time(new) < self._decoder.time(old)

    def _note_unplaced(self, site: _Site) -> None:
        block = site.placer.block
        cover = Cover(block, {match: match.cycles for match in site.matches})
        gain, _, at = max(
            (cover.take(match, float("inf")), len(match.cone), -at)
            for at, match in enumerate(site.matches)
        )
        match = site.matches[-at]
        if gain > 0:
            reason = "needs more registers, or copies of them, than it is worth"
            self._miss(misses.NO_REGISTERS, block, match, reason)
        else:
            reason = f"takes {match.cycles:g} cycles, and would save {match.cycles + gain:g}"
            is_whole = all(one.fact.constant is None for one in match.reads.values())
            rank = misses.NOT_CHEAPER if is_whole else misses.WITH_A_CONSTANT
            self._miss(rank, block, match, reason)

    def _miss(self, rank: float, block: Block, match: Match, reason: str) -> None:
        place = misses.where(block, match.cone)
        sentence = f"{match.instruction.mnemonic} fits in {place}, but {reason}"
        miss = Miss(rank, len(match.cone), sentence)
        self._result.miss = max(miss, self._result.miss or miss)

    def _report(self, block: Block, match: Match, verdict: Verdict) -> None:
        file, _, line = misses.source_of(block, match.cone).rpartition(":")
        self._result.places.append(
            Place(
                block.function.name,
                file or self._assembler.compilation.source.name,
                int(line) if line else None,
                match.instruction.mnemonic,
                verdict.value,
            )
        )


def _written(function: Function) -> set[int]:
    dialect = function.listing.dialect
    steps = (step for step in function.steps if not step.is_barrier)
    written = {place for step in steps for place in step.effect.writes}
    return written & dialect.names.keys() - dialect.reserved
