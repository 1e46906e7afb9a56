"""The training of a group of members, here or on a cluster's worker."""

import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import torch
from torch import nn

from dnabarcode.api import Arrays, Run, SiteEncoder
from dnabarcode_neural.design import Design
from dnabarcode_neural.devices import CPU, computing, device_for, fitting, free_memory
from dnabarcode_neural.feeds import Lookups, Pictures, sent
from dnabarcode_neural.groups import Batched, Group, OnContexts, OnPictures
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.optimiser import Optimiser
from dnabarcode_neural.recipe import Schedule, Specimens

SETTLING_BATCHES = 8
_TURNS = threading.Lock()
"""A worker may find a GPU where the machine that sent the job had none, and so did not ask it to work alone."""


class Pulse:
    """Carries progress out of the training threads, and the order to stop into them. On a worker it does neither."""

    def __init__(self, advance: Callable[[float], None] = lambda amount: None) -> None:
        self.advance = advance
        self.stopped = threading.Event()

    def beat(self, members: int) -> None:
        if self.stopped.is_set():
            raise InterruptedError
        self.advance(members)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pulse, ()


@dataclass(frozen=True)
class Job:
    """What all members of a design are trained on. It pickles."""

    run: Run
    name: str
    specimens: Specimens
    species: int
    schedule: Schedule
    pulse: Pulse

    def design(self) -> Design:
        return Design.of(self.name, self.run, self.specimens.reads, self.species)

    def working_memory(self, design: Design, *, on_cpu: bool) -> int:
        """The bytes of one member in training: weights, gradients and Adam's two moments, and what a step holds."""
        shape, batch = design.shape, self.schedule.batch
        # Whatever the batch, most sites have a few dozen contexts at most.
        pictures = min(batch, 30) if on_cpu and design.has_contexts else batch
        numbers = 5 * design.weights + pictures * design.activations + 4 * batch * shape.species
        if not on_cpu and shape.paper and not isinstance(design.encoder, SiteEncoder):
            numbers += 2 * len(self.specimens.species) * shape.rows * shape.columns * shape.channels
        return 4 * numbers


def side_by_side(design: Design, device: torch.device) -> bool:
    """Whether members train on a thread each. Those that draw from torch's one generator must take turns."""
    network = design.outline
    return device.type == "cpu" and isinstance(network, SiteNetwork) and (design.has_contexts or not network.dropout.p)


def advice_for(device: torch.device) -> str:
    """What to do if training needs more memory than it has."""
    smaller = "choose a smaller network with --set (cnn1.hidden, cnn2.reduce), --encoder or --recipe"
    return smaller if device.type == "cpu" else f"free the device, use --device cpu, or {smaller}"


def train_members(job: Job, members: Sequence[int]) -> list[Arrays]:
    """A worker's GPU may be smaller than the one that the job was planned for, or be missing."""
    design = job.design()
    need = job.working_memory(design, on_cpu=False)
    device = device_for(job.run.device, need)
    size = 1 if device == CPU else fitting(free_memory(device), need)
    return [each for group in batched(members, size, strict=False) for each in _train_group(job, design, group, device)]


def _train_group(job: Job, design: Design, members: Sequence[int], device: torch.device) -> list[Arrays]:
    threads, turn = (1, nullcontext()) if side_by_side(design, device) else (job.run.threads, _TURNS)
    with turn, computing(device, threads, advice_for(device)):
        trainer = Trainer(job, design, members, device)
        for step in range(job.schedule.steps):
            trainer.step(job.schedule.rate(step))
            job.pulse.beat(len(members))
        trainer.settle()
        return [design.stored(state) for state in trainer.group.states()]


class Trainer:
    """Each member's first weights and batches follow from the seed and its number alone."""

    def __init__(self, job: Job, design: Design, members: Sequence[int], device: torch.device) -> None:
        randoms = [design.random(job.run.settings.seed, member) for member in members]
        networks = [design.untrained(int(random.integers(2**63))) for random in randoms]
        dropout = randoms[0].spawn(1)[0]
        if not side_by_side(design, device):
            torch.manual_seed(dropout.integers(2**63))
        self.group: Group
        if len(members) > 1:
            feed = (Lookups if design.looks_up else Pictures)(design, job.specimens, members, device)
            self.group = Batched(networks, feed)
        elif device.type == "cpu" and design.has_contexts:
            self.group = OnContexts(design.on_contexts(networks[0], members[0]), job.specimens, design.whitens, dropout)
        else:
            self.group = OnPictures(networks[0], Pictures(design, job.specimens, members, device))
        self.batches = zip(*(job.schedule.batches(job.specimens, random) for random in randoms), strict=True)
        self.species, self.device = job.specimens.species.astype(np.int64), device
        weights = self.group.parameters()
        whitened = weights["dense.weight"] if design.whitens else None
        self.optimiser = Optimiser(list(weights.values()), whitened)

    def step(self, rate: float) -> None:
        batches = next(self.batches)
        truth = sent([self.species[batch.rows] for batch in batches], self.device).flatten()
        self.group.clear_gradients()
        loss = nn.functional.cross_entropy(self.group.logits(batches).flatten(0, 1), truth) * len(batches)
        torch.autograd.backward(loss)
        self.optimiser.step(rate)

    def settle(self) -> None:
        """Measure the normalisations' statistics afresh: their running averages lag behind the weights."""
        kinds = nn.BatchNorm1d, nn.BatchNorm2d
        layers = [layer for layer in self.group.network.eval().modules() if isinstance(layer, kinds)]
        with torch.no_grad():
            for count in range(1, SETTLING_BATCHES + 1):
                for layer in layers:
                    layer.train().momentum = 1 / count
                self.group.logits(next(self.batches))
