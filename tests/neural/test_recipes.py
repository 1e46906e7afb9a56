from itertools import islice

import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal
from torch.testing import assert_close

from dnabarcode.api import MISSING, NetworkShape, Reads, Run, Sequences
from dnabarcode_neural.optimiser import Optimiser
from dnabarcode_neural.recipe import GRID, Pace, Schedule, Specimens


def specimens_of(copies, columns=650):
    sites = np.random.default_rng(0).integers(4, size=(len(copies), columns), dtype=np.uint8)
    reads = Reads(Sequences.of([row.tobytes() for row in sites]), sites)
    return Specimens(reads, np.arange(len(copies)) // 2, np.array(copies))


@pytest.mark.parametrize(("copies", "sizes"), [([3, 1, 60, 6], [30, 30, 10]), ([30, 31], [30, 31]), ([1], [2])])
def test_the_papers_epoch_shows_each_specimen_once_and_whole(copies, sizes):
    specimens = specimens_of(copies)
    schedule = Schedule.of_paper(specimens, None)
    assert schedule.steps == 150 * len(sizes)
    batches = schedule.batches(specimens, np.random.default_rng(0))
    for _ in range(2):
        epoch = list(islice(batches, len(sizes)))
        assert [len(batch.rows) for batch in epoch] == sizes
        assert np.bincount(np.concatenate([batch.rows for batch in epoch])).tolist() == (copies if copies[1:] else [2])
        assert_array_equal(specimens.shown(epoch[0]).sites, specimens.reads.sites[epoch[0].rows])


def test_the_papers_rate_halves_every_50_epochs():
    schedule = Schedule.of_paper(specimens_of([45, 45]), None)
    assert [schedule.rate(step) for step in (0, 149, 150, 299, 300, 449)] == [1e-3, 1e-3, 5e-4, 5e-4, 2.5e-4, 2.5e-4]


@pytest.mark.parametrize(
    ("model", "weights"),
    [
        ("cnn1", 160 + 32 + (16 * 658 * 16 + 1) * 8 + 9 * 95),
        ("cnn2", 416 + 14_436 + (36 * 329 * 8 + 1) * 1024 + 2 * 1025 * 1024 + 1025 * 95),
        ("att", (10_528 + 1) * 64 + 128 + 65 * 10_528 + 2 * (10_528 + 100 + 1) * 400 + 400 + 201 * 95),
    ],
)
def test_the_papers_networks_have_the_published_sizes(model, weights):
    with torch.device("meta"):
        network = Run().model(model).build(NetworkShape(658, 16, 1, 95, paper=True))
    assert sum(weight.numel() for weight in network.parameters()) == weights


def test_default_fragments_lie_within_the_barcode_and_reach_both_its_ends():
    specimens = specimens_of([1] * 200, columns=1200)
    specimens.reads.sites[:, :300] = specimens.reads.sites[:, 1000:] = MISSING
    batch = next(Schedule.default(specimens, None, Pace(batch=400)).batches(specimens, np.random.default_rng(0)))
    shown = specimens.shown(batch)
    known = shown.sites != MISSING
    lengths = known.sum(axis=1)
    cut = lengths < 700
    assert 0.3 < cut.mean() < 0.8
    assert lengths.min() >= 100
    assert known[cut][:, 300:1000].mean(axis=0).min() > 0.1
    assert_array_equal(shown.sites[known], specimens.reads.sites[batch.rows][known])
    assert (abs(shown.sequences.lengths - 1200 * batch.sizes) < 2 * GRID).all()


def test_the_optimiser_is_adam():
    ours, theirs = (torch.linspace(-1, 1, 50).requires_grad_() for _ in range(2))
    optimiser, adam = Optimiser([ours], None), torch.optim.Adam([theirs], 0.01)
    for _ in range(5):
        ours.grad, theirs.grad = ours.detach().cos(), theirs.detach().cos()
        optimiser.step(0.01), adam.step()
    assert_close(ours, theirs)
