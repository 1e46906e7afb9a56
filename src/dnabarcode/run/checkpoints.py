"""Finished parts of long work, kept so that a killed run can go on."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from dnabarcode.arrays import Arrays
from dnabarcode.errors import BarcodeError
from dnabarcode.write.container import read_container, write_container


@dataclass(frozen=True)
class Checkpoints:
    """Keeps nothing without a folder. The scope stands for the data and settings, so a stale part is never used."""

    folder: Path | None = None
    scope: str = ""

    def within(self, scope: str) -> Self:
        return type(self)(self.folder, f"{self.scope}/{scope}")

    def get(self, key: str) -> Arrays | None:
        if self.folder and (path := self._path(self.folder, key)).exists():
            with suppress(BarcodeError):  # A damaged part is made again.
                return {name: array.copy() for name, array in read_container(path)[0].items()}
        return None

    def put(self, key: str, arrays: Arrays) -> None:
        if self.folder:
            self.folder.mkdir(exist_ok=True)
            write_container(self._path(self.folder, key), arrays, {})

    def clear(self) -> None:
        if self.folder:
            for part in self.folder.glob("*.part"):
                part.unlink()
            with suppress(OSError):  # It was never made, or holds something that is not ours.
                self.folder.rmdir()

    def _path(self, folder: Path, key: str) -> Path:
        return folder / (hashlib.sha256(f"{self.scope}/{key}".encode()).hexdigest()[:32] + ".part")
