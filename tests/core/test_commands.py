import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from barcodes import COMMAND, changed, read_fasta, turned, write_fasta


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


def imports(*arguments, **options):
    done = process(*arguments, **options, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0, done.stderr[-500:]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    return imported


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "numba", "ortools", "sklearn", "Bio", "matplotlib"}),
        (["classify", "reads.fasta", "--db", "reference.fasta"], {"torch", "ortools", "sklearn", "Bio", "distributed"}),
        (["rules", "test.fasta"], {"torch", "sklearn", "matplotlib"}),
    ],
)
def test_commands_import_only_what_they_need(example, arguments, unwanted):
    assert not imports(*arguments, cwd=example) & unwanted


def test_cached_kernels_load_without_scipy(example, example_db):
    """One call of `array.max` or the like in a kernel would bring it in, and add a tenth to a short run."""
    arguments = "classify", example / "reads.fasta", "--db", example_db
    process(*arguments)
    assert "scipy.linalg" not in imports(*arguments)


def test_a_reference_and_reads_can_be_piped(example, tmp_path):
    assert process("train", input=(example / "reference.fasta").read_text(), cwd=tmp_path).returncode == 0
    done = process("classify", "--db", "reference.barcode", input=(example / "reads.fasta").read_text(), cwd=tmp_path)
    assert done.stdout.count("\tassigned\t") == 5
    assert [path.name for path in tmp_path.iterdir()] == ["reference.barcode"]


def test_no_data_at_all_shows_a_line_to_copy():
    done = process("train", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (
        2,
        "barcode: no sequences were given; try: barcode train reference.fasta\n",
    )


def test_a_closed_pipe_is_silent(example, example_db, tmp_path):
    reads = write_fasta(tmp_path / "reads.fasta", enumerate([read_fasta(example / "reads.fasta")[0][1]] * 8000))
    with subprocess.Popen([*COMMAND, "classify", reads, "--db", example_db], stdout=-1, stderr=-1) as running:
        running.stdout.readline()
        running.stdout.close()
        assert running.stderr.read() == b""


def test_a_killed_training_goes_on_to_the_same_file(barcode, example, tmp_path):
    options = ["--model", "att", "--members", "4", "--epochs", "20", "--threads", "1"]
    train = ["train", example / "reference.fasta", *options]
    killed, parts = tmp_path / "killed.barcode", tmp_path / "killed.barcode.parts"
    with subprocess.Popen([*COMMAND, *train, "-o", killed], stderr=subprocess.DEVNULL) as running:
        while running.poll() is None and not any(parts.glob("[!.]*.part")):
            time.sleep(0.01)
        running.kill()
    assert not killed.exists()
    assert " finished of 4" in barcode(*train, "-o", killed).stderr
    barcode(*train, "-o", tmp_path / "whole.barcode")
    assert killed.read_bytes() == (tmp_path / "whole.barcode").read_bytes()
    assert not parts.exists()


def test_kernels_run_where_no_cache_can_be_written():
    script = "from dnabarcode.api import kernel\nprint(kernel(lambda x: x + 1)(1))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b"2"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--classifier nope", "no classifier is called 'nope'; choose from"),
        ("--model cnn1:nope", "no encoder is called 'nope'"),
        ("--encoder 2mer", "nearest takes no --encoder"),
        ("--epochs 3", "add a --model"),
        ("--set hidden", "--set takes NAME.OPTION=VALUE"),
        ("--set blog.beta=3", "--set names 'blog'"),
        ("--model mlp --set mlp.width=3", "mlp has no option 'width'; it has hidden"),
        ("--model mlp --set mlp.hidden=1.5", "mlp.hidden=1.5: expected a whole number"),
    ],
)
def test_bad_options_are_usage_errors(barcode, example, tmp_path, options, message):
    outcome = barcode("train", example / "reference.fasta", "-o", tmp_path / "db", *options.split())
    assert outcome.status == 2
    assert message in outcome.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_info_describes_a_trained_file(barcode, example_db):
    words = [line.split() for line in barcode("info", example_db).stdout.splitlines()]
    assert ["references", "102"] in words
    assert ["species", "17"] in words
    assert words[-1][:2] == ["classifier", "nearest"]


def test_encode_places_sequences_before_it_encodes_them(barcode, example, tmp_path):
    records = read_fasta(example / "test.fasta")[:6]
    reads = write_fasta(tmp_path / "reads.fasta", [*records, ("../turned", turned(records[0][1][30:]))])
    assert barcode("encode", reads, "--encoder", "1-hot", "-o", tmp_path / "out.npz").status == 0
    with np.load(tmp_path / "out.npz") as archive:
        encoded = archive["encoded"]
        assert archive["ids"][-1] == "../turned"
    assert "".join("ACGT"[i] for i in encoded[0].argmax(axis=1)) == records[0][1]
    assert (encoded[-1, 30:] == encoded[0, 30:]).all()
    assert not encoded[-1, :30].any()

    mistyped = barcode("encode", reads, "--encoder", "fcgr", "--set", "fcrg.k=4", "-o", tmp_path / "out.npz")
    assert (mistyped.status, "'fcrg'" in mistyped.stderr) == (2, True)

    assert barcode("encode", reads, "--encoder", "fcgr", "-o", tmp_path / "pictures").status == 0
    with Image.open(tmp_path / "pictures" / "7_.._turned.png") as picture:
        assert (picture.size, picture.mode) == ((64, 64), "RGB")
    mistyped = barcode("encode", reads, "--encoder", "fcgr", "--set", "fcrg.k=4", "-o", tmp_path / "out.npz")
    assert (mistyped.status, "'fcrg'" in mistyped.stderr) == (2, True)

    assert barcode("encode", reads, "--encoder", "fcgr", "-o", tmp_path / "pictures").status == 2
    for nowhere in ("-", tmp_path / "no" / "pictures"):
        assert barcode("encode", reads, "--encoder", "fcgr", "-o", nowhere).status == 2


