"""A device's machine keys."""

from dataclasses import dataclass
from pathlib import Path

from opgain.job import Machine


@dataclass(frozen=True)
class Settings:
    """Also reads a row of results, in which a whole number may have become a float."""

    device: str
    machine: Machine

    def key(self, name: str) -> str:
        return f"coprocessor.{self.device}.{name}"

    def text(self, name: str) -> str:
        return str(self.machine[self.key(name)])

    def flag(self, name: str) -> bool:
        return bool(self.machine[self.key(name)])

    def integer(self, name: str) -> int:
        return int(self.machine[self.key(name)])

    def optional(self, name: str) -> int | None:
        value = self.machine.get(self.key(name))
        return None if value is None else int(value)

    def path(self, name: str) -> Path | None:
        value = self.machine.get(self.key(name))
        return Path(str(value)) if value else None
