"""Reads and references that are short, or lack their middle."""

import numpy as np
import pytest

from barcodes import changed, random_dna, read_fasta
from dnabarcode import api
from dnabarcode.testing import mutated


def test_a_short_marker_of_few_letters_is_named_but_a_homopolymer_is_not(call, example):
    loop = "ATTTTTTTTTAAAAAAAATATATATTTTTTAAAAAAAAAAAATTTTTTTATATAAAA"
    tailed = [(header, sequence + "A" * 60) for header, sequence in read_fasta(example / "reference.fasta")]
    rows = call([*tailed, ("loop;tax=o:Simulata,f:Solidae,g:Solus,s:Solus_alba;", loop)], loop, "A" * 60)
    assert [row["nearest_id"] for row in rows] == ["loop", ""]


@pytest.mark.parametrize("length", [100, 150, 180, 197])
def test_the_unread_middle_of_a_joined_pair_is_no_difference(call, example, length):
    references = read_fasta(example / "reference.fasta")
    whole = references[0][1]
    (row,) = call(references, whole[:length] + "N" * 10 + whole[-length:])
    assert (row["status"], row["identity"], row["overlap"]) == ("assigned", "100.00", str(2 * length))


def test_dashes_for_an_unread_middle_make_no_new_species(call, example):
    references = read_fasta(example / "reference.fasta")
    whole = references[0][1]
    dashed = [(name, sequence[:80] + "-" * 230 + sequence[310:]) for name, sequence in references[:6]]
    rows = call(references, dashed[0][1]) + call(dashed + references[6:], whole)
    assert [(row["status"], row["taxon"]) for row in rows] == [("assigned", "Fictella alba")] * 2


def test_a_primer_dimer_matches_nothing_though_references_keep_their_primers(call, example):
    forward, reverse = random_dna(26, 1), random_dna(27, 2)
    references = [(name, forward + sequence + reverse) for name, sequence in read_fasta(example / "reference.fasta")]
    rows = call(references, forward + reverse, forward + "ACG" + reverse + random_dna(33, 3), references[0][1])
    assert [row["status"] for row in rows] == ["no_match", "no_match", "assigned"]


def test_a_species_held_only_as_a_mini_barcode_is_found_among_many_whole_ones(call):
    random, read = np.random.default_rng(0), random_dna(650)
    others = [(f"{i};tax=g:Aus,s:Aus_{'x' * i}a;", mutated(read.encode(), 0.04, random).decode()) for i in range(1, 50)]
    (row,) = call([*others, ("mini;tax=g:Aus,s:Aus_minor;", read[:130])], read)
    assert (row["best_species"], row["identity"]) == ("Aus minor", "100.00")


def test_a_mini_barcode_of_a_conserved_stretch_is_found_too(call):
    """Few of its words are rare, so it gets few votes, while relatives have rare ones elsewhere."""
    random, read = np.random.default_rng(0), random_dna(650)
    start, rest = changed(read[:130], {20, 60, 100}).encode(), read[130:].encode()
    others = [start + mutated(rest, 0.03 if i == 0 else 0.15, random) for i in range(260)]
    others = [(f"{i};tax=g:Aus,s:species{i};", each.decode()) for i, each in enumerate(others)]
    (row,) = call([*others, ("mini;tax=g:Aus,s:Aus_minor;", read[:130])], read)
    assert (row["best_species"], row["identity"]) == ("Aus minor", "100.00")


def test_fragments_of_a_conserved_stretch_do_not_hide_the_whole_references():
    random, root = np.random.default_rng(0), random_dna(600).encode()
    wholes = [mutated(root[:100], 0.04, random) + mutated(root[100:], 0.07, random) for _ in range(60)]
    sequences = [each for whole in wholes[:30] for each in (whole, whole[:100])]
    lineages = [(f"A{i // 2}",) for i in range(60)]
    reference = api.Reference("", ("species",), list(map(str, range(60))), sequences, lineages)
    hits = api.Library.build(reference, api.Run(), columns=False).place(wholes[30:]).hits
    assert (hits.span[:, :, 0] > 500).any(axis=1).mean() > 0.9
