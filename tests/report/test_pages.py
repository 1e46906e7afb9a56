import json
import shlex

import pytest

from dnabarcode import __version__
from dnabarcode.api import report

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)>\"'&amp;{{7*7}}$\\frac$日本"


@pytest.fixture
def page(barcode, browser, tmp_path):
    """Runs a command with --report, and opens its page."""

    def run(*arguments):
        outcome = barcode(*arguments, "--report", tmp_path / "page.html")
        assert outcome.status == 0, outcome.stderr
        return browser.open(tmp_path / "page.html")

    return run


def test_classify_weighs_the_composition_by_size(page, example, example_db):
    shown = page("classify", example / "reads.fasta", "--db", example_db)
    assert shown.rows("Composition")[0][:3] == ["Fictella alba", "420", "38.82"]
    shown.click("Composition", "family")
    assert [row[:2] for row in shown.rows("Composition")] == [
        ["Fictidae", "570"],
        ["Imaginidae", "330"],
        ["Simulidae", "170"],
    ]
    assert "Fictidae: 52.7%" in shown.each("Composition", ".bar div", "it.title")
    assert {row[0]: row[2:4] for row in shown.rows("Statuses")}["no_match"] == ["1", "12"]
    assert shown.rows("Calls")[0][:5] == ["plain;size=420", "420", "assigned", "Fictella alba", "species"]
    assert shown.each("Identity and confidence", "img", "it.width > 500") == [True]


def test_a_page_names_its_command_version_and_inputs(page, example, example_db, tmp_path):
    arguments = ["classify", str(example / "reads.fasta"), "--db", str(example_db), "--min-confidence", "0.9"]
    command, version, reads, db, *_ = page(*arguments).each("Provenance", "dd", "it.textContent")
    assert shlex.split(command) == ["barcode", *arguments, "--report", str(tmp_path / "page.html")]
    assert version == f"barcode {__version__}"
    assert reads == f"{arguments[1]} ({example.joinpath('reads.fasta').stat().st_size:,} bytes)"
    assert db.startswith(str(example_db))


def test_evaluate_shows_the_figures_of_its_json(page, example, tmp_path):
    shown = page("evaluate", example / "reference.fasta", "--folds", 2, "--json", tmp_path / "figures.json")
    figures = json.loads(tmp_path.joinpath("figures.json").read_text())
    assert shown.rows("Metrics")[0][:2] == ["accuracy", f"{figures['accuracy']:.2f}"]
    assert [row[:2] for row in shown.rows("Confused pairs")] == [
        [each["species"], each["guess"]] for each in figures["confusions"]
    ]
    assert shown.rows("Species")[0][0] == min(figures["species"], key=lambda each: each["f1"])["species"]
    assert len(shown.each("Reliability", "img", "1")) == 1


def test_the_grid_of_rules_marks_the_bases_of_each_formula(page, example):
    shown = page("rules", example / "reference.fasta", "--test", example / "test.fasta")
    species, formula, *_ = shown.rows("Formulas")[0]
    sites = shown.each("Species by site", "thead th", "it.textContent.trim()")
    marked = shown.each("Species by site", "tbody tr:first-child .on", "[it.cellIndex, it.textContent.trim()]")
    assert shown.rows("Species by site")[0][0] == species
    assert " and ".join(f"(v{sites[place]} = {base})" for place, base in marked) == formula
    assert len(shown.each("Site usage", "img", "1")) == 1
    assert shown.rows("Tests")[1][0] == "strict test error"


def test_audit_lists_its_findings(page, example):
    shown = page("audit", example / "reference.fasta")
    assert [(row[1], row[3]) for row in shown.rows("Mislabels")] == [("Simulella nigra", "Simulella alba")]
    assert shown.rows("Shared barcodes") == [["1", "2", "Simulella alba; Simulella nigra (probably mislabelled)"]]
    assert shown.rows("Barcode gaps")[0][0] == "Simulella nigra"
    assert shown.rows("Accuracy")[-1][:2] == ["species", "102"]
    assert shown.each("Mini-barcode", "pre", "it.textContent.length") == [150]


@pytest.mark.parametrize("command", ["classify", "evaluate", "rules", "audit"])
def test_users_text_stays_text(page, example, tmp_path, command):
    lines = example.joinpath("reference.fasta").read_text().splitlines()
    rows = [f"{i}{HOSTILE}\t{HOSTILE}{i // 6}\t{sequence}\n" for i, sequence in enumerate(lines[1:36:2])]
    library = tmp_path / "<b onclick=x>.tsv"
    library.write_text("id\tspecies\tsequence\n" + "".join(rows), encoding="utf-8")
    shown = page(command, library, *{"classify": ["--db", library], "evaluate": ["--folds", 2]}.get(command, []))
    assert shown.run("document.scripts.length") == 1
    assert shown.run("document.querySelectorAll('[onerror], [onclick]').length") == 0
    assert f"{HOSTILE}0" in shown.run("document.body.innerText")
    assert library.name in shown.run("document.title")


def test_a_table_sorts_searches_and_turns_pages(browser, tmp_path):
    columns = [report.Column("Name"), report.Column("Count", "number")]
    rows = [(f"taxon {i}", None if i == 3 else i * 7 % 10_001) for i in range(10_001)]
    sections = [report.Section("All", [report.Table(columns, rows)])]
    report.write_page(tmp_path / "page.html", report.Page("Title", "subject", [], sections))
    shown = browser.open(tmp_path / "page.html")
    assert len(shown.rows("All")) == 15
    assert shown.each("All", ".note", "it.textContent") == ["This table holds the first 10,000 of 10,001 rows."]
    shown.click("All", "Next page")
    assert shown.rows("All")[0] == ["taxon 15", "105"]
    shown.click("All", "Count")
    assert [count for _, count in shown.rows("All")][:3] == ["0", "1", "2"]
    shown.click("All", "Count")
    assert [count for _, count in shown.rows("All")][:2] == ["10,000", "9,999"]
    shown.search("All", "9876 TAXON")
    assert [name for name, _ in shown.rows("All")] == ["taxon 9876"]
    shown.search("All", "absent")
    assert (shown.rows("All"), shown.each("All", "output", "it.value")) == ([], ["Nothing matches"])


@pytest.mark.parametrize("reads", ["", ">none;size=0\nACGT\n"], ids=["no reads", "no match"])
def test_a_sample_with_nothing_in_it(page, example_db, tmp_path, reads):
    tmp_path.joinpath("reads.fasta").write_text(reads)
    shown = page("classify", tmp_path / "reads.fasta", "--db", example_db)
    assert shown.each("Composition", "p", "it.textContent") == ["No read was named at any rank."]
    assert len(shown.rows("Calls")) == reads.count(">")
