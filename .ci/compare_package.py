"""Fails unless the installed opgain carries every data file that its code can ask for."""

import re
import subprocess
import sys
from pathlib import Path

import opgain
from opgain.base.paths import data_path

checkout = Path(sys.argv[1])
installed = Path(opgain.__file__).parent
if installed.is_relative_to(checkout):
    sys.exit(f"opgain was imported from the checkout, at {installed}.")

folders = {
    folder
    for module in installed.rglob("*.py")
    for folder in re.findall(r'data_path\(\s*"([^"]+)"', module.read_text(encoding="utf-8"))
} - {"docs", "runs"}  # only `make reference` writes there
homes = {
    "opgain": installed,
    "analysis/opgain_analysis": installed.with_name("opgain_analysis"),
    **{
        f"runs/reference/{name}": data_path("runs", "reference", name)
        for name in ("gem5", "recorded-energy", "synthesis")
    },
    **{folder: data_path(folder) for folder in folders},
}
missing = [
    name
    for place, home in homes.items()
    for name in subprocess.check_output(["git", "ls-files", place], cwd=checkout, text=True).split()
    if not (home / Path(name).relative_to(place)).is_file()
]
if missing:
    sys.exit(f"The package lacks {', '.join(missing)}; see wheel.packages in pyproject.toml.")
