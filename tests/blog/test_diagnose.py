"""`barcode diagnose`."""

from itertools import combinations

import numpy as np
import pytest

from dnabarcode import api
from dnabarcode_blog.robustness import HAPLOTYPES, Exposure, transitions
from dnabarcode_blog.states import count_states, differences


def states(cell):
    return dict(each.split("=") for each in cell.split())


def check_against_alignment(rows, path):
    reference = api.read_reference(path)
    for row in (row for row in rows if row["status"] != "none"):
        for cell in ("shortest_columns", "longer_columns"):
            wanted = {int(site) - 1: state for site, state in states(row[cell]).items()}
            for sequence, lineage in zip(map(bytes.decode, reference.sequences), reference.lineages, strict=True):
                if row["taxon"] in lineage:
                    assert all(sequence[column] == state for column, state in wanted.items())
                else:
                    assert any(sequence[column] in set("ACGT-") - {state} for column, state in wanted.items())
        assert states(row["shortest_columns"]).items() < states(row["longer_columns"]).items()
        assert (int(row["longer_robustness"]) >= 75) == (row["status"] == "robust")


def test_diagnoses_hold_in_the_alignment(barcode, example):
    path = example / "reference.fasta"
    rows = barcode("diagnose", path).rows
    assert [row["taxon"] for row in rows if row["status"] != "robust"] == ["Simulella alba", "Simulella nigra"]
    higher = barcode("diagnose", path, "--taxon", "Fictella", "--taxon", "imaginidae", "--threads", 1).rows
    assert [(row["rank"], row["sequences"], row["other_sequences"]) for row in higher] == [
        ("genus", "18", "84"),
        ("family", "36", "66"),
    ]
    assert higher[0]["shortest_relatives"].startswith("Fictops: ")
    check_against_alignment(rows + higher, path)


def test_the_shortest_is_as_short_as_brute_force_finds(barcode, fasta, variant):
    sites = np.arange(15, 190, 20)
    changed = np.unique(np.random.default_rng(1).random((40, len(sites))) < 0.5, axis=0)
    library = {f"Aus {chr(97 + n // 8)}{chr(97 + n % 8)}us": [variant(*sites[row])] for n, row in enumerate(changed)}
    for row, own in zip(barcode("diagnose", fasta(library)).rows, changed, strict=True):
        unlike = (changed != own)[(changed != own).any(axis=1)]
        subsets = (list(each) for size in range(1, 10) for each in combinations(range(len(sites)), size))
        fewest = next(len(subset) for subset in subsets if unlike[:, subset].any(axis=1).all())
        assert (len(states(row["shortest_columns"])), row["proven_shortest"]) == (fewest, "yes")


@pytest.mark.parametrize("rival", ["", "CAT"], ids=["none", "another"])
def test_an_insertion_that_alone_marks_a_species_gets_columns(barcode, fasta, variant, rival):
    def inserted(bases, sequence, at=80):
        return sequence[:at] + bases + sequence[at:]

    library = {f"Aus {name}us": [variant(10 * n + 5)] for n, name in enumerate("defghijk")}
    library |= {"Aus bus": [inserted("GGG", variant())] * 2, "Aus cus": [inserted(rival, variant())]}
    # No site may shift for a base in one specimen, an unnamed record, or an insertion that tells nothing new.
    library["Aus cus"].append(inserted("T", library["Aus cus"][0], 30))
    library["Aus dus"] = [inserted("TT", variant(5), 150)]
    library |= {"Aus sp.": [inserted("CC", variant(15), 50)] * 2, "Aus lus": [inserted("C", variant(25), 60)]}
    outcome = barcode("diagnose", fasta(library), "--taxon", "Aus bus")
    assert f" in {len(variant()) + 3} columns" in outcome.stderr
    assert set(states(outcome.rows[0]["shortest_columns"]).values()) == {"G"}


@pytest.mark.parametrize("site", [150, 180])
def test_a_raw_sequence_pasted_into_an_alignment_is_aligned_to_it(barcode, fasta, variant, site):
    gapped = variant(at={site: "-"})
    library = {f"Aus {name}us": [variant(10 * n + 5)] for n, name in enumerate("defghijk")}
    library |= {"Aus bus": [gapped], "Aus cus": [gapped.replace("-", "")]}
    outcome = barcode("diagnose", fasta(library), "--taxon", "Aus cus")
    assert ("its own alignment" in outcome.stderr, outcome.rows[0]["status"]) == (True, "none")


def test_a_table_of_diagnoses_can_be_written_again(barcode, example, tmp_path):
    command = "diagnose", example / "reference.fasta", "--taxon", "Fictops", "-o", tmp_path / "out.tsv"
    assert [barcode(*command).status for _ in range(2)] == [0, 0]


