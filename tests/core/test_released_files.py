"""Trained files written by releases must open, and answer as they did, for good. Never write these again."""

import csv
from pathlib import Path

import pytest

from dnabarcode import api

FIXTURES = Path(__file__).parents[1] / "fixtures"
NUMBERS = ("confidence", "best_species_probability")


@pytest.mark.parametrize("name", sorted(path.stem for path in (FIXTURES / "format1").glob("*.barcode")))
def test_format_1(barcode, name):
    folder = FIXTURES / "format1"
    rows = barcode("classify", folder / "reads.fasta", "--db", folder / f"{name}.barcode").rows
    with (folder / f"{name}.tsv").open() as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    for row, old in zip(rows, expected, strict=True):
        assert [float(row.pop(key) or 0) for key in NUMBERS] == pytest.approx(
            [float(old.pop(key) or 0) for key in NUMBERS], abs=0.002
        )
        assert row == old
    assert barcode("info", folder / f"{name}.barcode").status == 0


def test_a_file_without_profiles_gets_those_that_a_later_one_holds():
    earlier, later = (api.load(FIXTURES / "format1" / f"{name}.barcode") for name in ("nearest", "nearest-profiles"))
    assert later.library.profiles.counts.any()
    assert earlier.library.profiles.counts.tolist() == later.library.profiles.counts.tolist()
