"""Finds which of a project's files make up one program, since its commands do not say."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple, TypeVar

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from opgain.base.errors import InputError
from opgain.base.wording import listed
from opgain.model.workload import Command, Project
from opgain.toolchain.main_function import definitions, text_of

_NAMES_SHOWN = 12
_Result = TypeVar("_Result")


class _Symbols(NamedTuple):
    strong: frozenset[str] = frozenset()
    weak: frozenset[str] = frozenset()
    needed: frozenset[str] = frozenset()


def narrowed(
    project: Project,
    own_objects: Sequence[bytes],
    compiled: Callable[[Command], bytes],
    preprocessed: Callable[[Command], str],
) -> Project:
    """With only the commands whose files are linked, beside the user's `own_objects`.

    The files of the program's own target are all linked. The others serve as a library does.
    """
    commands = project.commands
    own = [_symbols(data) for data in own_objects]
    has_main = _for_each(commands, lambda one: _has_main(one, preprocessed))
    mains = [one for one in commands if has_main[one]]
    chooser = _Chooser(project, compiled)
    roots: list[Command] = []

    def spare() -> list[Command]:
        programs = {one.target for one in mains if one.target}
        others = (one for one in commands if one not in mains and one not in roots)
        return [one for one in others if one.is_named or one.target not in programs]

    if not any("main" in one.strong for one in own):
        if not project.names and len({one.file for one in mains}) > 1:
            chooser.own_files(mains)  # refuses before anything is compiled
        # A macro or a header may hide a main from the text.
        mains += chooser.definers(spare(), "main")
        roots += chooser.own_files(mains)
    linked = chooser.with_needed(roots, own, spare())
    kept = tuple(one for one in commands if one in linked)
    return replace(project, commands=kept, is_narrowed=True)


def _has_main(command: Command, preprocessed: Callable[[Command], str]) -> bool:
    found = list(definitions(text_of(command.file), command.file.suffix))
    if not found or () in found:
        return bool(found)
    try:
        return any(True for _ in definitions(preprocessed(command), command.file.suffix))
    except InputError:
        return True


def _for_each(
    commands: Iterable[Command], work: Callable[[Command], _Result]
) -> dict[Command, _Result]:
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        tasks = {one: pool.submit(work, one) for one in commands}
        return {one: task.result() for one, task in tasks.items()}
    finally:
        pool.shutdown(cancel_futures=True)


class _Chooser:
    def __init__(self, project: Project, compiled: Callable[[Command], bytes]) -> None:
        self._project, self._compiled = project, compiled
        self._objects: dict[Command, bytes] = {}
        self._symbols: dict[Command, _Symbols] = {}
        self._failures: dict[Command, InputError] = {}

    def definers(self, commands: Sequence[Command], symbol: str) -> list[Command]:
        self._compile(commands)
        return [one for one in commands if symbol in self._symbols[one].strong]

    def own_files(self, mains: Sequence[Command]) -> list[Command]:
        """Where no target is known, a project with one `main` is one program."""
        project = self._project
        if not mains:
            raise next(iter(self._failures.values()), None) or InputError(
                f"{project.file} has no file with a main; name your own source beside it, "
                f"as in main.c {project.file.name}."
            )
        candidates = [one for one in mains if one.is_named] or mains
        if len({one.file for one in candidates}) > 1:
            raise self._choose_one("has several programs", candidates)
        main = self._only(candidates, "main")
        is_alone = len({one.file for one in mains}) == 1
        builds = defaultdict(list)
        for one in project.commands:
            if one.target == main.target and (main.target or is_alone) and one not in mains:
                builds[one.file].append(one)
        return [main, *(self._only(some, "") for some in builds.values())]

    def with_needed(
        self, roots: Sequence[Command], own: Sequence[_Symbols], spare: Sequence[Command]
    ) -> set[Command]:
        self._compile(roots)
        if failed := next((one for one in roots if one in self._failures), None):
            without = self._word(f"-{failed.file.name}")
            advice = f"; if it is only for the host, leave it out with {without}"
            raise InputError(
                f"{str(self._failures[failed]).rstrip('.')}{advice * (failed != roots[0])}."
            )
        self._compile(spare)
        linked = set(roots)
        tables = [*own, *(self._symbols[one] for one in roots)]
        defined = {name for table in tables for name in (*table.strong, *table.weak)}
        offers = defaultdict(list)
        for one in spare:
            table = self._symbols[one]
            for name in () if "main" in table.strong else (*table.strong, *table.weak):
                offers[name].append(one)
        missing: set[str] = set()
        for table in tables:  # which grows meanwhile
            for name in sorted(table.needed | table.weak):
                strong = [one for one in offers.get(name, ()) if name in self._symbols[one].strong]
                if name in table.weak:
                    # Only the user can tell whether the project links a replacement.
                    choices = [one for one in strong if one.is_named]
                    choices *= not any(name in one.strong for one in tables)
                else:
                    choices = [] if name in defined else strong or offers.get(name, [])[:1]
                    missing |= {name} - defined - offers.keys()
                if choices:
                    linked.add(taken := self._only(choices, name))
                    tables.append(self._symbols[taken])
                    defined |= tables[-1].strong | tables[-1].weak
        self._refuse_doubtful_replacements(tables, offers)
        self._refuse_failed_definers(spare, missing)
        return linked

    def _refuse_doubtful_replacements(
        self, linked: Sequence[_Symbols], offers: Mapping[str, Sequence[Command]]
    ) -> None:
        weak = {name for table in linked for name in table.weak}
        for name in sorted(weak.difference(*(table.strong for table in linked))):
            for one in offers.get(name, ()):
                if name in self._symbols[one].strong:
                    raise InputError(
                        f"{one.file} would replace the program's weak {name}; link it with "
                        f"{self._word(one.file.name)}, or leave it out with "
                        f"{self._word(f'-{one.file.name}')}."
                    )

    def _refuse_failed_definers(self, spare: Sequence[Command], missing: set[str]) -> None:
        for one in (one for one in spare if one in self._failures):
            text = text_of(one.file)
            for name in sorted(missing):
                if any(True for _ in definitions(text, one.file.suffix, name)):
                    raise InputError(
                        f"{str(self._failures[one]).rstrip('.')}; the program needs its {name}."
                    )

    def _only(self, commands: Sequence[Command], symbol: str) -> Command:
        """Two builds of a file are one if they give the same object."""
        first, *others = commands = [one for one in commands if one.is_named] or commands
        if not others:
            return first
        self._compile(commands)
        if len({self._objects.get(one) for one in commands}) == 1:
            return first
        if len({one.file for one in commands}) == 1:
            raise self._choose_one(f"builds {first.file.name} in several ways", commands)
        raise self._choose_one(f"has several files that define {symbol}", commands)

    def _choose_one(self, trouble: str, commands: Sequence[Command]) -> InputError:
        kinds = (
            [one.target for one in commands],
            [one.file.name for one in commands],
            [f"{one.file.parent.name}/{one.file.name}" for one in commands],
            [one.output for one in commands],
        )
        names = next((some for some in kinds if all(some) and len(set(some)) == len(some)), None)
        if names is None and len({one.file for one in commands}) == 1:
            return InputError(
                f"{self._project.file} {trouble}, all to one object file; clean the build, "
                "and record only one of them."
            )
        names = sorted(set(names or (str(one.file) for one in commands)))
        more = [f"{len(names) - _NAMES_SHOWN} more"] * (len(names) > _NAMES_SHOWN)
        return InputError(
            f"{self._project.file} {trouble}; name {listed([*names[:_NAMES_SHOWN], *more])}, "
            f"as in {self._word(names[0], commands)}."
        )

    def _word(self, name: str, rivals: Sequence[Command] = ()) -> str:
        """A name that matched all the rivals gives way."""
        kept = self._project.names
        if rivals and all(one.is_named for one in rivals):
            kept = tuple(one for one in kept if one.startswith("-"))
        return f"{self._project.file.name}:{','.join((*kept, name))}"

    def _compile(self, commands: Iterable[Command]) -> None:
        def attempt(command: Command) -> None:
            try:
                self._objects[command] = self._compiled(command)
            except InputError as error:
                self._failures[command] = error
            self._symbols[command] = _symbols(self._objects.get(command, b""))

        _for_each([one for one in commands if one not in self._symbols], attempt)


def _symbols(data: bytes) -> _Symbols:
    try:
        table = ELFFile(io.BytesIO(data)).get_section_by_name(".symtab")
        if not isinstance(table, SymbolTableSection):
            return _Symbols()
        # The local symbols come first.
        symbols = [table.get_symbol(at) for at in range(table["sh_info"], table.num_symbols())]
    except ELFError:
        return _Symbols()
    strong, weak, needed = set[str](), set[str](), set[str]()
    for one in symbols:
        is_weak = one["st_info"]["bind"] != "STB_GLOBAL" or one["st_shndx"] == "SHN_COMMON"
        if one["st_shndx"] != "SHN_UNDEF":
            (weak if is_weak else strong).add(one.name)
        elif not is_weak:
            needed.add(one.name)
    return _Symbols(frozenset(strong), frozenset(weak), frozenset(needed))
