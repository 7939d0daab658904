"""What the shell offers for a half-typed word."""

from collections.abc import Iterable

from opgain.backends import BACKENDS
from opgain.base.keys import Key


def backends() -> list[str]:
    return list(BACKENDS)


def workloads() -> list[str]:
    from opgain.experiment.catalogue import benchmarks

    return list(benchmarks())


def machines() -> list[str]:
    from opgain.model.machine import shipped_machines

    return list(shipped_machines())


def settings(incomplete: str) -> list[str]:
    from opgain.model.machine import machine_keys
    from opgain.plugins import load_plugins

    return _assignments(machine_keys(load_plugins().keys()).values(), incomplete)


def params(incomplete: str) -> list[str]:
    from opgain.experiment.catalogue import benchmarks

    keys = [key for workload in benchmarks().values() for key in workload.parameters]
    return _assignments(keys, incomplete)


def _assignments(keys: Iterable[Key], incomplete: str) -> list[str]:
    """Names until the = is typed, then values."""
    if "=" not in incomplete:
        return sorted({f"{key.name}=" for key in keys})
    return sorted(
        {
            f"{key.name}={value}"
            for key in keys
            for value in (("true", "false") if key.kind == "flag" else key.choices)
        }
    )
