"""The taxa to diagnose."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from dnabarcode.api import BarcodeError, Lineage, Taxonomy, UsageError
from dnabarcode_blog.text import listed


def find_taxa(taxonomy: Taxonomy, names: Sequence[str], source: str) -> list[Lineage]:
    """The path from the top rank to each named taxon, or to every species. A name used twice gives both taxa."""
    if not names:
        if not taxonomy.species:
            raise BarcodeError(f"{source}: no reference is named to {taxonomy.ranks[-1]}; name a taxon with --taxon")
        return list(taxonomy.lineages[: taxonomy.species])
    paths: dict[str, set[Lineage]] = defaultdict(set)
    for lineage in taxonomy.lineages:
        for depth, name in enumerate(lineage, 1):
            if name:
                paths[_plain(name)].add(lineage[:depth])
    for name in names:
        if _plain(name) not in paths:
            close = [min(paths[key])[-1] for key in get_close_matches(_plain(name), paths)]
            raise UsageError(f"{source} has no taxon '{name}'" + (f"; it has {listed(close)}" if close else ""))
    return list(dict.fromkeys(path for name in names for path in sorted(paths[_plain(name)])))


def may_belong(lineage: Lineage, path: Lineage) -> bool:
    """Whether a lineage that is named only to a rank above a taxon agrees with it as far as it goes."""
    above = zip(lineage, path, strict=False)
    return not any(lineage[len(path) - 1 :]) and all(name == other for name, other in above if name and other)


def _plain(name: str) -> str:
    return name.replace("_", " ").casefold()
