"""Measures `opgain reproduce` from empty caches, and then again. Each figure is the median round's.

The repeat goes into a new folder, so it has nothing but the store to draw on.

python bench/studies.py [--rounds 1]
"""

import argparse
import os
import statistics
import tempfile

from runner import measure


def first_and_repeat() -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPGAIN_CACHE"] = f"{folder}/store"
        os.environ["XDG_CACHE_HOME"] = f"{folder}/home"
        first, repeat = (measure("reproduce", "-o", f"{folder}/{name}") for name in "ab")
    share = 100 * repeat.wall / first.wall
    return first.wall, first.cpu, first.largest, repeat.wall, repeat.cpu, share


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=1)
    rounds = [first_and_repeat() for _ in range(parser.parse_args().rounds)]
    medians = (f"{statistics.median(column):.0f}" for column in zip(*rounds, strict=True))
    print("| Command | Wall s | CPU s | Largest MB | Repeat s | Repeat CPU s | Repeat, % |")
    print("|---|---|---|---|---|---|---|")
    print(f"| `opgain reproduce` | {' | '.join(medians)} |")


if __name__ == "__main__":
    main()
