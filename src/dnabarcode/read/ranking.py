"""A lineage in one string becomes names by rank."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from dnabarcode.read.entries import Fields
from dnabarcode.read.names import BINOMIAL, genus_of, higher_name, species_in, species_name
from dnabarcode.read.ranks import LETTERS, LINNAEAN, RANKS

_BY_PREFIX = {prefix: rank for rank in RANKS for prefix in (rank, LETTERS.get(rank, rank))} | {"sk": "domain"}
_PREFIXED = re.compile(r"\s*(?:[a-z]+__|[a-z]:)")
_COLUMN_PREFIX = re.compile(r"^[a-z]__")
_NEXT_PREFIX = re.compile(r"(?:^|[,;|])\s*+([a-z]++(?=__)|[a-z]{1,2}(?=:))(?:__|:)")
_BINOMIAL = re.compile(rf"{BINOMIAL}[^\W\d_]*+(?!\d)")
_GROUP = re.compile(r"[ _](?:sensu|group|clade|sect\.|subgen\.)")
_SCHEMES: tuple[tuple[str, ...], ...] = (
    LINNAEAN,
    ("domain", *LINNAEAN[1:]),
    ("domain", *LINNAEAN),
    (*LINNAEAN[:5], "subfamily", *LINNAEAN[5:]),
    (*LINNAEAN[:5], "subfamily", "tribe", *LINNAEAN[5:]),
)
_SUPERGROUPS = {
    "TSAR",
    "Obazoa",
    "Opisthokonta",
    "Archaeplastida",
    "Alveolata",
    "Stramenopiles",
    "Amoebozoa",
    "Hacrobia",
}
_PR2 = {
    8: ("domain", "supergroup", "division", *LINNAEAN[2:]),
    9: ("domain", "supergroup", "division", "subdivision", *LINNAEAN[2:]),
}
_TELLTALES = {
    "domain": "Eukaryota|Bacteria|Archaea",
    "kingdom": "Metazoa|Animalia|Viridiplantae|Chloroplastida|Plantae|Fungi",
    "phylum": r"\w+mycota|Streptophyta|Chlorophyta|Rhodophyta|Arthropoda|Chordata|Mollusca|Annelida|Nematoda|Cnidaria"
    "|Echinodermata|Platyhelminthes|Porifera|Rotifera|Bryozoa|Tardigrada|Nemertea",
    "class": r"\w+(?:mycetes|phyceae|opsida)|Insecta|Arachnida|Collembola|Malacostraca|Actinopterygii|Chondrichthyes"
    "|Amphibia|Aves|Mammalia|Gastropoda|Bivalvia|Cephalopoda",
    "order": r"\w+(?:ales|formes)|(?:Coleo|Di|Lepido|Hymeno|Hemi|Ortho|Tricho|Ephemero|Pleco)ptera|Odonata|Araneae",
    "family": r"\w+(?:aceae|(?<!mycet)idae)|Family \w+",
}
"""Names and endings that give a rank away."""
_TELLTALE = re.compile("|".join(f"(?P<{rank}>{pattern})" for rank, pattern in _TELLTALES.items()))


class Ranker:
    """Ranks the lineages of one file. Where they do not name their ranks, the file as a whole shows its scheme."""

    def __init__(self, lineages: Iterable[str]) -> None:
        plain = [_split(text) for text in lineages if _is_list(text) and not _is_ranked(text)]
        self.scheme = _scheme(plain) if plain else ()
        self.tops = {names[0] for names in plain if names}
        self.note = ""
        if self.scheme:
            self.note = f"The lineages do not name their ranks, which were read as {', '.join(self.scheme)}."
        elif plain:
            self.note = "The lineages do not name their ranks or follow one scheme: ranks were told from the names."

    def names(self, fields: Fields) -> Fields:
        """The names by rank, as written. Those in fields of their own come before those in a lineage."""
        written = ((rank, _COLUMN_PREFIX.sub("", fields[rank])) for rank in fields if rank in (*RANKS, "subspecies"))
        given = {rank: name for rank, name in written if name}
        if "silva" in fields:
            return _silva(_split(fields["silva"]), given.get("species", ""))
        if "rdp" in fields:
            return _rdp(_split(fields["rdp"]))
        if "unranked" in fields:
            return _by_telltales(_split(fields["unranked"])) | given
        return self._lineage(fields.get("lineage", "")) | given

    def _lineage(self, text: str) -> Fields:
        if _PREFIXED.match(text):
            parts = _NEXT_PREFIX.split(_without_taxon_ids(text).rstrip(";, "))[1:]
            return {
                _BY_PREFIX[key]: name for key, name in zip(parts[::2], parts[1::2], strict=True) if key in _BY_PREFIX
            }
        if _is_ranked(text):
            return {rank: name for name, rank in pairwise(text.split(";")) if rank in RANKS}
        names = _split(text) or [""]
        if not _is_list(text) and names[0] not in self.tops:
            return (self.tops and _by_telltales(names)) or ({"species": text} if text else {})
        if not self.scheme:
            return _by_telltales(names) | {"species": next(filter(_is_binomial, reversed(names)), "")}
        subspecies = next(filter(_is_binomial, names[len(self.scheme) :]), "")
        return dict(zip(self.scheme, names, strict=False)) | {"subspecies": subspecies}


def _is_list(text: str) -> bool:
    return ";" in text or "|" in text


def _is_ranked(text: str) -> bool:
    return bool(_PREFIXED.match(text)) or text.startswith("Root;rootrank")


def _split(text: str) -> list[str]:
    written = _without_taxon_ids(text).rstrip("; ").split(";" if ";" in text else "|")
    names = [re.sub(r"^D_\d+__", "", name.strip()) for name in written]
    return names[1:] if names[0].casefold() in ("root", "cellular organisms") else names


def _without_taxon_ids(text: str) -> str:
    """MIDORI2 ends each name in NCBI's number for it, and fills a missing order with `order_` and the family."""
    if "Eukaryota_2759" not in text:
        return text
    return re.sub(r"(?<=[_:;])(?:phylum|class|order|family|genus)_[^;,]*|_\d+(?=[;,]|$)", "", text)


