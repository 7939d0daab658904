"""The frozen programs, and the measurements of them on gem5 that ship with opgain."""

import pandas as pd
from opgain_analysis.content import Chapter

from opgain.agreement.chapter import agreement_chapter
from opgain.agreement.comparison import Agreement, measure
from opgain.base.errors import InputError
from opgain.base.paths import data_path
from opgain.experiment import Experiment, load_experiment

_FOLDER = ("runs", "reference", "gem5")


def frozen_experiments() -> list[Experiment]:
    names = ("kp.toml", "kernels.toml", "memory.toml")
    return [load_experiment(data_path(*_FOLDER, name)) for name in names]


def compare_with_recorded(*, jobs: int | None = None, progress: bool = False) -> Agreement:
    """Needs no gem5: only the built-in simulator runs."""
    path = data_path(*_FOLDER, "gem5.csv")
    if not path.is_file():
        raise InputError(f"{path} is missing; install opgain again.")
    recorded = pd.read_csv(path, dtype={"program": str, "answer": str})
    builtin = measure(frozen_experiments(), "builtin", jobs, progress)
    return Agreement(builtin, recorded.convert_dtypes(), is_recorded=True)


def recorded_chapter(jobs: int | None = None) -> Chapter:
    return agreement_chapter(compare_with_recorded(jobs=jobs))
