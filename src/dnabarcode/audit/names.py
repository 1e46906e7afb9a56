"""Faults that show in the labels alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from dnabarcode.audit.findings import Finding
from dnabarcode.read.names import genus_of, is_interim
from dnabarcode.read.records import Lineage, Reference


def interim_names(reference: Reference) -> Iterator[Finding]:
    """Each specimen with a name such as `Aus sp. 2`, whether or not the name was kept as a species."""
    kept = {lineage[-1] for lineage in set(reference.lineages) if is_interim(lineage[-1])}
    named = [
        (name, id, lineage)
        for id, lineage in zip(reference.ids, reference.lineages, strict=True)
        if (name := lineage[-1] if lineage[-1] in kept else _open_name(reference, id, lineage))
    ]
    sizes = Counter(name for name, _, _ in named)
    for name, id, lineage in sorted(named):
        counted = next(each for each in reversed(lineage) if each)
        yield Finding("interim_name", id, name, sizes[name], evidence=f"counts as {counted}")


def _open_name(reference: Reference, id: str, lineage: Lineage) -> str:
    """A repeated id may also belong to a specimen that has a proper name."""
    return "" if lineage[-1] and reference.ranks[-1] == "species" else reference.interim.get(id, "")


def conflicting_lineages(reference: Reference) -> Iterator[Finding]:
    """Each name that stands under several parents, and each species that stands in a genus other than its name's."""
    written = _as_written(reference)
    sizes = Counter(lineage for _, lineage in written)
    example = {lineage: id for id, lineage in sorted(written, reverse=True)}
    parents: dict[tuple[int, str], dict[str, list[Lineage]]] = defaultdict(lambda: defaultdict(list))
    for lineage in sorted(sizes):
        names = [(level, name) for level, name in enumerate(lineage) if name]
        for (above, parent), taxon in pairwise(names):
            parents[taxon][f"{reference.ranks[above]} {parent}"].append(lineage)

    for (level, name), places in sorted(parents.items()):
        if len(places) > 1:
            counts = Counter({parent: sum(map(sizes.__getitem__, each)) for parent, each in places.items()})
            listed = " and ".join(f"{parent} ({count:,})" for parent, count in counts.most_common())
            rarest = places[counts.most_common()[-1][0]][0]
            evidence = f"the {reference.ranks[level]} stands under {listed}"
            yield Finding("conflicting_lineage", example[rarest], name, counts.total(), evidence=evidence)

    if reference.ranks[-2:] == ("genus", "species"):
        for lineage in sorted(sizes):
            genus, species = lineage[-2:]
            if genus and genus_of(species).strip("[]") not in genus and len(parents[len(lineage) - 1, species]) == 1:
                evidence = f"the species stands under genus {genus}"
                yield Finding("conflicting_lineage", example[lineage], species, sizes[lineage], evidence=evidence)


def _as_written(reference: Reference) -> list[tuple[str, Lineage]]:
    """The id of each specimen, with its lineage from before the reader settled any conflict."""
    specimens = Counter(zip(reference.ids, reference.lineages, strict=True))
    for id, before, after in reference.refiled:
        if specimens[id, after]:
            specimens[id, after] -= 1
            specimens[id, before] += 1
    return list(specimens.elements())
