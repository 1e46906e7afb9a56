"""Three ways to run the same training step: on contexts, on pictures, and for many members at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

from dnabarcode_neural.contexts import ContextNetwork
from dnabarcode_neural.feeds import Feed
from dnabarcode_neural.recipe import Batch, Specimens
from dnabarcode_neural.whitening import site_whitener


class Group(ABC):
    """Members that take their steps together. `network` sets the mode of them all."""

    def __init__(self, network: nn.Module) -> None:
        self.network = network

    @abstractmethod
    def logits(self, batches: Sequence[Batch]) -> Tensor:
        """`[member, read, species]`, given a batch for each member."""

    def parameters(self) -> dict[str, Tensor]:
        return dict(self.network.named_parameters())

    def clear_gradients(self) -> None:
        for parameter in self.parameters().values():
            parameter.grad = None

    def states(self) -> list[dict[str, Tensor]]:
        return [self.network.state_dict()]


class OnContexts(Group):
    def __init__(
        self, contexts: ContextNetwork, specimens: Specimens, whitens: bool, random: np.random.Generator
    ) -> None:
        super().__init__(contexts.network)
        self.contexts, self.specimens, self.whitens, self.random = contexts, specimens, whitens, random

    def logits(self, batches: Sequence[Batch]) -> Tensor:
        sites = self.specimens.sites(batches[0])
        matrix = site_whitener(torch.from_numpy(sites)) if self.whitens else None
        return self.contexts(sites, matrix, int(self.random.integers(2**32)))[None]

    def clear_gradients(self) -> None:
        for parameter in self.network.parameters():
            if parameter is not self.contexts.network.dense.weight:  # That one is overwritten in place.
                parameter.grad = None


class OnPictures(Group):
    def __init__(self, network: nn.Module, pictures: Feed) -> None:
        super().__init__(network.to(pictures.device))
        self.pictures = pictures

    def logits(self, batches: Sequence[Batch]) -> Tensor:
        logits: Tensor = self.network(*(argument[0] for argument in self.pictures(batches)))
        return logits[None]


class Batched(Group):
    """One network mapped over stacked weights: one launch of each layer serves all members."""

    def __init__(self, networks: Sequence[nn.Module], feed: Feed) -> None:
        weights, self.buffers = stack_module_state([network.to(feed.device) for network in networks])
        self.weights = {name: _outputs_last(weight) for name, weight in weights.items()}
        super().__init__(feed.batched_form(networks[0].to("meta")))
        self.feed = feed

    def logits(self, batches: Sequence[Batch]) -> Tensor:
        def member(state: dict[str, Tensor], *arguments: Tensor) -> Tensor:
            logits: Tensor = functional_call(self.network, state, arguments)
            return logits

        logits: Tensor = vmap(member, randomness="different")(self.weights | self.buffers, *self.feed(batches))
        return logits

    def parameters(self) -> dict[str, Tensor]:
        return self.weights

    def states(self) -> list[dict[str, Tensor]]:
        stacked = self.weights | self.buffers
        return [{name: stacked[name][index] for name in stacked} for index in range(len(self.feed.members))]


def _outputs_last(weight: Tensor) -> Tensor:
    """The same `[member, output, ...]` numbers, laid out as a batched product gives their gradient, to spare a copy."""
    return weight.detach().movedim(1, -1).contiguous().movedim(-1, 1).requires_grad_(weight.requires_grad)
