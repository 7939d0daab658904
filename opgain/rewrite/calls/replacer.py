"""Decides which functions of a program to replace, and writes its new sources."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from opgain.base.errors import InputError
from opgain.model.rewriting import Place
from opgain.plugins.model import Instruction
from opgain.rewrite import misses
from opgain.rewrite.calls.bodies import with_bodies
from opgain.rewrite.calls.outline import Function, Outline
from opgain.rewrite.calls.probes import build_probes, candidates
from opgain.rewrite.calls.recipe import Recipe, Search
from opgain.rewrite.calls.summary import summarise
from opgain.rewrite.proof import Prover, Verdict
from opgain.rewrite.proof.image import Image
from opgain.rewrite.survey import assemblies
from opgain.targets import Target
from opgain.toolchain.cache import BuildCache, Compilation, digest

_PROBES_STEPS = 32
"""About what a probe runs by itself."""
_MISSES = {
    Verdict.REFUTED: (misses.REFUTED, "differs for rare operands"),
    Verdict.TESTED: (misses.REFUTED, "could not be proved equal to it"),
    None: (misses.NOT_CHEAPER, "would take too long"),
}


class _Fit(NamedTuple):
    """Instructions that give a function's results for the first samples."""

    recipe: Recipe
    verdict: Verdict | None
    """None if they are too slow to be worth a proof."""


class Replacer:
    """`identity` must change whenever the instructions, their `cycles` or the prover do."""

    def __init__(
        self,
        prover: Prover,
        instructions: Sequence[Instruction],
        cycles: Callable[[], Mapping[str, float]],
        identity: str,
    ) -> None:
        self.places: list[Place] = []
        self.misses: list[misses.Miss] = []
        self._prover, self._cycles = prover, cycles
        self._instructions = {one.mnemonic: one for one in instructions if not one.memory}
        self._key = digest(identity, _own_source())

    def replace(
        self, compilations: Sequence[Compilation], target: Target, store: BuildCache
    ) -> list[Compilation]:
        """A compilation stays as it is unless its source defines or declares such a function."""
        outlines = {
            index: Outline(text)
            for index, one in enumerate(compilations if self._instructions else ())
            if one.source.suffix == ".c" and (text := store.preprocessed(one))
        }
        own: dict[int, dict[str, Recipe]] = {}
        for index, outline in outlines.items():
            fits = self._kept(outline, compilations[index], target, store)
            own[index] = _proved(fits)
            for name, fit in fits.items():
                self._report(name, outline, fit)
        shared = {
            name: (outlines[index].definitions[name], recipe)
            for index, recipes in own.items()
            for name, recipe in recipes.items()
            if outlines[index].is_shared(name)
        }
        changed = list(compilations)
        for index, outline in outlines.items():
            one = compilations[index]
            recipes = own[index] | {
                name: recipe
                for name, (definition, recipe) in shared.items()
                if _is_declared_alike(outline, definition, one.flags)
            }
            if recipes:
                text = with_bodies(outline, recipes, self._instructions)
                name = f"{one.source.stem}.i"
                changed[index] = replace(
                    one,
                    source=store.generated({name: text.encode("latin-1")}) / name,
                    flags=(*one.flags, "-w"),
                    name=one.name or str(one.source),
                    shipped=False,
                )
        try:
            assemblies(store, [one for one in changed if one not in compilations])
        except InputError:  # as when an attribute forbids inlining
            for place in (one for one in self.places if one.verdict == Verdict.PROVED.value):
                self._miss(place, misses.REFUTED, "the compiler refuses the new body")
            self.places = [one for one in self.places if one.verdict != Verdict.PROVED.value]
            return list(compilations)
        return changed

    def _report(self, name: str, outline: Outline, fit: _Fit) -> None:
        path, line, _ = outline.place(outline.definitions[name].start)
        verdict = fit.verdict.value if fit.verdict else ""
        places = [
            Place(name, Path(path).name, line, one.mnemonic, verdict) for one in fit.recipe.calls
        ]
        # A header's function is in many files.
        if fit.verdict in (Verdict.PROVED, Verdict.REFUTED) and places[0] not in self.places:
            self.places += places
        if fit.verdict is not Verdict.PROVED:
            self._miss(places[0], *_MISSES[fit.verdict])

    def _miss(self, place: Place, rank: int, reason: str) -> None:
        fits = f"{place.instruction} fits the whole of {place.function} ({place.source})"
        self.misses.append(misses.Miss(rank, _PROBES_STEPS, f"{fits}, but {reason}"))

    def _kept(
        self, outline: Outline, compilation: Compilation, target: Target, store: BuildCache
    ) -> dict[str, _Fit]:
        if not (functions := candidates(outline)):
            return {}

        def search(scratch: Path) -> list[Path]:
            fits = {}
            if built := build_probes(outline, functions, compilation, target, store):
                free = [one for one in functions if one.name not in built[1]]
                fits = self._fits(outline, free, Image(built[0], self._prover.decoder))
            (scratch / "product").write_bytes(pickle.dumps(fits))
            return []

        key = digest(self._key, compilation.compiler.identity(), compilation.flags, outline.text)
        fits: dict[str, _Fit] = pickle.loads(store.product(key, search))
        return fits

    def _fits(
        self, outline: Outline, functions: Sequence[Function], image: Image
    ) -> dict[str, _Fit]:
        meanings = {name: self._prover.meaning(one) for name, one in self._instructions.items()}
        fits: dict[str, _Fit] = {}
        for function in functions:
            if not (summary := summarise(image, function)):
                continue
            search, proved = Search(summary, meanings), _proved(fits)
            if not (recipe := min(search.recipes(), key=self._cost, default=None)):
                continue
            # Where its callees are replaced, it must be better than it then is anyway.
            called = [proved[name] for name in outline.mentions[function.name] if name in proved]
            if called and self._cost(recipe) >= sum(map(self._cost, called)):
                continue
            verdict = None
            if self._cost(recipe) < summary.steps - _PROBES_STEPS:
                results = list(summary.outputs.values())
                verdict = self._prover.function(results, search.terms(recipe))
            elif summary.steps < 2 * _PROBES_STEPS:
                continue  # it is short enough to be matched as a block
            fits[function.name] = _Fit(recipe, verdict)
        return fits

    def _cost(self, recipe: Recipe) -> float:
        return sum(self._cycles()[call.mnemonic] for call in recipe.calls) + recipe.joins


def _proved(fits: Mapping[str, _Fit]) -> dict[str, Recipe]:
    return {name: fit.recipe for name, fit in fits.items() if fit.verdict is Verdict.PROVED}


def _is_declared_alike(outline: Outline, definition: Function, flags: Sequence[str]) -> bool:
    """Whether a call in this file surely reaches that definition in another."""
    name = definition.name
    declared = [one for one in outline.functions if one.name == name]
    if not declared or name in outline.definitions or not outline.is_shared(name):
        return False
    renamed = any(name in flag for flag in flags if flag.startswith(("-Wl", "--wrap", "--defsym")))
    shapes = [
        (one.returns == "void", [parameter.is_pointer for parameter in one.parameters or ()])
        for one in (definition, *declared)
    ]
    return not renamed and all(shape == shapes[0] for shape in shapes)


@cache
def _own_source() -> str:
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
