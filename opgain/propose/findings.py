"""A proposal in sentences."""

from collections.abc import Iterator

from opgain_analysis.content import Finding
from opgain_analysis.wording import counted

from opgain.base.wording import listed
from opgain.propose.choice import GATES_FOR_A_PERCENT, LEAST_GAIN
from opgain.propose.proposal import Proposal

_WORTH_SAYING = 0.1


def findings(proposal: Proposal) -> Iterator[Finding]:
    """The first is the answer. The table of designs notes each instruction's caveat too."""
    yield _answer(proposal)
    if proposal.steps:
        if (energy := proposal.energy_gain) is not None:
            way = "less" if energy >= 1 else "more"
            text = f"It takes {abs(1 - 1 / energy):.1%} {way} energy than the baseline."
            yield Finding(text, headline=True)
        yield _seeds(proposal)
        yield from _causes(proposal)
    if proposal.unseen >= _WORTH_SAYING:
        yield Finding(
            f"{proposal.unseen:.0%} of the cycles are in libraries or assembly language, which "
            "opgain does not rewrite.",
            headline=True,
        )
    for one in (step for step in proposal.steps if step.caveat):
        yield Finding(f"{one.named.mnemonic} {one.caveat}.", headline=True)
    yield Finding(_limits(proposal))


def _answer(proposal: Proposal) -> Finding:
    speedups = proposal.result.speedups
    programs = listed(speedups, "and") if len(speedups) <= 3 else counted(len(speedups), "program")
    if not proposal.steps:
        price = f"1% for every {GATES_FOR_A_PERCENT:,} gates"
        if proposal.budget is not None:
            price = f"fits the budget of {proposal.budget:,.0f} gates"
        verdict = f"Nothing is worth adding for {programs} on {proposal.machine}"
        return Finding(
            f"{verdict}: no instruction was found that saves {LEAST_GAIN:.1%} of the cycles, and "
            f"{price}.",
            brief=f"{verdict}.",
        )
    count = len(proposal.steps)
    mean = " (the geometric mean)" * (len(speedups) > 1)
    return Finding(
        f"{counted(count, 'instruction')} of {proposal.gates:,.0f} gates make{'s' * (count == 1)} "
        f"{programs} {proposal.speedup:.3f}× as fast{mean} on {proposal.machine}.",
        headline=True,
    )


def _causes(proposal: Proposal) -> Iterator[Finding]:
    saved, whole = proposal.result.saved_by_cause, proposal.result.saved("cycles")
    fetch = saved["fetch"]
    text = "Stalls of fetch, which follow the code's alignment and size, " + (
        f"{'fall' if fetch > 0 else 'rise'} by {abs(fetch):.1%} of the baseline's cycles."
        if abs(fetch) >= 0.0005
        else "hardly change."
    )
    yield Finding(text, headline=abs(fetch) >= _WORTH_SAYING * whole)
    if whole > 0 and (share := saved["unit"] / whole) >= _WORTH_SAYING:
        yield Finding(
            f"Of the cycles saved, {share:.0%} were waits for the core's own slower units, so "
            "that much comes from faster copies of what it has.",
            headline=True,
        )


def _seeds(proposal: Proposal) -> Finding:
    others = listed(map(str, proposal.seeds), "and")
    text = f"It was found with seed {proposal.found_with}, and measured with seeds {others}."
    if not (same := proposal.unseeded):
        return Finding(text, headline=True)
    end = "so no other input has confirmed that gain."
    who = same[0] if len(same) == 1 else counted(len(same), "program")
    return Finding(
        f"{text} But {listed(same, 'and')} did the same on each, {end}",
        brief=f"On every seed {who} did the same, {end}",
    )


def _limits(proposal: Proposal) -> str:
    limits, clock = proposal.limits, proposal.clock
    memory = "may load or store" if limits.memory else "has no memory operand (--memory allows one)"
    return (
        f"An instruction reads up to {counted(limits.reads, 'register')}, writes up to "
        f"{limits.writes}, and {memory}. Its cycles are those of {clock.period:.2f} ns that cover "
        f"its path and {clock.margin:.1f} ns for operands and write-back."
    )
