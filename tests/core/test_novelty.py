"""Reads of species that the library lacks, or knows only in part."""

import numpy as np
import pytest

from barcodes import changed, read_fasta, stranger
from dnabarcode import api


def test_a_chimera_gets_one_real_lineage(example, example_db):
    references, trained = read_fasta(example / "reference.fasta"), api.load(example_db)
    chimeras = [
        api.Record("", (references[0][1][:cut] + references[-1][1][cut:]).encode()) for cut in range(120, 300, 20)
    ]
    for _, call in api.classify(trained, chimeras):
        assert call.status != "assigned"
        assert call.lineage in trained.library.taxonomy.lineages
        assert list(call.confidences) == sorted(call.confidences, reverse=True)


@pytest.mark.parametrize("depths", [[1], [1, 2]], ids=["order", "order and family"])
def test_a_double_that_is_named_only_to_a_high_rank_hides_no_named_relative(call, example, depths):
    references = read_fasta(example / "reference.fasta")
    read, ranks = changed(references[0][1], range(5, 400, 22)), references[0][0].partition("=")[2].split(",")
    doubles = [(f"double{depth};tax={','.join(ranks[:depth])};", read) for depth in depths]
    (alone,), (beside,) = call(references, read), call(references + doubles, read)
    assert alone["taxon"] == beside["taxon"] == "Fictella"
    assert float(beside["confidence"]) == pytest.approx(float(alone["confidence"]), abs=0.03)


@pytest.mark.parametrize("trimmed", [0, 3])
def test_a_library_that_holds_each_record_twice_knows_its_species_as_well(call, example, trimmed):
    references = read_fasta(example / "reference.fasta")
    reads = [changed(sequence, {50, 150, 250}) for _, sequence in references[:36:6]]
    once, twice = call(references, *reads), call(references + [(f"B{h}", s[trimmed:]) for h, s in references], *reads)
    assert [row["status"] for row in twice] == ["assigned"] * 6
    assert [float(row["confidence"]) for row in twice] == pytest.approx(
        [float(r["confidence"]) for r in once], abs=0.03
    )


def test_a_reference_known_only_to_genus_names_its_genus(call, example):
    references = read_fasta(example / "reference.fasta")
    lone = changed(references[0][1], range(3, 400, 9))
    (row,) = call([*references, ("lone;tax=o:Simulata,f:Fictidae,g:Solus;", lone)], lone)
    assert (row["taxon"], row["rank"], row["species"], row["nearest_id"]) == ("Solus", "genus", "", "lone")


def test_a_new_species_is_surer_of_a_genus_that_surrounds_it(call, example):
    """The read differs from both species at 24 sites. They differ from each other at 24, or at 2."""
    read, confidences = stranger(example, 3), []
    sites = np.random.default_rng(0).permutation(400).tolist()
    for shift in (12, 1):
        pair = [
            (f"{name};tax=o:Simulata,f:Fictidae,g:Solus,s:Solus_{name};", changed(read, sites[start : start + 24]))
            for name, start in (("alba", 0), ("nigra", shift))
        ]
        (row,) = call(read_fasta(example / "reference.fasta") + pair, read, options=["--min-confidence", 0.3])
        assert (row["status"], row["taxon"]) == ("novel", "Solus")
        confidences.append(float(row["confidence"]))
    assert confidences[0] > confidences[1]


@pytest.mark.parametrize(("sharing", "other"), [("Solus", "Alter"), ("Alter", "Solus")])
def test_a_new_species_goes_to_the_genus_whose_own_bases_it_has(call, example, sharing, other):
    """Both genera are 24 sites from the read. At 12 sites, one has its base and every other genus lacks it."""
    read, sites = stranger(example, 5), np.random.default_rng(0).permutation(400).tolist()
    genera = {sharing: sites[12:36], other: sites[:12] + sites[36:48]}
    genera |= {name: sites[:12] + sites[start : start + 20] for name, start in (("Tertius", 50), ("Quartus", 70))}
    library = [(f"{g};tax=o:Simulata,f:Solidae,g:{g},s:{g}_alba;", changed(read, s)) for g, s in genera.items()]
    (row,) = call(read_fasta(example / "reference.fasta") + library, read, options=["--min-confidence", 0.05])
    assert (row["status"], row["genus"]) == ("novel", sharing)


@pytest.mark.parametrize("size", [1, 2, 12])
def test_a_tiny_library_of_single_specimens_is_sensible(call, example, size):
    references = read_fasta(example / "reference.fasta")[::6][:size]
    sequence = references[0][1]
    rows = call(references, sequence, changed(sequence, {90, 300}), changed(sequence, range(5, 400, 14)))
    assert [(row["status"], row["best_species"]) for row in rows[:2]] == [("assigned", "Fictella alba")] * 2
    assert rows[2]["status"] == "novel"


def test_a_library_of_one_genus_does_not_claim_a_stranger(call, example):
    references = read_fasta(example / "reference.fasta")
    (row,) = call(references[:18], references[-1][1])
    assert (row["status"], row["genus"]) == ("novel", "")


@pytest.mark.parametrize("size", [5, 18], ids=["one species", "one genus"])
def test_a_narrow_library_keeps_its_family_from_a_read_as_far_as_other_families(call, example, size):
    references = read_fasta(example / "reference.fasta")[:size]
    reads = (changed(references[0][1], range(5, 400, step)) for step in (12, 9))
    near, far = call(references, *reads, options=["--min-confidence", 0.8])
    assert (bool(near["family"]), bool(far["family"])) == (True, False)


def test_the_cut_off_and_the_prior_move_the_call(call, example):
    references = read_fasta(example / "reference.fasta")
    read = changed(references[0][1], range(20, 400, 60))
    chances = [
        float(call(references, read, options=["--novel-prior", prior])[0]["best_species_probability"])
        for prior in (0, 0.2, 0.9)
    ]
    assert chances[0] > 0.9 > chances[1] > chances[2]
    ranks = [call(references, read, options=["--min-confidence", cut])[0]["rank"] for cut in (0.01, 0.95)]
    assert ranks == ["species", "genus"]
