"""One classification, for a library that was joined from sources that disagree on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from dnabarcode.read.names import genus_of, is_interim
from dnabarcode.read.ranks import LINNAEAN
from dnabarcode.read.records import Lineage
from dnabarcode.read.source import excerpt

_REALMS = "domain", "kingdom", "phylum"
_BOTANICAL = "aceae", "ales"
"""Plants and animals are named apart, and even share a few binomials."""


def reconcile(ranks: tuple[str, ...], specimens: Counter[Lineage]) -> tuple[dict[Lineage, Lineage], str]:
    """Each lineage with one path to each of its taxa above species, and a note if any has moved.

    Arthropoda under Animalia and under Metazoa is one phylum, since the two have members in common. Homonyms have none.
    """
    moved, note = {lineage: lineage for lineage in specimens}, ""
    for depth in range(1, len(ranks) - 1):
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
                holders[each[depth], member].add(each[: depth + 1])
    sizes = Counter(each[:depth] for each in set(moved.values())) if holders else Counter()

    def merit(path: Lineage) -> tuple[object, ...]:
        """Higher taxa follow the larger source, and a genus its own specimens."""
        named = sum(bool(name) for rank, name in zip(ranks, path, strict=False) if rank in LINNAEAN)
        return (named, filed[path]) if ranks[depth] == "genus" else (), sizes[path[:-1]], path

    usual: dict[Lineage, Lineage] = {}
    for paths in holders.values():
        best = max(paths, key=merit)
        for path in paths:
            usual[path] = max(best, usual.get(path, path), key=merit)
    return {path: best[:-1] for path, best in usual.items() if best != path}


def _members(ranks: tuple[str, ...], lineage: Lineage, depth: int) -> Iterator[object]:
    """What a lineage would have in common with another path to the same taxon. For a genus, a species named in it."""
    if ranks[depth] != "genus":
        yield from ((below, name) for below, name in enumerate(lineage[depth + 1 :]) if name)
    elif genus_of(lineage[-1]) == lineage[depth] and not is_interim(lineage[-1]):
        realms = [name for rank, name in zip(ranks, lineage, strict=True) if rank in _REALMS]
        yield lineage[-1], any(name.endswith(_BOTANICAL) for name in lineage[:depth]), *realms
