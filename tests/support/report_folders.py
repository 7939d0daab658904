"""Output folders with made-up figures, so that the analysis is tested without a simulator."""

import csv
import itertools
import json

from opgain_analysis.tables import to_cell


def grid(**axes):
    """Every combination. A double underscore in a name stands for a dot."""
    names = [name.replace("__", ".") for name in axes]
    return [dict(zip(names, values, strict=True)) for values in itertools.product(*axes.values())]


def write_sweep(folder, points, cycles, baseline=None, plots=(), title="", skipped=(), facts=None):
    """`cycles(point)` gives a run's cycles, or its failure as text.

    A point may hold `flags`, and `facts(point)` gives further columns, such as `gates`.
    """
    baseline = baseline or {}
    defaults = {"workload": "kp", "machine": "xscale", "seed": 1, "core.mhz": 100, "flags": ""}
    points = [defaults | point for point in points]
    names = list(dict.fromkeys(name for point in points for name in point))
    axes = [
        name
        for name in names
        if name not in ("seed", "flags") and len({point.get(name) for point in points}) > 1
    ]

    def place(point):
        return tuple(point.get(name) for name in (*axes, "seed"))

    numbers = {place(point): number for number, point in enumerate(points, 1)}
    rows = []
    for number, point in enumerate(points, 1):
        row, count = {"run": number, **point}, cycles(point)
        if isinstance(count, str):
            rows.append(row | {"status": count})
            continue
        row |= {"status": "ok", "cycles": count, "instructions": 1000, "ipc": 1000 / count}
        row |= {"microseconds": count / point["core.mhz"], "verified": not point["flags"] or None}
        other = numbers.get(place(point | baseline)) or numbers.get(place(_plain(point) | baseline))
        if baseline and other and not isinstance(cycles(points[other - 1]), str):
            row |= {
                "baseline_run": other,
                "speedup": _time(cycles, points[other - 1]) / _time(cycles, point),
            }
        row |= facts(point) if facts else {}
        rows.append(row)
    measures = ["cycles", "instructions", "ipc", "microseconds", "speedup", "baseline_run"]
    columns = ["run", *names, "status", *measures, "verified"]
    folder.mkdir(parents=True, exist_ok=True)
    _write(
        folder / "results.csv",
        list(dict.fromkeys([*columns, *(n for row in rows for n in row)])),
        rows,
    )
    if skipped:
        _write(folder / "skipped.csv", list(skipped[0]), skipped)
    texts = {name for row in rows for name, value in row.items() if isinstance(value, str)}
    manifest = {
        "format": 1,
        "opgain": "1.0.0",
        "compiler": "gcc 12",
        "backend": {"name": "builtin", "identity": "0"},
        "experiment": {"name": "made-up", "title": title, "description": "", "file": None},
        "axes": axes,
        "baseline": baseline,
        "seeds": list(dict.fromkeys(point["seed"] for point in points)),
        "plots": list(plots),
        "columns": {name: {"kind": "text"} for name in texts} | {"verified": {"kind": "flag"}},
        "programs": {},
        "plugins": {},
        "runs": len(rows),
        "failed": sum(row["status"] != "ok" for row in rows),
        "skipped": len(skipped),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def _time(cycles, point):
    return cycles(point) / point["core.mhz"]


def _plain(point):
    return {name: value for name, value in point.items() if not name.startswith("coprocessor.d")}


def _write(path, columns, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows({name: to_cell(value) for name, value in row.items()} for row in rows)
