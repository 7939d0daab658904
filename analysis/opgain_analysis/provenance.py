"""Where a folder's numbers came from, as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from opgain_analysis.idle_columns import settings_of
from opgain_analysis.wording import exact


@dataclass(frozen=True, eq=False)
class Provenance:
    summary: pd.DataFrame
    details: dict[str, pd.DataFrame] = field(default_factory=dict)


def _flatten(value: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flatten(inner, f"{prefix}.{key}" if prefix else str(key))
    elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        for number, item in enumerate(value, 1):
            yield from _flatten(item, f"{prefix}[{number}]")
    elif isinstance(value, list):
        yield prefix, ", ".join(map(exact, value))
    elif value is not None:
        yield prefix, exact(value)


def _pairs(value: object, columns: tuple[str, str]) -> pd.DataFrame:
    return pd.DataFrame(list(_flatten(value)), columns=list(columns))


def provenance(manifest: Mapping[str, Any], *results: pd.DataFrame) -> Provenance:
    """The columns of `results.csv` may be spread over several tables."""
    summary = {
        "opgain": manifest["opgain"],
        "Compiler": manifest["compiler"],
        "Back end": manifest["backend"]["name"],
        "Back end's identity": manifest["backend"]["identity"],
        "Experiment file": manifest.get("experiment", {}).get("file"),
        "Studies": manifest.get("studies"),
        "Asked for": manifest.get("question"),
        "Seeds": manifest.get("seeds"),
        "Runs": manifest["runs"],
        "Failed runs": manifest["failed"],
        "Impossible points": manifest["skipped"],
    }
    settings = settings_of(manifest)
    values = {n: part[n].dropna().unique() for n in settings for part in results if n in part}
    fixed = {name: seen[0] for name, seen in values.items() if len(seen) == 1}
    experiments = manifest.get("experiments", {})
    details = {
        "The experiment": _pairs(
            manifest.get("experiment", {}).get("definition"), ("Key", "Value")
        ),
        "Experiments": pd.DataFrame([{"name": name} | experiments[name] for name in experiments]),
        "Settings that all runs share": _pairs(fixed, ("Key", "Value")),
        "Programs": _pairs(manifest["programs"], ("Program", "SHA-256")),
        "Plug-ins": _pairs(manifest["plugins"], ("Plug-in", "SHA-256")),
    }
    return Provenance(
        _pairs(summary, ("What", "Value")),
        {heading: rows for heading, rows in details.items() if not rows.empty},
    )
