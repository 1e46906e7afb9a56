"""The searches of a library in itself, which every probability is fitted on."""

from dataclasses import replace
from itertools import cycle

from dnabarcode import api
from dnabarcode.place.probes import make_probes
from dnabarcode.testing import simulate


def test_a_species_left_out_with_all_its_subspecies_still_finds_its_neighbours():
    world = simulate(families=3, genera=3, species=2, specimens=8, length=600)
    forms = zip(world.lineages, cycle(["alba", "nigra", "rubra", "flava"]))
    world = replace(world, lineages=[(*lineage[:-1], f"{lineage[-1]} {form}") for lineage, form in forms])
    library = api.Library.build(world, api.Run(), columns=False)
    probes = make_probes(library, api.Run())
    assert set(probes.species[~probes.known]) == set(range(library.taxonomy.species))
    assert (probes.hits.distance[~probes.known, 0, 0] > 0.02).mean() > 0.9
