"""A value of `accel`: one name, or several joined by `+` for a design that has them all."""

from functools import lru_cache

from opgain.base.keys import JOINER

SOFTWARE = "none"


def parts_of(accel: object) -> tuple[str, ...]:
    """The names that it consists of. Software, and a workload that takes no `accel`, have none."""
    return _parts(accel) if isinstance(accel, str) else ()


@lru_cache(maxsize=256)
def _parts(accel: str) -> tuple[str, ...]:
    names = (part.strip() for part in accel.split(JOINER))
    return tuple(name for name in names if name and name != SOFTWARE)


def joined(parts: tuple[str, ...]) -> str:
    return JOINER.join(parts) or SOFTWARE
