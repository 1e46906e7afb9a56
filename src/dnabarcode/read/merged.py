"""One classification, for a library that was joined from sources that disagree on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from dnabarcode.read.names import genus_of, is_interim
from dnabarcode.read.ranks import LINNAEAN
from dnabarcode.read.records import Lineage
from dnabarcode.read.source import excerpt

_LOW = "genus", "species"
_REALMS = "domain", "kingdom", "phylum"
"""Plants and animals are named apart, and even share a few binomials."""


def reconcile(ranks: tuple[str, ...], specimens: Counter[Lineage]) -> tuple[dict[Lineage, Lineage], str]:
    """Each lineage with one path to each of its taxa, and a note if any has moved.

    Arthropoda under Animalia and under Metazoa is one phylum, since the two have members in common. Homonyms have none.
    """
    moved, note = {lineage: lineage for lineage in specimens}, ""
    for depth in range(1, len(ranks)):
        if parents := _usual_parents(ranks, moved, specimens, depth):
            moved = {key: parents.get(each[: depth + 1], each[:depth]) + each[depth:] for key, each in moved.items()}
            (*old, name), new = min(parents.items())
            rare, usual = next(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
            note = note or (
                f"Taxa that stand under several parents were put under the commonest, as {excerpt(name)} "
                f"under {excerpt(usual)} and not {excerpt(rare)}."
            )
    return moved, note


def _usual_parents(
    ranks: tuple[str, ...], moved: dict[Lineage, Lineage], specimens: Counter[Lineage], depth: int
) -> dict[Lineage, Lineage]:
    """For each path to a taxon at this depth that must move, the path to its new parent."""
    names = Counter(path[-1] for path in {each[: depth + 1] for each in moved.values()} if path[-1])
    holders: dict[tuple[str, object], set[Lineage]] = defaultdict(set)
    filed: Counter[Lineage] = Counter()
    for written, each in moved.items():
        if names[each[depth]] > 1:
            filed[each[: depth + 1]] += specimens[written]
            for member in _members(ranks, each, depth):
                holders[each[depth], member].add(each[:depth])
    sizes = Counter(each[:depth] for each in set(moved.values())) if holders else Counter()

    def merit(parent: Lineage, name: str) -> tuple[object, ...]:
        if ranks[depth] not in _LOW:
            return sizes[parent], parent
        named = sum(bool(above) for rank, above in zip(ranks, parent, strict=False) if rank in LINNAEAN)
        return named, parent[-1] == genus_of(name), filed[*parent, name], sizes[parent], parent

    usual: dict[Lineage, Lineage] = {}
    for (name, _), parents in holders.items():
        for parent in parents:
            usual[*parent, name] = max(*parents, usual.get((*parent, name), parent), key=lambda each: merit(each, name))
    return {path: parent for path, parent in usual.items() if parent != path[:-1]}


def _members(ranks: tuple[str, ...], lineage: Lineage, depth: int) -> Iterator[object]:
    """What a lineage would have in common with another path to the same taxon. Under a genus, it takes a binomial."""
    if ranks[depth] not in _LOW:
        yield from ((below, name) for below, name in enumerate(lineage[depth + 1 :]) if name)
    elif genus_of(lineage[-1]) and not is_interim(lineage[-1]):
        yield lineage[-1], *(name for rank, name in zip(ranks, lineage, strict=True) if rank in _REALMS)
