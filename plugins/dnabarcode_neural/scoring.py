"""Trained members, ready for reads. On a CPU no read's result depends on its batch or on the threads."""

import threading
from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn

from dnabarcode.api import Array, Reads, Scorer, Scores, SiteEncoder
from dnabarcode_neural.contexts import BLOCK, ContextNetwork
from dnabarcode_neural.design import Design
from dnabarcode_neural.devices import computing
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.operators import in_blocks

TABLE_BYTES = 400_000_000
PICTURE_BLOCK = 16


class Members(Protocol):
    def logits(self, reads: Reads) -> Iterator[Tensor]:
        """`[read, species]` for each member."""


class PlainMembers:
    def __init__(self, design: Design, networks: Sequence[nn.Module], device: torch.device) -> None:
        self.design, self.device = design, device
        self.networks = [network.to(device) for network in networks]
        self.block = PICTURE_BLOCK if device.type == "cpu" else BLOCK

    def logits(self, reads: Reads) -> Iterator[Tensor]:
        for member, network in enumerate(self.networks):
            pictures = torch.tensor(self.design.encoder.encode(reads, member), device=self.device)
            yield self._run(network, pictures).cpu()

    def _run(self, network: nn.Module, pictures: Tensor) -> Tensor:
        return in_blocks(lambda block: network(self.design.as_input(block)), pictures, self.block)


class FoldedMembers:
    """Everything up to the dense layer, folded into a table from (site, context) to what it adds to each unit.

    Reads show few of the possible contexts, so the table fills as they come, until it is full.
    """

    def __init__(self, design: Design, networks: Sequence[nn.Module]) -> None:
        assert isinstance(design.encoder, SiteEncoder)
        self.members = []
        for member, network in enumerate(networks):
            assert isinstance(network, SiteNetwork)
            self.members.append(ContextNetwork(network, design.encoder, member))
        units = len(self.members[0].network.dense.weight)
        # Memory is claimed only as rows are written.
        self.table = np.empty((len(networks), TABLE_BYTES // (4 * units * len(networks)) + 1, units), np.float32)
        # The keys in order, and the row of each. Replaced whole, so that readers need no lock.
        self.index = np.array([np.iinfo(np.int64).max]), np.zeros(1, np.int64)
        self.used = 0
        self.filling = threading.Lock()

    def logits(self, reads: Reads) -> Iterator[Tensor]:
        entries = self.members[0].entries(reads.sites)
        sites = entries.sites
        keys = entries.contexts * len(entries.starts) + sites
        known, rows = self.index
        places = np.searchsorted(known, keys)
        new, rows = np.flatnonzero(known[places] != keys), rows[places]
        starts = np.searchsorted(new, entries.starts)
        room = self._claim(len(new))
        for member, table in zip(self.members, self.table, strict=True):
            terms = table.take(rows, axis=0)
            if len(new):
                terms[new] = member.terms(entries.contexts[new], starts).numpy()
                table[room] = terms[new[: len(room)]]
            yield in_blocks(member.network.head, member.sums(torch.from_numpy(terms), entries.of_reads), BLOCK)
        self._publish(keys[new[: len(room)]], room)

    def _claim(self, count: int) -> Array:
        """Up to `count` rows that no other thread will write."""
        with self.filling:
            start, self.used = self.used, min(self.used + count, self.table.shape[1])
            return np.arange(start, self.used)

    def _publish(self, keys: Array, rows: Array) -> None:
        """Two threads may both publish a key. No matter: their rows hold the same numbers."""
        order = np.argsort(keys)
        with self.filling:
            known, known_rows = self.index
            places = np.searchsorted(known, keys[order])
            self.index = np.insert(known, places, keys[order]), np.insert(known_rows, places, rows[order])


class EnsembleScorer(Scorer):
    """The sum rule over the members of each model, and then over the models."""

    def __init__(self, models: dict[str, Members], device: torch.device) -> None:
        self.models, self.device = models, device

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
        with computing(self.device, 1, "lower --threads, or use another --device"), torch.no_grad():
            for logits in members.logits(reads):
                yield logits.double().softmax(1).numpy()
