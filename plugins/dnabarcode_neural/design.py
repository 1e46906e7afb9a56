"""One model on one encoder, as `--model NAME:ENCODER` names it: what its members have in common."""

import threading
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from dnabarcode.api import Arrays, BarcodeError, Encoder, Model, NetworkShape, Reads, Run, SiteEncoder
from dnabarcode_neural.contexts import FEW_CONTEXTS, ContextNetwork, Reach
from dnabarcode_neural.layers import SiteNetwork
from dnabarcode_neural.models import SiteModel

ACTIVATIONS = 160
"""The most numbers that a step holds for each cell of its pictures: cnn2's 52 channels, about three times over."""
_SEEDING = threading.Lock()
"""Layers draw their first weights from torch's one generator, which threads share."""


@dataclass(frozen=True)
class Design:
    name: str
    model: Model
    encoder: Encoder
    shape: NetworkShape
    sizes: dict[str, int]

    @classmethod
    def of(cls, name: str, run: Run, reads: Reads, species: int) -> Self:
        model, encoder = parts(name, run)
        rows, columns, channels = encoder.encode(reads.take(np.arange(1))).shape[1:]
        shape = NetworkShape(rows, columns, channels, species, run.settings.recipe == "paper")
        return cls(name, model, encoder, shape, model.sizes(shape) if isinstance(model, SiteModel) else {})

    @property
    def built_in(self) -> bool:
        return isinstance(self.model, SiteModel)

    @property
    def whitens(self) -> bool:
        """Whether training whitens the gradients of the dense layer. Only a built-in network is known to have one."""
        return self.built_in and not self.shape.paper

    @cached_property
    def outline(self) -> nn.Module:
        """The network, to be looked at but not run. A built-in one has no storage, however large it would be."""
        if not self.built_in:
            return self._build()
        with torch.device("meta"):
            return self._build()

    @property
    def weights(self) -> int:
        return sum(parameter.numel() for parameter in self.outline.parameters())

    @property
    def activations(self) -> int:
        """The numbers that a step holds for each picture: up to six copies of the widest layer, gradients included."""
        cells = self.shape.rows * self.shape.columns
        if not isinstance(self.outline, SiteNetwork):
            return cells * ACTIVATIONS
        channels = [layer.out_channels for layer in self.outline.local if isinstance(layer, nn.Conv2d)]
        return cells * min(6 * max([self.shape.channels, *channels]), ACTIVATIONS)

    @property
    def reach(self) -> Reach | None:
        if isinstance(self.outline, SiteNetwork) and isinstance(self.encoder, SiteEncoder):
            return Reach.of(list(self.outline.local), self.encoder.span)
        return None

    @property
    def has_contexts(self) -> bool:
        """Whether it can run on contexts. A context and its site must fit in one 64-bit number."""
        return self.reach is not None and self.reach.contexts * self.shape.rows < 2**63

    @property
    def looks_up(self) -> bool:
        """Whether it can run as a `LookupNetwork`: it has a convolution, and few possible contexts."""
        return self.reach is not None and self.reach.before > 0 and self.reach.contexts <= FEW_CONTEXTS

    def on_contexts(self, network: nn.Module, member: int) -> ContextNetwork:
        assert isinstance(network, SiteNetwork)
        assert isinstance(self.encoder, SiteEncoder)
        return ContextNetwork(network, self.encoder, member)

    def random(self, seed: int, member: int) -> np.random.Generator:
        return np.random.default_rng([seed % 2**64, zlib.crc32(self.name.encode()), member])

    def untrained(self, seed: int) -> nn.Module:
        with _SEEDING, torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            return self._build()

    def trained(self, arrays: Arrays) -> nn.Module:
        """A network ready for reads, from what `stored` gave."""
        with torch.device("meta" if self.built_in else "cpu"):
            network = self._build()
        blank = network.state_dict()
        if {name: array.shape for name, array in arrays.items()} != {name: blank[name].shape for name in blank}:
            raise BarcodeError(f"the trained weights do not fit the installed model {self.name}: train again")
        state = {name: torch.tensor(arrays[name], dtype=blank[name].dtype) for name in blank}
        network.load_state_dict(state, assign=self.built_in)
        return network.eval().requires_grad_(False)

    def stored(self, state: dict[str, Tensor]) -> Arrays:
        """A built-in network's large layers keep half precision, which halves the trained file."""
        if not all(tensor.isfinite().all() for tensor in state.values()):
            raise BarcodeError(f"training {self.name} diverged: its weights are no longer finite numbers")
        halved = {name for name, tensor in state.items() if self.built_in and tensor.dim() > 1}
        return {
            name: tensor.detach().to("cpu", torch.half if name in halved else None).contiguous().numpy()
            for name, tensor in state.items()
        }

    def as_input(self, pictures: Tensor) -> Tensor:
        """An encoder's pictures, channels first. The built-in networks are faster if they stay last in memory."""
        pictures = pictures.movedim(-1, -3)
        return pictures if self.built_in else pictures.contiguous()

    def _build(self) -> nn.Module:
        if isinstance(self.model, SiteModel):
            return self.model.network(self.shape, self.sizes)
        return self.model.build(self.shape)


def parts(name: str, run: Run) -> tuple[Model, Encoder]:
    model, _, encoder = name.partition(":")
    return run.model(model), run.encoder(encoder)
