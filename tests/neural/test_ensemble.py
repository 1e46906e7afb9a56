import json
import pickle
import threading
from contextlib import contextmanager
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from torch import nn

from dnabarcode import api
from dnabarcode.run.checkpoints import Checkpoints
from dnabarcode.testing import check_classifier, check_model, simulate
from dnabarcode_neural import devices, folding, models, plan, training
from dnabarcode_neural.design import Design


class Notes(api.Monitor):
    """Keeps the notes, and interrupts training after so many steps."""

    def __init__(self, steps=10**9):
        self.notes, self.left = [], steps

    def note(self, message):
        self.notes.append(message)

    @contextmanager
    def progress(self, description, total):
        yield self.advance

    def advance(self, amount):
        self.left -= amount
        if self.left == 0:
            raise KeyboardInterrupt


def accuracy(scorer, data):
    return np.mean(scorer.score(data.reads).species[:, 0] == data.species)


@pytest.mark.parametrize("model", ["cnn1", "cnn2", "att"])
def test_models_conform(model):
    check_model(model)


@pytest.mark.parametrize("model", ["cnn1", "cnn2:1-hot", "att", "cnn1:fcgr"])
def test_ensembles_conform(model):
    settings = api.Settings(models=[model], members=1, epochs=6, options={"fcgr": {"k": 5}})
    check_classifier("ensemble", settings, api.Run(device="cpu"))


def test_a_long_training_on_sparse_pictures_loses_no_member(ensemble):
    reference = simulate(families=1, genera=2, species=2, specimens=40, length=300)
    data = api.Library.build(reference, api.Run()).training_set()
    classifier = ensemble("cnn1:2mer", members=3, epochs=30)
    (members,) = classifier.restore(classifier.fit(data)).member_scores(data.reads).values()
    assert min(np.mean(member.species[:, 0] == data.species) for member in members) > 0.9


@pytest.mark.parametrize("model", ["cnn1", "cnn2:1-hot", "att:1-hot", "cnn1:fcgr"])
def test_the_papers_recipe_learns(ensemble, training_set, model):
    options = {"fcgr": {"k": 4}, "cnn2": {"reduce": 8}}
    classifier = ensemble(model, recipe="paper", members=1, epochs=50, options=options)
    assert accuracy(classifier.restore(classifier.fit(training_set)), training_set) >= 0.8


def test_the_sum_rule_weighs_each_member_alike(ensemble, training_set):
    classifier = ensemble("cnn1", "att:1-hot", "cnn1", members=3, epochs=1)
    scorer, reads = classifier.restore(classifier.fit(training_set)), training_set.reads
    members = scorer.member_scores(reads)
    assert {name: len(each) for name, each in members.items()} == {"cnn1:2mer-p": 3, "att:1-hot": 3}
    assert not np.allclose(members["att:1-hot"][0].probability, members["att:1-hot"][1].probability)
    expected = api.Scores.fused([scores for each in members.values() for scores in each])
    assert_allclose(scorer.score(reads).probability, expected.probability[:, :12])


def test_training_follows_the_seed_and_not_the_threads(ensemble, training_set):
    def weights(threads, seed):
        settings = {"members": 3, "epochs": 1, "seed": seed, "options": {"fcgr": {"k": 3}}}
        return ensemble("cnn1", "cnn1:fcgr", run={"threads": threads}, **settings).fit(training_set).arrays

    assert_equal(one := weights(1, seed=1), weights(3, seed=1))
    assert not np.array_equal(one["cnn1:2mer-p/0/dense.weight"], weights(1, seed=2)["cnn1:2mer-p/0/dense.weight"])


@pytest.mark.parametrize(("model", "recipe", "steps"), [("cnn1", "default", 8), ("cnn1:fcgr", "paper", 4)])
def test_an_interrupted_run_goes_on_to_the_same_result(ensemble, training_set, tmp_path, model, recipe, steps):
    def fit(**run):
        settings = {"members": 3, "epochs": 2, "recipe": recipe, "options": {"fcgr": {"k": 3}}}
        return ensemble(model, run=run, **settings).fit(training_set).arrays

    with pytest.raises(KeyboardInterrupt):
        fit(checkpoints=Checkpoints(tmp_path), monitor=Notes(2 * steps + 1))
    notes = Notes()
    assert_equal(fit(checkpoints=Checkpoints(tmp_path), monitor=notes), fit())
    assert "2 finished of 3" in notes.notes[0]
    assert 10**9 - notes.left == steps


