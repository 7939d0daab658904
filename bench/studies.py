"""Measures `opgain reproduce` from empty caches, beside release 1.0.0 if that is given.

python bench/studies.py [--release PATH] [--rounds 1]

PATH is the Python of an environment that has the release. The commands take turns, and each
figure is the best of the rounds.
"""

import argparse
import os
import tempfile

from runner import Cost, measure

RELEASED = ("bartolini", "versus", "tuned", "ernst", "sakiyama", "hybrid", "hecc")


def first_and_repeat(python: str | None, studies: tuple[str, ...]) -> tuple[Cost, Cost]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPGAIN_CACHE"] = f"{folder}/store"
        os.environ["XDG_CACHE_HOME"] = f"{folder}/home"
        os.chdir(folder)  # in a checkout, `python -m` would take its opgain
        first = measure("reproduce", *studies, python=python)
        repeat = measure("reproduce", *studies, python=python)
        os.chdir("/")
    return first, repeat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--release", type=os.path.abspath, metavar="PATH")
    parser.add_argument("--rounds", type=int, default=1)
    options = parser.parse_args()
    commands = {"All studies": (None, ()), "The seven released ones": (None, RELEASED)}
    if options.release:
        commands["Those in the release"] = (options.release, RELEASED)
    rounds = [
        {name: first_and_repeat(*command) for name, command in commands.items()}
        for _ in range(options.rounds)
    ]
    print("| `opgain reproduce` | Wall s | CPU s | MiB | Repeat s |\n|---|---|---|---|---|")
    for name in commands:
        figures = (
            (first.wall, first.cpu, first.mebibytes, repeat.wall)
            for first, repeat in (each[name] for each in rounds)
        )
        best = (f"{min(column):.0f}" for column in zip(*figures, strict=True))
        print(f"| {name} | {' | '.join(best)} |")


if __name__ == "__main__":
    main()
