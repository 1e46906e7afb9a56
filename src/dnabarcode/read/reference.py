"""A labelled file as a `Reference`."""

from pathlib import Path

from dnabarcode.read.records import Lineage, Reference
from dnabarcode.read.sequences import read_entries

_RANKS = dict(zip("dkpcofgs", "domain kingdom phylum class order family genus species".split(), strict=True))


def read_reference(
    path: Path | str,
    *,
    taxonomy: Path | str | None = None,
    label_pattern: str | None = None,
    keep_interim: bool = False,
    marker: str | None = None,
) -> Reference:
    ids, sequences, labels = [], [], []
    for header, sequence in read_entries(path):
        if ";tax=" in header:
            id, _, label = header.rstrip(";").partition(";tax=")
            names = {_RANKS[field[0]]: field[2:].replace("_", " ") for field in label.split(",")}
        else:
            fields = [field.strip() for field in header.split("|")]
            turned = fields[-1:] + fields[1:2]
            id, species = {"gnl": turned, "ref": turned, "gb": fields[1:]}.get(fields[0], fields)[:2]
            species = species.replace("_", " ")
            names = {"genus": species.split()[0], "species": species} if " " in species else {"species": species}
        ids.append(id)
        sequences.append(sequence)
        labels.append(names)
    ranks = tuple(rank for rank in _RANKS.values() if any(rank in names for names in labels))
    shared: dict[Lineage, Lineage] = {}
    lineages = [tuple(names.get(rank, "") for rank in ranks) for names in labels]
    return Reference(str(path), ranks, ids, sequences, [shared.setdefault(each, each) for each in lineages])
