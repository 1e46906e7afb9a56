"""Species that a read fits alike."""

import re

import pytest

from barcodes import changed, read_fasta, stranger


@pytest.mark.parametrize("copies", [1, 5])
def test_species_that_share_a_sequence_are_ambiguous(call, example, copies):
    references = read_fasta(example / "reference.fasta")
    header, sequence = references[0]
    rival = ("rival;" + header.partition(";")[2].replace("alba", "dubia"), sequence)
    for library in ([rival, *references] + references[:1] * (copies - 1), [*references, rival]):
        for row in call(library, sequence, changed(sequence, {200})):
            assert (row["status"], row["taxon"], row["species"]) == ("ambiguous", "Fictella", "")
            assert {row["best_species"], row["candidates"]} == {"Fictella alba", "Fictella dubia"}


@pytest.mark.parametrize(
    ("names", "taxon"),
    [
        (["rufa", "rufa_minor"], "Fictella rufa"),
        (["rufa_rufa", "rufa_var._minor", "rufa_'Gold'"], "Fictella rufa"),
        (["rufa_minor"], "Fictella rufa minor"),
        (["rufa_PS1", "rufa_PS2"], "Fictella"),
        (["rufa_PS1", "rufa_minor"], "Fictella"),
        (["lineage_north", "lineage_south"], "Fictella"),
        (["rufa", "rufa_x_nigra"], "Fictella"),
        (["rufa_minor", "rufula_minor"], "Fictella"),
        (["dubia", "rufa", *(f"rufa_{form}" for form in ("alta", "lata", "major", "minor", "nana"))], "Fictella"),
    ],
)
def test_subspecies_that_share_a_sequence_are_named_as_their_species(call, example, names, taxon):
    references = read_fasta(example / "reference.fasta")
    header, sequence = references[0][0], changed(references[0][1], range(5, 400, 20))
    (row,) = call(references + [(header.replace("alba", name), sequence) for name in names], sequence)
    assert (row["taxon"], row["status"]) == (taxon, "ambiguous" if taxon == "Fictella" else "assigned")
    forms = {f"Fictella {name}".replace("_", " ") for name in names}
    assert {row["best_species"], *row["candidates"].split("; ")} - {""} == forms
    assert float(row["confidence"]) >= 0.7


@pytest.mark.parametrize(("first", "last", "taxon"), [(40, 40, "Solidae"), (15, 150, "Zus"), (150, 15, "Aus")])
def test_a_tie_of_many_species_is_not_settled_by_the_alphabet(call, example, first, last, taxon):
    read = stranger(example, 5)
    names = [(genus, f"{genus}_x{i}") for genus, count in (("Aus", first), ("Zus", last)) for i in range(count)]
    library = [(f"{name};tax=o:Simulata,f:Solidae,g:{genus},s:{name};", read) for genus, name in names]
    (row,) = call(read_fasta(example / "reference.fasta") + library, read)
    assert (row["status"], row["taxon"]) == ("ambiguous", taxon)


def test_a_species_whose_only_reference_is_a_matching_fragment_is_a_candidate(call, example):
    references = read_fasta(example / "reference.fasta")
    header, sequence = references[0]
    (row,) = call([*references, (header.replace("alba", "brevis"), sequence[50:200])], sequence)
    assert (row["best_species"], row["candidates"]) == ("Fictella alba", "Fictella brevis")


def test_one_stray_label_does_not_undo_a_common_haplotype(call, example):
    references = read_fasta(example / "reference.fasta")
    stray = (references[-1][0], references[0][1])
    assert call([stray, *references[:1] * 40, *references], stray[1])[0]["species"] == "Fictella alba"


def test_a_rare_species_whose_every_specimen_has_a_common_haplotype_is_no_stray(call, example):
    references = read_fasta(example / "reference.fasta")
    rare = (references[0][0].replace("alba", "rara"), references[0][1])
    (row,) = call([rare] * 4 + references[:1] * 50 + references, rare[1])
    assert (row["status"], row["taxon"], row["candidates"]) == ("ambiguous", "Fictella", "Fictella rara")


def test_a_species_filed_under_two_families_is_still_named(call, example):
    references = read_fasta(example / "reference.fasta")
    moved = [(re.sub(r"f:\w+", "f:Motidae", header), sequence) for header, sequence in references[:6]]
    (row,) = call(references + moved, references[0][1])
    assert (row["status"], row["taxon"], row["candidates"]) == ("assigned", "Fictella alba", "")


@pytest.mark.parametrize("varied", ["alba", "nigra"])
def test_a_tie_leans_to_the_species_that_has_each_base_somewhere(call, example, varied):
    """Every reference is two sites from the read, but only one species lacks the same two bases throughout."""
    read, references = stranger(example, 4), read_fasta(example / "reference.fasta")
    for name in ("alba", "nigra"):
        sites = ({20, 60}, {100, 140}) if name == varied else ({200, 240}, {200, 240})
        references += [(f"{name};tax=o:Simulata,f:Fictidae,g:Solus,s:Solus_{name};", changed(read, s)) for s in sites]
    (row,) = call(references, read, options=["--novel-prior", 0])
    assert (row["status"], row["best_species"]) == ("ambiguous", f"Solus {varied}")
    assert float(row["best_species_probability"]) > 0.6
