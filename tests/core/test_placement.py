from dataclasses import replace

import numpy as np
import pytest

from barcodes import random_dna, turned
from dnabarcode import api
from dnabarcode.place.spacing import spacing
from dnabarcode.testing import mutated, simulate

RUN = api.Run(threads=1)
REFERENCE = simulate(families=3, genera=3, species=3, specimens=4)


def library_of(sequences):
    return api.Library.build(replace(REFERENCE, sequences=list(sequences)), RUN)


def letters(sites):
    return "".join(api.LETTERS[code] for code in sites)


@pytest.fixture(scope="module")
def library():
    return library_of(REFERENCE.sequences)


def test_the_nearest_hit_is_the_nearest_of_all_references(library):
    random = np.random.default_rng(1)
    reads = [mutated(sequence, 0.02, random) for sequence in REFERENCE.sequences]
    table = np.array([list(sequence) for sequence in REFERENCE.sequences])
    fewest = [(table != list(read)).sum(axis=1).min() for read in reads]
    hits = library.place(reads).hits
    assert np.mean(hits.mismatches[:, 0, 0] == fewest) >= 0.95
    assert np.abs(hits.differences[:, 0, 0] - fewest).max() <= 3


def test_the_nearest_hit_of_a_distant_read_is_found_among_many_almost_as_near():
    random = np.random.default_rng(2)
    reference = simulate(families=1, genera=4, species=8, specimens=1, length=600)
    ancestor = reference.sequences[0]
    references = [mutated(ancestor, 0.06, random) for _ in reference.sequences]
    reads = [mutated(ancestor, 0.06, random) for _ in range(200)]
    table = np.array([list(sequence) for sequence in references])
    fewest = np.array([(table != list(read)).sum(axis=1).min() for read in reads])
    hits = api.Library.build(replace(reference, sequences=references), RUN, columns=False).place(reads).hits
    assert (hits.differences[:, 0, 0] <= fewest).all()
    assert all(len(set(labels)) == len(labels) for labels in hits.label.tolist())


def test_the_spacing_of_hits_follows_their_true_distances(library):
    table = np.array([library.haplotypes[number] for number in range(len(library.haplotypes))])
    true = (table[:, None] != table).mean(axis=2)
    (found,) = spacing(library.index, np.array([[*range(len(table)), -1]]))
    assert np.isnan([found[-1], found[:, -1], found.diagonal()]).all()
    near = (true < 0.12) & ~np.eye(len(table), dtype=bool)
    assert np.abs(found[:-1, :-1] - true)[near].mean() < 0.01
    assert found[:-1, :-1][true > 0.18].min() > 0.1


def test_a_species_with_more_haplotypes_than_a_group_is_searched_whole():
    reference = simulate(families=1, genera=1, species=2, specimens=600, length=500)
    library = api.Library.build(reference, RUN, columns=False)
    hits = library.place(reference.sequences).hits
    assert (hits.differences[:, 0, 0] == 0).all()
    assert (hits.label[:, 1] >= 0).all()


def test_a_species_of_thousands_of_haplotypes_hides_neither_its_commonest_nor_its_sister():
    random, reference = np.random.default_rng(0), simulate(families=1, genera=1, species=2, specimens=1, length=500)
    common = [mutated(reference.sequences[0], 0.004, random) for _ in range(10)]
    sequences = [mutated(common[i % 10], 0.01, random) for i in range(6000)] + common
    sequences.append(mutated(common[0], 0.03, random))
    lineages = [reference.lineages[0]] * (len(sequences) - 1) + [reference.lineages[1]]
    reference = replace(reference, ids=["X"] * len(sequences), sequences=sequences, lineages=lineages)
    hits = api.Library.build(reference, RUN, columns=False).place(common).hits
    assert (hits.differences[:, 0, 0] == 0).all()
    assert hits.label[:, :2].tolist() == [[0, 1]] * 10


def test_genomes_are_found_among_barcodes_and_barcodes_in_genomes():
    reference = simulate(families=2, genera=4, species=8, specimens=5)
    genomes = [
        each.join(random_dna(8000, 2 * i + end).encode() for end in (0, 1))
        for i, each in enumerate(reference.sequences[4::40])
    ]
    assert (api.Library.build(reference, RUN, columns=False).place(genomes).hits.differences[:, 0, 0] == 0).all()

    mixed = list(reference.sequences)
    mixed[4::40] = genomes
    hits = api.Library.build(replace(reference, sequences=mixed), RUN).place(reference.sequences[4::40]).hits
    assert (hits.differences[:, 0, 0] == 0).all()


@pytest.mark.parametrize("long_references", [5, 40])
def test_a_genome_finds_its_barcode_though_other_species_have_genomes(long_references):
    random, reference = np.random.default_rng(0), simulate(families=2, genera=4, species=8, specimens=1)
    flanks = random_dna(1500, 1).encode(), random_dna(9000, 2).encode()
    genomes = [each.join(mutated(flank, 0.05, random) for flank in flanks) for each in reference.sequences]
    mixed = genomes[:long_references] + reference.sequences[long_references:]
    library = api.Library.build(replace(reference, sequences=mixed), RUN, columns=False)
    assert library.place(genomes).hits.label[:, 0].tolist() == library.labels.tolist()


