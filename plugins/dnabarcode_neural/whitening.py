"""Gradients that attend to small differences as much as to large ones.

Barcodes differ most in their coverage and their family, and least between sister species. A plain gradient follows
the former, and needs thousands of steps to reach the latter. Multiplying the gradient at the dense layer's output by
the inverse of the batch's covariance evens them out. This approximates a Gauss-Newton step for that layer.
"""

import torch
from torch import Tensor

DAMPING = 0.3
"""Differences that hold much less than this share of a read's variance are taken for noise."""


def whitener(descriptions: Tensor) -> Tensor:
    """`[..., read, read]`, from any numbers `[..., read, number]` that are alike for alike reads."""
    centred = descriptions - descriptions.mean(-2, keepdim=True)
    covariance = centred @ centred.mT
    variance = covariance.diagonal(0, -2, -1).mean(-1).clamp(min=1e-12)[..., None, None]
    identity = torch.eye(covariance.shape[-1], device=covariance.device)
    inverse: Tensor = torch.linalg.inv(covariance / variance + DAMPING * identity)
    return inverse


def site_whitener(sites: Tensor) -> Tensor:
    """From `[..., read, column]` bases."""
    bases = torch.arange(4, dtype=sites.dtype, device=sites.device)[:, None]
    return whitener((sites[..., None, :] == bases).flatten(-2).float())


def whitened(sums: Tensor, matrix: Tensor | None) -> Tensor:
    """The same values, whose gradient will be multiplied by `matrix`."""
    if matrix is None:
        return sums
    return sums.detach() + (matrix @ (sums - sums.detach()).flatten(1)).view_as(sums)