def test_sites_are_numbered_by_the_named_sequence(barcode, fasta, variant):
    gapped = variant(at=dict.fromkeys([*range(1, 11), 40, 41, 42], "-"))
    library = fasta({"Aus bus": [variant(100)] * 2, "Aus cus": [gapped], "Aus dus": [variant()]})
    (row,) = barcode("diagnose", library, "--taxon", "Aus_bus", "--number-by", "cus1", "--divergence", 0).rows
    state = variant(100)[99]
    assert (row["shortest_columns"], row["shortest_positions"]) == (f"100={state}", f"87={state}")
    assert f"Aus dus: {variant()[99]}" in row["shortest_relatives"]
    assert states(row["longer_positions"]).keys() & {"29+1", "29+2", "29+3"}
    assert row["longer_robustness"] == "100"
    assert row["sentence"].startswith("Aus bus (2 sequences) differs from all other taxa examined (2 sequences) by")
    assert row["sentence"].endswith(f"{state} at 87 (positions as in cus1).")


def test_raw_sequences_are_aligned_first(barcode, fasta, variant):
    library = fasta({"Aus bus": [variant(100), variant(100)[20:]], "Aus cus": [variant()[7:], variant()[:-9]]})
    (row,) = barcode("diagnose", library, "--taxon", "Aus bus", "--number-by", "cus1").rows
    assert row["shortest_positions"] == f"93={variant(100)[99]}"
    assert row["status"] == "fragile"
    assert "survives 75%" in row["reason"]


def test_missing_data_in_another_taxon_is_no_difference(barcode, fasta, variant):
    library = fasta({"Aus bus": [variant(60)], "Aus cus": [variant(), variant(at={60: "N"})]})
    (row,) = barcode("diagnose", library, "--taxon", "Aus bus").rows
    assert (row["status"], row["sentence"], row["shortest_columns"]) == ("none", "", "")
    assert row["reason"].endswith("1 sequence of Aus cus: cus2.")


def test_what_was_not_examined_is_said(barcode, fasta, variant):
    library = {
        "Aus bus": [variant(150), variant(150), variant(150, at={150: "N"})],
        "Aus cus": [variant(), variant()[:60] + "N" * 140],
        "Aus sp.": [variant(150)],
    }
    (row,) = barcode("diagnose", fasta(library), "--taxon", "Aus bus").rows
    assert (list(states(row["shortest_columns"])), row["other_sequences"]) == (["150"], "1")
    assert row["set_aside"] == "cus2; sp.1"
    assert "not read in 1 of its sequences; 2 short, unaligned or incompletely identified sequences" in row["sentence"]
    (row,) = barcode("diagnose", fasta(library), "--taxon", "Aus").rows
    assert "no sequence of another taxon" in row["reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--taxon", "Fictela alba"], "it has Fictella alba"),
        (["--number-by", "nobody"], "has the id 'nobody'"),
        (["--divergence", "nan"], "--divergence"),
    ],
)
def test_bad_options_are_refused(barcode, example, arguments, message):
    outcome = barcode("diagnose", example / "reference.fasta", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_sequence_on_the_other_strand_numbers_nothing(barcode, fasta, variant):
    reverse = variant(30).translate(str.maketrans("ACGT", "TGCA"))[::-1]
    library = fasta({"Aus bus": [variant(60), variant(60, 61), variant(60, 70)], "Aus cus": [reverse]})
    assert "other strand" in barcode("diagnose", library, "--number-by", "cus1").stderr
    assert barcode("diagnose", library).rows[1]["numbered_by"] == "bus1"


def test_robustness_matches_a_plain_simulation():
    random = np.random.default_rng(0)
    own, taxon = np.zeros(5, np.uint8), np.array([0, 0, 1, 2])
    others = np.array([[1, 1, 0, 0, 0], [1, 4, 2, 0, 0], [0, 0, 2, 3, 1], [1, 0, 0, 3, 0]], np.uint8)
    changes = transitions(count_states(np.vstack([own, others]), np.ones(5)), 0.03)
    assert 1 - changes[np.arange(5), own, own].mean() == pytest.approx(0.03)

    def copies(parents):
        chances = changes[np.arange(5), parents[random.integers(len(parents), size=HAPLOTYPES)]]
        return (random.random((HAPLOTYPES, 5, 1)) > chances.cumsum(axis=2)).sum(axis=2)

    def survives():
        fixed = (copies(own[None]) == own).all(axis=0)
        rivals = np.vstack([others, *(copies(others[taxon == each]) for each in range(3))])
        return differences(rivals, own)[:, fixed].any(axis=1).all()

    exposure = Exposure.of(own, others, changes, taxon, np.ones(4))
    simulated = 100 * np.mean([survives() for _ in range(1500)])
    assert 30 < simulated < 90
    assert np.mean([exposure.robustness(np.arange(5), seed) for seed in range(5)]) == pytest.approx(simulated, abs=4)


@pytest.mark.parametrize("name", ["lophiotoma", "pontohedyle"])
def test_published_alignments(barcode, data, name):
    rows = barcode("diagnose", path := data / "diagnoses" / f"{name}.fasta").rows
    assert {row["status"] for row in rows} == {"robust"}
    check_against_alignment(rows, path)
