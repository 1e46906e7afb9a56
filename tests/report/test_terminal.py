"""Progress bars, as a terminal sees them."""

import gzip
import io
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from dnabarcode.cli.main import execute
from dnabarcode.cli.queries import STEP, watched_reads
from dnabarcode.run.monitor import Monitor

READS = "".join(f">read{i}\n{'ACGT'[i % 4] * (i % 300)}\n" for i in range(20_000)).encode()


class Screen(io.StringIO):
    def isatty(self):
        return True


class Recorder(Monitor):
    @contextmanager
    def progress(self, description, total):
        self.total, self.steps = total, []
        yield self.steps.append


@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)], ids=["plain", "gzip"])
def test_files_are_measured_in_bytes_as_they_are_read(tmp_path, pack):
    (path := tmp_path / "reads").write_bytes(pack(READS))
    with watched_reads([path, path], io.StringIO(), monitor := Recorder()) as records:
        done = [sum(monitor.steps) / monitor.total for number, _ in enumerate(records) if number % 10_000 == 0]
    assert done[1::2] == pytest.approx([0.25, 0.75], abs=0.1)  # Reading runs a little ahead of the records.
    assert sum(monitor.steps) == monitor.total == 2 * path.stat().st_size


def test_a_pipe_is_measured_in_reads(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(READS)))
    with watched_reads([Path("-")], io.StringIO(), monitor := Recorder()) as records:
        assert len(list(records)) == 20_000
    assert monitor.total is None
    assert 20_000 - STEP < sum(monitor.steps) <= 20_000


@pytest.mark.parametrize(
    ("stdout", "stderr", "bar"),
    [(io.StringIO, Screen, True), (Screen, Screen, False), (io.StringIO, io.StringIO, False)],
)
def test_a_bar_shows_on_a_terminal_unless_the_rows_go_there(monkeypatch, example, example_db, stdout, stderr, bar):
    with monkeypatch.context() as patch:
        patch.setenv("TERM", "xterm")
        patch.setattr(sys, "stdout", out := stdout())
        patch.setattr(sys, "stderr", err := stderr())
        assert execute(["classify", str(example / "reads.fasta"), "--db", str(example_db)]) == 0
    assert bool(re.search(r"Classifying.*%.*left", err.getvalue())) == bar
    assert "assigned" in err.getvalue().rpartition("Classifying")[2]
    assert len(out.getvalue().splitlines()) == 9
    assert "\x1b" not in out.getvalue()
