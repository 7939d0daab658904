"""A finished sweep as CSV tables and a manifest."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from functools import cache, cached_property, lru_cache, partial
from itertools import starmap
from operator import itemgetter
from typing import Any

from opgain_analysis.checksum import checksum
from opgain_analysis.tables import FORMAT, to_cell

from opgain.base.keys import Key, Value
from opgain.base.version import VERSION
from opgain.experiment.derived import derive
from opgain.experiment.names import named
from opgain.model.columns import CHECKS, DESIGN, ENERGY, LABELS, MEASURES, STATUS
from opgain.model.results import OK
from opgain.model.rewriting import REWRITE
from opgain.runner.measure import SweepRunner
from opgain.runner.output import profiles
from opgain.runner.output.energy_columns import energy_cells
from opgain.runner.output.further import Further
from opgain.runner.output.rows import RegionRow, Row
from opgain.runner.output.synthesis_columns import SynthesisColumns
from opgain.runner.output.written import Written, compressed, further_table, guarded, line_of
from opgain.runner.packing import Cells, value_at

TABLES = (
    "results",
    "regions",
    "profiles",
    "operations",
    "skipped",
    "further",
    "rewrites",
    *profiles.COLUMNS,
)
_Lines = Iterator[Sequence[object]]


class Tables:
    def __init__(self, measurement: SweepRunner, rows: list[Row]) -> None:
        self._measurement = measurement
        self._experiment = experiment = measurement.experiment
        self._rows = rows
        self._parameters: dict[str, Key] = {}
        for name in experiment.values("workload"):
            for key in experiment.workloads[str(name)].parameters:
                if key is not REWRITE or key.name in experiment.columns:
                    self._parameters.setdefault(key.name, key)
        self._machine_keys = measurement.planner.keys
        self._places = {name: at for at, name in enumerate(["machine", *self._machine_keys])}
        layouts = {region.counter_names for row in rows for region in row.regions}
        self._counters = sorted({name for layout in layouts for name in layout})
        self._synthesis = SynthesisColumns(rows, measurement.planner.on_fpga)
        self._energy = ENERGY if measurement.planner.measures_energy else {}
        self._design_names = {
            name: self._as_in_results(values) for name, values in experiment.names.items()
        }
        self._arrangers = {layout: self._arranger(layout) for layout in layouts}

    @cached_property
    def names(self) -> list[str]:
        """The tables that an output folder gets."""
        profiled = ["profiles", "operations"] if self._experiment.profile else []
        details = {name for _, region in self._each_region() for name in region.details or ()}
        profiled += [name for name in profiles.COLUMNS if name in details]
        optional = {
            "skipped": bool(self._measurement.skipped),
            "rewrites": any(row.rewriting for row in self._rows),
        }
        return ["results", "regions", *profiled, *(name for name in optional if optional[name])]

    def written(self) -> Written:
        rows = {
            "regions": self._regions(),
            "profiles": self._profiles(),
            "operations": self._operations(),
            "skipped": self._skipped(),
            "rewrites": self._rewrites(),
            **{name: self._details(name) for name in profiles.COLUMNS},
        }
        tables = {name: compressed(map(line_of, lines)) for name, lines in rows.items()}
        tables |= {"results": compressed(self._results()), "further": further_table(Further())}
        files = [(row.slot.number, *file) for row in self._rows for file in row.files]
        return Written(self.names, tables, files)

    def column(self, name: str) -> list[Value | None]:
        """The values of `workload`, `machine`, a parameter or a machine key, row by row."""
        if name == "workload":
            return [row.workload for row in self._rows]
        if name in self._places:
            index = self._places[name]
            return [value_at(row.hardware, index) for row in self._rows]
        return [row.params.get(name) for row in self._rows]

    def empty_derived_columns(self) -> list[str]:
        finished = [row for row in self._rows if row.regions]
        return [
            column.name
            for column in self._experiment.derived
            if finished and all(self._derived(row)[column.name] is None for row in finished)
        ]

    def manifest(self) -> dict[str, Any]:
        experiment, measurement = self._experiment, self._measurement
        keys = {**LABELS, **self._parameters, **self._machine_keys, **STATUS, **MEASURES, **CHECKS}
        derived = {column.name: column.arithmetic.text for column in experiment.derived}
        keys |= DESIGN | self._synthesis.keys | self._energy
        keys |= {name: Key(name, "number", None, text) for name, text in derived.items()}
        return {
            "format": FORMAT,
            "opgain": VERSION,
            "compiler": measurement.maker.compilers,
            "backend": {"name": measurement.backend.name, "identity": measurement.identity},
            "experiment": {
                "name": experiment.name,
                "title": experiment.title,
                "description": experiment.description,
                "file": experiment.file.name if experiment.file else None,
                "folder": experiment.file.resolve().parent.name if experiment.file else None,
                "definition": list(experiment.grids),
            },
            "axes": [
                name
                for name in experiment.columns
                if name != "seed" and experiment.sweeps(name) and len(set(self.column(name))) > 1
            ],
            "baseline": self._as_in_results(experiment.baseline),
            "seeds": [seed for seed in dict.fromkeys(self.column("seed")) if seed is not None],
            "plots": [{**asdict(plot), "facets": list(plot.facets)} for plot in experiment.plots],
            "names": self._design_names,
            "shapes": self._shapes(),
            "parameters": list(self._parameters),
            "machine_keys": list(self._machine_keys),
            "derived": derived,
            "counters": self._counters,
            "columns": {name: _described(key) for name, key in keys.items()},
            "programs": {row.program[:16]: row.program for row in self._rows if row.program},
            "plugins": {
                name: hashlib.sha256(library).hexdigest()
                for name, library in sorted(measurement.maker.libraries.items())
            },
            "tables": self.names,
            "runs": len(self._rows),
            "failed": sum(row.status != OK for row in self._rows),
            "skipped": len(measurement.skipped),
            "defaults": self._defaults(),
            **({"followed": followed} if (followed := self._followed()) else {}),
            "checksums": self._checksums(),
        }

    def _as_in_results(self, values: Mapping[str, Value]) -> dict[str, Value]:
        """A machine's file goes by the machine's name."""
        name = self._measurement.planner.machine_name
        return {key: name(str(one)) if key == "machine" else one for key, one in values.items()}

    def _shapes(self) -> dict[str, Any]:
        shapes = {name: asdict(shape) for name, shape in self._experiment.shapes.items()}
        for shape in shapes.values():
            for column, values in shape["rows"].items():
                values[:] = [self._as_in_results({column: one})[column] for one in values]
        return shapes

    def _named_design(self, row: Row) -> tuple[object, ...]:
        design = _design(row)
        if design[0] is None or not self._design_names:
            return design
        cell = partial(self._cell, row, {**row.params, "workload": row.workload})
        return named(self._design_names, cell, str(design[0])), *design[1:]

    def _defaults(self) -> dict[str, dict[str, Value | None]]:
        """By machine, what each column that the experiment sets would otherwise hold."""
        columns = self._experiment.columns
        parameters = {name: key.default for name, key in self._parameters.items()}
        return {
            machine: {name: own for name, own in (parameters | keys).items() if name in columns}
            for machine, keys in self._measurement.planner.machines.items()
        }

    def _followed(self) -> dict[str, list[int]]:
        """For a clock or latency that only some grids set, the runs whose design decided it."""
        runs = {
            name: [row.slot.number for row in self._rows if name in row.followed_keys]
            for name in self._experiment.columns
        }
        return {name: numbers for name, numbers in runs.items() if numbers}

    def _checksums(self) -> dict[str, float]:
        """Of the columns that a report rests on. The others follow from these."""
        known = {*self._parameters, *self._places}
        names = ["workload", "machine", *(n for n in self._experiment.columns if n in known)]
        sums = {name: checksum(self.column(name)) for name in dict.fromkeys(names)}
        sums["verified"] = checksum(row.verified for row in self._rows)
        sums["flags"] = checksum(" ".join(row.flags) for row in self._rows)
        designs = list(map(self._named_design, self._rows))
        for index, name in enumerate(DESIGN):
            sums[name] = checksum(map(itemgetter(index), designs))
        sums["cycles"] = checksum(
            row.regions[0].cycles if row.regions else None for row in self._rows
        )
        for name in {"bus.transfer_cycles", "bus.wait_cycles"}.intersection(self._counters):
            sums[name] = checksum(_count(row, name) for row in self._rows)
        energies = list(map(energy_cells, self._rows)) if self._energy else []
        for name in self._energy:
            if "nanojoules" in name:
                sums[name] = checksum(cells[name] for cells in energies)
        derived = [self._derived(row) for row in self._rows] if self._experiment.derived else []
        for column in self._experiment.derived:
            sums[column.name] = checksum(values[column.name] for values in derived)
        return dict(sorted(sums.items()))

    def _arranger(self, layout: tuple[str, ...]) -> Callable[[tuple[object, ...]], Any]:
        """Puts a region's counts, followed by a None, into the order of the columns."""
        places = [layout.index(name) if name in layout else -1 for name in self._counters]
        return itemgetter(*places) if len(places) > 1 else lambda row: [row[i] for i in places]

    def _counts(self, region: RegionRow) -> Iterable[object]:
        counts: Iterable[object] = self._arrangers[region.counter_names]((*region.counts, None))
        return counts

    def _results(self) -> Iterator[str]:
        headings = guarded(
            [
                *LABELS,
                *self._parameters,
                *self._machine_keys,
                *STATUS,
                *MEASURES,
                *CHECKS,
                *DESIGN,
                *self._synthesis.keys,
                *self._energy,
                *(column.name for column in self._experiment.derived),
                *self._counters,
            ]
        )
        yield line_of(headings)
        backend, text_cell = self._measurement.backend.name, cache(to_cell)

        @lru_cache(4096)
        def keys(number: int, piece: Cells) -> str:
            return _leading(guarded(piece if number else piece[1:]))

        for row in self._rows:
            labels = row.slot.number, text_cell(row.workload), text_cell(row.hardware[0][0])
            params = guarded(map(row.params.get, self._parameters))
            figures = (
                text_cell(row.status),
                *(_measures(row) if row.regions else [None] * len(MEASURES)),
                to_cell(row.verified),
                " ".join(row.flags),
                row.exit_code,
                row.program[:16],
                *guarded(self._named_design(row)),
                *self._synthesis.cells(row).values(),
                *(guarded(energy_cells(row).values()) if self._energy else ()),
                *self._derived(row).values(),
                *(self._counts(row.regions[0]) if row.regions else [None] * len(self._counters)),
            )
            machine = "".join(starmap(keys, enumerate(row.hardware)))
            yield _leading((*labels, backend, *params)) + machine + line_of(figures)

    def _derived(self, row: Row) -> dict[str, float | None]:
        derived = self._experiment.derived
        if not (derived and row.regions):
            return dict.fromkeys(column.name for column in derived)
        region = row.regions[0]
        figures: dict[str, Any] = {
            **row.params,
            **self._synthesis.cells(row),
            **(energy_cells(row) if self._energy else {}),
            **region.counters,
            **dict(zip((*MEASURES, *DESIGN), (*_measures(row), *_design(row)), strict=True)),
        }
        return derive(derived, partial(self._cell, row, figures))

    def _cell(self, row: Row, figures: Mapping[str, Value | None], name: str) -> Value | None:
        place = self._places.get(name)
        return figures.get(name) if place is None else value_at(row.hardware, place)

    def _each_region(self) -> Iterator[tuple[int, RegionRow]]:
        return ((row.slot.number, region) for row in self._rows for region in row.regions)

    def _regions(self) -> _Lines:
        yield guarded(["run", "region", "entries", "cycles", "instructions", *self._counters])
        for run, region in self._each_region():
            totals = (region.entries, region.cycles, region.instructions)
            yield run, region.number, *totals, *self._counts(region)

    def _profiles(self) -> _Lines:
        figures = "cycles", "instructions", "calls", "cycles_with_callees"
        yield "run", "region", "function", "activity", *figures
        for run, region in self._each_region():
            for function in region.functions:
                yield run, region.number, *guarded(function)

    def _details(self, name: str) -> _Lines:
        yield "run", "region", *profiles.COLUMNS[name]
        for run, region in self._each_region():
            if region.details and name in region.details:
                for row in profiles.unpacked(region.details[name]):
                    yield run, region.number, *guarded(row)

    def _operations(self) -> _Lines:
        yield "run", "region", "operation", "count"
        for run, region in self._each_region():
            for operation in region.operations:
                yield run, region.number, *guarded(operation)

    def _skipped(self) -> _Lines:
        columns = self._experiment.columns
        yield guarded([*columns, "reason"])
        for choice, reason in self._measurement.skipped:
            yield guarded([*map(choice.get, columns), reason])

    def _rewrites(self) -> _Lines:
        yield "run", "function", "file", "line", "instruction", "verdict", "note"
        for row in self._rows:
            if report := row.rewriting:
                for place in report.places if report.extra_cycles is None else ():
                    yield row.slot.number, *guarded(astuple(place)), None
                for note in report.remarks():
                    yield row.slot.number, *[None] * 5, to_cell(note)


