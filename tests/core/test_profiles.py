"""The likeness of reads to whole genera, against sets of words."""

from dataclasses import replace

import numpy as np
import pytest

from barcodes import random_dna, turned
from dnabarcode import api
from dnabarcode.decide.kinship import Kinship
from dnabarcode.sequences import Sequences, coded
from dnabarcode.testing import mutated, simulate

REFERENCE = simulate(families=2, genera=2, species=3, specimens=4)
PURINES = bytes.maketrans(b"AGCT", b"RRYY")


def library_of(reference):
    return api.Library.build(reference, api.Run(), columns=False)


def likeness(library, reads, labels, absent=-1):
    reads = Sequences.of([coded(read) for read in reads])
    labels = np.tile(labels, (len(reads), 1))
    spans = np.broadcast_to(reads.lengths[:, None, None] * [0, 1], (*labels.shape, 2))
    return library.profiles.likeness(reads, spans, labels, np.full(len(reads), absent))


def words(sequence):
    text = sequence.translate(PURINES)
    return {word for i in range(len(text) - 10) if b"N" not in (word := text[i : i + 11])}


def plain(read, members, everyone):
    """`members` and `everyone` hold the words of one sequence for each label."""
    logs = []
    for word in words(read):
        usual = (sum(word in each for each in everyone) + 0.5) / len(everyone)
        logs.append(np.log((sum(word in each for each in members) + 5 * usual) / (len(members) + 5) / usual))
    return np.mean(logs)


def test_likeness_is_the_mean_log_ratio_of_word_frequencies():
    reference = REFERENCE.take(range(0, len(REFERENCE), 4))
    only_to_family = [(*lineage[:2], "", "") if i == 0 else lineage for i, lineage in enumerate(reference.lineages)]
    reference = replace(reference, lineages=only_to_family)
    library, random = library_of(reference), np.random.default_rng(0)
    reads = [mutated(sequence, 0.05, random) for sequence in reference.sequences]
    reads += [reads[0][:100] + b"NN" + reads[0][102:200], reads[1] * 3]

    held = dict(zip(reference.lineages, map(words, reference.sequences), strict=True))
    genera = [[held[other] for other in held if other[:3] == lineage[:3]] for lineage in library.taxonomy.lineages]
    expected = [[plain(read, genus, held.values()) for genus in genera] for read in reads]
    assert likeness(library, reads, range(len(genera))) == pytest.approx(np.array(expected))


def test_a_species_left_out_leaves_no_trace():
    library = library_of(REFERENCE)
    without = library_of(REFERENCE.take(range(4, len(REFERENCE))))
    reads, labels = REFERENCE.sequences[::5], [library.taxonomy.label_of[each] for each in without.taxonomy.lineages]
    left_out = likeness(library, reads, labels, library.taxonomy.label_of[REFERENCE.lineages[0]])
    assert left_out == pytest.approx(likeness(without, reads, range(len(labels))))
    assert left_out != pytest.approx(likeness(library, reads, labels))


def test_transitions_change_nothing_and_no_evidence_is_zero():
    library, read = library_of(REFERENCE), REFERENCE.sequences[0]
    found = likeness(library, [read, read.translate(bytes.maketrans(b"ACGT", b"GTAC")), b"ACGT", b""], [0, 5, -1])
    assert found[0, 0] != found[0, 1]
    assert found[0].tolist() == found[1].tolist()
    assert not found[2:].any()
    assert not found[:, -1].any()


def test_a_library_of_one_rank_spends_no_memory_on_a_profile_for_each_label():
    flat = replace(REFERENCE, ranks=("species",), lineages=[lineage[-1:] for lineage in REFERENCE.lineages])
    assert len(library_of(flat).profiles.counts) == 1


def test_bases_beyond_the_references_do_not_dilute_the_likeness():
    library, read = library_of(REFERENCE), mutated(REFERENCE.sequences[0], 0.05, np.random.default_rng(0))
    placed = library.place([read, read.join(random_dna(400, end).encode() for end in (0, 1))])
    bare, flanked = Kinship(library, placed.sure, placed.hits, placed.contrast, np.full(2, -1)).likeness
    assert bare[0] > 0
    assert flanked.tolist() == bare.tolist()


def test_doubtful_bases_are_no_part_of_the_likeness():
    library, read = library_of(REFERENCE), REFERENCE.sequences[0]
    placement = library.place([turned(read.decode()).encode()], [bytes(280) + b"\1" * 20])
    assert placement.sure[0].tobytes() == coded(b"N" * 20 + read[20:])
