"""Turns what a user wrote into axes: results' column names, each with its checked values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from opgain.base.errors import InputError
from opgain.base.keys import Key, Value, find_key
from opgain.base.textfile import flatten
from opgain.base.wording import find_name, shown
from opgain.experiment.catalogue import SuiteWorkload, advice_on_suite, benchmarks, find_workload
from opgain.model.accel import parts_of
from opgain.model.machine import find_machine, find_machine_key
from opgain.model.workload import Workload
from opgain.plugins import PluginSet

Axes = dict[str, tuple[Value, ...]]
"""`workload`, `machine`, parameters and machine keys. Only the last have a dot in their name."""

POINT_LIMIT = 1_000_000
_SEED_COUNT = Key("seeds", "integer", 1, "How often each point is repeated", 1, POINT_LIMIT)


@dataclass
class AxisReader:
    keys: Mapping[str, Key]
    folder: Path = Path()
    """Where relative paths start."""
    workloads: dict[str, Workload] = field(default_factory=dict)
    """Those that can be named, besides the suite. Grows as workloads are read."""
    plugins: PluginSet | None = None
    """Their `[suite]` tables give the benchmarks further values of `accel`."""

    def workload(self, given: object) -> Axes:
        def find(word: object) -> str:
            name, self.workloads[name] = find_workload(
                word, self.workloads, self.folder, self.plugins
            )
            return name

        return {} if given is None else {"workload": _values("workload", given, find)}

    def machine(self, given: object) -> Axes:
        find = partial(find_machine, folder=self.folder)
        return {} if given is None else {"machine": _values("machine", given, find)}

    def settings(self, table: object) -> Axes:
        axes: Axes = {}
        for word, given in flatten(_table("set", table)).items():
            if word in self.parameters():
                raise InputError(f"{word} is a workload parameter; give it with -p or in [params].")
            key = find_machine_key(word, self.keys)
            _add(axes, key.name, _values(key.name, given, partial(key.parse, folder=self.folder)))
        return axes

    def params(self, table: object) -> Axes:
        """Call this once the workloads are read, since they say which parameters there are."""
        known = self.parameters()
        axes: Axes = {}
        for word, given in flatten(_table("params", table)).items():
            if word in self.keys:
                raise InputError(f"{word} is a machine key; give it with -s or in [set].")
            name = find_key(word, {name: keys[0] for name, keys in known.items()}, "parameter").name
            _add(axes, name, _values(name, given, partial(self._parse_for_any, known[name])))
        return axes

    def seeds(self, given: object) -> Axes:
        """A count means the seeds from 1 up to it."""
        if given is None:
            return {}
        if not isinstance(given, list | tuple | range):
            given = range(1, int(_SEED_COUNT.parse(given)) + 1)
        return self.params({"seed": given})

    def point(self, table: object, place: str) -> dict[str, Value]:
        """Single values for columns of any kind, such as a baseline's."""
        axes: Axes = {}
        flat = flatten(_table(place, table))
        for word in sorted(flat, key=lambda word: word.casefold() != "workload"):
            group, _, rest = word.partition(".")
            name = rest if rest and find_name(group, ("set", "params")) else word
            if find_name(name, ("workload",)):
                axis = self.workload(flat[word])
            elif find_name(name, ("machine",)):
                axis = self.machine(flat[word])
            else:
                axis = (self.settings if "." in name else self.params)({name: flat[word]})
            for column, values in axis.items():
                if len(values) > 1:
                    raise InputError(f"{place} takes one value for {column}, not a list.")
                _add(axes, column, values)
        return {column: values[0] for column, values in axes.items()}

    def parameters(self) -> dict[str, list[Key]]:
        """A benchmark admits the whole suite's parameters, and blanks those that it lacks."""
        workloads = list(self.workloads.values())
        if any(isinstance(workload, SuiteWorkload) for workload in workloads):
            workloads += benchmarks(self.plugins).values()
        known: dict[str, list[Key]] = {}
        for workload in workloads:
            for key in workload.parameters:
                if key not in known.setdefault(key.name, []):
                    known[key.name].append(key)
        return known

    def _parse_for_any(self, keys: list[Key], given: object) -> Value:
        refusals = []
        for key in keys:
            try:
                return key.parse(given, self.folder)
            except InputError as error:
                refusals.append(error)
        is_the_suites = keys[0].name == "accel" and keys[0].kind == "choice"
        for plugin in self.plugins.added if self.plugins and is_the_suites else ():
            is_offered = plugin.suite or plugin.name in keys[0].choices
            if not is_offered and find_name(plugin.name, parts_of(given)):
                raise InputError(f"{advice_on_suite(plugin.file, plugin.name)}.")
        raise refusals[0]


def _values(name: str, given: object, parse: Callable[[object], Value]) -> tuple[Value, ...]:
    if hasattr(given, "tolist"):  # a NumPy array, or a column of a DataFrame
        given = given.tolist()
    several = given if isinstance(given, list | tuple | range) else [given]
    if not several:
        raise InputError(f"{name} is an empty list; give it a value, or leave it out.")
    if several[POINT_LIMIT:]:
        raise InputError(f"{name} has more values than a sweep's limit of {POINT_LIMIT:,} points.")
    return tuple(dict.fromkeys(map(parse, several)))


def _table(place: str, table: object) -> Mapping[str, object]:
    if table is None or isinstance(table, Mapping):
        return table or {}
    raise InputError(f"{place} must be a table of keys and values, not {shown(table)}.")


def _add(axes: Axes, name: str, values: tuple[Value, ...]) -> None:
    if name in axes:
        raise InputError(f"{name} is given twice; keep one.")
    axes[name] = values
