"""Each fast path against the one plain definition of its network."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.testing import assert_close

from dnabarcode.api import Reads
from dnabarcode_neural import folding, kernels, scoring
from dnabarcode_neural.contexts import ContextNetwork
from dnabarcode_neural.design import Design
from dnabarcode_neural.feeds import Lookups, Pictures
from dnabarcode_neural.groups import Batched, OnContexts, OnPictures
from dnabarcode_neural.layers import Attention, BiLstm
from dnabarcode_neural.recipe import Pace, Schedule, Specimens
from dnabarcode_neural.whitening import whitened

CPU = torch.device("cpu")
ON_SITES = ["cnn1:2mer-p", "cnn1:1-hot", "cnn1:2mer-p-all", "cnn2:2mer-p", "cnn2:1-hot", "att:2mer"]


@pytest.fixture(autouse=True)
def short_fragments(monkeypatch):
    monkeypatch.setattr("dnabarcode_neural.recipe.SHORTEST_FRAGMENT", 10)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return torch.device(request.param)


def design_of(classifier, data):
    return Design.of(classifier.names[0], classifier.run, data.reads, data.taxonomy.species)


def batches_of(data, seed):
    specimens = Specimens(data.reads, data.species, data.copies)
    batch = next(Schedule.default(specimens, 1, Pace(batch=20)).batches(specimens, np.random.default_rng(seed)))
    return specimens, replace(batch, sizes=np.where(np.arange(20) % 2, 0.4, 1))


class DoublePictures(Pictures):
    """In single precision, the plain network's sums over a whole batch are too rough to serve as the truth."""

    def __call__(self, batches):
        return [argument.double() for argument in super().__call__(batches)]


class DoubleLookups(Lookups):
    def __call__(self, batches):
        return [each.double() if each.is_floating_point() else each for each in super().__call__(batches)]


def backward(logits):
    (logits * torch.arange(logits.shape[-2:].numel()).view(logits.shape[-2:]).sin()).sum().backward()


def assert_same_gradients(fast, plain):
    plain = {name: weight for name, weight in plain.items() if weight.requires_grad}
    largest = max(weight.grad.abs().max() for weight in plain.values())
    for name, weight in plain.items():
        scale = max(weight.grad.abs().max(), 0.02 * largest)  # A bias before a normalisation has only rounding errors.
        assert_allclose(fast[name], weight.grad, rtol=0, atol=2e-3 * float(scale), err_msg=name)


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize(("name", "tokens"), [*((name, 1) for name in ON_SITES), ("att:2mer-p", 4)])
def test_a_step_on_contexts_is_the_plain_step(ensemble, training_set, name, tokens, recipe):
    options = {"att": {"tokens": tokens}, "cnn1": {"hidden": 7}}
    design = design_of(ensemble(name, recipe=recipe, options=options), training_set)
    specimens, batch = batches_of(training_set, 0)
    network = design.untrained(0)
    network.dropout.p = 0
    plain = OnPictures(copy.deepcopy(network).double(), DoublePictures(design, specimens, [1], CPU))
    fast = OnContexts(ContextNetwork(network, design.encoder, 1), specimens, design.whitens, np.random.default_rng(0))
    expected, logits = plain.logits([batch]), fast.logits([batch])
    assert_close(logits, expected.float(), rtol=0, atol=5e-4)
    backward(expected), backward(logits)
    assert_same_gradients({name: weight.grad for name, weight in fast.parameters().items()}, plain.parameters())
    for name, buffer in plain.network.named_buffers():
        if "running" in name:
            assert_close(network.get_buffer(name), buffer.float(), rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("name", "rate"), [("cnn1", 0.5), ("cnn2", 0.2)])
def test_the_papers_dropout_gives_each_read_a_mask_of_its_own(ensemble, training_set, name, rate):
    design = design_of(ensemble(name, recipe="paper"), training_set)
    network, reads = design.untrained(0), training_set.reads.take(np.array([0, 0, 1, 2, 3, 9]))
    _, sites, features = network.dense.weight.shape
    masks = np.empty((sites * len(reads), features), np.float32)
    for entry, mask in enumerate(masks):
        kernels.draw_mask(mask, entry, 77, rate)
    masks = torch.from_numpy(masks).view(sites, len(reads), features).transpose(0, 1)
    dropped = (masks == 0).float()
    assert dropped.mean() == pytest.approx(rate, abs=0.01)
    assert masks.mean() == pytest.approx(1, abs=0.02)
    for one, other in ((dropped[0], dropped[1]), (dropped[..., 1:], dropped[..., :-1])):
        assert (one * other).mean() == pytest.approx(rate**2, abs=0.01)

    plain = copy.deepcopy(network)
    local = plain.local(design.as_input(torch.from_numpy(design.encoder.encode(reads))))
    expected = plain.head(plain.dense(local * masks.unflatten(2, (-1, local.shape[1])).permute(0, 3, 1, 2)))
    logits = ContextNetwork(network, design.encoder, 0)(reads.sites, seed=77)
    assert_close(logits, expected, rtol=0, atol=1e-4)
    backward(expected), backward(logits)
    gradients = {name: weight.grad for name, weight in network.named_parameters()}
    assert_same_gradients(gradients, dict(plain.named_parameters()))


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize("name", ["cnn1:2mer-p", "cnn1:1-hot", "cnn2:1-hot", "att:2mer-p", "cnn1:fcgr"])
def test_a_batched_step_is_each_members_own_step(ensemble, training_set, name, recipe, device):
    design = design_of(ensemble(name, recipe=recipe, options={"att": {"tokens": 3}, "fcgr": {"k": 4}}), training_set)
    specimens = batches_of(training_set, 0)[0]
    members = [2, 5, 6]
    batches = [batches_of(training_set, member)[1] for member in members]
    if recipe == "paper":
        batches = [replace(batch, sizes=np.ones(20)) for batch in batches]
    networks = [design.untrained(member).double() for member in members]
    for network in networks:
        network.dropout.p = 0
    feed = (DoubleLookups if design.looks_up else DoublePictures)(design, specimens, members, device)
    batched = Batched(copy.deepcopy(networks), feed)
    logits = batched.logits(batches).cpu()
    backward(logits)
    for index, member in enumerate(members):
        alone = OnPictures(networks[index], DoublePictures(design, specimens, [member], CPU))
        expected = alone.logits([batches[index]])
        backward(expected)
        assert_close(logits[index], expected[0], rtol=0, atol=5e-4)
        assert_same_gradients(
            {key: each.grad[index].cpu() for key, each in batched.parameters().items() if each.requires_grad},
            alone.parameters(),
        )
        for key, value in alone.states()[0].items():
            if value.is_floating_point():
                assert_close(batched.states()[index][key].cpu(), value, rtol=1e-3, atol=1e-4)


