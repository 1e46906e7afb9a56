"""What `classify` makes of bases that the sequencer was unsure of."""

import re

import numpy as np
import pytest

from barcodes import changed, random_dna, read_fasta, stranger, turned, write_fasta


def fastq_rows(barcode, db, folder, *reads):
    (folder / "reads.fastq").write_text("".join(f"@read\n{bases}\n+\n{quality}\n" for bases, quality in reads))
    return barcode("classify", folder / "reads.fastq", "--db", db).rows


def test_errors_at_poor_qualities_are_not_novelty(barcode, example, example_db, tmp_path):
    errors = range(7, 400, 20)
    read = changed(read_fasta(example / "reference.fasta")[0][1], errors)
    poor = "".join("+" if i in errors else "I" for i in range(400))
    reads = [(read, "I" * 400), (read, poor), (turned(read), poor[::-1]), (read, "!" * 400)]
    rows = fastq_rows(barcode, example_db, tmp_path, *reads)
    sure, unsure = ("novel", "95.00", "400"), ("assigned", "100.00", "380")
    assert [(row["status"], row["identity"], row["overlap"]) for row in rows] == [sure, unsure, unsure, sure]


@pytest.mark.parametrize("good", [300, 150], ids=["a quarter", "most of it"])
def test_a_poor_tail_of_noise_is_no_novelty(barcode, example, example_db, tmp_path, good):
    read = read_fasta(example / "reference.fasta")[0][1][:good] + random_dna(400 - good, 1)
    quality = "I" * good + "#" * (400 - good)
    rows = fastq_rows(barcode, example_db, tmp_path, (read, quality), (turned(read), quality[::-1]))
    assert [(row["taxon"], row["overlap"]) for row in rows] == [("Fictella alba", str(good))] * 2


@pytest.mark.parametrize("sure", [0, 12])
def test_poor_bases_count_if_the_good_ones_lie_beyond_the_references(barcode, example, example_db, tmp_path, sure):
    read = random_dna(150, 2) + read_fasta(example / "reference.fasta")[0][1]
    (row,) = fastq_rows(barcode, example_db, tmp_path, (read, "I" * (150 + sure) + "0" * (400 - sure)))
    assert (row["taxon"], row["overlap"]) == ("Fictella alba", "400")


def test_a_stranger_gains_nothing_by_missing_the_poor_bases(barcode, example, tmp_path):
    references = read_fasta(example / "reference.fasta")
    header, whole = references[0]
    short = header.replace("alba", "brevis"), changed(whole[:250], range(10, 250, 50))
    write_fasta(tmp_path / "library.fasta", [*references, short])
    read = changed(whole, range(255, 400, 8)), "I" * 250 + "+" * 150
    assert fastq_rows(barcode, tmp_path / "library.fasta", tmp_path, read)[0]["taxon"] == "Fictella alba"


def test_a_poor_base_picks_the_best_guess_but_breaks_no_tie(barcode, example, tmp_path):
    reads = [one := stranger(example, 5), changed(one, [200])]
    pairs = zip(("Solus alba", "Solus nigra"), reads, strict=True)
    twins = [(f"X;tax=o:Simulata,f:Solidae,g:Solus,s:{name};", read) for name, read in pairs]
    write_fasta(tmp_path / "library.fasta", read_fasta(example / "reference.fasta") + twins)
    quality = "I" * 200 + "+" + "I" * (len(one) - 201)
    rows = fastq_rows(barcode, tmp_path / "library.fasta", tmp_path, *((read, quality) for read in reads))
    assert [(row["taxon"], row["best_species"]) for row in rows] == [("Solus", "Solus alba"), ("Solus", "Solus nigra")]


def test_indels_at_poor_qualities_are_not_novelty(barcode, example, example_db, tmp_path):
    """The poor base is the last of its run, while a gap is aligned before the first."""
    whole = read_fasta(example / "reference.fasta")[0][1]
    bases, quality = list(whole), ["I"] * len(whole)
    for number, start in enumerate(range(30, 350, 60)):
        last = start + re.search(r"(.)\1\1+", whole[start:]).end() - 1
        bases[last - 1] = whole[last] * 2 if number % 2 else ""
        quality[last - 1], quality[last] = "I" * len(bases[last - 1]), "+"
    read, poor = "".join(bases), "".join(quality)
    reads = [(read, "I" * len(read)), (read, poor), (turned(read), poor[::-1])]
    sure, *unsure = fastq_rows(barcode, example_db, tmp_path, *reads)
    assert float(sure["identity"]) < 99
    assert [(row["status"], row["identity"]) for row in unsure] == [("assigned", "100.00")] * 2


@pytest.mark.parametrize(
    ("quality", "changes", "status"),
    [("I", 8, "novel"), ("5", 8, "assigned"), ("5", 30, "novel"), ("-", 30, "assigned"), ('"', 30, "novel")],
    ids=["2% at Q40", "2% at Q20", "7% at Q20", "7% at Q12", "7% at a dummy Q1"],
)
def test_as_many_errors_are_forgiven_as_the_qualities_foretell(barcode, example, tmp_path, quality, changes, status):
    """In this library, the species are 2% apart."""
    random, references = np.random.default_rng(0), []
    for genus in range(30):
        for species in range(4):
            sequence = changed(random_dna(400, genus), random.choice(400, 4, replace=False))
            name = f"Genus{'us' * genus}"
            references += [(f"X;tax=g:{name},s:{name} {'alba' * (species + 1)};", sequence)] * 3
    write_fasta(tmp_path / "library.fasta", references)
    read = changed(references[0][1], np.linspace(10, 390, changes, dtype=int))
    (row,) = fastq_rows(barcode, tmp_path / "library.fasta", tmp_path, (read, quality * 399 + "J"))
    assert row["status"] == status
