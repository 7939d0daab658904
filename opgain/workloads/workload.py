"""A user's own program, from sources or ready ELF files, as a workload."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from opgain.base.errors import ImpossibleError, InputError
from opgain.base.keys import Key, Value
from opgain.base.wording import find_name, listed
from opgain.model import rewriting
from opgain.model.accel import parts_of
from opgain.model.job import Machine
from opgain.model.workload import OPT, Allowance, Launch, Params, Sources, Verdict
from opgain.plugins.model import constant_macro
from opgain.toolchain.flags import expanded
from opgain.workloads.check import Check
from opgain.workloads.parameters import filled, macros

SEED_MARK = "{seed}"

_PARAMETERS = (
    Key(
        "accel",
        "text",
        "none",
        "Which variant to build: the sources see the macro ACCEL_<VALUE>; a+b gives both",
        joins=True,
    ),
    OPT,
    Key("seed", "integer", 1, f"Replaces {SEED_MARK} in the arguments and input", 0, 2**63 - 1),
)


@dataclass(frozen=True)
class UserProgram:
    name: str
    code: Sources | Path | Mapping[str, Path]
    """A path is an ELF file, and a mapping has one for each value of `accel`."""
    args: tuple[str, ...] | None = None
    """None passes the seed, if one is asked for."""
    stdin: bytes = b""
    seeded_stdin: bool = False
    devices: tuple[str, ...] = ()
    checker: Check | None = field(default=None, repr=False)
    own_parameters: tuple[Key, ...] = ()
    stdin_is_text: bool = False
    """Whether `{name}` in it stands for a parameter. A file's bytes are left alone."""
    allowance: Allowance = field(default_factory=Allowance)

    summary = "Your own program; region 0 is what it marks, or else all of it"

    @property
    def parameters(self) -> tuple[Key, ...]:
        return (*_PARAMETERS, *[rewriting.REWRITE] * self._may_rewrite, *self.own_parameters)

    def resolve(self, given: Mapping[str, Value]) -> Params:
        own = {
            key.name: given.get(key.name, key.default) if self._can_receive(key.name) else None
            for key in self.own_parameters
        }
        rewrites = self._may_rewrite and given.get(rewriting.REWRITE.name)
        if rewrites and not isinstance(self.code, Sources):
            raise ImpossibleError(
                f"rewrite works on the compiler's assembly, and {self.name} is a ready ELF file; "
                "give its sources."
            )
        return {
            "accel": (accel := self._accel(given)),
            "opt": self._level(given),
            "seed": self._seed(given),
            **(rewriting.resolved(given, accel) if self._may_rewrite else {}),
            **own,
        }

    def launch(self, params: Params, machine: Machine) -> Launch:
        values = {"seed": params["seed"], **self._own_values(params)}
        default = () if params["seed"] is None or self.seeded_stdin else (SEED_MARK,)
        args = default if self.args is None else self.args
        return Launch(
            self._build(params, machine),
            filled(self.stdin.decode(), values).encode() if self.stdin_is_text else self.stdin,
            tuple(filled(word, values) for word in args),
            {name: {} for name in self.devices},
            self.allowance,
        )

    def check(self, params: Params, stdout: bytes) -> Verdict:
        seed = None if params["seed"] is None else int(params["seed"])
        return Verdict(None) if self.checker is None else self.checker.judge(seed, stdout, params)

    def activity(self, function: str) -> str:
        return "other"

    def operation_counts(self, calls: Mapping[str, int]) -> Mapping[str, int]:
        return {}

    @property
    def _may_rewrite(self) -> bool:
        """A program's own parameter may have the name."""
        return all(key.name != rewriting.REWRITE.name for key in self.own_parameters)

    def _own_values(self, params: Params) -> dict[str, Value]:
        names = (key.name for key in self.own_parameters)
        return {name: value for name in names if (value := params[name]) is not None}

    def _can_receive(self, name: str) -> bool:
        """A ready ELF file sees no macro."""
        texts = (*(self.args or ()), self.stdin.decode() if self.stdin_is_text else "")
        return isinstance(self.code, Sources) or any(
            filled(text, {name: ""}) != text for text in texts
        )

    def _accel(self, given: Mapping[str, Value]) -> str | None:
        if isinstance(self.code, Path):
            return None
        accel = str(given.get("accel", "none")).lower()
        if isinstance(self.code, Sources):
            if not re.fullmatch(r"[a-z0-9_+-]+", accel):
                raise InputError(f"accel becomes a macro, so {accel!r} must be letters and digits.")
            return accel
        if known := find_name(accel, self.code):
            return known
        raise ImpossibleError(
            f"The program {self.name} has no ELF for accel={accel}; choose {listed(self.code)}."
        )

    def _level(self, given: Mapping[str, Value]) -> Value | None:
        """The level that the compiler will really use, which cflags may have chosen.

        Blank if a project's files differ in it.
        """
        if not isinstance(self.code, Sources):
            return None
        last = tuple(expanded(self.code.cflags, self.code.folder))
        commands = self.code.project.commands if self.code.project else ()
        builds = [one.flags for one in commands] + [()] * bool(self.code.files or not commands)
        chosen, *others = {
            [flag[1:] for flag in ("-O2", *flags, *last) if flag.startswith("-O")][-1]
            for flags in builds
        }
        return given.get("opt", chosen if chosen in OPT.choices and not others else None)

    def _seed(self, given: Mapping[str, Value]) -> Value | None:
        """Blank where it cannot reach the program, so that equal runs do not pass for a sample."""
        if self.seeded_stdin or any(SEED_MARK in word for word in self.args or ()):
            return given.get("seed", 1)
        return given.get("seed") if self.args is None else None

    def _build(self, params: Params, machine: Machine) -> Sources | Path:
        if isinstance(self.code, Path):
            return self.code
        if not isinstance(self.code, Sources):
            return self.code[str(params["accel"])]
        named = parts_of(params["accel"])
        parts = () if self._may_rewrite and rewriting.is_rewritten(params) else named
        accel = (f"ACCEL_{name.upper().replace('-', '_')}" for name in parts or ("none",))
        constants = (
            "=".join(constant_macro(key, int(value)))
            for key, value in machine.items()
            if key.startswith("extension.")
        )
        level = () if params["opt"] is None else (f"-{params['opt']}",)
        return replace(
            self.code,
            defines=(*accel, *constants, *macros(self._own_values(params)), *self.code.defines),
            cflags=(*self.code.cflags, *level),
            accel=parts,
            rewrite=() if parts else named,
        )
