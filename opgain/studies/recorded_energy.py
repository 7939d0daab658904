"""The study `energy` as the gates gave it: `python -m opgain.studies.recorded_energy` renews it."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from opgain_analysis.sweep import SweepResults
from opgain_analysis.tables import MANIFEST

from opgain.base.errors import OpgainError, RunError
from opgain.base.paths import data_path
from opgain.experiment import Experiment
from opgain.model.energy_keys import MEASURE
from opgain.runner.energy.inputs import energy_inputs
from opgain.runner.sweep import run_sweep
from opgain.studies.conduct import shipped_experiment

KP, GHASH = EXPERIMENTS = ("energy-kp", "energy-ghash")
INPUTS = "inputs.json"
"""The hashes of the hardware and the method. Those of the programs are in `results.csv`."""
_KEPT = (MANIFEST, "results.csv", "further.csv")


def folder_of(name: str) -> Path:
    return data_path("runs", "reference", "recorded-energy", name)


def measuring(name: str) -> Experiment:
    return shipped_experiment(name).override(settings={MEASURE.name: True})


def inputs(name: str) -> dict[str, str]:
    return energy_inputs(measuring(name))


def recorded(name: str) -> SweepResults:
    return SweepResults.read(folder_of(name))


def record(name: str, jobs: int | None = None) -> None:
    """Refuses a run that failed, is flagged or lacks a share."""
    experiment, folder = measuring(name), folder_of(name)
    with TemporaryDirectory() as scratch:
        done = run_sweep(experiment, output=scratch, jobs=jobs, progress=True, report=False)
        faults = [*done.failures, *done.skipped, *done.warnings]
        faults += ["A run has no total."] * bool(done.table()["nanojoules"].isna().any())
        faults += ["A further run failed."] * bool(done.manifest.get("further", {}).get("failed"))
        if faults:
            raise RunError("\n  ".join([f"{name} cannot be recorded:", *faults]))
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for file in filter(Path.exists, (Path(scratch, kept) for kept in _KEPT)):
            shutil.copy(file, folder)
    (folder / INPUTS).write_text(json.dumps(inputs(name), indent=1) + "\n")


def main() -> None:
    try:
        for name in EXPERIMENTS:
            record(name)
    except OpgainError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
