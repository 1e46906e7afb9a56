"""Amplicons from inside a barcode, with the ends that the laboratory gave them."""

import numpy as np
import pytest
from Bio.Data.IUPACData import ambiguous_dna_values
from hypothesis import given
from hypothesis import strategies as st

from barcodes import changed, random_dna, read_fasta, turned, write_fasta
from dnabarcode import api
from dnabarcode.place.ends import adapter_ends
from dnabarcode.place.primers import published, published_ends
from dnabarcode.sequences import Sequences

TRUSEQ, TRUSEQ_2, NEXTERA = "AGATCGGAAGAGCACACGTCTGAACTCC", "AGATCGGAAGAGCGTCGTGTAGGGAAAG", "CTGTCTCTTATACACATCTCCGAG"
START, STOP = 100, 260


@pytest.fixture
def rows(barcode, example, tmp_path):
    def rows(*reads):
        path = write_fasta(tmp_path / "reads.fasta", enumerate(reads))
        return barcode("classify", path, "--db", example / "reference.fasta").rows

    return rows


@pytest.fixture
def template(example):
    return read_fasta(example / "reference.fasta")[0][1]


def primed(template):
    """Each primer has four degenerate bases that do not fit."""
    forward, reverse = template[START - 26 : START], template[STOP : STOP + 23]
    return changed(forward, {2, 8, 14, 23}) + template[START:STOP] + changed(reverse, {2, 5, 11, 20})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        (random_dna(8, 1), random_dna(8, 2)),
        (random_dna(20, 3), ""),
        ("", TRUSEQ[:9]),
        ("", TRUSEQ + "A" * 10 + "G" * 70),
        (random_dna(6, 4), random_dna(6, 5) + NEXTERA),
        ("", "G" * 90),
    ],
    ids=["primers", "tags", "a long tag", "a bit of adapter", "an adapter", "tags and an adapter", "poly-G"],
)
def test_a_known_species_does_not_look_new(rows, template, before, after):
    read = before + primed(template) + after
    forward, backward = rows(read, turned(read))
    assert (forward["status"], forward["taxon"], forward["identity"]) == ("assigned", "Fictella alba", "100.00")
    assert abs(int(forward["overlap"]) - (STOP - START)) < 12
    assert backward == forward | {"id": "1", "strand": "-"}


def test_a_read_that_stops_short_of_its_second_primer_keeps_that_end(rows, template):
    (row,) = rows(primed(template)[:150])
    assert (row["status"], row["identity"], row["overlap"]) == ("assigned", "100.00", str(150 - 26))


def test_a_new_species_stays_new_and_keeps_its_ends(rows, template):
    new = changed(template, range(3, len(template), 15))
    plain, raw = rows(new[START:STOP], random_dna(8, 1) + primed(new) + random_dna(8, 2) + TRUSEQ)
    assert (plain["status"], plain["overlap"]) == ("novel", str(STOP - START))
    assert raw["status"] == "novel"


def test_differences_at_an_end_count_if_the_reference_ends_there_too(rows, template):
    (row,) = rows(changed(template, {2, 8, 14, 23}))
    assert (row["identity"], row["overlap"]) == ("99.00", str(len(template)))


def test_an_end_with_a_gap_is_no_primer(rows, template):
    (row,) = rows(template[START : START + 25] + "AA" + template[START + 25 : STOP])
    assert row["overlap"] == str(STOP - START + 2)


def test_a_primer_does_not_settle_a_tie(barcode, template, tmp_path):
    """The two species differ only under the forward primer, which happens to have the second one's base."""
    twins = [("a|Aus bus", template), ("b|Aus cus", changed(template, {START - 26 + 8}))]
    library, reads = write_fasta(tmp_path / "db.fa", twins), write_fasta(tmp_path / "in.fa", [("", primed(template))])
    assert barcode("classify", reads, "--db", library).rows[0]["status"] == "ambiguous"


