"""Bad input and bad luck, through the command: one line, a failing status, and earlier output intact."""

import gzip
import lzma
import os
import random
import signal
import subprocess
import sys
import time

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's limits on a process")

BASES = "".join(random.Random(1).choices("ACGT", k=4000))
FASTA = "".join(f">X{number}|Aus bus\n{BASES[number : number + 300]}\n" for number in range(200)).encode()
BAD_FILES = {
    "cut gzip": (gzip.compress(FASTA)[:-100], "cut short"),
    "cut xz": (lzma.compress(FASTA)[:-100], "cut short"),
    "corrupt gzip": (gzip.compress(FASTA)[:-8] + bytes(8), "damaged"),
    "cut fastq": (b"@r1\nACGT\n+\nIIII\n@r2\nACGT\n+\nII", "'@r2' is damaged or cut short"),
    "cut trace": (b"ABIF\0\x65tdir", "not valid ABI"),
    "cut zip": (b"PK\3\4" + bytes(40), "cut short"),
    "protein": (b">P1|Aus bus\nMFINRWLFSTNHKDIGTLYLLFGAWAGMVGTALSLLIRAELGQPG\n", "protein"),
    "binary": (random.Random(1).randbytes(5000), "binary file"),
    "mega": (b"#mega\n!TITLE crabs;\n#Aus_bus ACGT\n", "export it from MEGA as FASTA"),
    "web page": (b"<html>Too many requests</html>", "starts with '<html>"),
    "joined files": (b">X1|Aus bus\nACGT>X2|Aus cus\nACGT\n", "'>' inside"),
    "long header": (b">" + b"h" * 100_001 + b"\nACGT\n", "100,000 characters"),
    "long sequence": (b">X1|Aus bus\n" + b"ACGT" * 25_001, "100,000"),
    "genome": (b">X1|Aus bus\n" + b"ACGTACGTAC\n" * 500_000, "more than 4 MB"),
}
ENDLESS = {
    "header": (b">", b"h"),
    "genome": (b">chr1\n", b"ACGTACGTAC\n"),
    "read": (b"@r1\n", b"ACGT"),
    "blank": (b"", b"\n"),
    "cell": (b"id,species,sequence\ns1,Aus bus,", b"ACGT"),
    "genbank": (b"LOCUS       X1\nORIGIN\n", b"        1 acgtacgtac\n"),
    "alignment": (b"2 100\nX1 ", b"ACGT"),
}


@pytest.fixture
def earlier(tmp_path):
    """An output of an earlier run, which must still be the only file of its folder, and whole."""
    path = tmp_path / "out" / "earlier"
    path.parent.mkdir()
    path.write_text("earlier")
    yield path
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("earlier", "earlier")]


def command(*arguments, limit=""):
    """The command line of a process that first sets a limit on itself."""
    script = f"from resource import *; from dnabarcode.__main__ import main\n{limit}\nmain()"
    return [sys.executable, "-B", "-c", script, *map(str, arguments)]


@pytest.mark.parametrize("kind", BAD_FILES)
def test_a_bad_file_gets_one_line_that_names_it(barcode, example_db, saved, earlier, kind):
    content, message = BAD_FILES[kind]
    path = saved(content)
    for outcome in (
        barcode("train", path, "-o", earlier),
        barcode("classify", path, "--db", example_db, "-o", earlier),
    ):
        [line] = outcome.stderr.splitlines()
        assert outcome.status == 1
        assert message in line
        assert str(path) in line


def test_a_stray_letter_in_a_read_names_the_record(barcode, example_db, saved, earlier):
    outcome = barcode("classify", saved(">r1\nACGT\n>r2\nAC*GT\n"), "--db", example_db, "-o", earlier)
    assert "record 2 ('r2') has '*'" in outcome.stderr


@pytest.mark.parametrize("damage", [lambda data: data[:-50], lambda data: data[:-500] + b"?" * 8 + data[-492:]])
def test_a_damaged_trained_file(barcode, example, example_db, saved, earlier, damage):
    db = saved(damage(example_db.read_bytes()), "damaged.barcode")
    outcome = barcode("classify", example / "reads.fasta", "--db", db, "-o", earlier)
    [line] = outcome.stderr.splitlines()
    assert (outcome.status, "damaged or cut short" in line) == (1, True)


def test_an_output_that_is_an_input_is_refused(barcode, example, example_db, earlier):
    for arguments in (
        ["train", earlier],
        ["train", example / "reference.fasta", "--taxonomy", earlier],
        ["classify", earlier, "--db", example_db],
        ["classify", example / "reads.fasta", "--db", earlier],
    ):
        assert barcode(*arguments, "-o", earlier.parent / ".." / "out" / "earlier").status == 2


@linux_only
def test_endless_input_is_refused_under_a_memory_cap(saved):
    # Each file is a gigabyte once decompressed, and the cap leaves a third of that.
    paths = [
        saved(gzip.compress(start) + gzip.compress(unit * (1_000_000 // len(unit))) * 1000, name)
        for name, (start, unit) in ENDLESS.items()
    ]
    script = """if True:
        import psutil, resource, sys
        import dnabarcode.read.annotated
        from dnabarcode.cli.main import execute
        cap = psutil.Process().memory_info().vms + 333_000_000
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        print(*(execute(["train", path, "-o", path + ".barcode"]) for path in sys.argv[1:]))
    """
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1"] * len(paths)
    assert ["MB, the limit" in line for line in done.stderr.splitlines()] == [True] * len(paths), done.stderr


@linux_only
def test_a_full_disk(example, example_db, earlier):
    line = command(
        "classify",
        example / "test.fasta",
        "--db",
        example_db,
        "-o",
        earlier,
        limit="setrlimit(RLIMIT_FSIZE, (500, 500))",
    )
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, f"barcode: cannot write {earlier}: File too large\n")


@linux_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_while_reads_still_come(example_db, earlier, stop):
    line = command(
        "classify",
        "-",
        "--db",
        example_db,
        "-o",
        earlier,
        limit="import signal; signal.signal(1, signal.SIG_DFL); signal.signal(2, signal.default_int_handler)",
    )
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        os.write(process.stdin.fileno(), FASTA[:1000])
        while len(list(earlier.parent.iterdir())) == 1 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(getattr(signal, stop))
        assert (process.wait(60), process.stderr.read()) == (130, b"barcode: interrupted\n")


def test_empty_short_unknown_and_repeated_reads_each_get_a_row(barcode, example_db, saved):
    outcome = barcode(
        "classify", saved(f">a\n>b\nACGTACGTAC\n>c\n{'N' * 300}\n>a\n{BASES[:300]}\n"), "--db", example_db
    )
    assert [(row["id"], row["status"], row["strand"]) for row in outcome.rows] == [
        (id, "no_match", "") for id in "abca"
    ]
    assert "ids are repeated, such as 'a'" in outcome.stderr
