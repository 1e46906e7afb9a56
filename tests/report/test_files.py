import re
import subprocess
import sys
import tracemalloc
from collections import deque

from dnabarcode.api import Call, Record
from dnabarcode.write.tally import MOST_KEPT, Tally


def test_the_page_of_many_reads_is_small_and_counts_them_all(barcode, example, example_db, tmp_path):
    sequence = example.joinpath("reads.fasta").read_text().splitlines()[1][:120]
    reads = "".join(f">read{i}\n{sequence}\n" for i in range(99_999)) + f">last;size=5\n{sequence}\n"
    tmp_path.joinpath("reads.fasta").write_text(reads)
    page = tmp_path / "page.html"
    assert (
        barcode("classify", tmp_path / "reads.fasta", "--db", example_db, "--format", "krona", "--report", page).status
        == 0
    )
    html = page.read_text()
    assert len(html) < 2_000_000
    assert "The 10,000 most abundant of 100,000 sequences" in html
    assert "<b>100,004</b>" in html
    assert re.findall(r"<tr><td>(last|read\d+)", html) == ["last", *(f"read{i}" for i in range(9_999))]


def test_a_tally_does_not_grow_with_the_reads():
    def rows(count):
        for i in range(count):
            call = Call("assigned", ("Aus", "Aus bus"), (1, 1), 2, "Aus bus", 1 - i / 1e7, (), "r", 100 - i / 1e7)
            yield Record(f"read{i};size={i}", b"", size=i), call

    def held(count):
        tracemalloc.start()
        deque((tally := Tally()).counting(rows(count)), maxlen=0)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert tally.sequences.total() == count
        return size

    assert held(3 * MOST_KEPT) < 1.2 * held(MOST_KEPT)


def test_a_report_changes_no_row_and_is_the_same_each_time(barcode, example, example_db, tmp_path):
    command, page = ("classify", example / "reads.fasta", "--db", example_db), tmp_path / "page.html"
    assert barcode(*command, "--report", page).stdout == barcode(*command).stdout
    first = page.read_bytes()
    barcode(*command, "--report", page)
    assert page.read_bytes() == first


def test_a_failure_leaves_an_earlier_page_alone(barcode, example_db, tmp_path):
    reads, page = tmp_path / "reads.fasta", tmp_path / "page.html"
    reads.write_text(">good\nACGT\n>bad\nAC!GT\n")
    page.write_text("earlier")
    assert barcode("classify", reads, "--db", example_db, "--report", page).status == 1
    assert page.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [page, reads]


def test_a_page_with_nowhere_to_go_is_refused_before_any_work(barcode, example, tmp_path):
    reference, table = example / "reference.fasta", tmp_path / "out.tsv"
    for page in ("-", table, tmp_path, tmp_path / "absent" / "page.html"):
        outcome = barcode("audit", reference, "-o", table, "--report", page)
        assert (outcome.status, len(outcome.stderr.splitlines())) == (2, 1)
    assert not table.exists()


def test_only_a_report_imports_the_libraries_of_pages(example, example_db):
    script = (
        "import sys; from dnabarcode.cli.main import execute; assert execute(sys.argv[1:]) == 0; "
        "assert not {'matplotlib', 'jinja2'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, "classify", example / "reads.fasta", "--db", example_db]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 0
