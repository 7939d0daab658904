"""Time and memory of `opgain schedule` on large formulas of several shapes."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

OPERATIONS = 9_990  # a file may have 10,000

Operands = Callable[[random.Random, int], tuple[int, int]]
SHAPES: dict[str, Operands] = {
    "independent": lambda chance, count: (0, 1),
    "chain": lambda chance, count: (count - 1, count - 2),
    "local": lambda chance, count: (count - 1 - chance.randrange(min(count, 8)), count - 2),
    "scattered": lambda chance, count: (chance.randrange(count), chance.randrange(count)),
}


def formula(operands: Operands, size: int) -> str:
    """Every value is an output, so that all of them stay alive."""
    chance = random.Random(1)
    names = [f"v{number}" for number in range(size + 2)]
    lines = ["format 1", "program large", "input v0, v1", f"output {', '.join(names[2:])}"]
    for count in range(2, size + 2):
        left, right = operands(chance, count)
        lines.append(f"v{count} = v{left} {chance.choice('*+')} v{right}")
    return "\n".join(lines)


def main() -> None:
    print(f"{OPERATIONS:,} operations\n{'shape':12} {'device':8} {'CPU s':>6} {'MB':>5}")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "large.formula")
        for name, operands in SHAPES.items():
            file.write_text(formula(operands, OPERATIONS))
            for device in ("hecc", "hybrid"):
                words = [sys.executable, "-m", "opgain", "schedule", str(file), "--device", device]
                child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
                _, status, usage = os.wait4(child.pid, 0)
                if status:
                    sys.exit(f"opgain schedule failed on the shape {name}.")
                seconds = usage.ru_utime + usage.ru_stime
                print(f"{name:12} {device:8} {seconds:6.1f} {usage.ru_maxrss / 1024:5.0f}")


if __name__ == "__main__":
    main()
