"""The parts of the built-in networks, written plainly. Fast paths read their weights from these."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dnabarcode_neural.whitening import whitened


class SiteDense(nn.Module):
    """A dense layer on a picture, from `[read, channel, site, column]` to `[read, stretch, unit]`.

    Each stretch of sites has outputs of its own. With one stretch, this is flattening followed by `nn.Linear`.
    """

    def __init__(self, sites: int, features: int, units: int, stretches: int = 1) -> None:
        super().__init__()
        self.bounds = [sites * stretch // stretches for stretch in range(stretches + 1)]
        limit = (sites * features / stretches) ** -0.5
        self.weight = nn.Parameter(torch.empty(units, sites, features).uniform_(-limit, limit))
        self.bias = nn.Parameter(torch.zeros(stretches, units))

    def forward(self, pictures: Tensor) -> Tensor:
        features = pictures.permute(0, 2, 3, 1).flatten(2)
        if len(self.bias) == 1:  # Even a split into one part would copy the gradients, the largest arrays of all.
            return functional.linear(features.flatten(1), self.weight.flatten(1))[:, None] + self.bias
        parts = zip(*(each.tensor_split(self.bounds[1:-1], 1) for each in (features, self.weight)), strict=True)
        sums = [functional.linear(part.flatten(1), weight.flatten(1)) for part, weight in parts]
        return torch.stack(sums, 1) + self.bias


class SiteNetwork(nn.Module):
    """Local layers, then a dense layer over all sites, then a head.

    The first two add up one term for each site, which depends only on the bases nearby. The fast paths rest on that.
    """

    def __init__(self, local: list[nn.Module], dropout: float, dense: SiteDense, head: list[nn.Module]) -> None:
        super().__init__()
        self.local = nn.Sequential(*local)
        self.dropout = nn.Dropout(dropout)
        self.dense = dense
        self.head = nn.Sequential(*head)

    def forward(self, pictures: Tensor, whitener: Tensor | None = None) -> Tensor:
        logits: Tensor = self.head(whitened(self.dense(self.dropout(self.local(pictures))), whitener))
        return logits


class Attention(nn.Module):
    """Attention between tokens that hold their query, key and value side by side."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = tokens.reshape(*tokens.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        weights = torch.softmax(query @ key.mT * key.shape[-1] ** -0.5, -1)
        return torch.matmul(weights, value).transpose(1, 2).flatten(2)


class Scaling(nn.Module):
    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, values: Tensor) -> Tensor:
        return values * self.factor


class BiLstm(nn.Module):
    """The last state of each direction. `nn.LSTM` cannot be batched over members, so the cell is spelled out."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.inputs = nn.ModuleList(nn.Linear(inputs, 4 * units) for _ in range(2))
        self.recurrent = nn.ModuleList(nn.Linear(units, 4 * units, bias=False) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.cat([self._last_state(tokens, 0), self._last_state(tokens.flip(1), 1)], 1)

    def _last_state(self, tokens: Tensor, direction: int) -> Tensor:
        steps = self.inputs[direction](tokens).unbind(1)
        state = cell = torch.zeros_like(steps[0].chunk(4, 1)[0])
        for step in steps:
            admit, forget, candidate, emit = (step + self.recurrent[direction](state)).chunk(4, 1)
            cell = forget.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
            state = emit.sigmoid() * cell.tanh()
        return state