def test_pictures_made_on_the_device_are_the_encoders(ensemble, training_set):
    design = design_of(ensemble("cnn1"), training_set)
    specimens, batch = batches_of(training_set, 0)
    pictures = Pictures(design, specimens, [3], CPU)([batch])[0][0]
    assert_array_equal(pictures.permute(0, 2, 3, 1), design.encoder.encode(specimens.shown(batch), 3))


def noisy(data, count):
    random = np.random.default_rng(0)
    reads = data.reads.take(random.integers(len(data.reads), size=count))
    changed = random.random(reads.sites.shape) < 0.05
    return Reads(
        reads.sequences, np.where(changed, random.integers(6, size=changed.shape, dtype=np.uint8), reads.sites)
    )


@pytest.mark.parametrize("name", ON_SITES)
@pytest.mark.parametrize("room", [20_000, 10**8], ids=["full", "roomy"])
def test_the_folded_table_is_the_plain_network(ensemble, training_set, name, room, monkeypatch):
    monkeypatch.setattr(folding, "TABLE_BYTES", room)
    monkeypatch.setattr(folding, "WORKING_BYTES", 200 * room)
    classifier = ensemble(name, members=2, epochs=1)
    (folded,) = classifier.restore(classifier.fit(training_set)).models.values()
    assert isinstance(folded, folding.FoldedMembers)
    networks = [each.network for each in folded.members]
    plain = scoring.PlainMembers(design_of(classifier, training_set), networks, classifier.run)
    reads = noisy(training_set, 30)
    for rows in (np.arange(10), np.arange(30), np.arange(30)):  # All new, partly in the table, and in it.
        batch = reads.take(rows)
        assert_close(list(folded.logits(batch)), list(plain.logits(batch)), rtol=1e-4, atol=1e-4)
    assert folded.used > 0


@pytest.mark.parametrize("name", ["cnn1", "cnn2", "att", "cnn1:fcgr"])
def test_a_reads_scores_are_the_same_bits_in_any_batch_order_and_thread(ensemble, training_set, name):
    classifier = ensemble(name, members=2, epochs=1, options={"att": {"tokens": 2}, "fcgr": {"k": 5}})
    state, reads = classifier.fit(training_set), noisy(training_set, 150)
    expected = classifier.restore(state).score(reads)
    scorer = classifier.restore(state)
    parts = np.split(np.random.default_rng(1).permutation(150), [1, 3, 10, 41, 77])
    with ThreadPoolExecutor(3) as pool:
        for rows, scores in zip(parts, pool.map(lambda rows: scorer.score(reads.take(rows)), parts), strict=True):
            assert_array_equal(scores.probability, expected.probability[rows])
            assert_array_equal(scores.species, expected.species[rows])


def test_the_lstm_is_torchs():
    ours, theirs, tokens = BiLstm(6, 5), nn.LSTM(6, 5, batch_first=True, bidirectional=True), torch.randn(3, 4, 6)
    for inputs, recurrent, suffix in zip(ours.inputs, ours.recurrent, ("l0", "l0_reverse"), strict=True):
        inputs.weight, recurrent.weight = getattr(theirs, f"weight_ih_{suffix}"), getattr(theirs, f"weight_hh_{suffix}")
        inputs.bias.data = getattr(theirs, f"bias_ih_{suffix}") + getattr(theirs, f"bias_hh_{suffix}")
    assert_close(ours(tokens), torch.cat(theirs(tokens)[1][0].unbind(), 1))


@pytest.mark.parametrize("tokens", [1, 5])
def test_attention_is_torchs(tokens):
    given = torch.randn(3, tokens, 3 * 64)
    heads = [part.view(3, tokens, 8, 8).transpose(1, 2) for part in given.chunk(3, 2)]
    assert_close(Attention(8)(given), nn.functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2))
    if tokens == 1:
        assert_close(Attention(8)(given), given[..., 128:])


def test_whitening_changes_the_gradient_alone():
    sums, matrix, slope = torch.randn(4, 1, 3, requires_grad=True), torch.eye(4) + 0.5, torch.randn(4, 1, 3)
    result = whitened(sums, matrix)
    result.backward(slope)
    assert_array_equal(result.detach(), sums.detach())
    assert_allclose(sums.grad[:, 0], matrix @ slope[:, 0], atol=1e-6)
