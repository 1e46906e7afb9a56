"""Forms of a network that suit a GPU. They have its layers under the same names, and give the same logits."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dnabarcode_neural.contexts import Reach, pointwise
from dnabarcode_neural.kernels import OUTSIDE, RADIX
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.whitening import whitened


class Sitewise(nn.Module):
    """A narrow dense layer as a product for each site. One over all sites has too few outputs to share out."""

    def __init__(self, network: SiteNetwork) -> None:
        super().__init__()
        self.local, self.dropout, self.dense, self.head = network.local, network.dropout, network.dense, network.head

    @staticmethod
    def suits(network: SiteNetwork) -> bool:
        units, _, features = network.dense.weight.shape
        return len(network.dense.bias) == 1 and 4 * units <= features

    def _logits(self, features: Tensor, whitener: Tensor | None) -> Tensor:
        """From `[site, read, feature]`."""
        sums = (self.dropout(features) @ self.dense.weight.permute(1, 2, 0)).sum(0)[:, None] + self.dense.bias
        logits: Tensor = self.head(whitened(sums, whitener))
        return logits


class PictureNetwork(Sitewise):
    def forward(self, pictures: Tensor, whitener: Tensor | None = None) -> Tensor:
        return self._logits(self.local(pictures).permute(2, 0, 3, 1).flatten(2), whitener)


class LookupNetwork(Sitewise):
    """Its one convolution runs on every possible context, which each site of each read then looks up.

    Unlike a search for the batch's distinct contexts, this has fixed shapes and needs only torch.
    """

    def forward(self, patches: Tensor, contexts: Tensor, whitener: Tensor | None = None) -> Tensor:
        """From the `[context, column, cell]` that the filters see, and the `[read, site]` contexts."""
        convolution, *layers = self.local
        assert isinstance(convolution, nn.Conv2d)
        rows = functional.linear(patches, convolution.weight.flatten(1), convolution.bias)
        counts = rows.new_zeros(len(rows)).scatter_add(0, contexts.flatten(), rows.new_ones(contexts.numel()))
        for layer in layers:
            rows = pointwise(layer, rows, counts)
        return self._logits(functional.embedding(contexts.T, rows.flatten(1)), whitener)


def contexts_of(sites: Tensor, reach: Reach, span: int) -> Tensor:
    """`[..., site]`: the number of each context, from `[..., column]` bases."""
    padded = functional.pad(sites, (reach.before, reach.width - span - reach.before), value=OUTSIDE)
    return (padded.unfold(-1, reach.width, 1) * RADIX ** torch.arange(reach.width, device=sites.device)).sum(-1)
