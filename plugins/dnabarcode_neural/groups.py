"""Three ways to run the same training step: on contexts, on pictures, and on pictures for many members at once."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, stack_module_state, vmap

from dnabarcode.api import MISSING, SiteEncoder
from dnabarcode_neural.contexts import ContextNetwork
from dnabarcode_neural.design import Design
from dnabarcode_neural.recipe import Batch, Specimens
from dnabarcode_neural.whitening import site_whitener, whitener


class Pictures:
    """The pictures that a group's members see. What can stay on the device does."""

    def __init__(self, design: Design, specimens: Specimens, members: Sequence[int], device: torch.device) -> None:
        self.design, self.specimens, self.members, self.device = design, specimens, members, device
        self.whole: Tensor | None = None
        encoder = design.encoder
        if isinstance(encoder, SiteEncoder):
            self.sites = torch.tensor(specimens.reads.sites, device=device).clamp(max=MISSING)
            self.tables = torch.tensor(np.stack([encoder.table(member) for member in members]), device=device)
        elif design.shape.paper and len(members) > 1:  # The other recipe shows new fragments at each step.
            self.whole = torch.stack([torch.tensor(encoder.encode(specimens.reads, m), device=device) for m in members])

    def __call__(self, batches: Sequence[Batch]) -> list[Tensor]:
        """The arguments of each member's network: `[member, read, channel, row, column]`, and whiteners if any."""
        encoder = self.design.encoder
        member = torch.arange(len(batches), device=self.device)[:, None]
        rows = self._sent([batch.rows for batch in batches])
        if isinstance(encoder, SiteEncoder):
            start, stop = self._sent([self.specimens.columns(batch) for batch in batches])[..., None].unbind(1)
            column = torch.arange(self.sites.shape[1], device=self.device)
            sites = self.sites[rows].masked_fill((column < start) | (column >= stop), MISSING)
            places = 5 ** torch.arange(encoder.span - 1, -1, -1, device=self.device)
            words = (sites.unfold(2, encoder.span, 1) * places).sum(3)
            pictures = self.tables[member[..., None], words][..., None]
        elif self.whole is not None:
            pictures = self.whole[member, rows]
        else:
            shown = zip(map(self.specimens.shown, batches), self.members, strict=True)
            pictures = self._sent([encoder.encode(reads, number) for reads, number in shown])
        arguments = [self.design.as_input(pictures)]
        if self.design.whitens:
            on_sites = isinstance(encoder, SiteEncoder)
            arguments.append(site_whitener(sites) if on_sites else whitener(pictures.flatten(2)))
        return arguments

    def _sent(self, arrays: Sequence[object]) -> Tensor:
        return torch.from_numpy(np.array(arrays)).to(self.device)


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
    def __init__(self, network: nn.Module, pictures: Pictures) -> None:
        super().__init__(network.to(pictures.device))
        self.pictures = pictures

    def logits(self, batches: Sequence[Batch]) -> Tensor:
        logits: Tensor = self.network(*(argument[0] for argument in self.pictures(batches)))
        return logits[None]


class Batched(Group):
    """The plain network mapped over stacked weights: one launch of each layer serves all members."""

    def __init__(self, networks: Sequence[nn.Module], pictures: Pictures) -> None:
        self.weights, self.buffers = stack_module_state([network.to(pictures.device) for network in networks])
        super().__init__(networks[0].to("meta"))
        self.pictures = pictures

    def logits(self, batches: Sequence[Batch]) -> Tensor:
        def member(state: dict[str, Tensor], *arguments: Tensor) -> Tensor:
            logits: Tensor = functional_call(self.network, state, arguments)
            return logits

        logits: Tensor = vmap(member, randomness="different")(self.weights | self.buffers, *self.pictures(batches))
        return logits

    def parameters(self) -> dict[str, Tensor]:
        return self.weights

    def states(self) -> list[dict[str, Tensor]]:
        stacked = self.weights | self.buffers
        return [{name: stacked[name][index] for name in stacked} for index in range(len(self.pictures.members))]
