"""From a batch for each member to the arguments of their networks. What can stay on the device does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dnabarcode.api import MISSING, SiteEncoder
from dnabarcode_neural.design import Design
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.recipe import Batch, Specimens
from dnabarcode_neural.sitewise import LookupNetwork, PictureNetwork, contexts_of
from dnabarcode_neural.whitening import site_whitener, whitener


def sent(arrays: Sequence[object], device: torch.device) -> Tensor:
    """CUDA takes a copy at once, so the next step can be prepared while the last one runs."""
    return torch.from_numpy(np.array(arrays)).to(device, non_blocking=device.type == "cuda")


class Feed(ABC):
    def __init__(self, design: Design, specimens: Specimens, members: Sequence[int], device: torch.device) -> None:
        self.design, self.specimens, self.members, self.device = design, specimens, members, device
        self.sites = torch.tensor(specimens.reads.sites, device=device).clamp(max=MISSING)

    @abstractmethod
    def __call__(self, batches: Sequence[Batch]) -> list[Tensor]:
        """Each argument has a row for each member. The last is a whitener, if the design whitens."""

    @abstractmethod
    def batched_form(self, network: nn.Module) -> nn.Module:
        """The form of the network that takes these arguments fastest, for many members at once."""

    def _rows(self, batches: Sequence[Batch]) -> Tensor:
        return sent([batch.rows for batch in batches], self.device)

    def _shown(self, batches: Sequence[Batch]) -> Tensor:
        """`[member, read, column]` bases."""
        sites = self.sites[self._rows(batches)]
        if all(batch.whole for batch in batches):
            return sites
        start, stop = sent([self.specimens.columns(batch) for batch in batches], self.device)[..., None].unbind(1)
        column = torch.arange(sites.shape[2], device=self.device)
        return sites.masked_fill((column < start) | (column >= stop), MISSING)


class Pictures(Feed):
    """`[member, read, channel, row, column]`."""

    def __init__(self, design: Design, specimens: Specimens, members: Sequence[int], device: torch.device) -> None:
        super().__init__(design, specimens, members, device)
        self.whole: Tensor | None = None
        encoder = design.encoder
        if isinstance(encoder, SiteEncoder):
            self.tables = torch.tensor(np.stack([encoder.table(member) for member in members]), device=device)
        elif design.shape.paper and len(members) > 1:  # The other recipe shows new fragments at each step.
            self.whole = torch.stack([torch.tensor(encoder.encode(specimens.reads, m), device=device) for m in members])

    def __call__(self, batches: Sequence[Batch]) -> list[Tensor]:
        encoder = self.design.encoder
        member = torch.arange(len(batches), device=self.device)[:, None]
        if isinstance(encoder, SiteEncoder):
            sites = self._shown(batches)
            places = 5 ** torch.arange(encoder.span - 1, -1, -1, device=self.device)
            words = (sites.unfold(2, encoder.span, 1) * places).sum(3)
            pictures = self.tables[member[..., None], words][..., None]
        elif self.whole is not None:
            pictures = self.whole[member, self._rows(batches)]
        else:
            shown = zip(map(self.specimens.shown, batches), self.members, strict=True)
            pictures = sent([encoder.encode(reads, number) for reads, number in shown], self.device)
        arguments = [self.design.as_input(pictures)]
        if self.design.whitens:
            on_sites = isinstance(encoder, SiteEncoder)
            arguments.append(site_whitener(sites) if on_sites else whitener(pictures.flatten(2)))
        return arguments

    def batched_form(self, network: nn.Module) -> nn.Module:
        if isinstance(network, SiteNetwork) and PictureNetwork.suits(network):
            return PictureNetwork(network)
        return network


class Lookups(Feed):
    """For a `LookupNetwork`."""

    def __init__(self, design: Design, specimens: Specimens, members: Sequence[int], device: torch.device) -> None:
        super().__init__(design, specimens, members, device)
        networks = [design.on_contexts(design.outline, member) for member in members]
        self.patches = torch.stack([network.patches() for network in networks]).to(device)
        self.reach, self.span = networks[0].reach, networks[0].span

    def __call__(self, batches: Sequence[Batch]) -> list[Tensor]:
        sites = self._shown(batches)
        whiteners = [site_whitener(sites)] if self.design.whitens else []
        return [self.patches, contexts_of(sites, self.reach, self.span), *whiteners]

    def batched_form(self, network: nn.Module) -> nn.Module:
        assert isinstance(network, SiteNetwork)
        return LookupNetwork(network)
