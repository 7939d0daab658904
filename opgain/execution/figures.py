"""Drawn figures, kept in the store so that a repeat into another folder draws nothing."""

from base64 import b64decode, b64encode
from contextlib import suppress

from opgain.execution.store import Store


class StoredFigures:
    """The report's `Archive`. Its fingerprints cover the data, the code and the libraries."""

    def __init__(self) -> None:
        self._store = Store.default("figures")

    def get(self, mark: str) -> list[bytes] | None:
        return self._store.read(mark, lambda entry: list(map(b64decode, entry["images"])))

    def put(self, mark: str, images: list[bytes]) -> None:
        with suppress(OSError):  # nothing is lost but time
            self._store.write(mark, {"images": [b64encode(one).decode() for one in images]})
