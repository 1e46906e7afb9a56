"""The plugin contract, from outside: examples/plugin must be installed, as `make test` does."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Literal

import pytest

from dnabarcode import api, testing
from dnabarcode.plugin.registry import Registry

OFFERS = Registry().offers


@pytest.mark.parametrize("name", OFFERS["encoder"])
def test_encoders_conform(name):
    testing.check_encoder(name)


@pytest.mark.parametrize("name", OFFERS["model"])
def test_models_conform(name):
    testing.check_model(name)


@pytest.mark.parametrize("name", OFFERS["classifier"])
def test_classifiers_conform(name):
    testing.check_classifier(name, api.Settings(members=2) if OFFERS["classifier"][name].item.uses_models else None)


def test_conformance_catches_an_encoder_that_leaks_across_its_batch():
    class Centred(api.Encoder):
        def encode(self, reads, member=0):
            return (reads.sites - reads.sites.mean(axis=0)).astype("float32")[:, :, None, None]

    run = api.Run()
    run.registry.add("leaky", "1", lambda: offering(api.EncoderSpec("centred", "", lambda: Centred)))
    with pytest.raises(AssertionError, match="rest of its batch"):
        testing.check_encoder("centred", run)


@pytest.mark.parametrize(
    "options",
    [
        "--encoder chemistry --model cnn1 --model mlp --members 1 --set mlp.hidden=32",
        "--model mlp:2mer --model mlp:fcgr --members 1 --classifier nearest",
        "--classifier centroid --encoder fcgr",
        "--classifier svm --classifier centroid --encoder chemistry",
    ],
)
def test_a_third_party_mixes_with_the_built_ins(barcode, example, tmp_path, options):
    outcome = barcode("train", example / "reference.fasta", "-o", tmp_path / "db", *options.split())
    assert outcome.status == 0, outcome.stderr
    rows = barcode("classify", example / "test.fasta", "--db", tmp_path / "db").rows
    truth = [lineage[-1] for lineage in api.read_reference(example / "test.fasta").lineages]
    assert sum(row["best_species"] == species for row, species in zip(rows, truth, strict=True)) >= 32


def offering(*encoders):
    def barcode_encoders():
        return encoders

    return type("Plugin", (), {"barcode_encoders": staticmethod(api.hookimpl(barcode_encoders))})


def test_options_may_be_typed_by_aliases():
    type Side = Literal["left", "right"]
    type Width = int | None

    @dataclass
    class Options:
        side: Side | None = None
        width: Width = None

    def built(**given):
        run = api.Run(settings=api.Settings(options={"window": given}))
        run.registry.add("windows", "1", lambda: offering(api.EncoderSpec("window", "", lambda: vars, Options)))
        return run.encoder("window")

    assert built(side="Right", width="7") == {"side": "right", "width": 7}
    with pytest.raises(api.UsageError, match="expected one of left, right"):
        built(side="up")


@pytest.fixture
def install(monkeypatch):
    from dnabarcode.plugin import registry

    def install(name, load):
        entries = [*registry.entry_points(group="dnabarcode"), SimpleNamespace(value=name, dist=None, load=load)]
        monkeypatch.setattr(registry, "entry_points", lambda group: entries)

    return install


def test_a_broken_plugin_is_reported_and_the_others_go_on(barcode, install):
    install("broken", lambda: 1 / 0)
    outcome = barcode("plugins")
    assert outcome.status == 0
    assert "the plugin broken failed to load: ZeroDivisionError" in outcome.stderr
    assert all(name in outcome.stdout for name in ("nearest", "fcgr", "diagnose", "sharpness=20.0"))


def test_two_plugins_with_one_name_are_both_named(barcode, install):
    install("rival", lambda: offering(api.EncoderSpec("fcgr", "", lambda: None)))
    outcome = barcode("plugins")
    assert outcome.status == 1
    assert "dnabarcode_encoders and rival both offer the encoder 'fcgr'" in outcome.stderr


def test_a_trained_file_names_the_plugin_that_it_lacks(example):
    trained = api.train(api.read_reference(example / "reference.fasta"), api.Settings(classifiers=["centroid"]))
    run = api.Run()
    del run.registry.offers["encoder"]["chemistry"]
    with pytest.raises(api.BarcodeError, match="needs the encoder 'chemistry': install the plugin barcode_centroid"):
        api.classify(trained, [], run=run)
