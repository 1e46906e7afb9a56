"""What `classify` says, through the command."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barcodes import random_dna, read_fasta, turned, write_fasta
from dnabarcode import api, classification
from dnabarcode.testing import mutated

CLASSIFIERS = {
    "nearest": [],
    "blog": ["--classifier", "blog"],
    "svm": ["--classifier", "svm"],
    "ensemble": ["--model", "cnn1", "--members", "2"],
    "fused": ["--classifier", "nearest", "--classifier", "centroid"],
}


@pytest.fixture(scope="module", params=CLASSIFIERS)
def db(request, barcode, example, tmp_path_factory):
    path = tmp_path_factory.mktemp("db") / "trained.barcode"
    outcome = barcode("train", example / "reference.fasta", "-o", path, *CLASSIFIERS[request.param])
    assert outcome.status == 0, outcome.stderr
    return path


def test_the_example_reads(barcode, example, db):
    rows = barcode("classify", example / "reads.fasta", "--db", db).rows
    assert [(row["id"].partition(";")[0], row["status"], row["taxon"], row["strand"]) for row in rows] == [
        ("plain", "assigned", "Fictella alba", "+"),
        ("reversed", "assigned", "Imaginella rubra", "-"),
        ("with_primers", "assigned", "Imaginops nigra", "+"),
        ("fragment", "assigned", "Simulops alba", "+"),
        ("with_indel", "assigned", "Fictella nigra", "+"),
        ("shared_barcode", "ambiguous", "Simulella", "+"),
        ("new_species", "novel", "Fictops", "+"),
        ("contaminant", "no_match", "", ""),
    ]


def test_reads_like_nothing_get_a_full_row(barcode, db, tmp_path):
    reads = ["", "ACGTACGTAC", "N" * 300, "A" * 300, "AT" * 150, random_dna(400, 9)]
    rows = barcode("classify", write_fasta(tmp_path / "reads.fasta", enumerate(reads)), "--db", db).rows
    assert [list(row.values())[:2] for row in rows] == [[str(i), "no_match"] for i in range(len(reads))]
    assert {value for row in rows for value in list(row.values())[2:]} == {""}


@settings(max_examples=4)
@given(st.randoms(use_true_random=False), st.integers(1, 2))
def test_a_row_depends_on_nothing_but_its_read(example, db, random, threads):
    trained, noise = api.load(db), np.random.default_rng(0)
    reads = [mutated(record.sequence, 0.01, noise).decode() for record in api.read_records(example / "test.fasta")]

    def calls(reads, threads):
        records = [api.Record("", read.encode()) for read in reads]
        return [call for _, call in api.classify(trained, records, run=api.Run(threads=threads))]

    expected = calls(reads, 1)
    order = random.choices(range(len(reads)), k=random.randint(1, 60))
    flips = [random.random() < 0.5 for _ in order]
    found = calls([turned(reads[i]) if flip else reads[i] for i, flip in zip(order, flips, strict=True)], threads)
    assert found == [expected[i]._replace(strand="-" if flip else "+") for i, flip in zip(order, flips, strict=True)]


def test_repeats_are_classified_once_and_forgotten_in_time(example, example_db, monkeypatch):
    records, trained = list(api.read_records(example / "test.fasta")), api.load(example_db)
    expected = list(api.classify(trained, records))
    placed, place = [], api.Library.place
    monkeypatch.setattr(api.Library, "place", lambda self, reads, *_: placed.extend(reads) or place(self, reads))
    monkeypatch.setattr(classification, "BATCH", 5)
    assert list(api.classify(trained, records * 3, run=api.Run(threads=2))) == expected * 3
    assert sorted(placed) == sorted({record.sequence for record in records})
    monkeypatch.setattr(classification, "REMEMBERED", 4)
    assert list(api.classify(trained, records * 3, run=api.Run(threads=2))) == expected * 3


@pytest.mark.parametrize("classifier", ["nearest", "blog"])
def test_training_does_not_depend_on_the_order_of_references(barcode, example, tmp_path, classifier):
    files = []
    for step in (1, -1):
        reference = write_fasta(tmp_path / "reference.fasta", read_fasta(example / "reference.fasta")[::step])
        barcode("train", reference, "-o", tmp_path / "db", "--classifier", classifier, "--threads", 1 + (step < 0))
        files.append((tmp_path / "db").read_bytes())
    assert files[0] == files[1]


def test_one_genus_name_in_two_kingdoms_is_two_taxa(call):
    sequence = random_dna(300)
    references = [
        (f"{k};tax=k:{k},g:Morus,s:Morus_{s};", sequence) for k, s in (("Plantae", "alba"), ("Animalia", "ater"))
    ]
    (row,) = call(references, sequence)
    assert (row["status"], row["genus"]) == ("ambiguous", "")


def test_a_classifier_of_sites_abstains_on_another_marker(barcode, example, tmp_path):
    other = [(f"{i};tax=o:Alia,f:Alidae,g:Alius,s:Alius_primus;", random_dna(170, 77)) for i in range(3)]
    library = write_fasta(tmp_path / "library.fasta", read_fasta(example / "reference.fasta") + other)
    reads, db = write_fasta(tmp_path / "reads.fasta", other[:1]), tmp_path / "db"

    def answer(*options):
        assert "such as Alius primus, have no reference" in barcode("train", library, "-o", db, *options).stderr
        (row,) = barcode("classify", reads, "--db", db).rows
        return row["status"], row["best_species"]

    assert answer("--classifier", "svm") == ("uncertain", "")
    assert answer("--classifier", "svm", "--classifier", "nearest") == ("assigned", "Alius primus")