def _described(key: Key) -> dict[str, object]:
    """With what it takes to tell whether two values of an axis are neighbours."""
    legal: dict[str, object] = {"power_of_two": True} if key.power_of_two else {}
    legal |= {"choices": list(key.choices)} if key.kind == "choice" else {}
    return {"kind": key.kind, "meaning": key.meaning, **legal}


def _leading(cells: Iterable[object]) -> str:
    """A part of a line that further cells will follow."""
    return line_of((*cells, None))[:-1]


def _count(row: Row, counter: str) -> int | None:
    names = row.regions[0].counter_names if row.regions else ()
    return row.regions[0].counts[names.index(counter)] if counter in names else None


def _design(row: Row) -> tuple[object, ...]:
    """In the order of DESIGN."""
    design = row.design
    if design is None or not row.regions:
        return (None,) * len(DESIGN)
    return design.name, design.kind, design.gates, design.gates_source, row.code_bytes


def _measures(row: Row) -> tuple[object, ...]:
    """In the order of MEASURES."""
    region, baseline = row.regions[0], row.baseline
    return (
        region.cycles,
        region.instructions,
        region.instructions / region.cycles if region.cycles else None,
        row.microseconds,
        row.speedup,
        baseline.slot.number if baseline else None,
        baseline.regions[0].cycles if baseline else None,
        row.total_instructions,
        round(row.host_seconds, 6),
    )
