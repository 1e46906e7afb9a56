"""Which device a network gets, and whether it fits there."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_equal

from dnabarcode import api
from dnabarcode.testing import simulate
from dnabarcode_neural import devices, training
from dnabarcode_neural.training import train_members

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
AUTO, CUDA = {"device": "auto"}, {"device": "cuda"}
MODELS = ["cnn1", "cnn2", "att", "cnn1:fcgr"]


@pytest.fixture
def card(monkeypatch):
    """Pretends that there is a CUDA card with so many bytes free, or one that fails with these words."""
    ones = torch.ones

    def install(free=0, failure=None):
        def allocate(*shape, device=None, **options):
            if failure and device == torch.device("cuda"):
                raise RuntimeError(failure)
            return ones(*shape, device=None if device == torch.device("cuda") else device, **options)

        monkeypatch.setattr(torch, "ones", allocate)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (free, free))

    return install


def test_a_gpu_takes_groups_that_fit(ensemble, training_set, card):
    def groups(free):
        card(free)
        planned = ensemble("cnn1", members=20, recipe="paper", run=CUDA).plan("cnn1:2mer-p", training_set)
        return planned.groups(list(range(20)))

    assert groups(10**11) == [list(range(20))]
    assert 1 < len(groups(3 * 10**8)) < 20
    assert np.concatenate(groups(3 * 10**8)).tolist() == list(range(20))
    with pytest.raises(api.BarcodeError, match=r"would need.*--device cpu"):
        groups(10**6)


def test_a_network_without_convolutions_fits_a_small_card(ensemble, card):
    data = api.Library.build(simulate(specimens=12, length=650), api.Run()).training_set()
    card(10**9)
    assert ensemble("att:2mer-p-all", run=AUTO).plan("att:2mer-p-all", data).device.type == "cuda"


@pytest.mark.parametrize("state", [{"free": 10**4}, {"failure": "CUDA error: out of memory"}], ids=["small", "full"])
def test_auto_passes_over_a_card_without_room(ensemble, training_set, card, state):
    def outcome(**run):
        classifier = ensemble("cnn1", "cnn1:fcgr", members=2, epochs=1, options={"fcgr": {"k": 3}}, run=run)
        fitted = classifier.fit(training_set)
        return fitted.arrays, classifier.restore(fitted).score(training_set.reads).probability

    expected = outcome()
    card(**state)
    assert_equal(outcome(**AUTO), expected)


@pytest.fixture
def sent(ensemble, training_set, card):
    """A job as a worker gets it from a machine with a large card."""
    card(10**11)
    planned = ensemble("cnn1", members=5, epochs=1, run=AUTO).plan("cnn1:2mer-p", training_set)
    assert planned.at_once == 5
    return pickle.loads(pickle.dumps(planned.job))


def test_a_worker_without_room_on_its_card_uses_its_cpu(sent, card):
    card(10**4)
    on_cpu = replace(sent, run=replace(sent.run, device="cpu"))
    assert_equal(train_members(sent, range(3)), [train_members(on_cpu, [member])[0] for member in range(3)])


def test_a_worker_with_a_smaller_card_splits_its_group(sent, card, monkeypatch):
    def on_cpu(job, design, members, device):
        groups.append((device.type, *members))
        return trainer(job, design, members, devices.CPU)

    groups, trainer = [], training.Trainer
    monkeypatch.setattr(training, "Trainer", on_cpu)
    card(3 * sent.working_memory(sent.design(), on_cpu=False))
    assert len(train_members(sent, range(5))) == 5
    assert groups == [("cuda", 0, 1), ("cuda", 2, 3), ("cuda", 4)]


def test_a_card_that_was_asked_for_and_fails_is_one_line(ensemble, training_set, card):
    card(failure="CUDA error: no kernel image is available\nCompile with ...")
    with pytest.raises(api.BarcodeError, match=r"^[^\n]*no kernel image is available[^\n]*--device cpu$"):
        ensemble("cnn1", run=CUDA).fit(training_set)


def test_members_too_large_for_the_card_that_is_to_classify_are_one_line(ensemble, training_set, card, monkeypatch):
    def move(network, device):
        raise torch.OutOfMemoryError

    state = ensemble("cnn1", members=1, epochs=1).fit(training_set)
    card()
    monkeypatch.setattr(torch.nn.Module, "to", move)
    with pytest.raises(api.BarcodeError, match="out of memory on the cuda device"):
        ensemble("cnn1", run=CUDA).restore(state)


@pytest.mark.parametrize("members", [1, 3])
@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("model", MODELS)
def test_a_step_leaves_no_tensor_on_the_host(ensemble, training_set, model, recipe, members):
    """Every machine has the meta device, and most operations refuse to mix its tensors with the CPU's."""
    classifier = ensemble(model, recipe=recipe)
    planned = classifier.plan(classifier.names[0], training_set)
    trainer = training.Trainer(planned.job, planned.design, range(members), torch.device("meta"))
    trainer.step(0.1)
    assert {tensor.device.type for state in trainer.group.states() for tensor in state.values()} == {"meta"}


@needs_cuda
@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("model", MODELS)
def test_a_group_takes_no_more_of_a_gpu_than_was_planned(ensemble, model, recipe):
    data = api.Library.build(simulate(specimens=12, length=650), api.Run()).training_set()
    classifier = ensemble(model, members=4, epochs=1, recipe=recipe, run=CUDA)
    planned = classifier.plan(classifier.names[0], data)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    train_members(planned.job, range(planned.at_once))
    assert torch.cuda.max_memory_allocated() - before < planned.memory


@needs_cuda
@pytest.mark.parametrize(("recipe", "epochs"), [("default", 8), ("paper", 60)])
@pytest.mark.parametrize("model", MODELS)
def test_a_file_trained_on_a_gpu_classifies_on_either_device(ensemble, training_set, model, recipe, epochs):
    settings = {"members": 3, "epochs": epochs, "recipe": recipe, "options": {"cnn2": {"reduce": 8}}}
    on_gpu = ensemble(model, run=CUDA, **settings)
    state = on_gpu.fit(training_set)
    gpu, cpu = on_gpu.restore(state), ensemble(model, **settings).restore(state)
    assert np.mean(cpu.score(training_set.reads).species[:, 0] == training_set.species) >= 0.8
    assert_allclose(gpu.score(training_set.reads).probability, cpu.score(training_set.reads).probability, atol=0.01)


@needs_cuda
def test_memory_that_torch_has_cached_counts_as_free():
    device = torch.device("cuda")
    before = devices.free_memory(device)
    torch.empty(before // 2, dtype=torch.uint8, device=device)
    assert devices.free_memory(device) > 0.9 * before
