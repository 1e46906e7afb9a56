"""`barcode rules` and the classifier `blog`, through the command line."""

import csv
import json
import pickle
import re
import subprocess
import sys

import pytest

from dnabarcode import api
from dnabarcode.testing import check_classifier, simulate
from dnabarcode_blog.options import Options
from dnabarcode_blog.study import study_rules


def is_true(formula, sequence):
    """Read a printed formula as a user would."""

    def literal(match):
        base = sequence[int(match[2]) - 1]
        return str(base != "N" and (base == match[3]) != bool(match[1]))

    text = re.sub(r"(not )?\(v(\d+) = (.)\)", literal, formula)
    return any(set(clause.strip("[]").split(" and ")) == {"True"} for clause in text.split(" or "))


def by_species(outcome):
    return {row["species"]: row for row in outcome.rows}


def test_printed_formulas_cover_what_the_table_says(barcode, example):
    reference = api.read_reference(example / "reference.fasta")
    rows = barcode("rules", example / "reference.fasta", "--beta", 10).rows
    assert len(rows) == len(set(reference.lineages))
    for row in rows:
        true = [is_true(row["formula"], sequence.decode()) for sequence in reference.sequences]
        own = [holds for holds, each in zip(true, reference.lineages, strict=True) if each[-1] == row["species"]]
        assert int(row["coverage"]) == sum(true) == sum(own)
        assert float(row["correct_coverage"]) == pytest.approx(sum(own) / len(own), abs=1e-4)
        assert all(own) == (row["status"] == "separated")
        assert set(re.findall(r"v(\d+)", row["formula"])) <= set(selected := row["selected_sites"].split("; "))
        assert (len(selected), row["alpha"], row["optimal"]) == (10, row["bound"], "yes")


def test_negation_disjunction_and_gaps(barcode, fasta, variant):
    a, c, g, t = (variant(at={50: base}) for base in "ACGT")
    rows = by_species(barcode("rules", fasta({"Aus bus": [a, c, g], "Aus cus": [t]})))
    assert [row["formula"] for row in rows.values()] == ["not (v50 = T)", "(v50 = T)"]

    opposite = {"Aus bus": [variant(), variant(), variant(30, 90)], "Aus cus": [variant(30), variant(90)]}
    first, second = (f"[(v30 = {each[29]}) and (v90 = {each[89]})]" for each in (variant(), variant(30, 90)))
    assert barcode("rules", fasta(opposite)).rows[0]["formula"] == f"{first} or {second}"

    deletion = {"Aus bus": [variant(at={70: "-"})] * 2, "Aus cus": [variant()] * 2}
    assert barcode("rules", fasta(deletion)).rows[0]["formula"] == "(v70 = -)"


def test_a_stretch_left_unread_is_no_character(barcode, fasta, variant):
    unread = dict.fromkeys(range(60, 80), "-")
    library = {
        "Aus bus": [variant(20), variant(20, 150, at=unread)],
        "Aus cus": [variant(20, 40, at=unread | {80: "-"}), variant(20, 40, at={80: "-"}), variant(20, 40)],
        "Aus dus": [variant(120, at=unread)],
    }
    for row in barcode("rules", fasta(library)).rows:
        assert (row["correct_coverage"], "-" in row["formula"]) == ("1.0000", False)


def test_species_that_share_a_barcode_are_named(barcode, fasta, variant):
    library = {
        "Aus bus": [variant(10)] * 3,
        "Aus cus": [variant(10)] * 2,
        "Aus dus": [variant(50)] * 5,
        "Aus eus": [variant(50), variant(120, 130)],
        "Aus fus": [variant(170)],
    }
    outcome = barcode("rules", fasta(library))
    found = [(row["status"], row["collides_with"], row["set_aside"], row["coverage"]) for row in outcome.rows]
    assert found == [
        ("inseparable", "Aus cus", "bus1; bus2; bus3", "0"),
        ("inseparable", "Aus bus", "cus1; cus2", "0"),
        ("partial", "Aus eus", "", "6"),
        ("partial", "Aus dus", "eus1", "1"),
        ("separated", "", "", "1"),
    ]
    assert outcome.rows[2]["wrong_coverage"] == "0.1250"
    assert "Aus bus cannot be separated from Aus cus." in outcome.stderr


