"""Each export has the shape that its reader expects."""

import csv
import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from dnabarcode.api import Call, Record
from dnabarcode.write.exports import FORMATS

RANKS = ("domain", "family", "subfamily", "genus", "species")
ODD = 'Aus müllerí (L., 1758); "red"\t<b>'
KRONA_ODD = "Aus müllerí (L., 1758); 'red' _b_"
SURE = Call("assigned", ("Eukaryota", "Aidae", "Ainae", "Aus", ODD), (1, 1, 1, 0.99, 0.954), 5, strand="+")
GENUS = Call("novel", ("Eukaryota", "", "", "Cus", "Cus dus"), (1, 1, 1, 0.8, 0.1), 4, strand="-")
ROWS = [
    (Record("a;size=5", b"AAAA", size=5), SURE),
    (Record("b", b"CCCC"), GENUS),
    (Record("b", b"AAAA"), SURE),
    (Record("c\td", b""), Call("no_match")),
]


def exported(format):
    FORMATS[format](out := io.StringIO(), RANKS, ROWS)
    return out.getvalue()


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_qiime2_has_unique_ids_and_a_level_for_each_rank():
    sure = ['d__Eukaryota; f__Aidae; subfamily__Ainae; g__Aus; s__Aus müllerí (L., 1758)_ "red" <b>', "0.9540"]
    assert list(csv.reader(io.StringIO(exported("qiime2")), delimiter="\t")) == [
        ["Feature ID", "Taxon", "Confidence"],
        ["a;size=5", *sure],
        ["b", "d__Eukaryota; f__; subfamily__; g__Cus", "0.8000"],
        ["b_copy2", *sure],
        ["c d", "Unassigned", "1.0000"],
    ]


def test_sintax_has_four_columns_and_no_separator_in_a_name():
    odd = "s:Aus_müllerí__L.__1758___'red'_<b>"
    sure = f"d:Eukaryota(1.00),f:Aidae(1.00),g:Aus(0.99),{odd}(0.95)\t+\td:Eukaryota,f:Aidae,g:Aus,{odd}"
    genus = "d:Eukaryota(1.00),g:Cus(0.80),s:Cus_dus(0.10)\t-\td:Eukaryota,g:Cus"
    assert exported("sintax").splitlines() == [f"a;size=5\t{sure}", f"b\t{genus}", f"b\t{sure}", "c d\t\t\t"]


def test_dada2_has_a_row_for_each_distinct_sequence():
    assert list(csv.reader(io.StringIO(exported("dada2")), delimiter="\t")) == [
        ["Sequence", "Kingdom", "Phylum", "Class", "Order", "Family", "Genus", "Species"],
        ["AAAA", "Eukaryota", "NA", "NA", "NA", "Aidae", "Aus", ODD.replace("\t", " ")],
        ["CCCC", "Eukaryota", "NA", "NA", "NA", "NA", "Cus", "NA"],
        ["", *["NA"] * 7],
    ]


def test_krona_adds_up_abundances():
    counts = {line.split("\t")[-1]: int(line.split("\t")[0]) for line in exported("krona").splitlines()}
    assert counts == {"Unassigned": 1, "Cus": 1, KRONA_ODD: 6}


def test_r_reads_the_dada2_export_as_a_matrix(tmp_path):
    (path := tmp_path / "taxa.tsv").write_text(exported("dada2"), encoding="utf-8")
    script = (
        "taxa <- as.matrix(read.delim(commandArgs(TRUE), row.names = 1, encoding = 'UTF-8'));"
        "cat(dim(taxa), sum(is.na(taxa)), taxa['CCCC', 'Genus'], nchar(taxa['AAAA', 'Species']))"
    )
    assert run("Rscript", "-e", script, path) == f"3 7 15 Cus {len(ODD)}"


def test_biom_takes_the_qiime2_export_as_taxonomy(tmp_path):
    (taxonomy := tmp_path / "taxonomy.tsv").write_text(exported("qiime2"), encoding="utf-8")
    (counts := tmp_path / "counts.tsv").write_text("#OTU ID\tpond\na;size=5\t5\nb\t1\n")
    table = tmp_path / "table.biom"
    options = ["--observation-header", "id,taxonomy,confidence", "--sc-separated", "taxonomy", "--output-as-json"]
    run("biom", "add-metadata", "-i", counts, "-o", table, "--observation-metadata-fp", taxonomy, *options)
    sure, genus = (row["metadata"]["taxonomy"] for row in json.loads(table.read_text())["rows"])
    assert (len(sure), genus) == (len(RANKS), ["d__Eukaryota", "f__", "subfamily__", "g__Cus"])


def test_krona_draws_the_export(tmp_path):
    (path := tmp_path / "krona.tsv").write_text(exported("krona"), encoding="utf-8")
    run("ktImportText", path, "-o", page := tmp_path / "krona.html")
    html = page.read_text(encoding="utf-8")
    nodes = ElementTree.fromstring(html[html.rindex("<krona") : html.rindex("</krona>")] + "</krona>").iter("node")
    counts = {node.get("name"): node.findtext("magnitude/val") for node in nodes}
    assert (counts["all"], counts["Eukaryota"], counts[KRONA_ODD]) == ("8", "7", "6")


@pytest.mark.parametrize("format", FORMATS)
def test_the_command_writes_each_format(barcode, example, example_db, format):
    outcome = barcode("classify", example / "reads.fasta", "--db", example_db, "--format", format)
    assert outcome.status == 0
    assert "Fictella alba" in outcome.stdout.replace("_", " ")


@pytest.mark.parametrize("format", FORMATS)
def test_an_unreadable_file_sends_nothing_down_a_pipe(barcode, example_db, tmp_path, format):
    outcome = barcode("classify", tmp_path / "missing.fasta", "--db", example_db, "--format", format)
    assert (outcome.status, outcome.stdout) == (1, "")
