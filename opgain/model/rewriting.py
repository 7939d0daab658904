"""What `rewrite` did to a program."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field

from opgain.base.keys import Key, Value
from opgain.model.accel import parts_of

REWRITE = Key(
    "rewrite",
    "flag",
    False,
    "Compile as the baseline, and put in the instructions that accel names where they fit",
)
PROVED, TESTED, REFUTED = "proved", "only tested", "refuted"


def is_rewritten(params: Mapping[str, object]) -> bool:
    return params.get(REWRITE.name) is True and bool(parts_of(params.get("accel")))


def resolved(given: Mapping[str, Value], accel: object) -> dict[str, Value | None]:
    """The parameter, if it is given. Without an `accel` it does not apply."""
    if REWRITE.name not in given:
        return {}
    return {REWRITE.name: given[REWRITE.name] if parts_of(accel) else None}


@dataclass(frozen=True)
class Place:
    """A use of an instruction. A refuted one was left out."""

    function: str
    file: str
    line: int | None
    instruction: str
    verdict: str

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Rewriting:
    places: tuple[Place, ...] = ()
    unmatchable: Mapping[str, str] = field(default_factory=dict)
    """For each instruction that was not looked for, why."""
    nearest_miss: str | None = None
    """A sentence, if nothing matched."""
    extra_cycles: int | None = None
    """How much slower the program came out, if it did. Its baseline then stands in for it."""

    @property
    def used(self) -> tuple[Place, ...]:
        return tuple(place for place in self.places if place.verdict != REFUTED)

    @property
    def summary(self) -> str:
        verdicts = Counter(place.verdict for place in self.used)
        counts = ", ".join(f"{verdicts[one]:,} {one}" for one in (PROVED, TESTED) if verdicts[one])
        places = f"{len(self.used):,} place{'s' * (len(self.used) != 1)}"
        if self.extra_cycles is not None:
            return (
                f"left as it was, since rewriting {places} made it "
                f"{self.extra_cycles:,} cycles slower"
            )
        return f"{places}: {counts}" if self.used else "nothing matched"

    def notes(self) -> Iterator[str]:
        for mnemonic, reason in self.unmatchable.items():
            yield f"{mnemonic} cannot be matched: {reason}"
        if self.nearest_miss:
            yield f"nearest miss: {self.nearest_miss}"

    def remarks(self) -> list[str]:
        """All that its places do not tell."""
        is_in_vain = self.extra_cycles is not None or not self.used
        return [*[self.summary] * is_in_vain, *self.notes()]

    def as_dict(self) -> dict[str, object]:
        return {"summary": self.summary, **asdict(self)}
