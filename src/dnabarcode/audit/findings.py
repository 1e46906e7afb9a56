"""The rows of an audit's table."""

from typing import Literal, NamedTuple

Kind = Literal[
    "mislabel",
    "shared_barcode",
    "no_gap",
    "barcode_gap",
    "gap_unknown",
    "single_sequence",
    "interim_name",
    "conflicting_lineage",
    "reversed",
    "off_marker",
    "accuracy",
    "mini_barcode",
]


class Finding(NamedTuple):
    """Distances are in percent. What does not apply to a kind of finding is empty."""

    finding: Kind
    id: str = ""
    taxon: str = ""
    specimens: int | None = None
    """Of the taxon."""
    own_distance: float | None = None
    other_taxon: str = ""
    other_id: str = ""
    other_distance: float | None = None
    evidence: str = ""
