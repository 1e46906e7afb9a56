"""Reads of a stretch for which most species have no reference."""

from dataclasses import replace

import numpy as np
import pytest

from dnabarcode import api
from dnabarcode.testing import mutated, simulate

WORLD = simulate(families=8, genera=3, species=4, specimens=2, length=600)
GENUS = 2
COVERING = sorted(set(WORLD.lineages))[::12]
"""One species of each family."""


def calls(trained, reads):
    return [call for _, call in api.classify(trained, [api.Record("", read) for read in reads])]


def thin(reference, reads):
    library = api.Library.build(reference, api.Run(), columns=False)
    placement = library.place(reads)
    assert placement.matched.all()
    return library.coverage.is_thin(placement.sure, placement.hits)


def cut(world, start):
    """Most species keep their first 250 bases, and the others all from `start` on."""
    pairs = zip(world.sequences, world.lineages, strict=True)
    return replace(world, sequences=[each[start:] if lineage in COVERING else each[:250] for each, lineage in pairs])


@pytest.mark.parametrize("start", [0, 300], ids=["tails", "a second marker"])
def test_a_read_gets_the_genus_of_the_few_that_cover_it_only_if_it_is_of_it(start):
    given = calls(api.train(cut(WORLD, start)), [each[300:] for each in WORLD.sequences])
    named = [(call, truth) for call, truth in zip(given, WORLD.lineages, strict=True) if call.depth > GENUS]
    assert all(call.lineage[: call.depth] == truth[: call.depth] for call, truth in named)
    assert {truth[GENUS] for _, truth in named} == {lineage[GENUS] for lineage in COVERING}
    assert "novel" not in {call.status for call in given}


@pytest.mark.parametrize("start", [0, 300], ids=["tails", "a second marker"])
def test_an_exact_match_is_no_proof_where_unseen_sisters_would_match_too(start):
    """Each species shares its whole barcode with a sister."""
    twins = replace(WORLD, sequences=[WORLD.sequences[i - i % 4] for i in range(len(WORLD))])
    given = calls(api.train(cut(twins, start)), [each[300:] for each in twins.sequences[::24]])
    assert sorted(call.best_species for call in given) == [lineage[-1] for lineage in COVERING]
    assert {call.depth for call in given} == {GENUS + 1}


def test_only_the_stretch_that_kin_lack_is_thin():
    long = [WORLD.sequences[WORLD.lineages.index(lineage)] for lineage in COVERING]
    assert thin(cut(WORLD, 0), [each[300:] for each in long]).all()
    assert not thin(cut(WORLD, 0), long + [each[:200] for each in long]).any()


def test_a_genome_as_a_read_is_covered_by_barcodes():
    flank = mutated(b"A" * 8000, 0.75, np.random.default_rng(0))
    assert not thin(WORLD, [flank + each + flank[::-1] for each in WORLD.sequences[::24]]).any()


def test_a_stretch_too_variable_to_share_words_is_still_covered():
    """As ITS2 is, in references that have 5.8S too."""
    random = np.random.default_rng(0)
    world = replace(WORLD, sequences=[each[:400] + mutated(each[400:], 0.5, random) for each in WORLD.sequences])
    assert not thin(world, [each[400:] for each in world.sequences]).any()


def test_kin_too_far_apart_to_align_are_not_taken_to_be_elsewhere():
    random = np.random.default_rng(0)
    world = WORLD.take(range(0, len(WORLD), 2))
    world = replace(world, sequences=[mutated(each, 0.4, random) for each in world.sequences])
    assert not thin(world, world.sequences).any()


def test_a_species_unlike_its_kin_is_covered_if_its_other_hits_are():
    """As in a library of bare binomials, where the alphabet chooses the kin of a small genus."""
    far = [scrambled(each, 1) for each in WORLD.sequences[:23]]
    lineages = [*WORLD.lineages[:23], (*WORLD.lineages[0][:-2], "Vagus", "Vagus solus"), *WORLD.lineages[24:]]
    read = mutated(WORLD.sequences[30], 0.02, np.random.default_rng(0))
    world = replace(WORLD, sequences=[*far, read, *WORLD.sequences[24:]], lineages=lineages)
    assert not thin(world, [read]).any()


def scrambled(sequence, seed):
    """Sequences with one seed stay as far apart as they were, and align to no others."""
    bases = np.frombuffer(api.coded(sequence), np.uint8) + np.random.default_rng(seed).integers(4, size=len(sequence))
    return bytes(b"ACGT"[base] for base in bases % 4)


@pytest.mark.parametrize(
    ("odd", "congeners", "expected"), [(1, 1, False), (2, 1, False), (8, 1, True), (1, 2, False), (1, 3, True)]
)
def test_where_families_do_not_align_a_second_marker_shows_in_several_hits_or_in_congeners(odd, congeners, expected):
    random = np.random.default_rng(0)
    second = {lineage: mutated(WORLD.sequences[0], 0.03, random) for lineage in COVERING[:odd]}
    usual = [scrambled(each, number // 24) for number, each in enumerate(WORLD.sequences)]
    sequences = [second.get(lineage, each) for each, lineage in zip(usual, WORLD.lineages, strict=True)]
    world = replace(WORLD, sequences=sequences).take(i for i in range(len(WORLD)) if i % 8 // 2 <= congeners)
    assert thin(world, world.sequences).tolist() == [expected and lineage in second for lineage in world.lineages]