def test_encode_keeps_the_bases_that_only_the_longest_read_lacks(barcode, example, tmp_path):
    whole = read_fasta(example / "reference.fasta")[0][1]
    reads = [changed(whole[20 * i : 300 + 20 * i], [7]) for i in range(5)]
    reads += [whole[:200] + whole[203:], whole[:250] + "G" + whole[250:300]]
    path = write_fasta(tmp_path / "reads.fasta", enumerate(reads))
    outcome = barcode("encode", path, "--encoder", "1-hot", "-o", tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as archive:
        assert (np.array([len(read) for read in reads]) - archive["encoded"].sum(axis=(1, 2))).tolist() == [0] * 6 + [1]
    assert "are left out: 1." in outcome.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not say which file standard input is")
def test_an_output_cannot_replace_the_file_behind_standard_input(example, example_db, tmp_path):
    text = (example / "reference.fasta").read_text()
    (path := tmp_path / "in.fasta").write_text(text)
    for arguments in (["train"], ["classify", "--db", example_db]):
        with path.open() as given:
            assert process(*arguments, "-o", path, stdin=given).returncode == 2
    assert path.read_text() == text


@pytest.mark.parametrize(
    "text", [">a\nACGT\n", "@a\nACGT\n+\nIIII\n", "id,sequence\na,ACGT\n", "#mega\n", ">g\n" + "A" * 5_000_000], ids=len
)
@pytest.mark.parametrize("option", ["--report", "-o"])
def test_an_output_cannot_replace_sequences(barcode, example, example_db, tmp_path, option, text):
    (first := tmp_path / "first").write_text(text)
    outcome = barcode("classify", "--db", example_db, option, first, example / "reads.fasta")
    assert (outcome.status, first.read_text()) == (2, text)
    assert "hold sequences" in outcome.stderr


@pytest.mark.parametrize("format", ["tsv", "qiime2", "sintax", "dada2", "krona"])
def test_an_output_replaces_that_of_an_earlier_run(barcode, example, example_db, tmp_path, format):
    command = "classify", example / "reads.fasta", "--db", example_db, "--format", format, "-o", tmp_path / "out"
    assert [barcode(*command).status for _ in range(2)] == [0, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no /dev/stdout")
def test_dev_stdout_adds_to_a_redirected_file(example, example_db, tmp_path):
    (log := tmp_path / "log").write_text("kept\n")
    with log.open("a") as out:
        arguments = "classify", example / "reads.fasta", "--db", example_db, "-o", "/dev/stdout"
        subprocess.run([*COMMAND, *arguments], stdout=out, stderr=subprocess.DEVNULL, check=True)
    assert log.read_text().startswith("kept\nid\t")


def test_text_is_not_written_under_the_name_of_an_artifact(barcode, example, example_db, tmp_path):
    outcome = barcode("classify", example / "reads.fasta", "--db", example_db, "-o", tmp_path / "taxonomy.qza")
    assert (outcome.status, list(tmp_path.iterdir())) == (2, [])


def test_a_missing_file_is_refused_before_any_is_classified(barcode, example, example_db, tmp_path):
    outcome = barcode("classify", example / "reads.fasta", tmp_path / "typo.fasta", "--db", example_db)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert "typo.fasta: No such file" in outcome.stderr.replace("\n", "")


def test_label_options_beside_a_trained_file_get_a_note(barcode, example, example_db):
    outcome = barcode("classify", example / "reads.fasta", "--db", example_db, "--keep-interim", "--marker", "ITS")
    assert "Train again to use --keep-interim, --marker." in " ".join(outcome.stderr.split())


def test_a_trained_file_goes_through_a_pipe_and_does_not_replace_it(example, example_db, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen([*COMMAND, "train", example / "reference.fasta", "-o", pipe], stderr=subprocess.DEVNULL):
        copied = subprocess.run(["cat", pipe], capture_output=True, timeout=120, check=True).stdout
    assert (pipe.is_fifo(), copied) == (True, example_db.read_bytes())


def test_a_read_only_folder_is_refused_before_training(barcode, example, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != tmp_path)  # No mode bits would stop root.
    outcome = barcode("train", example / "reference.fasta", "-o", tmp_path / "library.barcode")
    assert (outcome.status, "is read-only" in outcome.stderr, "references" in outcome.stderr) == (2, True, False)


def test_evaluate_knows_a_species_under_two_families_and_with_its_author(barcode, example, tmp_path):
    references, tests = (read_fasta(example / name) for name in ("reference.fasta", "test.fasta"))
    merged = [
        (header.replace("idae", "inae") if i % 3 == 0 else header, dna) for i, (header, dna) in enumerate(references)
    ]
    cited = [(f"{header.split(';')[0]}|{header.split('s:')[-1].rstrip(';')} (L., 1758)", dna) for header, dna in tests]
    files = write_fasta(tmp_path / "merged.fasta", merged), write_fasta(tmp_path / "cited.fasta", cited)
    assert barcode("evaluate", files[0], "--test", files[1], "--json", tmp_path / "figures.json").status == 0
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert (figures["accuracy"], figures["tested"]) == (100, len(tests))
