import csv
import io
import os
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from dnabarcode.cli.main import execute

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        """Standard output, read as a table."""
        assert self.status == 0, self.stderr
        return list(csv.DictReader(io.StringIO(self.stdout), delimiter="\t"))


@pytest.fixture(scope="session")
def barcode():
    """Runs a command line in this process, which spares each test the imports."""

    def run(*arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            status = execute([str(argument) for argument in arguments])
        return Outcome(status, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parent.parent / "examples" / "data"


@pytest.fixture(scope="session")
def example_db(barcode, example, tmp_path_factory):
    """The example reference, trained with the defaults."""
    path = tmp_path_factory.mktemp("trained") / "example.barcode"
    outcome = barcode("train", example / "reference.fasta", "-o", path)
    assert outcome.status == 0, outcome.stderr
    return path


@pytest.fixture(scope="session")
def data():
    """The folder of real barcodes."""
    folder = os.environ.get("BARCODE_DATA")
    if not folder:
        pytest.skip("BARCODE_DATA names no folder of real barcodes")
    return Path(folder)
