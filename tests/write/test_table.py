"""In a table for people, text stays text and columns never shift."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dnabarcode.api import Call, Record, write_rows
from dnabarcode.write.table import write_table


def parsed(write, *arguments):
    write(out := io.StringIO(), *arguments)
    return list(csv.reader(out.getvalue().splitlines(), delimiter="\t", strict=True))


def test_the_result_table():
    lineage, candidates = ("", "Aus", "Aus bus"), ("Aus cus", "Aus dus")
    call = Call("ambiguous", lineage, (1, 0.98765, 0.5), 2, "Aus bus", 0.5, candidates, "X1", 99.456, 650, "-")
    rows = [(Record("r1", b""), call), (Record("r2", b""), Call("no_match"))]
    header, ambiguous, unmatched = parsed(write_table, ("family", "genus", "species"), rows)
    assert dict(zip(header, ambiguous, strict=True)) == {
        "id": "r1",
        "status": "ambiguous",
        "taxon": "Aus",
        "rank": "genus",
        "confidence": "0.9877",
        "family": "",
        "genus": "Aus",
        "species": "",
        "best_species": "Aus bus",
        "best_species_probability": "0.5000",
        "candidates": "Aus cus; Aus dus",
        "nearest_id": "X1",
        "identity": "99.46",
        "overlap": "650",
        "strand": "-",
    }
    assert unmatched == ["r2", "no_match", *[""] * 13]


@given(st.text(st.sampled_from("=+-@ \t\r\n\x0b\x1b\x85\u2028\"'aé,;"), min_size=1))
def test_no_text_splits_a_row_or_starts_a_formula(text):
    call = Call("assigned", (text,), (1.0,), 1, text, 1.0, (text,), text, 100.0, 1, "+")
    header, row = parsed(write_table, ("species",), [(Record(text, b""), call)])
    assert len(row) == len(header)
    for cell in [*row, *parsed(write_rows, ["name", "n"], [[text, 1]])[1]]:
        assert cell.isprintable()
        assert cell in ("+", "-") or not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *[("=1+1", "'=1+1"), ("-2+3", "'-2+3"), ('Aus "bus", é', 'Aus "bus", é'), ("-", "-"), (None, "")],
        *[(-3, "-3"), (np.int64(7), "7"), (-0.25, "-0.2500"), (np.float32(0.1), "0.1000")],
    ],
)
def test_a_cell(value, cell):
    assert parsed(write_rows, ["value", "n"], [[value, 1]]) == [["value", "n"], [cell, "1"]]