def test_an_interruption_stops_the_other_threads(ensemble, training_set):
    before, notes = set(threading.enumerate()), Notes()

    def advance(amount):
        if threading.current_thread().name.endswith("_0"):
            raise KeyboardInterrupt

    notes.advance = advance
    with pytest.raises(KeyboardInterrupt):
        ensemble("att", members=2, epochs=10**5, run={"threads": 2, "monitor": notes}).fit(training_set)
    for thread in set(threading.enumerate()) - before:
        thread.join(20)
        assert not thread.is_alive()


def test_members_can_train_on_another_machine(ensemble, training_set):
    class Pickling:
        def map(self, work, shared, items, alone=False):
            work, shared = pickle.loads(pickle.dumps((work, shared)))
            return (pickle.loads(pickle.dumps(work(shared, item))) for item in items)

    remote = ensemble("cnn1", members=2, epochs=1, run={"cluster": Pickling()})
    assert_equal(remote.fit(training_set).arrays, ensemble("cnn1", members=2, epochs=1).fit(training_set).arrays)


@pytest.mark.parametrize(("recipe", "epochs"), [("default", 5), ("paper", 40)])
def test_members_train_as_one_batched_network(ensemble, training_set, monkeypatch, recipe, epochs):
    monkeypatch.setattr(plan.Plan, "groups", lambda self, members: [members[:2], members[2:]])
    classifier = ensemble("cnn1:1-hot", members=3, epochs=epochs, recipe=recipe)
    (members,) = classifier.restore(classifier.fit(training_set)).member_scores(training_set.reads).values()
    assert [np.mean(each.species[:, 0] == training_set.species) > 0.8 for each in members] == [True] * 3


def test_a_trained_file_outlives_a_change_of_default_sizes(ensemble, training_set, monkeypatch):
    classifier = ensemble("cnn1", members=1, epochs=1)
    state = classifier.fit(training_set)
    before = classifier.restore(state).score(training_set.reads)
    monkeypatch.setattr(models, "_units", lambda *shape, **sizes: 5)
    assert_array_equal(classifier.restore(state).score(training_set.reads).probability, before.probability)
    with pytest.raises(api.BarcodeError, match="do not fit"):
        classifier.restore(replace(state, arrays={}))


@pytest.mark.parametrize("name", ["cnn1:2mer-p", "cnn2:2mer-p", "cnn1:2mer-p-all", "cnn2:2mer-p-all", "att:2mer-p-all"])
@pytest.mark.parametrize(("columns", "species"), [(658, 95), (1838, 63), (1838, 5000)])
def test_default_sizes_keep_the_trained_file_under_500_mb(name, columns, species):
    reads = api.Reads(api.Sequences.of([bytes(columns)]), np.zeros((1, columns), np.uint8))
    design = Design.of(name, api.Run(), reads, species)
    assert 2 * design.weights * plan.default_members(design) < 500e6


class Triplets(api.SiteEncoder):
    span = 3

    def table(self, member=0):
        return np.random.default_rng(member).normal(size=(125, 3)).astype(np.float32)


class Composition(api.Encoder):
    def encode(self, reads, member=0):
        return (reads.sites[:, :, None, None] == np.arange(4).reshape(2, 2)).astype(np.float32)


class Perceptron(api.Model):
    def build(self, shape):
        return nn.Sequential(nn.Flatten(), nn.Dropout(0.1), nn.Linear(shape.rows * shape.columns * shape.channels, 12))


class TheirPlugin:
    @api.hookimpl
    def barcode_encoders(self):
        return [api.EncoderSpec("triplets", "", lambda: Triplets), api.EncoderSpec("two", "", lambda: Composition)]

    @api.hookimpl
    def barcode_models(self):
        return [api.ModelSpec("linear", "", lambda: Perceptron)]


@pytest.mark.parametrize(
    ("name", "epochs", "folded"),
    [("cnn1:triplets", 6, True), ("cnn2:triplets", 10, True), ("cnn2:two", 10, False), ("linear:1-hot", 40, False)],
)
def test_other_peoples_encoders_and_models_mix_with_ours(ensemble, training_set, name, epochs, folded):
    registry = api.Run().registry
    registry.add("theirs", "1", TheirPlugin)
    classifier = ensemble(name, members=1, epochs=epochs, run={"registry": registry})
    scorer = classifier.restore(classifier.fit(training_set))
    assert isinstance(scorer.models[name], folding.FoldedMembers) == folded
    assert accuracy(scorer, training_set) >= 0.9


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("reference", [simulate(1, 1, 1, 1, 90), simulate(1, 1, 2, 1, 90)], ids=["one", "two"])
def test_the_smallest_libraries_train(reference, recipe):
    trained = api.train(reference, api.Settings(models=["cnn1"], members=1, epochs=10, recipe=recipe))
    calls = [call for _, call in api.classify(trained, [api.Record("read", reference.sequences[-1])])]
    assert calls[0].best_species == reference.lineages[-1][-1]


