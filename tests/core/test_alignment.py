"""The alignment kernels against a full matrix written the obvious way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barcodes import changed, random_dna
from dnabarcode.place import alignment as a
from dnabarcode.place.band import fill_band, row_size
from dnabarcode.place.bridge import align_across
from dnabarcode.place.words import list_words, reverse_word
from dnabarcode.sequences import coded, reverse_complement


def codes(text):
    return np.frombuffer(bytearray(coded(text.encode())), np.uint8)


def aligned(read, reference, align=a.align):
    read, reference = codes(read), codes(reference)
    space, counts = a.workspace(len(read), len(reference)), np.zeros(a.COUNTS, np.int32)
    a.mark_seeds(read, space, True)
    align(read, reference, space, counts)
    return counts, space.positions


def plain_best_score(read, reference, diagonals=range(-999, 999)):
    n, m = len(read), len(reference)
    best = [[0] * (m + 1) for _ in range(n + 1)]
    down, across = ([[-999] * (m + 1) for _ in range(n + 1)] for _ in range(2))
    top = -999
    for i in range(1, n + 1):
        for j in range(1, m + 1):
            if j - i not in diagonals:
                best[i][j] = -999
                continue
            x, y = read[i - 1], reference[j - 1]
            pair = 0 if "N" in (x, y) else a.MATCH if x == y else a.MISMATCH
            down[i][j] = max(down[i - 1][j], best[i - 1][j] + a.GAP_OPEN) + a.GAP_EXTEND
            across[i][j] = max(across[i][j - 1], best[i][j - 1] + a.GAP_OPEN) + a.GAP_EXTEND
            best[i][j] = max(best[i - 1][j - 1] + pair, down[i][j], across[i][j], a.CLIP)
            top = max(top, best[i][j] + (0 if i == n or j == m else a.CLIP))
    return top


EDITS = st.dictionaries(st.sampled_from([35, 65, 95]), st.tuples(st.integers(0, 3), st.text("ACGTN", max_size=3)))


@given(st.integers(0, 1000), EDITS, st.integers(0, 15), st.integers(0, 15))
def test_finds_the_best_alignment(seed, edits, cut_read, cut_reference):
    read = reference = random_dna(130, seed)
    for place, (removed, added) in edits.items():
        read = read[:place] + added + read[place + removed :]
    read, reference = read[cut_read:], reference[: 130 - cut_reference]
    counts, positions = aligned(read, reference)
    assert counts[a.SCORE] == plain_best_score(read, reference)
    pairs = [(read[i], reference[j]) for i, j in enumerate(positions) if j >= 0]
    assert counts[a.MATCHES] == sum(x == y for x, y in pairs)
    assert counts[a.TRANSITIONS] == sum({x, y} in ({"A", "G"}, {"C", "T"}) for x, y in pairs)


@given(st.integers(0, 1000), st.integers(0, 40), st.integers(-70, 0), st.integers(1, 70), st.booleans())
def test_a_band_of_any_width_and_place_holds_its_best_score(seed, gap, lowest, width, swap):
    whole = random_dna(140, seed)
    read, reference = whole[:50] + whole[50 + gap :], changed(whole, {20, 21, 110})[:30] + "N" + whole[31:]
    read, reference = (reference, read) if swap else (read, reference)
    cells = np.full((len(read) + 1, row_size(width)), 999, np.int32)
    row, column = fill_band(codes(read), codes(reference), lowest, width, cells)
    at_an_edge = row == len(read) or row + lowest + column - 1 == len(reference)
    expected = plain_best_score(read, reference, range(lowest, lowest + width))
    assert cells[row, column] + (0 if at_an_edge else a.CLIP) == expected


@given(st.integers(0, 1000), st.integers(0, 11), st.integers(0, 30))
def test_a_path_gives_back_the_alignment_or_says_that_it_cannot(seed, indels, adapter):
    read = reference = random_dna(520, seed)
    for i in range(indels, 0, -1):
        read = read[: 40 * i] + "GT"[: i % 3] + read[40 * i + (i % 3 == 0) :]
    counts, positions = aligned(random_dna(adapter, seed + 1) + read[10:], reference)
    again = np.empty_like(positions)
    assert a.retrace(counts[a.PATH :], again) == (counts[a.INDELS] < a.STEPS)
    assert counts[a.INDELS] >= a.STEPS or again.tolist() == positions.tolist()


@pytest.mark.parametrize("length", [1, 3, 30])
def test_a_run_of_gaps_is_one_indel(length):
    reference = random_dna(400)
    shorter = reference[:200] + reference[200 + length :]
    for pair in ((shorter, reference), (reference, shorter)):
        counts, _ = aligned(*pair)
        assert counts[[a.MATCHES, a.MISMATCHES, a.INDELS, a.GAPS]].tolist() == [400 - length, 0, 1, length]


@given(st.integers(0, 1000), st.integers(45, 155), st.integers(210, 400))
def test_a_gap_too_long_for_the_band_is_missing_data(seed, start, length):
    whole = random_dna(length + 200, seed)
    gapped = whole[:start] + whole[start + length :]
    for read, reference in ((gapped, whole), (whole, gapped)):
        counts, positions = aligned(read, reference, align_across)
        assert counts[[a.MATCHES, a.MISMATCHES, a.INDELS, a.GAPS, a.CLIPPED]].tolist() == [200, 0, 0, 0, 0]
        assert "".join(reference[j] for j in positions if j >= 0) == gapped
        assert not a.retrace(counts[a.PATH :], positions)


@given(st.integers(0, 1000), st.permutations(range(4)), st.integers(0, 300))
def test_pieces_in_any_order_align_no_worse_and_in_order(seed, order, junk):
    reference = random_dna(400, seed)
    read = random_dna(junk, seed + 1).join(reference[100 * i : 100 * i + 70] for i in order)
    counts, positions = aligned(read, reference, align_across)
    assert counts[a.SCORE] >= aligned(read, reference)[0][a.SCORE]
    assert (np.diff(positions[positions >= 0], append=len(reference)) > 0).all()


def test_missing_data_is_neither_match_nor_difference():
    reference = random_dna(200)
    counts, _ = aligned(changed(reference, {150})[:50] + "NRY" + changed(reference, {150})[53:], reference)
    assert counts[[a.MATCHES, a.MISMATCHES, a.GAPS]].tolist() == [196, 1, 0]


def test_an_adapter_is_clipped():
    reference = random_dna(300)
    counts, _ = aligned(changed(reference[:40], range(40)) + reference[40:], reference)
    assert counts[[a.MISMATCHES, a.GAPS]].sum() <= 3
    assert counts[a.CLIPPED] >= 30


@given(st.text("ACGTN", max_size=40))
def test_words_and_their_reverse_complements(text):
    words, backward = np.zeros((2, len(text) + 1), np.int64)
    count = list_words(codes(text), 5, words)
    plain = [text[i : i + 5] for i in range(len(text) - 4) if "N" not in text[i : i + 5]]
    assert words[:count].tolist() == [int(word.translate(str.maketrans("ACGT", "0123")), 4) for word in plain]
    list_words(np.frombuffer(bytearray(reverse_complement(coded(text.encode()))), np.uint8), 5, backward)
    assert [reverse_word(word, 5) for word in words[:count]] == backward[:count][::-1].tolist()
