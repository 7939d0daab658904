"""What a program asked for and was refused, as advice and as flags."""

from collections.abc import Iterator

from opgain.base.paths import is_file
from opgain.base.wording import shown
from opgain.model.columns import MISSING_FILE, OUT_OF_HEAP
from opgain.model.job import Outcome
from opgain.model.workload import Allowance


def advice(outcome: Outcome, allowance: Allowance) -> str:
    """Sentences to follow the reason why a run failed."""
    text = ""
    if names := _undeclared(outcome, allowance) or outcome.missing_files:
        text += (
            f" It looked for {shown(names[0])}, but sees only the files that are declared: add "
            f'--file {names[0]}, or files = ["{names[0]}"] in its table.'
        )
    if outcome.heap_ran_out:
        text += (
            f" Its heap of {allowance.heap_bytes >> 20:,} MiB ran out; "
            "raise it with --heap (or heap)."
        )
    return text


def flags(outcome: Outcome, allowance: Allowance) -> Iterator[str]:
    """For a run that went on regardless, and so may not have done its work."""
    if _undeclared(outcome, allowance):
        yield MISSING_FILE
    if outcome.heap_ran_out:
        yield OUT_OF_HEAP


def _undeclared(outcome: Outcome, allowance: Allowance) -> tuple[str, ...]:
    """Those that the program would have found on the host."""
    return tuple(name for name in outcome.missing_files if is_file(allowance.folder / name))
