"""A trained library, and the file that holds it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dnabarcode.arrays import nest, unnest
from dnabarcode.decide.novelty import Novelty
from dnabarcode.errors import BarcodeError
from dnabarcode.place.library import Library
from dnabarcode.plugin.contracts import State
from dnabarcode.score.logit import Weights
from dnabarcode.settings import Settings
from dnabarcode.write.container import read_container, write_container

FORMAT = 1


@dataclass(frozen=True)
class Fitted:
    """One trained classifier."""

    name: str
    state: State
    reliability: Weights | None
    """None if it calibrates itself."""


@dataclass(frozen=True)
class Trained:
    library: Library
    classifiers: tuple[Fitted, ...]
    novelty: Novelty
    settings: Settings
    """With every option of every plugin spelled out, so that a later change of defaults cannot alter the answers."""
    provenance: dict[str, Any]
    """`version`, `reference`, `checksum`, and `plugins`: the kind, name, package and version of each."""
    source: str = "the trained library"

    @property
    def ranks(self) -> tuple[str, ...]:
        return self.library.taxonomy.ranks


def save(trained: Trained, path: Path | str) -> None:
    arrays, library = trained.library.state()
    arrays = nest("library", arrays)
    for fitted in trained.classifiers:
        arrays |= nest(f"classifiers/{fitted.name}", fitted.state.arrays)
    values = {
        "format": FORMAT,
        "provenance": trained.provenance,
        "settings": asdict(trained.settings),
        "library": library,
        "novelty": asdict(trained.novelty),
        "classifiers": [
            {"name": fitted.name, "values": fitted.state.values, "reliability": fitted.reliability}
            for fitted in trained.classifiers
        ],
    }
    write_container(Path(path), arrays, values)


def load(path: Path | str) -> Trained:
    """Map a trained file. Its plugins are needed only to classify."""
    arrays, values = read_container(Path(path))
    if values.get("format") != FORMAT:
        raise BarcodeError(
            f"{path} has format {values.get('format')}, and this version of barcode reads format {FORMAT}: upgrade it"
        )
    classifiers = tuple(
        Fitted(each["name"], State(unnest(f"classifiers/{each['name']}", arrays), each["values"]), each["reliability"])
        for each in values["classifiers"]
    )
    library = Library.restored(unnest("library", arrays), values["library"])
    settings = Settings.restored(values["settings"])
    return Trained(library, classifiers, Novelty(**values["novelty"]), settings, values["provenance"], str(path))