def test_the_rest_of_a_very_long_read_is_cut_off(library):
    barcode = REFERENCE.sequences[5].decode()
    read = random_dna(30_000, 1) + barcode + random_dna(40_000, 2)
    placement = library.place([barcode.encode(), read.encode(), turned(read).encode()])
    assert placement.hits.matches[:, 0, 0].tolist() == [len(barcode)] * 3
    assert placement.reads.sequences.lengths.max() < len(barcode) + 150


@pytest.mark.parametrize("every", [1, 10])
def test_at_rich_genomes_do_not_draw_distant_reads_to_the_wrong_strand(every):
    random = np.random.default_rng(3)

    def at_rich(length):
        return random.choice(np.frombuffer(b"ACGT", np.uint8), length, p=[0.42, 0.08, 0.08, 0.42]).tobytes()

    ancestor, reference = at_rich(600), simulate(families=8, genera=6, species=8, specimens=1)
    barcodes = [mutated(ancestor, 0.03, random) for _ in reference.sequences]
    references = [each + at_rich(12_000) * (i % every == 0) for i, each in enumerate(barcodes)]
    library = api.Library.build(replace(reference, sequences=references), RUN, columns=False)
    reads = [mutated(ancestor, 0.06, random) for _ in range(40)]
    placement = library.place(reads + [turned(read.decode()).encode() for read in reads])
    assert (placement.hits.distance[:, 0, 0] < 0.12).all()
    assert placement.reverse.tolist() == [False] * 40 + [True] * 40
    assert [letters(placement.reads.sequences[i]).encode() for i in range(80)] == reads * 2


def test_reads_get_the_columns_of_the_library(library):
    whole = REFERENCE.sequences[5].decode()
    cut = next(i for i in range(100, 200) if whole[i - 1] != whole[i] != whole[i + 1])
    reads = {
        turned(whole): whole,
        whole[40:250]: "N" * 40 + whole[40:250] + "N" * 50,
        random_dna(25, 1) + whole + random_dna(25, 2): whole,
        whole[:cut] + whole[cut + 1 :]: whole[:cut] + "-" + whole[cut + 1 :],
        whole[:cut] + "ACGTAC" + whole[cut:]: whole,
        random_dna(300, 3): "N" * 300,
    }
    placement = library.place([read.encode() for read in reads])
    assert [letters(row) for row in placement.reads.sites] == list(reads.values())
    assert placement.matched.tolist() == [True] * 5 + [False]
    assert placement.reverse[:2].tolist() == [True, False]


def test_a_short_nearest_reference_does_not_cut_a_read_short():
    sequences = [sequence[60:220] if i < 4 else sequence for i, sequence in enumerate(REFERENCE.sequences)]
    sites = library_of(sequences).place(REFERENCE.sequences[:1]).reads.sites
    assert letters(sites[0]) == REFERENCE.sequences[0].decode()


def test_a_crowd_of_near_species_gets_columns_through_a_distant_relative():
    """Each sees only the crowd among its neighbours, and none aligns to the backbone."""
    random, reference = np.random.default_rng(0), simulate(families=2, genera=5, species=8, specimens=1)
    usual, odd = random_dna(300, 1).encode(), random_dna(300, 2).encode()
    link = usual[:230] + odd[230:]
    stems = [usual] * 59 + [link] + [odd[:50] + link[50:]] * 20
    sequences = [mutated(stem, 0.01, random) for stem in stems]
    assert api.Library.build(replace(reference, sequences=sequences), RUN).columns.placed.all()


def test_an_aligned_library_keeps_its_columns():
    rows = [
        b"--" + each[:100] + (b"ACGT" if i < 4 else b"----") + each[100:] for i, each in enumerate(REFERENCE.sequences)
    ]
    library = library_of(rows)
    assert library.columns.kept
    assert [letters(row) for row in library.specimens().sites] == ["NN" + row[2:].decode() for row in rows]
    assert letters(library.place([rows[0][2:]]).reads.sites[0]) == "NN" + rows[0][2:].decode()


def test_equal_lengths_do_not_prove_alignment():
    library = library_of(each[i % 7 : 290 + i % 7] for i, each in enumerate(REFERENCE.sequences))
    assert not library.columns.kept
    for row, whole in zip(library.specimens().sites, REFERENCE.sequences, strict=True):
        assert letters(row)[10:280] == whole.decode()[10:280]


@pytest.mark.parametrize("every", [2, 3, 50])
def test_references_on_mixed_strands_are_put_on_one(every):
    given = [turned(each.decode()).encode() if i % every == 0 else each for i, each in enumerate(REFERENCE.sequences)]
    flipped = library_of(given).turned.tolist()
    expected = [i % every == 0 for i in range(len(given))]
    assert flipped == expected or (every == 2 and flipped == [not each for each in expected])


def test_a_library_without_meaningful_columns_is_refused():
    unrelated = replace(REFERENCE, sequences=[random_dna(200, i // 4).encode() for i in range(len(REFERENCE))])
    with pytest.raises(api.BarcodeError, match=r"only \d+% of the references align.*--classifier nearest"):
        api.train(unrelated, api.Settings(classifiers=["centroid"]), RUN)
    assert api.train(unrelated, run=RUN).library.columns is None


def test_an_unread_middle_is_missing_data_in_the_columns():
    reference = simulate(length=600)
    whole = reference.sequences[0]
    sites = api.Library.build(reference, api.Run()).place([whole[:200] + whole[450:], whole]).reads.sites
    assert np.flatnonzero(sites[0] == api.MISSING).size == 250
    assert (sites[0] == sites[1]).sum() == 350
