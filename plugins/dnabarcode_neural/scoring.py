"""Trained members, ready for reads. On a CPU no read's result depends on its batch or on the threads."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from dnabarcode.api import Array, Reads, Run, Scorer, Scores, SiteEncoder
from dnabarcode_neural.design import Design
from dnabarcode_neural.devices import computing, device_for
from dnabarcode_neural.operators import in_blocks

CPU_BLOCK, GPU_BLOCK = 16, 256
ADVICE = "lower --threads, or use another --device"


class Members(Protocol):
    device: torch.device

    def logits(self, reads: Reads) -> Iterator[Tensor]:
        """`[read, species]` for each member."""


class PlainMembers:
    def __init__(self, design: Design, networks: Sequence[nn.Module], run: Run) -> None:
        numbers = len(networks) * design.weights + run.threads * GPU_BLOCK * design.activations // 2  # No gradients.
        self.design, self.device = design, device_for(run.device, 4 * numbers)
        with computing(self.device, 1, ADVICE):
            self.networks = [network.to(self.device) for network in networks]
        self.block = CPU_BLOCK if self.device.type == "cpu" else GPU_BLOCK

    def logits(self, reads: Reads) -> Iterator[Tensor]:
        for network, pictures in zip(self.networks, self._pictures(reads), strict=True):
            yield self._run(network, pictures).cpu()

    def _pictures(self, reads: Reads) -> Iterator[Tensor]:
        """For each member. Those of sites are made on the device: to send them would take longer than the network."""
        encoder, members = self.design.encoder, range(len(self.networks))
        if isinstance(encoder, SiteEncoder):
            words = torch.tensor(encoder.words(reads.sites), device=self.device)
            return (torch.tensor(encoder.table(member), device=self.device)[words][..., None] for member in members)
        return (torch.tensor(encoder.encode(reads, member), device=self.device) for member in members)

    def _run(self, network: nn.Module, pictures: Tensor) -> Tensor:
        return in_blocks(lambda block: network(self.design.as_input(block)), pictures, self.block)


class EnsembleScorer(Scorer):
    """The sum rule over the members of each model, and then over the models."""

    def __init__(self, models: dict[str, Members]) -> None:
        self.models = models

    def score(self, reads: Reads) -> Scores:
        means = []
        for members in self.models.values():
            total, count = np.zeros((1, 1)), 0
            for probability in self._probabilities(members, reads):
                total, count = total + probability, count + 1
            means.append(total / count)
        return Scores.from_dense(np.asarray(sum(means)) / len(means))

    def member_scores(self, reads: Reads) -> dict[str, list[Scores]]:
        return {
            name: [Scores.from_dense(probability) for probability in self._probabilities(members, reads)]
            for name, members in self.models.items()
        }

    def _probabilities(self, members: Members, reads: Reads) -> Iterator[Array]:
        with computing(members.device, 1, ADVICE), torch.no_grad():
            for logits in members.logits(reads):
                yield logits.float().softmax(1).numpy()
