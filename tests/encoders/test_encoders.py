import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from dnabarcode.api import Reads, Run, Sequences, Settings, coded
from dnabarcode.testing import check_encoder
from dnabarcode_encoders.words import properties

PAIRS = [first + second for first in "ACGT" for second in "ACGT"]
RUN = Run()


def picture(name, text, member=0, run=RUN):
    sites = np.frombuffer(coded(text.encode(), keep_gaps=True), np.uint8)[None]
    return run.encoder(name).encode(Reads(Sequences.of([coded(text.encode())]), sites), member)[0]


@pytest.mark.parametrize("name", ["1-hot", "2mer", "2mer-p", "2mer-p-all", "fcgr"])
def test_conforms(name):
    check_encoder(name)


def test_one_hot_leaves_gaps_and_unknown_bases_blank():
    assert_array_equal(picture("1-hot", "ACGTN-R")[..., 0], np.eye(7, 4))


@given(st.text("ACGTN-", min_size=2, max_size=30), st.integers(0, 200))
def test_pair_encoders_follow_their_definitions(text, member):
    marks = np.array([[text[i : i + 2] == pair for pair in PAIRS] for i in range(len(text) - 1)])
    assert_array_equal(picture("2mer", text)[..., 0], marks)
    assert_array_equal(picture("2mer-p", text, member)[..., 0], marks * properties()[member % 90])
    assert_array_equal(picture("2mer-p-all", text)[..., 0], marks @ properties().T)


def test_properties_are_standardised():
    assert properties().shape == (90, 16)
    assert_allclose(properties().mean(axis=1), 0, atol=1e-6)
    assert_allclose(properties().std(axis=1, ddof=1), 1, atol=1e-6)


def test_properties_are_the_papers_in_its_order(data):
    path = data / "papers" / "dinucleotide-properties-check.tsv"
    header = path.read_text().splitlines()[0].split("\t")
    theirs = np.loadtxt(path, skiprows=1, delimiter="\t", usecols=[header.index(pair) for pair in PAIRS])
    errors = np.abs(properties() - theirs).max(axis=1)
    assert (errors <= 0.03).sum() >= 81
    assert errors.max() <= 0.3


def test_fcgr_gives_the_papers_example_its_colour():
    (colour,) = [cell for cell in picture("fcgr", "AAACGT").reshape(-1, 3) if cell.any()]
    assert_allclose(colour * 0.667, [0.667, 0.333, 0.167], atol=1e-3)


@given(st.text("AACCGGTTN", min_size=1, max_size=80), st.integers(2, 6))
def test_fcgr_plays_the_chaos_game(text, k):
    corners = {"A": (1, 0), "C": (0, 0), "G": (0, 1), "T": (1, 1)}
    colours = {"A": (1, 0, 0), "C": (0, 1, 0), "G": (0, 0, 1), "T": (1, 1, 0)}
    expected = np.zeros((2**k, 2**k, 3))
    for word in (text[i : i + k] for i in range(len(text) - k + 1)):
        if "N" not in word:
            point = np.array([0.5, 0.5])
            for base in word:
                point = (point + corners[base]) / 2
            expected[*(point * 2**k).astype(int)] += np.mean([colours[base] for base in word], axis=0)
    run = Run(registry=RUN.registry, settings=Settings(options={"fcgr": {"k": k}}))
    assert_allclose(picture("fcgr", text, run=run), expected / (expected.max() or 1), atol=1e-5)
