"""A network run on the distinct contexts of a batch instead of its pictures.

Under a site encoder, a local layer's output at a site depends on a few neighbouring bases, and a batch of barcodes has
few such contexts. Each is computed once, by the layers and weights of the plain network.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dnabarcode.api import MISSING, Array, Bases, SiteEncoder
from dnabarcode_neural.kernels import OUTSIDE, RADIX, find_entries
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.operators import in_blocks, projected, summed_rows
from dnabarcode_neural.whitening import whitened

BLOCK = 128
FEW_CONTEXTS = RADIX**4
"""With no more possible contexts than this, as in cnn1, it pays to work out the features of them all."""


@dataclass(frozen=True)
class Reach:
    """Row `i` of a layer's output depends on the `width` bases from column `i * stride - before` on."""

    width: int
    before: int = 0
    stride: int = 1

    @classmethod
    def of(cls, layers: Sequence[nn.Module], span: int) -> Self:
        width, before, stride = span, 0, 1
        for layer in layers:
            if isinstance(layer, nn.Conv2d):
                width += (layer.kernel_size[0] - 1) * stride
                before += layer.kernel_size[0] // 2 * stride
            elif isinstance(layer, nn.MaxPool2d):
                width += stride
                stride *= 2
        return cls(width, before, stride)

    @property
    def contexts(self) -> int:
        return int(RADIX**self.width)


@dataclass(frozen=True)
class Entries:
    """The distinct contexts at each site of a batch, site by site."""

    contexts: Array
    starts: Array
    of_reads: Array
    """`[site, read]`: the number of each read's entry."""

    @property
    def sites(self) -> Array:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


