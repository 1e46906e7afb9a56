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
    assert np.mean([call.best_species_probability for call in calls]) > 0.6


def test_mislabels_do_not_teach_that_farther_is_better():
    weights = api.train(without_repeats(400)).classifiers[0].state.values["weights"]
    assert max(weights[name] for name in ("behind", "far behind", "just behind", "unseen", "surprise")) <= 0


def share_named(library, reads):
    calls = api.classify(api.train(library), [api.Record("", read) for read in reads.sequences])
    return np.mean([call.taxon == truth[-1] for (_, call), truth in zip(calls, reads.lineages, strict=True)])


def test_counts_of_specimens_are_no_evidence_where_all_species_have_as_many():
    world = simulate(families=2, genera=3, species=4, specimens=3)
    uneven = world.take(i for i in range(len(world)) if i % 3 == 0 or i < 9)
    libraries = world, world.take([*range(len(world)), 0]), uneven
    assert [("one specimen" in api.train(each).novelty.species) for each in libraries] == [False, False, True]


def test_one_large_species_does_not_speak_for_a_library_of_singletons():
    world, random = simulate(families=4, genera=4, species=6, specimens=1, length=600), np.random.default_rng(0)
    reads = replace(world, sequences=[mutated(each, 0.008, random) for each in world.sequences])
    crowded = world.take([*range(len(world)), *[0] * 600])
    crowded.sequences[len(world) :] = [mutated(world.sequences[0], 0.001, random) for _ in range(600)]
    assert share_named(crowded, reads) > share_named(world, reads) - 0.1


def test_a_record_of_a_second_marker_is_no_second_specimen():
    first, second = (simulate(families=4, genera=4, species=6, specimens=1, length=600, seed=seed) for seed in (0, 1))
    both = replace(first.take([*range(len(first))] * 2), sequences=first.sequences + second.sequences)
    probes = make_probes(api.Library.build(both, api.Run(), columns=False), api.Run())
    astray = (probes.hits.label != probes.species[:, None]).all(axis=1)
    assert np.average(astray, weights=probes.weight * probes.known) < 0.05