def test_a_library_without_variation_ends(barcode, fasta, variant):
    library = fasta({"Aus bus": [variant()] * 2, "Aus cus": [variant()] * 2})
    for extra in ([], ["--shared-sites"], ["--folds", 2]):
        assert [row["status"] for row in barcode("rules", library, *extra).rows] == ["inseparable"] * 2


def test_missing_data_excludes_nobody_and_a_scrap_spoils_nothing(barcode, fasta, variant):
    blind = variant(at={30: "N"})
    rows = barcode("rules", fasta({"Aus bus": [variant(30)], "Aus cus": [blind], "Aus dus": [variant(99)]})).rows
    assert (rows[0]["status"], rows[0]["collides_with"]) == ("inseparable", "Aus cus")

    library = {"Aus bus": [variant(110, 120)] * 3, "Aus cus": [variant(130, 140)] * 3}
    library["Aus cus"].append(variant()[:45] + "N" * 155)
    outcome = barcode("rules", fasta(library))
    assert [(row["status"], row["coverage"], row["alpha"]) for row in outcome.rows] == [("separated", "3", "4")] * 2
    assert outcome.rows[1]["set_aside"] == "cus4"
    assert "too few sites: cus4" in outcome.stderr


def test_rules_depend_on_neither_threads_nor_order(barcode, example, tmp_path):
    records = (example / "reference.fasta").read_text().split(">")[1:]
    (tmp_path / "reversed.fasta").write_text("".join(f">{record}" for record in reversed(records)))
    one = barcode("rules", example / "reference.fasta", "--threads", 1, "--split", 0.3)
    two = barcode("rules", tmp_path / "reversed.fasta", "--threads", 2, "--split", 0.3)
    assert one.rows == two.rows


@pytest.mark.parametrize("shared", [False, True])
def test_work_can_be_sent_to_other_machines(fasta, variant, shared):
    class Pickling:
        def map(self, work, shared, items, *, alone=False):
            work, shared = pickle.loads(pickle.dumps((work, shared)))
            return (pickle.loads(pickle.dumps(work(shared, item))) for item in items)

    reference = api.read_reference(fasta({"Aus bus": [variant(9)], "Aus cus": [variant(70)], "Aus dus": [variant()]}))
    runs = api.Run(), api.Run(cluster=Pickling())
    here, there = (study_rules(reference, Options(shared_sites=shared), None, 1, run) for run in runs)
    assert here == there
    assert (here.sites, here.rules[2].consensus) == ([9, 70], variant()[8] + variant()[69])


def test_shared_sites_are_one_panel(barcode, example):
    outcome = barcode("rules", example / "reference.fasta", "--shared-sites", "--beta", 14)
    (panel,) = {row["selected_sites"] for row in outcome.rows}
    used = {site for row in outcome.rows for site in re.findall(r"v(\d+)", row["formula"])}
    assert used <= set(panel.split("; "))
    assert len(panel.split("; ")) == 14
    assert all(float(row["correct_coverage"]) > 0.8 for row in outcome.rows)
    assert panel.replace(";", "") in outcome.stderr


def test_a_test_is_counted_strictly_and_by_best_guess(barcode, fasta, variant, tmp_path):
    sites = {"Aus bus": (10, 20, 30), "Aus cus": (110, 120, 130), "Aus dus": (160, 170, 180)}
    training = fasta({name: [variant(*own)] * 2 for name, own in sites.items()})
    bus, cus, _ = (int(re.search(r"\d+", row["formula"])[0]) for row in barcode("rules", training).rows)
    reverse = variant(*sites["Aus bus"]).translate(str.maketrans("ACGT", "TGCA"))[::-1][:-3]
    test = {
        "Aus bus": [reverse, variant(*sites["Aus bus"], at={bus: "N"}), variant(*sites["Aus bus"], cus)],
        "Aus dus": [variant(*sites["Aus cus"]), "AC" * 90],
        "Aus novus": [variant()],
    }
    table, figures = tmp_path / "predictions.tsv", tmp_path / "figures.json"
    outcome = barcode("rules", training, "--test", fasta(test, "test.fasta"), "--predictions", table, "--json", figures)
    assert [row["test_correct_coverage"] for row in outcome.rows] == ["0.6667", "", "0.0000"]
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    assert [(row["predicted"], row["holding"], row["strictly_right"], row["training_specimens"]) for row in rows] == [
        ("Aus bus", "Aus bus", "yes", "bus1; bus2"),
        ("Aus bus", "", "no", "bus1; bus2"),
        ("Aus bus", "Aus bus; Aus cus", "no", "bus1; bus2"),
        ("Aus cus", "Aus cus", "no", "cus1; cus2"),
        ("", "", "no", ""),
    ]
    assert float(rows[0]["confidence"]) > 0.99
    found = json.loads(figures.read_text())
    assert [found[key] for key in ("accuracy", "strict_accuracy", "training_error", "left_out")] == [60, 20, 0, 1]
    assert {"species": "Aus dus", "guess": "Aus cus", "specimens": 1} in found["confusions"]
    assert {"site": bus, "formulas": 1, "test_formulas": 1} in found["sites"]


