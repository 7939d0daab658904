"""opgain leaks"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from opgain.cli.options import JsonOption
from opgain.cli.point import PointOptions, takes_a_point
from opgain.cli.text import plural, say, say_json, say_table
from opgain.insight.leaks import search
from opgain.insight.leaks.findings import Finding
from opgain.model.location import NO_LINES, Location

LEAKS = 1


@takes_a_point
def leaks(
    point: PointOptions,
    secrets: Annotated[
        int, typer.Option(metavar="N", help="How many seeds to try.")
    ] = search.DEFAULT_SECRETS,
    public: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An input of a benchmark to keep fixed."),
    ] = None,
    region: Annotated[
        int | None, typer.Option(help="The region to compare; else all that are marked.", min=0)
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find branches, addresses and latencies that depend on the seed, which stands for a secret.

    Exit status: 0 none found, 1 leaks, 2 bad input or an unused seed, 3 a run failed.
    """
    found = search.leaks(**point, secrets=secrets, public=public or (), region=region)
    if as_json:
        say_json(
            {
                "leaks": list(map(_as_json, found.leaks)),
                "cautions": list(map(_as_json, found.cautions)),
                "secrets": len(found.seeds),
                "seeds": found.seeds,
                "regions": found.regions,
                "cycles": found.cycles,
                "summary": " ".join(_summary(found)),
            }
        )
    else:
        _show(found)
    if found.leaks:
        raise typer.Exit(LEAKS)


def _as_json(finding: Finding) -> dict[str, object]:
    return {**asdict(finding), "caller": finding.caller and finding.caller._asdict()}


def _show(found: search.Leaks) -> None:
    if found.leaks:
        _show_table(found.leaks)
    if found.cautions:
        say("These did not leak here, but may for other secrets or on another core:")
        _show_table(found.cautions)
    for sentence in _summary(found):
        say(sentence)


def _show_table(findings: Sequence[Finding]) -> None:
    def row(it: Finding) -> tuple[str, ...]:
        function = f"{it.function}, from {it.caller.function}" if it.caller else it.function
        place = (it.caller or Location(it.function, it.file, it.line)).place
        seeds = ", ".join(map(str, it.seeds))
        return it.kind, function, place or f"{it.addresses[0]:#x}", it.reason, seeds

    say_table(("kind", "function", "line", "why", "seeds"), map(row, findings), "<<<<<")
    say()


def _summary(found: search.Leaks) -> list[str]:
    numbers = ", ".join(map(str, found.regions))
    scope = f"region{'s' if len(found.regions) > 1 else ''} {numbers}"
    count = plural(len(found.leaks), "leak") if found.leaks else "no leak"
    sentences = [
        f"Found {count} in {scope if numbers else 'the whole program'}, "
        f"with {len(found.seeds):,} secrets tried.",
        f"Finding none {'elsewhere ' if found.leaks else ''}is no proof: other secrets, other "
        "public inputs or a real chip may leak.",
    ]
    fewest, most = found.cycles
    if not numbers:
        sentences.append("It marks no region, so reading the seed and printing were compared too.")
    if fewest != most and not found.leaks:
        sentences.append(
            f"It still takes from {fewest:,} to {most:,} cycles. Code before the region can cause "
            "that, by what it leaves in the caches and the predictor."
        )
    return sentences if found.has_lines else [*sentences, NO_LINES]
