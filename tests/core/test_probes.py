"""The searches of a library in itself, which every probability is fitted on."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from dnabarcode import api
from dnabarcode.place.probes import make_probes
from dnabarcode.testing import mutated, simulate


def test_a_species_left_out_with_all_its_subspecies_still_finds_its_neighbours():
    world = simulate(families=3, genera=3, species=2, specimens=8, length=600)
    forms = zip(world.lineages, cycle(["alba", "nigra", "rubra", "flava"]))
    world = replace(world, lineages=[(*lineage[:-1], f"{lineage[-1]} {form}") for lineage, form in forms])
    library = api.Library.build(world, api.Run(), columns=False)
    probes = make_probes(library, api.Run())
    assert set(probes.species[~probes.known]) == set(range(library.taxonomy.species))
    assert (probes.hits.distance[~probes.known, 0, 0] > 0.02).mean() > 0.9


def without_repeats(mislabels):
    """Some species have a second haplotype, which is really that of another."""
    world = simulate(families=8, genera=6, species=8, specimens=1, length=170)
    random = np.random.default_rng(0)
    pairs = random.integers(len(world), size=(mislabels, 2)).tolist()
    sequences = [*world.sequences, *(mutated(world.sequences[source], 0.003, random) for source, _ in pairs)]
    lineages = [*world.lineages, *(world.lineages[label] for _, label in pairs)]
    return replace(world, ids=list(map(str, range(len(sequences)))), sequences=sequences, lineages=lineages)


def test_a_library_without_repeats_still_trusts_an_exact_match():
    library = without_repeats(150)
    reads = [api.Record("", each) for each in library.sequences if library.sequences.count(each) == 1]
    calls = [call for _, call in api.classify(api.train(library), reads)]
    assert np.mean([call.best_species_probability for call in calls]) > 0.7


def test_mislabels_do_not_teach_that_farther_is_better():
    weights = api.train(without_repeats(400)).classifiers[0].state.values["weights"]
    assert max(weights[name] for name in ("behind", "far behind", "just behind", "unseen", "surprise")) <= 0
