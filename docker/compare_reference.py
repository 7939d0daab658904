"""Compares what `opgain reproduce` wrote with the committed results: REFERENCE OUTPUT."""

import csv
import sys
from collections.abc import Iterator
from pathlib import Path


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def pairs(reference: Path, output: Path) -> Iterator[tuple[Path, Path]]:
    yield reference / "claims.csv", output / "claims.csv"
    for table in sorted(reference.glob("*/*.csv")):
        if table.parent.name == "tables":
            yield table, output / "tables" / table.name
        elif table.parent.name != "gem5":  # measurements of gem5, which are input here
            yield table, output / "experiments" / table.stem / "results.csv"


def is_same(committed: str, produced: str | None) -> bool:
    """Exactly, but for how a value is spelt: 2 and 2.0, true and True."""
    try:
        return float(committed) == float(produced or "")
    except ValueError:
        return produced is not None and committed.lower() == produced.lower()


def difference(committed: Path, produced: Path) -> str | None:
    if not produced.exists():
        return "was not produced"
    expected, found = rows_of(committed), rows_of(produced)
    if len(expected) != len(found):
        return f"has {len(expected)} rows, but {len(found)} were produced"
    for line, (wanted, row) in enumerate(zip(expected, found, strict=True), 2):
        for column, value in wanted.items():
            if not is_same(value, row.get(column)):
                return f"has {column} = {value} in line {line}, but {row.get(column)} was produced"
    return None


def main(reference: Path, output: Path) -> int:
    faults = {table: difference(table, produced) for table, produced in pairs(reference, output)}
    for table, fault in faults.items():
        if fault:
            print(table, fault)
    same = [table for table, fault in faults.items() if not fault]
    rows = sum(len(rows_of(table)) for table in same)
    print(f"{len(same)} of {len(faults)} committed tables are the same, with {rows} rows.")
    return int(len(same) < len(faults))


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
