"""How weights follow their gradients."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Optimiser:
    """Adam, except for the `whitened` weights: scaling each of those on its own would undo the whitening.

    The class `torch.optim.Adam` imports torch's compiler, which takes longer than many a training.
    """

    def __init__(self, weights: Sequence[Tensor], whitened: Tensor | None) -> None:
        self.whitened = whitened
        self.betas = (0.9, 0.999) if whitened is None else (0.8, 0.99)  # A short training wants a short memory.
        self.weights = [weight for weight in weights if weight is not whitened]
        self.moments = {
            each: (torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(())) for each in self.weights
        }

    def step(self, rate: float) -> None:
        with torch.no_grad():
            self._adam(rate)
            if self.whitened is not None:
                self._normalised(self.whitened, rate)

    def _adam(self, rate: float) -> None:
        slopes = {weight: weight.grad for weight in self.weights if weight.grad is not None}
        means, squares, steps = map(list, zip(*(self.moments[weight] for weight in slopes), strict=True))
        adam(
            list(slopes), list(slopes.values()), means, squares, [], steps, fused=True, amsgrad=False,
            beta1=self.betas[0], beta2=self.betas[1], lr=rate, weight_decay=0, eps=1e-8, maximize=False,
        )  # fmt: skip

    def _normalised(self, weight: Tensor, rate: float) -> None:
        """A step whose root mean square is `rate`, for each member's `[unit, site, feature]` weights."""
        assert weight.grad is not None
        size = torch.linalg.vector_norm(weight.grad, dim=(-3, -2, -1), keepdim=True) / weight.shape[-3:].numel() ** 0.5
        weight.addcmul_(weight.grad, -rate / size.clamp(min=1e-15))
