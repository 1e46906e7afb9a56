"""What the core expects of a plugin. Each check takes the name of an installed one, and raises `AssertionError`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from dnabarcode.place.library import Library
from dnabarcode.plugin.contracts import NetworkShape, SiteEncoder
from dnabarcode.run.run import Run
from dnabarcode.score.scores import Scores
from dnabarcode.settings import Settings
from dnabarcode.testing.simulation import simulate
from dnabarcode.trained import Trained, load, save
from dnabarcode.training import train


def check_encoder(name: str, run: Run | None = None) -> None:
    """Pictures are finite float32 of one shape, depend on their own read alone, and allow for missing data."""
    run = run or Run()
    encoder, reference = run.encoder(name), simulate(specimens=2, length=120)
    library = Library.build(reference, run, columns=encoder.needs_columns)
    whole = reference.sequences[0]
    reads = library.place([*reference.sequences, whole[20:100], whole[:50] + b"NNN" + whole[56:]]).reads
    for member in (0, 1, 100):
        pictures = encoder.encode(reads, member)
        assert pictures.dtype == np.float32, "pictures must be float32"
        assert (pictures.ndim, len(pictures)) == (4, len(reads)), "pictures must be [read, row, column, channel]"
        assert np.isfinite(pictures).all(), "pictures must be finite"
        assert np.ptp(pictures, axis=0).any(), "different species must look different"
        last = encoder.encode(reads.take(np.array([len(reads) - 2])), member)
        assert_array_equal(last[0], pictures[-2], "a picture must not depend on the rest of its batch")
        if isinstance(encoder, SiteEncoder):
            assert len(encoder.table(member)) == 5**encoder.span, "the table needs a row for each word"
            assert_array_equal(pictures, SiteEncoder.encode(encoder, reads, member), "pictures must follow the table")


def check_model(name: str, run: Run | None = None) -> None:
    """Networks take pictures of any shape, learn, and are rebuilt whole from their `state_dict`."""
    import torch

    model = (run or Run()).model(name)
    for shape in (NetworkShape(41, 4, 1, species=3), NetworkShape(16, 16, 3, species=7)):
        network, twin = model.build(shape), model.build(shape)
        pictures = torch.randn(5, shape.channels, shape.rows, shape.columns, generator=torch.Generator().manual_seed(0))
        logits = network(pictures)
        assert logits.shape == (5, shape.species), "a network must give one logit for each species"
        logits.square().sum().backward()
        assert any(each.grad is not None and each.grad.any() for each in network.parameters()), "nothing can learn"
        twin.load_state_dict(network.state_dict())
        with torch.no_grad():
            expected, alone = network.eval()(pictures), twin.eval()(pictures[:1])
        assert_allclose(alone, expected[:1], atol=1e-4, err_msg="logits must follow from the weights and one picture")


def check_classifier(name: str, settings: Settings | None = None, run: Run | None = None) -> None:
    """It learns easy species, gives probabilities, scores each read on its own, and survives the trained file."""
    run, reference = run or Run(), simulate()
    test = reference.take(range(0, len(reference), 3))
    training = reference.take(i for i in range(len(reference)) if i % 3)
    trained = train(training, replace(settings or Settings(), classifiers=(name,)), run)
    scores = _score(trained, test.sequences, run)
    truth = [trained.library.taxonomy.label_of[lineage] for lineage in test.lineages]
    assert np.mean(scores.species[:, 0] == truth) >= 0.9, "it must tell species apart that differ by 5%"
    assert scores.species.max() < trained.library.taxonomy.species, "it must score only species"
    assert (scores.probability >= 0).all(), "probabilities must not be negative"
    assert (scores.probability.sum(axis=1) <= 1 + 1e-5).all(), "probabilities must not add up to more than 1"
    assert (np.diff(scores.probability) <= 0).all(), "the best species must come first"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        save(trained, path := Path(folder, "trained.barcode"))
        again = _score(load(path), test.sequences[:4][::-1], run)
    message = "scores must not change with the batch, or on saving and loading"
    assert_allclose(again.probability[::-1], scores.probability[:4], atol=1e-5, err_msg=message)
    assert_array_equal(again.species[::-1, 0], scores.species[:4, 0], message)


def _score(trained: Trained, sequences: list[bytes], run: Run) -> Scores:
    (fitted,) = trained.classifiers
    scorer = replace(run, settings=trained.settings).classifier(fitted.name).restore(fitted.state)
    return scorer.score(trained.library.place(sequences).reads)
