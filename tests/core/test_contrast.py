"""The site-by-site measures against a loop over letters."""

from dataclasses import replace

import numpy as np
import pytest

from barcodes import changed, turned
from dnabarcode import api
from dnabarcode.testing import mutated, simulate

REFERENCE = simulate(families=2, genera=3, species=3, specimens=4)
PURINE = dict(zip("ACGT", "RYRY", strict=True))


@pytest.fixture(scope="module")
def rows():
    """The references, a few masked in part, and with a crowded species beside the first."""
    rows = [sequence.decode() for sequence in REFERENCE.sequences]
    rows[4:8] = [changed(rows[0], {30, 90 + i, 250}) for i in range(4)]
    return ["N" * 100 + row[100:] if i % 5 == 0 else row for i, row in enumerate(rows)]


@pytest.fixture(scope="module")
def library(rows):
    return api.Library.build(replace(REFERENCE, sequences=[row.encode() for row in rows]), api.Run(), columns=False)


def plain(read, taxa, slow):
    """`taxa` maps each taxon to its (sequence, weight) pairs."""
    letter = PURINE.get if slow else str
    sums = {taxon: np.zeros(3) for taxon in taxa}
    for site, base in enumerate(read):
        covered = {taxon: sum(w for row, w in members if row[site] != "N") for taxon, members in taxa.items()}
        matched = {
            taxon: sum(w for row, w in members if letter(row[site]) == letter(base)) for taxon, members in taxa.items()
        }
        shares = {taxon: matched[taxon] / covered[taxon] for taxon in taxa if covered[taxon]}
        if base == "N" or not 0 < sum(shares.values()) < len(shares):
            continue
        usual = (sum(shares.values()) + 0.1) / (len(shares) + 0.2)
        for taxon in taxa:
            others = [share for other, share in shares.items() if other != taxon]
            sums[taxon] += (
                matched[taxon] == 0 if covered[taxon] else 1 - usual,
                -np.log((matched[taxon] + usual) / (covered[taxon] + 1)),
                shares.get(taxon, 0) * (1 - np.mean(others)) ** 3 if others else 0,
            )
    return sums


@pytest.mark.parametrize("rank", ["species", "genus"])
def test_the_measures_are_those_of_a_plain_loop(library, rank):
    random = np.random.default_rng(2)
    reads = [mutated(sequence, 0.02, random).decode() for sequence in REFERENCE.sequences]
    reads = [read[:120] + "NNN" + read[123:] for read in reads]
    placement = library.place([read.encode() for read in reads])
    hits, measures, checked = placement.hits, getattr(placement.contrast, rank), 0
    for row, read in enumerate(reads):
        slots = np.flatnonzero(~np.isnan(measures["unseen"][row]))
        if hits.indels[row, slots].any() or hits.clipped[row, slots].any():
            continue
        names, taxa = library.taxonomy.taxa[hits.label[row], -1 if rank == "species" else -2], {}
        for slot in slots:
            found = hits.haplotype[row, slot][hits.haplotype[row, slot] >= 0]
            for number in found:
                weight = 1 if rank == "species" else 1 / len(found)
                letters = "".join(api.LETTERS[code] for code in library.haplotypes[number])
                taxa.setdefault(names[slot], []).append((letters, weight))
        quick, slow = plain(read, taxa, slow=False), plain(read, taxa, slow=True)
        for slot in slots:
            assert measures[row, slot].tolist() == pytest.approx(
                [*quick[names[slot]], *slow[names[slot]], 0, 0, 0], abs=1e-4
            )
            checked += 1
    assert checked >= 12


@pytest.mark.parametrize("flip", [False, True])
def test_a_doubtful_base_speaks_against_no_species(library, rows, flip):
    """The rival differs from the read at site 250, and not at site 49, which is its place on the other strand."""
    read = (turned(rows[1]) if flip else rows[1]).encode()
    doubts = [bytes(site == doubted for site in range(300))[:: -1 if flip else 1] for doubted in (250, 49, None)]
    rival = library.place([read] * 3, doubts).contrast.species[:, 1]
    at_250, at_49, sure = rival["unseen"]
    assert at_250 + 1 == at_49 == sure
    assert rival["doubtful unseen"].tolist() == [1, 0, 0]


def test_a_read_that_has_no_rival_is_not_compared(library, rows):
    contrast = library.place([rows[-1].encode(), b"ACGT"]).contrast
    assert np.isnan([contrast.species["surprise"], contrast.genus["surprise"]]).all()