def _is_binomial(name: str) -> bool:
    """Stricter than `genus_of`, since `Acidobacteria_gp2` and `Clostridium sensu stricto` are higher taxa."""
    return bool(_BINOMIAL.match(name)) and bool(species_name(name)) and not _GROUP.search(name)


def _scheme(lineages: Sequence[list[str]]) -> tuple[str, ...]:
    """The rank at each position, or nothing if position does not tell."""
    species_at = Counter(filter(None, map(_species_depth, lineages)))
    has_species = species_at.total() >= 0.1 * len(lineages)
    if has_species:
        [(depth, count)] = species_at.most_common(1)
        if count < 0.9 * species_at.total():
            return ()
    else:
        depth = max((at for names in lineages for at, name in enumerate(names, 1) if higher_name(name)), default=0)
    if depth in _PR2 and any(_SUPERGROUPS.intersection(names[1:2]) for names in lineages):
        return _PR2[depth]
    # A lineage is the top of a scheme, as DADA2 and mothur assume, or else the bottom, with or without the species.
    parts = [slice(depth), slice(-depth, None), slice(-depth - 1, -1)]
    schemes = [whole[part] for part in parts for whole in _SCHEMES if len(whole[part]) == depth]
    told = Counter(
        (at, rank) for names in lineages for at, name in enumerate(names[:depth]) if (rank := _telltale(name))
    )

    def fit(scheme: tuple[str, ...]) -> int:
        return sum(count for (at, rank), count in told.items() if scheme[at] == rank)

    best = max((each for each in schemes if not has_species or each[-1] == "species"), key=fit, default=())
    return best if best and fit(best) >= 0.75 * told.total() else ()


def _species_depth(names: list[str]) -> int:
    """How many names lead down to the first binomial that follows its genus, or ends the lineage; 0 for none."""
    for depth, (above, name) in enumerate(pairwise(names), 2):
        if (depth == len(names) or name.startswith(above)) and _is_binomial(name):
            return depth
    return 0


def _telltale(name: str) -> str:
    found = _TELLTALE.fullmatch(higher_name(name))
    return found.lastgroup or "" if found else ""


def _by_telltales(names: Iterable[str]) -> Fields:
    """The names whose rank can be told. The lowest wins, as a plant's subclass ends as an animal's family does."""
    ranked: Fields = {}
    for name in names:
        rank, animal = _telltale(name), higher_name(ranked.get("kingdom", "")) in ("Metazoa", "Animalia")
        # Bacteria is also a stick insect, and Pimephales a minnow.
        if rank and not (rank == "domain" and ranked) and not (animal and name.endswith("ales")):
            ranked[rank] = name
    return ranked


def _rdp(names: list[str]) -> Fields:
    """RDP's training sets leave ranks out and put others in, but end at the genus or the species."""
    if _is_binomial(names[-1]):
        return _by_telltales(names) | {"species": names[-1]}
    told = _by_telltales(names[:-1])
    top = zip(("domain", "phylum", "class"), names[:-1], strict=False)
    return {rank: name for rank, name in top if name not in told.values()} | told | {"genus": names[-1]}


def _silva(names: list[str], organism: str) -> Fields:
    """SILVA ends a lineage with the submitter's organism, which is often the host or the sample.

    It counts as the species if it is in SILVA's genus, or is an animal or plant, for which SILVA lists no genera.
    """
    prokaryote = ("domain", *LINNAEAN[1:-1])
    ranked = _by_telltales(names) if names[0] == "Eukaryota" else dict(zip(prokaryote, names, strict=False))
    species = species_in(organism)
    in_genus = genus_of(species) in (names[-1], *re.split("[ -]", names[-1]))
    if in_genus or ranked.get("kingdom", "Fungi") != "Fungi":
        ranked["species"] = species
    return ranked
