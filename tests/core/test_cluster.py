"""A real Dask scheduler and two workers, on loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

from barcodes import write_fasta
from dnabarcode import api
from dnabarcode.testing import mutated

pytest.importorskip("distributed")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


@contextmanager
def dask(*arguments, folder):
    command = [
        Path(sys.executable).with_name("dask"),
        *arguments,
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import Client

    address, folder = free_address(), tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--host", address, folder=folder))
        options = "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--local-directory", "."
        workers = [stack.enter_context(dask("worker", address, *options, folder=folder)) for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


@pytest.fixture(scope="module")
def reads(example):
    random, templates = np.random.default_rng(0), list(api.read_records(example / "test.fasta"))
    return [api.Record(f"read{i}", mutated(templates[i % 34].sequence, 0.01, random)) for i in range(14_000)]


def test_classify_and_rules_give_the_local_output(barcode, example, example_db, cluster, reads, tmp_path):
    path = write_fasta(tmp_path / "reads.fasta", ((read.id, read.sequence.decode()) for read in reads[:2000]))
    for command in (["classify", path, "--db", example_db], ["rules", example / "reference.fasta"]):
        spread = barcode(*command, "--scheduler", cluster[0])
        assert spread.status == 0, spread.stderr
        assert spread.stdout == barcode(*command).stdout


def test_members_train_on_the_cluster(barcode, example, cluster, tmp_path):
    chances = []
    for where in ([], ["--scheduler", cluster[0]]):
        outcome = barcode(
            "train", example / "reference.fasta", "-o", tmp_path / "db", "--model", "cnn1", "--members", 2, *where
        )
        assert outcome.status == 0, outcome.stderr
        rows = barcode("classify", example / "test.fasta", "--db", tmp_path / "db").rows
        chances.append([float(row["best_species_probability"]) for row in rows])
    assert chances[1] == pytest.approx(chances[0], abs=0.01)


def test_a_killed_worker_loses_and_repeats_no_row(example_db, cluster, reads):
    from dnabarcode.run.cluster import connect

    (address, workers), trained, rows = cluster, api.load(example_db), []
    with connect(address, api.Monitor()) as executor:
        for row in api.classify(trained, reads, run=api.Run(cluster=executor)):
            rows.append(row)
            if len(rows) == 600:
                workers[0].kill()
    assert workers[0].poll() is not None
    assert rows == list(api.classify(trained, reads))


def test_an_unreachable_scheduler_is_a_clear_error(barcode, example, example_db):
    address = free_address()
    outcome = barcode("classify", example / "reads.fasta", "--db", example_db, "--scheduler", address)
    assert (outcome.status, outcome.stdout) == (1, "")
    assert outcome.stderr.startswith(f"barcode: cannot reach a Dask scheduler at {address}")
