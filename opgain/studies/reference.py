"""The committed results in `runs/reference/`, which `make reference` refreshes."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from opgain_analysis.content import LONGEST_FINDING
from opgain_analysis.report import write_csv
from opgain_analysis.sweep import without_too_fast
from opgain_analysis.tables import FORMAT, MANIFEST, read_manifest

from opgain.base.errors import OpgainError, RunError
from opgain.base.paths import data_path
from opgain.studies import STUDIES
from opgain.studies.base import Question
from opgain.studies.claims import UNEXPLAINED
from opgain.studies.conduct import find_study
from opgain.studies.reproduce import Reproduction, run_studies

MEASURES = ["cycles", "instructions"]
_MANUAL_TABLES = (
    "crypto-gates",
    "tuned-sensitivity",
    "versus-ecc-break-even",
    "versus-ecc-designs",
    "versus-ecc-own-clocks",
    "versus-ecc-papers",
    "versus-genus2-break-even",
    "versus-genus2-designs",
)
"""The report's tables that the manual quotes, and that do not follow from the cycles alone."""
_README_IMAGES = {"bartolini-fig9": "ipc-sweep.png", "versus-ecc-bus": "versus.png"}


def compact(results: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    """An experiment's runs, with only what tells them apart and what must not drift."""
    seeds = ["seed"] if results["seed"].nunique() > 1 else []
    return results[[*axes, *seeds, *MEASURES]].convert_dtypes()


def _faults(done: Reproduction) -> Iterator[str]:
    yield from done.failures
    for name, runs in done.results.groupby("experiment"):
        if len(without_too_fast(runs)) < len(runs):
            yield f"{name}: has hardware that could not be built."
    for study, findings in done.findings.items():
        long = (text for text in findings if len(text) > LONGEST_FINDING)
        yield from (f"{study}: this finding is too long: {text}" for text in long)
    for _, claim in done.claims.iterrows():
        if pd.isna(claim["verdict"]) or UNEXPLAINED in claim["note"]:
            yield f"{claim['id']}: {claim['note']}"


def record(done: Reproduction, reference: Path) -> None:
    """Refuses a failed or too-fast run, a long finding, and a claim without value or cause."""
    if faults := list(_faults(done)):
        raise RunError("\n  ".join(["These results cannot be the reference:", *faults]))
    folder = done.report.parent
    manifest = read_manifest(folder)
    for study in manifest["studies"]:
        shutil.rmtree(reference / study, ignore_errors=True)
        (reference / study).mkdir(parents=True)
        for name in find_study(study).experiments:
            axes = read_manifest(folder / "experiments" / name)["axes"]
            rows = done.results[done.results["experiment"] == name]
            write_csv(compact(rows, axes), reference / study / f"{name}.csv")
    shutil.copy(folder / "claims.csv", reference)
    versions = {"format": FORMAT, "opgain": manifest["opgain"], "compiler": manifest["compiler"]}
    (reference / MANIFEST).write_text(json.dumps(versions, indent=1) + "\n")


def main() -> None:
    try:
        folder = data_path("runs", "reproduce")
        done = run_studies(map(find_study, STUDIES), Question(), folder, progress=True)
        record(done, data_path("runs", "reference"))
    except OpgainError as error:
        sys.exit(str(error))
    tables = data_path("runs", "reference", "tables")
    tables.mkdir(exist_ok=True)
    for name in _MANUAL_TABLES:
        shutil.copy(done.report.parent / "tables" / f"{name}.csv", tables)
    images = data_path("docs", "images")
    images.mkdir(exist_ok=True)
    for figure, name in _README_IMAGES.items():
        shutil.copy(done.report.parent / "figures" / f"{figure}.png", images / name)
    print(
        *done.warnings, f"Recorded {len(done.results):,} runs of {len(STUDIES)} studies.", sep="\n"
    )


if __name__ == "__main__":
    main()
