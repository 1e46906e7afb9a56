"""Operations on rows of numbers, with gradients, for tensors on the CPU."""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor

from dnabarcode.api import Array
from dnabarcode_neural import kernels


def in_blocks(function: Callable[[Tensor], Tensor], rows: Tensor, block: int) -> Tensor:
    """`function(rows)`, always called on `block` rows: a matrix product rounds differently for each shape."""
    results = []
    for part in torch.split(rows, block):
        padded = rows.new_zeros(block, *rows.shape[1:])
        padded[: len(part)] = part
        results.append(function(padded)[: len(part)])
    return torch.cat(results)


def summed_rows(source: Tensor, taken: Array, into: Array, rows: int) -> Tensor:
    """A table of `rows` rows, in which `source[taken[i]]` is added to row `into[i]`."""
    return cast(Tensor, cast(Any, _SummedRows).apply(source, taken.ravel(), into.ravel(), rows))


def projected(features: Tensor, row_of: Array, starts: Array, weight: Tensor, seed: int, rate: float) -> Tensor:
    """`kernels.project`. The backward pass overwrites `weight.grad`, which is too large to allocate at each step."""
    return cast(Tensor, cast(Any, _Projected).apply(features, row_of, starts, weight, seed, float(rate)))


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _SummedRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, source: Tensor, taken: Array, into: Array, rows: int) -> Tensor:
        context.reverse = into, taken, len(source)
        target = source.new_zeros(rows, source.shape[1])
        kernels.add_rows(target.numpy(), into, _array(source), taken)
        return target

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        return summed_rows(slopes[0], *context.reverse), None, None, None


class _Projected(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, features: Tensor, row_of: Array, starts: Array, weight: Tensor, seed: int, rate: float
    ) -> Tensor:
        context.weight = weight
        context.arguments = _array(features), row_of, starts, _array(weight), seed, rate
        return torch.from_numpy(kernels.project(*context.arguments))

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        if context.weight.grad is None:
            context.weight.grad = torch.empty_like(context.weight)
        features, row_of, starts, weight, seed, rate = context.arguments
        slope, of_weight = _array(slopes[0]), context.weight.grad.numpy()
        of_features = kernels.project_back(features, row_of, starts, weight, seed, rate, slope, of_weight)
        return torch.from_numpy(of_features), None, None, None, None, None
