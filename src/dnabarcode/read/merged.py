"""One classification above the genus, for a library that was joined from sources that disagree on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from dnabarcode.read.records import Lineage
from dnabarcode.read.source import excerpt


def reconcile(ranks: tuple[str, ...], lineages: Iterable[Lineage]) -> tuple[dict[Lineage, Lineage], str]:
    """Each lineage with one path to each of its higher taxa, and a note if any has moved.

    Arthropoda under Animalia and under Metazoa is one phylum, since the two have members in common. Homonyms have none.
    """
    moved, note = {lineage: lineage for lineage in lineages}, ""
    for depth, rank in enumerate(ranks):
        if depth and rank not in ("genus", "species") and (parents := _usual_parents(set(moved.values()), depth)):
            moved = {key: parents.get(each[: depth + 1], each[:depth]) + each[depth:] for key, each in moved.items()}
            (*old, name), new = min(parents.items())
            rare, usual = next(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
            note = note or (
                f"Higher taxa that stand under several parents were put under the commonest, as {excerpt(name)} "
                f"under {excerpt(usual)} and not {excerpt(rare)}."
            )
    return moved, note


def _usual_parents(lineages: set[Lineage], depth: int) -> dict[Lineage, Lineage]:
    """For each path to a taxon at this depth that must move, the path to its new parent."""
    names = Counter(path[-1] for path in {each[: depth + 1] for each in lineages} if path[-1])
    holders: dict[tuple[str, int, str], set[Lineage]] = defaultdict(set)
    for each in lineages:
        if names[each[depth]] > 1:
            for below, member in enumerate(each[depth + 1 :]):
                if member:
                    holders[each[depth], below, member].add(each[:depth])
    sizes = Counter(each[:depth] for each in lineages) if holders else Counter()

    def merit(parent: Lineage) -> tuple[int, Lineage]:
        return sizes[parent], parent

    usual: dict[Lineage, Lineage] = {}
    for (name, _, _), parents in holders.items():
        best = max(parents, key=merit)
        for parent in parents:
            usual[*parent, name] = max(best, usual.get((*parent, name), parent), key=merit)
    return {path: parent for path, parent in usual.items() if parent != path[:-1]}
