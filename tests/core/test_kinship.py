"""The genus, family or order given to reads of species that the library lacks."""

from dataclasses import replace

import numpy as np
import pytest

from dnabarcode import api
from dnabarcode.decide.kinship import Kinship
from dnabarcode.testing import mutated, simulate

WORLD = simulate(families=8, genera=3, species=4, specimens=2, length=600)
ORDER, FAMILY, GENUS = range(3)


def specimens(test):
    return [i for i, lineage in enumerate(WORLD.lineages) if test(lineage)]


def names(trained, reads, rank):
    calls = api.classify(trained, [api.Record("", read) for read in reads])
    return [call.lineage[rank] if call.depth > rank else "" for _, call in calls]


def is_new(lineage):
    return lineage[3].endswith("alba")


def test_a_library_of_a_few_rich_families_seldom_claims_a_read_of_another():
    kept = "Exemplidae", "Fabulidae", "Fictidae"
    trained = api.train(WORLD.take(specimens(lambda each: each[FAMILY] in kept and not is_new(each))))
    new = WORLD.take(specimens(lambda each: each[FAMILY] in kept and is_new(each)))
    foreign = WORLD.take(specimens(lambda each: each[FAMILY] not in kept))
    assert names(trained, new.sequences, FAMILY) == [lineage[FAMILY] for lineage in new.lineages]
    assert np.mean([bool(name) for name in names(trained, foreign.sequences, FAMILY)]) < 0.05


@pytest.mark.parametrize(
    ("rank", "taxon", "farther"), [(GENUS, "Fictella", 0.035), (FAMILY, "Fictidae", 0.11), (ORDER, "Simulata", 0.16)]
)
def test_a_library_of_one_taxon_names_its_new_species_but_not_whatever_aligns(rank, taxon, farther):
    trained = api.train(WORLD.take(specimens(lambda each: each[rank] == taxon and not is_new(each))))
    new, random = WORLD.take(specimens(lambda each: each[rank] == taxon and is_new(each))), np.random.default_rng(0)
    outsiders = [mutated(sequence, farther, random) for sequence in new.sequences * 10]
    assert set(names(trained, new.sequences, rank)) == {taxon}
    assert names(trained, outsiders, rank).count(taxon) < 0.1 * len(outsiders)


def test_a_genus_that_has_only_fragments_is_not_outvoted_by_whole_barcodes_of_others():
    library = WORLD.take(specimens(lambda each: not is_new(each)))
    cut = [each[:250] if "ella" in library.lineages[i][GENUS] else each for i, each in enumerate(library.sequences)]
    new = WORLD.take(specimens(lambda each: is_new(each) and "ella" in each[GENUS]))
    given = names(api.train(replace(library, sequences=cut)), new.sequences, GENUS)
    assert all(name in ("", lineage[GENUS]) for name, lineage in zip(given, new.lineages, strict=True))
    assert given.count("") <= len(given) / 4


@pytest.mark.parametrize(("change", "leads"), [(0.0, True), (0.12, False)])
def test_a_fragment_must_lead_whole_barcodes_by_more_than_luck(change, leads):
    random, whole = np.random.default_rng(0), WORLD.sequences[0]
    library = WORLD.take(specimens(lambda each: each[GENUS] != "Fictella" or is_new(each)))
    cut = [each[:150] if library.lineages[i][GENUS] == "Fictella" else each for i, each in enumerate(library.sequences)]
    library = api.Library.build(replace(library, sequences=cut), api.Run(), columns=False)
    placed = library.place([mutated(whole[:150], change, random) + mutated(whole[150:], 0.02, random)])
    kinship = Kinship(library, placed.sure, placed.hits, placed.contrast, np.array([-1]))
    assert placed.hits.overlap[0, 0, 0] == 150
    assert np.diff(placed.hits.distance[0, :2, 0]) > 0.05
    assert (np.diff(kinship.distance[0, :2]) > 0.01) == (kinship.pull[0, 1] < 0.1) == leads


@pytest.mark.parametrize("length", [600, 250])
def test_a_read_of_an_unnamed_species_gets_the_genus_of_its_reference(length):
    """Even in the midst of a genus that has named species."""
    read = mutated(WORLD.sequences[0], 0.04, np.random.default_rng(0))
    sequences, lineages = [*WORLD.sequences, read[:length]], [*WORLD.lineages, ("Simulata", "Fictidae", "Novus", "")]
    library = replace(WORLD, ids=[*WORLD.ids, "unnamed"], sequences=sequences, lineages=lineages)
    assert names(api.train(library), [read], GENUS) == ["Novus"]


def test_a_near_hit_in_a_short_slow_stretch_is_no_proof_of_kinship():
    """The first 400 bases differ a little between species, and say nothing of their families."""
    world, random = simulate(families=8, genera=6, species=8, specimens=1, length=300), np.random.default_rng(0)
    slow = [mutated(WORLD.sequences[0][-400:], 0.03, random) for _ in world.sequences]
    world = replace(world, sequences=[start + rest for start, rest in zip(slow, world.sequences, strict=True)])
    trained = api.train(world.take(i for i in range(len(world)) if i % 8))
    assert np.mean([bool(name) for name in names(trained, [each[:60] for each in slow[::8]], FAMILY)]) < 0.15
    assert names(trained, world.sequences[::8], FAMILY) == [lineage[FAMILY] for lineage in world.lineages[::8]]
