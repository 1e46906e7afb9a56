import pytest

from barcodes import write_fasta


@pytest.fixture
def call(barcode, tmp_path):
    """The rows that `classify` writes for some reads, trained on the spot."""

    def call(references, *reads, options=()):
        library = write_fasta(tmp_path / "library.fasta", references)
        return barcode(
            "classify", write_fasta(tmp_path / "reads.fasta", enumerate(reads)), "--db", library, *options
        ).rows

    return call