def test_a_long_run_is_announced(ensemble, training_set):
    ensemble("att:1-hot", members=2, epochs=13, run={"monitor": (notes := Notes())}).fit(training_set)
    (note,) = notes.notes
    assert note.startswith("Training 2 x att:1-hot")
    assert " s and " in note
    assert "GB" in note


class TestCommands:
    @pytest.fixture
    def train(self, barcode, example, tmp_path):
        return lambda *options: barcode("train", example / "reference.fasta", "-o", tmp_path / "db", *options)

    def test_the_strand_changes_nothing_else(self, barcode, train, example, tmp_path):
        assert train("--model", "cnn1", "--model", "att:1-hot", "--members", 2, "--epochs", 3).status == 0
        turned = tmp_path / "turned.fasta"
        with turned.open("w") as file:
            for record in api.read_records(example / "test.fasta"):
                reverse = record.sequence.translate(bytes.maketrans(b"ACGT", b"TGCA"))[::-1]
                print(f">{record.id}\n{reverse.decode()}", file=file)
        forward, reverse = (
            barcode("classify", reads, "--db", tmp_path / "db", "--device", "cpu", "--threads", threads).rows
            for reads, threads in ((example / "test.fasta", 1), (turned, 2))
        )
        assert sum(row["status"] == "assigned" for row in forward) > len(forward) / 2
        assert [row | {"strand": "-"} for row in forward] == reverse

    def test_evaluate_reports_the_members(self, barcode, example, tmp_path):
        files = example / "reference.fasta", "--test", example / "test.fasta", "--json", tmp_path / "out.json"
        assert barcode("evaluate", *files, "--model", "att", "--members", 2, "--epochs", 5).status == 0
        figures = json.loads((tmp_path / "out.json").read_text())
        assert figures["accuracy"] >= 85
        assert figures["members"]["att:2mer-p"]["accuracy"]["mean"] >= 80

    @pytest.mark.skipif(torch.cuda.is_available(), reason="there is a CUDA device")
    def test_a_missing_device_is_named(self, train):
        outcome = train("--model", "cnn1", "--device", "cuda")
        assert outcome.status == 2
        assert "--device cuda" in outcome.stderr

    @pytest.mark.parametrize(
        ("options", "advice"),
        [
            (["--model", "cnn2", "--recipe", "paper"], "cnn2.reduce"),
            (["--model", "cnn1", "--members", 999], "--members"),
        ],
    )
    def test_a_run_that_cannot_fit_is_refused(self, train, tmp_path, monkeypatch, options, advice):
        monkeypatch.setattr(devices.psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
        outcome = train(*options, "--device", "cpu")
        assert outcome.status == 1
        assert "would need" in outcome.stderr
        assert advice in outcome.stderr
        assert not list(tmp_path.iterdir())

    def test_running_out_of_memory_is_one_line(self, train, tmp_path, monkeypatch):
        def step(self, rate):
            raise torch.OutOfMemoryError("CUDA ran short\nof room")

        monkeypatch.setattr(training.Trainer, "step", step)
        outcome = train("--model", "cnn1", "--members", 1, "--epochs", 1)
        assert outcome.status == 1
        assert "out of memory on the" in outcome.stderr.splitlines()[-1]
        assert not (tmp_path / "db").exists()

    @pytest.mark.parametrize("option", ["cnn1.hidden=0", "cnn2.reduce=0", "att.tokens=65", "fcgr.k=1"])
    def test_sizes_out_of_range_are_refused(self, train, option):
        outcome = train("--model", "cnn1", "--set", option)
        assert outcome.status == 2
        assert "must be from" in outcome.stderr


def test_every_member_learns_real_barcodes(data):
    files = [api.read_reference(data / "papers" / f"drosophila.{part}.fasta.gz") for part in ("train", "test")]
    (trial,) = api.evaluate(files[0], api.Settings(models=["cnn1"], members=3), api.Protocol(test=files[1])).trials
    assert min(member.accuracy for member in trial.members["cnn1:2mer-p"]) >= 98