FORWARD, REVERSE = "GGAACTGGATGAACAGTTTATCCTCC", turned("GTAATTGCACCTGCTAAAACTGG")
"""One form each of fwhF2 and fwhR2n."""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (FORWARD, REVERSE),
        (random_dna(8, 1) + FORWARD, REVERSE + random_dna(12, 2) + TRUSEQ),
        ("CA" + FORWARD, ""),
        (FORWARD, REVERSE[:15]),
        (changed(FORWARD, {12}), REVERSE),
    ],
    ids=["primers", "tags and an adapter", "a spacer", "a part of the second", "a sequencing error"],
)
def test_published_primers_are_cut_even_if_another_species_fits_them_exactly(
    barcode, template, tmp_path, before, after
):
    insert = template[START:STOP]
    other = template[:START] + FORWARD + insert + REVERSE + template[STOP:]
    own = changed(other, {START + 2})
    library = write_fasta(tmp_path / "db.fa", [("a|Aus bus", own), ("b|Aus cus", other)])
    reads = [insert, before + insert + after, turned(before + insert + after)]
    trimmed, *primed = barcode("classify", write_fasta(tmp_path / "in.fa", enumerate(reads)), "--db", library).rows
    assert trimmed["status"] == "ambiguous"
    assert primed == [trimmed | {"id": "1"}, trimmed | {"id": "2", "strand": "-"}]


def test_poor_bases_keep_their_places_when_ends_are_cut(example, template):
    read = random_dna(8, 1) + primed(changed(template, {150, 170, 190})) + TRUSEQ
    doubts = np.isin(np.arange(len(read)) - 8 - 26 + START, (150, 170, 190)).tobytes()
    records = [api.Record("", read.encode(), doubts), api.Record("", turned(read).encode(), doubts[::-1])]
    trained = api.train(api.read_reference(example / "reference.fasta"))
    assert [call.identity for _, call in api.classify(trained, records)] == [100, 100]


def read_through(read):
    starts = [at for adapter in (TRUSEQ, TRUSEQ_2, NEXTERA) if (at := read.find(adapter[:16])) >= 0]
    dark = len(read) - len(read.rstrip("G"))
    return len(read) - min(starts) if starts else dark * (dark >= 10)


PIECES = [TRUSEQ, TRUSEQ_2, NEXTERA, TRUSEQ[:15], "N" + TRUSEQ[1:], "G" * 5, "N", "A", random_dna(30)]


@given(st.lists(st.lists(st.sampled_from(PIECES + [turned(each) for each in PIECES]), max_size=5).map("".join)))
def test_adapters_are_found_as_a_plain_search_finds_them(reads):
    expected = [[read_through(turned(read[: len(read) - read_through(read)])), read_through(read)] for read in reads]
    assert adapter_ends(Sequences.of([api.coded(read.encode()) for read in reads])).tolist() == expected


def outermost(read, primers):
    """The tag before the first primer that has one error at most, and where the longest such primer stops."""
    for tag in range(25):
        for primer in sorted(primers, key=len, reverse=True):
            pairs = zip(read[tag:], primer, strict=False)
            if sum(base in ambiguous_dna_values[code] for base, code in pairs) >= len(primer) - 1:
                return tag, tag + len(primer)
    return 99, 0


def plain_ends(read):
    sides, stumps = (read, turned(read)), [primer[-14:] for primer in published()]
    tags, ends = zip(*(outermost(side, published()) for side in sides), strict=True)
    if not all(ends):
        found = zip(ends, sides, strict=True)
        ends = [end or outermost(side, stumps)[1] for end, side in found] if min(tags) <= 3 else (0, 0)
    return list(ends) if len(read) - sum(ends) >= 60 else [0, 0]


@st.composite
def read_ends(draw):
    primer = draw(st.sampled_from(["", *published()]))
    bases = [draw(st.sampled_from(ambiguous_dna_values[code])) for code in primer][
        draw(st.sampled_from([0, 0, 1, 6])) :
    ]
    errors = draw(st.dictionaries(st.integers(0, 30), st.sampled_from("ACGTN"), max_size=3))
    tag = random_dna(draw(st.sampled_from([0, 3, 4, 24, 25])))
    return tag + "".join(errors.get(i, base) for i, base in enumerate(bases))


@given(read_ends(), st.sampled_from([0, 59, 60, 200]), read_ends())
def test_published_primers_are_found_as_a_plain_search_finds_them(start, length, end):
    read = start + random_dna(length, 1) + turned(end)
    found = published_ends(Sequences.of([api.coded(each.encode()) for each in (read, turned(read))]))
    assert found.tolist() == [plain_ends(read), plain_ends(read)[::-1]]