def test_folds_test_each_specimen_once_on_rules_that_never_saw_it(barcode, fasta, variant):
    library = fasta({"Aus bus": [variant(10), variant(20)], "Aus cus": [variant(110), variant(120)]})
    found = json.loads(barcode("rules", library, "--folds", 2, "--repeats", 2, "--json", "-").stdout)
    assert sorted(each["id"] for each in found["predictions"]) == sorted(["bus1", "bus2", "cus1", "cus2"] * 2)
    assert (len(found["splits"]), found["training_error"]) == (4, 0)
    assert found["strict_accuracy"] <= 50


def test_spare_literals_add_margin(barcode, example):
    fewest, spare = (barcode("rules", example / "reference.fasta", "--spare", n, "--effort", 0).rows for n in (0, 1))
    added = {b["formula"].count("v") - a["formula"].count("v") for a, b in zip(fewest, spare, strict=True)}
    assert {1} <= added <= {0, 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--beta", 0], "--beta is a number of sites from 1"),
        (["--lambda", 1], "--lambda is a ratio above 1"),
        (["--lambda", "nan"], "--lambda is a ratio above 1"),
        (["--repeats", 3], "need a test"),
        (["--split", 0.2, "--folds", 3], "choose one of"),
        (["--json", "-", "-o", "-"], "standard output"),
    ],
)
def test_bad_options_are_refused(barcode, example, arguments, message):
    outcome = barcode("rules", example / "reference.fasta", *arguments)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_bad_data_leaves_an_earlier_output(barcode, fasta, variant, tmp_path):
    (output := tmp_path / "rules.tsv").write_text("earlier")
    outcome = barcode("rules", data := fasta({"Aus bus": [variant(), variant(5)]}), "-o", output)
    assert (outcome.status, output.read_text()) == (1, "earlier")
    assert "names only 1" in outcome.stderr
    assert barcode("rules", data, "-o", data).status == 2


def test_the_classifier_conforms():
    check_classifier("blog")


def test_classifying_needs_no_solver(barcode, example, tmp_path):
    trained = tmp_path / "rules.barcode"
    options = ["--classifier", "blog", "--classifier", "nearest", "--set", "blog.beta=8"]
    assert barcode("train", example / "reference.fasta", *options, "-o", trained).status == 0
    script = "import sys; sys.modules['ortools'] = None; from dnabarcode.cli.main import execute"
    script += "; sys.exit(execute(sys.argv[1:]))"
    command = [sys.executable, "-c", script, "classify", example / "test.fasta", "--db", trained]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    guesses = [row["best_species"] for row in csv.DictReader(done.stdout.splitlines(), delimiter="\t")]
    assert guesses == [lineage[-1] for lineage in api.read_reference(example / "test.fasta").lineages]


def test_real_barcodes(barcode, data):
    training, test = (data / "papers" / f"drosophila.{part}.fasta.gz" for part in ("train", "test"))
    found = json.loads(barcode("rules", training, "--test", test, "--json", "-").stdout)
    assert found["accuracy"] >= 96
    assert found["strict_accuracy"] >= 90
    assert found["median_literals"] <= 4


def test_as_a_classifier_it_gives_a_fragment_no_distant_species():
    reference = simulate(families=3, genera=3, species=3, specimens=3, length=600)
    reads = [api.Record("", each[start : start + 70]) for each in reference.sequences[::3] for start in (0, 250, 500)]
    trained = api.train(reference, api.Settings(classifiers=["blog"], options={"blog": {"beta": 5}}))
    hits = trained.library.place([read.sequence for read in reads]).hits
    for labels, (_, call) in zip(hits.label, api.classify(trained, reads), strict=True):
        assert call.best_species in [trained.library.taxonomy.name(label) for label in labels if label >= 0]
