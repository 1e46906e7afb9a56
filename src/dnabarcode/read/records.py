"""What the readers hand to the other stages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

type Lineage = tuple[str, ...]
"""One name for each rank of a library, highest first; "" where a rank is not known."""


class Record(NamedTuple):
    """One sequence: upper-case IUPAC DNA with T for U, N for `?`, and `-` for every kind of gap."""

    id: str
    sequence: bytes
    doubts: bytes = b""
    """Empty, or a byte for each base: 1 where the sequencer was unsure of it."""
    size: int = 1
    """The reads that it stands for."""
    noise: float = 0
    """The share of errors that its qualities lead one to expect in the bases that are not in doubt."""


@dataclass(frozen=True)
class Reference:
    """Labelled specimens in file order. Equal lineages are one shared tuple."""

    source: str
    ranks: tuple[str, ...]
    ids: list[str]
    sequences: list[bytes]
    lineages: list[Lineage]
    convention: str = ""
    """How the labels were written, such as "SINTAX"."""
    set_aside: Mapping[str, int] = field(default_factory=dict)
    """The number of records left out, by reason."""
    interim: Mapping[str, str] = field(default_factory=dict)
    """By id, the interim name (`Aus sp. 2`) of each specimen that counts at the rank above instead."""
    notes: tuple[str, ...] = ()
    """Anything else that the user should hear about the file."""
    refiled: tuple[tuple[str, Lineage, Lineage], ...] = ()
    """For each specimen whose taxon was put under a commoner parent: its id, and its lineage before and after."""

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, indices: Iterable[int]) -> Self:
        chosen = list(indices)
        return replace(
            self,
            ids=[self.ids[i] for i in chosen],
            sequences=[self.sequences[i] for i in chosen],
            lineages=[self.lineages[i] for i in chosen],
        )
