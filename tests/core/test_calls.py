"""What `classify` says, through the command."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barcodes import changed, random_dna, read_fasta, stranger, turned, write_fasta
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


@pytest.fixture
def call(barcode, tmp_path):
    def call(references, *reads, options=()):
        library = write_fasta(tmp_path / "library.fasta", references)
        return barcode(
            "classify", write_fasta(tmp_path / "reads.fasta", enumerate(reads)), "--db", library, *options
        ).rows

    return call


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
    monkeypatch.setattr(api.Library, "place", lambda self, reads, _: placed.extend(reads) or place(self, reads))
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


def test_a_short_marker_of_few_letters_is_named_but_a_homopolymer_is_not(call, example):
    loop = "ATTTTTTTTTAAAAAAAATATATATTTTTTAAAAAAAAAAAATTTTTTTATATAAAA"
    tailed = [(header, sequence + "A" * 60) for header, sequence in read_fasta(example / "reference.fasta")]
    rows = call([*tailed, ("loop;tax=o:Simulata,f:Solidae,g:Solus,s:Solus_alba;", loop)], loop, "A" * 60)
    assert [row["nearest_id"] for row in rows] == ["loop", ""]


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


@pytest.mark.parametrize(("sharing", "other"), [("Solus", "Alter"), ("Alter", "Solus")])
def test_a_new_species_goes_to_the_genus_whose_own_bases_it_has(call, example, sharing, other):
    """Both genera are 24 sites from the read. At 12 sites, one has its base and every other genus lacks it."""
    read, sites = stranger(example, 5), np.random.default_rng(0).permutation(400).tolist()
    genera = {sharing: sites[12:36], other: sites[:12] + sites[36:48]}
    genera |= {name: sites[:12] + sites[start : start + 20] for name, start in (("Tertius", 50), ("Quartus", 70))}
    library = [(f"{g};tax=o:Simulata,f:Solidae,g:{g},s:{g}_alba;", changed(read, s)) for g, s in genera.items()]
    (row,) = call(read_fasta(example / "reference.fasta") + library, read, options=["--min-confidence", 0.05])
    assert (row["status"], row["genus"]) == ("novel", sharing)


def test_one_genus_name_in_two_kingdoms_is_two_taxa(call):
    sequence = random_dna(300)
    references = [
        (f"{k};tax=k:{k},g:Morus,s:Morus_{s};", sequence) for k, s in (("Plantae", "alba"), ("Animalia", "ater"))
    ]
    (row,) = call(references, sequence)
    assert (row["status"], row["genus"]) == ("ambiguous", "")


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


@pytest.mark.parametrize("length", [100, 150, 180, 197])
def test_the_unread_middle_of_a_joined_pair_is_no_difference(call, example, length):
    references = read_fasta(example / "reference.fasta")
    whole = references[0][1]
    (row,) = call(references, whole[:length] + "N" * 10 + whole[-length:])
    assert (row["status"], row["identity"], row["overlap"]) == ("assigned", "100.00", str(2 * length))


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