class ContextNetwork:
    """Computes what `network(encoder.encode(reads, member))` does, from the reads' sites."""

    def __init__(self, network: SiteNetwork, encoder: SiteEncoder, member: int) -> None:
        self.network = network
        self.layers = list(network.local)
        self.span = encoder.span
        self.table = torch.tensor(encoder.table(member))
        self.reach = Reach.of(self.layers, self.span)

    def __call__(self, sites: Bases, whitener: Tensor | None = None, seed: int = 0) -> Tensor:
        """Logits. With dropout each read keeps entries of its own, and so masks of its own, drawn from `seed`."""
        rate = self.network.dropout.p if self.network.dropout.training else 0
        entries = self.entries(sites, shared=not rate)
        features, row_of = self.features(entries.contexts, np.bincount(entries.of_reads.ravel()))
        terms = projected(features, row_of, entries.starts, self.network.dense.weight, seed, rate)
        logits: Tensor = self.network.head(whitened(self._sums(terms, entries.of_reads), whitener))
        return logits

    def entries(self, sites: Bases, *, shared: bool = True) -> Entries:
        reach, count = self.reach, self.network.dense.bounds[-1]
        by_column = np.ascontiguousarray(sites.T)
        return Entries(*find_entries(by_column, count, reach.stride, reach.before, reach.width, shared))

    def features(self, contexts: Array, reads: Array | None = None) -> tuple[Tensor, Array]:
        """The local layers' output for each distinct context, and the row of each context.

        Training needs to know how many `reads` have each context.
        """
        distinct, row_of = np.unique(contexts, return_inverse=True)
        counts = torch.from_numpy(np.bincount(row_of, reads)).float()
        return self._rows(self.layers, distinct, counts).flatten(1), row_of

    def patches(self) -> Tensor:
        """`[context, column, cell]`: what the square filters of a lone convolution see of every possible context."""
        size = self.reach.width - self.span + 1
        rows = self._padded([], _windows(np.arange(self.reach.contexts), size, self.span).ravel())
        return functional.unfold(rows.view(self.reach.contexts, 1, size, -1), size, padding=(0, size // 2)).mT

    def _sums(self, terms: Tensor, entry_of: Array) -> Tensor:
        """The dense layer's output, from the rows of `terms` that each `[site, read]` takes."""
        dense, reads = self.network.dense, entry_of.shape[1]
        stretches = len(dense.bias)
        into = np.repeat(np.arange(stretches), np.diff(dense.bounds))[:, None] + np.arange(reads) * stretches
        return summed_rows(terms, entry_of, into, reads * stretches).view(reads, stretches, -1) + dense.bias

    def _rows(self, layers: list[nn.Module], contexts: Array, counts: Tensor | None = None) -> Tensor:
        """`[context, column, channel]`: the output of `layers` for each context."""
        if not layers:
            digits = np.minimum(_windows(contexts, self.span, 1), MISSING)
            return self.table[digits @ 5 ** np.arange(self.span)[::-1], :, None]
        *below, layer = layers
        if isinstance(layer, nn.Conv2d):
            return self._convolved(layer, below, contexts)
        if isinstance(layer, nn.MaxPool2d):
            pairs = self._rows(below, _windows(contexts, 2, Reach.of(below, self.span).width).ravel())
            pooled: Tensor = layer(pairs.view(-1, 2, *pairs.shape[1:]).permute(0, 3, 1, 2))
            return pooled.permute(0, 2, 3, 1).squeeze(1)
        return pointwise(layer, self._rows(below, contexts, counts), counts)

    def _padded(self, layers: list[nn.Module], contexts: Array) -> Tensor:
        """As `_rows`, but 0 for a row beyond the picture's ends, as the next layer's padding is."""
        centres = _windows(contexts // RADIX ** Reach.of(layers, self.span).before, self.span, 1)
        return self._rows(layers, contexts) * torch.from_numpy((centres != OUTSIDE).all(axis=1))[:, None, None]

    def _convolved(self, layer: nn.Conv2d, below: list[nn.Module], contexts: Array) -> Tensor:
        """Convolve each distinct input row with each row of the filters, then add up those that a context has."""
        height, reach = layer.kernel_size[0], Reach.of(below, self.span)
        distinct, index = np.unique(_windows(contexts, height, reach.width).ravel(), return_inverse=True)
        rows = self._padded(below, distinct)

        filters = layer.weight.permute(2, 1, 3, 0).flatten(1, 2)
        convolve = partial(_along_columns, filters=filters, width=layer.kernel_size[1])
        parts = convolve(rows) if layer.training else in_blocks(convolve, rows, BLOCK)
        taken = index.reshape(-1, height) * height + np.arange(height)
        sums = summed_rows(parts.flatten(0, 1), taken, np.arange(len(contexts)).repeat(height), len(contexts))
        assert layer.bias is not None
        return sums.view(len(contexts), -1, layer.out_channels) + layer.bias


def _windows(contexts: Array, count: int, width: int) -> Array:
    """`[context, count]`: the runs of `width` bases that start at each of the first `count` bases."""
    return np.asarray(contexts[:, None] // RADIX ** np.arange(count) % RADIX**width)


def _along_columns(rows: Tensor, filters: Tensor, width: int) -> Tensor:
    """`[row, filter row, column * channel]`, from `[row, column, channel]` and `[filter row, channel * width, out]`."""
    patches = functional.pad(rows, (0, 0, width // 2, width // 2)).unfold(1, width, 1).flatten(2)
    return torch.einsum("rcp,hpo->rhco", patches, filters).flatten(2)


def pointwise(layer: nn.Module, rows: Tensor, counts: Tensor | None) -> Tensor:
    """An activation or a normalisation of `[row, column, channel]`, in a batch that has each row `counts` times."""
    return _normalised(layer, rows, counts) if isinstance(layer, nn.BatchNorm2d) else layer(rows)


def _normalised(layer: nn.BatchNorm2d, rows: Tensor, counts: Tensor | None) -> Tensor:
    mean, variance = layer.running_mean, layer.running_var
    assert mean is not None
    assert variance is not None
    if layer.training:
        assert counts is not None
        assert layer.momentum is not None
        values = counts.sum() * rows.shape[1]
        shares = counts / values
        running_mean, running_variance = mean, variance
        mean = shares @ rows.sum(1)
        variance = shares @ (rows - mean).square().sum(1)
        unbiased = variance * (values / (values - 1).clamp(min=1))
        for running, now in ((running_mean, mean), (running_variance, unbiased)):
            running.copy_(running.lerp(now.detach(), layer.momentum))  # vmap has no rule for lerp_.
    return (rows - mean) * (layer.weight / (variance + layer.eps).sqrt()) + layer.bias
