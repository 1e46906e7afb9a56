"""The labels of a file become lineages over one set of ranks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dnabarcode.read.entries import Fields
from dnabarcode.read.merged import reconcile
from dnabarcode.read.names import (
    cited_word,
    genus_and_tag,
    genus_of,
    higher_name,
    is_interim,
    is_lone_word,
    seems_above_genus,
    species_name,
    usual_spelling,
)
from dnabarcode.read.ranking import Ranker
from dnabarcode.read.ranks import RANKS
from dnabarcode.read.records import Lineage
from dnabarcode.read.source import excerpt

_MOST_HOMONYMS = 50
_NUMBERED = re.compile(r" sp\.? ?\d{1,4}$")


@dataclass(frozen=True)
class Resolved:
    """The lineage and the interim name, if any, of each label. A label that names nothing has no names."""

    ranks: tuple[str, ...]
    lineages: list[Lineage]
    written: list[Lineage]
    """Before taxa that stand under several parents were put under one."""
    interim: list[str]
    notes: list[str]


def resolve(labels: Sequence[Fields], specimens: Sequence[int], keep_interim: bool) -> Resolved:
    ranker = Ranker(fields.get("lineage", "") for fields in labels)
    taxa = [_cleaned(ranker.names(fields)) for fields in labels]
    respelt = _respell(taxa)
    _find_genera(taxa)
    # With no described species to be mistaken for, `Aus sp1` and `Aus sp2` are what the library is there to tell.
    keep_interim = keep_interim or all(_NUMBERED.search(names["species"]) for names in taxa if "species" in names)
    interim = [
        names.pop("species") if not keep_interim and is_interim(names.get("species", "")) else "" for names in taxa
    ]
    used = {rank for names in taxa for rank in names}
    ranks = tuple(rank for rank in RANKS if rank in used)
    lineages = [tuple([names.get(rank, "") for rank in ranks]) for names in taxa]
    filled = fill_gaps(lineages)
    written, sizes = [filled[each] for each in lineages], Counter[Lineage]()
    for lineage, count in zip(written, specimens, strict=True):
        sizes[lineage] += count
    moved, merged = reconcile(ranks, sizes)
    if merged:
        refilled = fill_gaps(moved.values())
        filled = {key: refilled[moved[each]] for key, each in filled.items()}
    codes = "The labels name no genus, so each was read as a species." if ranks == ("species",) else ""
    notes = [ranker.note, respelt, codes, merged, _homonyms(filled.values())]
    return Resolved(ranks, [filled[each] for each in lineages], written, interim, notes)


def fill_gaps(lineages: Iterable[Lineage]) -> dict[Lineage, Lineage]:
    """Each lineage, with the ranks that it skips taken from other lineages of the same taxon where they agree."""
    filled = {lineage: lineage for lineage in lineages}
    for depth in range(len(next(iter(filled), ())), 1, -1):
        gapped = {each[depth - 1] for each in filled.values() if each[depth - 1] and "" in each[:depth]}
        paths = defaultdict(set)
        for each in filled.values():
            if each[depth - 1] in gapped:
                paths[each[depth - 1]].add(each[:depth])
        whole = {
            path: _completed(path, rest) for rest in paths.values() if len(rest) <= _MOST_HOMONYMS for path in rest
        }
        if any(path != completed for path, completed in whole.items()):
            filled = {key: whole.get(each[:depth], each[:depth]) + each[depth:] for key, each in filled.items()}
    shared: dict[Lineage, Lineage] = {}
    return {key: shared.setdefault(each, each) for key, each in filled.items()}


def _completed(path: Lineage, others: set[Lineage]) -> Lineage:
    fitting = [other for other in others if all(a == b or not a or not b for a, b in zip(path, other, strict=True))]
    choices = [set(names) - {""} for names in zip(*fitting, strict=True)]
    return path if any(len(names) > 1 for names in choices) else tuple(min(names, default="") for names in choices)


def _cleaned(written: Fields) -> Fields:
    """The real names of a label. A subspecies stands in for its species."""
    names = {rank: name for rank in RANKS[:-1] if rank in written and (name := higher_name(written[rank]))}
    for rank, name in list(names.items()):
        if name[-1] == "X" and re.sub("_X+$", "", name) in set(names.values()) - {name}:
            del names[rank]  # PR2 fills a missing rank with the name above and `_X`.
    species = species_name(written.get("species", ""), names.get("genus", ""))
    if written.get("subspecies") and (subspecies := species_name(written["subspecies"])):
        below = subspecies.removeprefix(f"{species.rpartition(' ')[2]} ")
        species = subspecies if genus_of(subspecies) or not species else f"{species} {below}"
    # Some tables repeat the lowest name that they know in the ranks below it.
    if species and not (is_lone_word(species) and species in names.values()):
        names["species"] = species
    return names


def _respell(taxa: list[Fields]) -> str:
    """Join names that differ only in case, a full stop or authors from a usual spelling in the file, and say so."""
    written = {name for names in taxa for name in names.values()}
    usual = {name: spelt for name in written if (spelt := usual_spelling(name)) != name and spelt in written}
    if not usual:
        return ""
    for names in taxa:
        names |= {rank: usual[name] for rank, name in names.items() if name in usual}
    odd = min(usual)
    return f"Names joined to another spelling in the file, as {excerpt(odd)} to {excerpt(usual[odd])}: {len(usual):,}."


def _find_genera(taxa: list[Fields]) -> None:
    """Take a missing genus from the species' name. Among binomials, `Aus`, `Aus L.` and `Aus X12` are no species."""
    first_words = [genus_of(names.get("species", "")) for names in taxa]
    if not any(first_words):
        return
    genera = {word for word, names in zip(first_words, taxa, strict=True) if word and not is_interim(names["species"])}
    for word, names in zip(first_words, taxa, strict=True):
        if not word and "species" in names:
            word = _demote(names, genera)
        if word and (word in genera or not (seems_above_genus(word) or word in names.values())):
            names.setdefault("genus", word)


def _demote(names: Fields, genera: set[str]) -> str:
    """If a species' name has only a genus in it, drop it or make it interim, and return that genus."""
    species = names["species"]
    if "genus" not in names and is_lone_word(species):
        return names.pop("species")
    if word := cited_word(species, genera):
        del names["species"]
    elif tagged := genus_and_tag(species, names.get("genus", ""), genera):
        word, names["species"] = tagged[0], " sp. ".join(tagged)
    return word


def _homonyms(lineages: Iterable[Lineage]) -> str:
    """A note on the lowest names that stand under several lineages."""
    seen: dict[str, Lineage] = {}
    split = {each[-1] for each in lineages if each and each[-1] and seen.setdefault(each[-1], each) != each}
    if not split:
        return ""
    return (
        f"Names that stand under several lineages count as several taxa: {len(split):,}, such as {excerpt(min(split))}."
    )
