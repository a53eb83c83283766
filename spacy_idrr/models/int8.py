"""Matrix products in 8-bit integers, which x86 processors do at twice the rate of fp32 or more."""

import platform
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

AVAILABLE = platform.machine().lower() in ("x86_64", "amd64") and torch.backends.mkldnn.is_available()
# Without VNNI, two products are summed in 16 bits, which overflows unless the weights keep to 7 bits.
_WEIGHT_LIMIT = 63
_ZERO = 128
# oneDNN keeps a kernel, with its scratch memory, for each number of rows that it meets. Round them up.
_ROWS = 32


def quantize(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Integer levels, and the step between them in each row."""
    step = weight.abs().amax(dim=1).clamp_min(1e-12) / _WEIGHT_LIMIT
    return (weight / step[:, None]).round_().to(torch.int8), step


class Int8Matrix:
    """Computes `x @ weight.T` through oneDNN. Each row of x has its own scale, so rows stay independent."""

    def __init__(self, levels: Tensor, step: Tensor) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(levels.contiguous(), None)
        self._step = step
        self._zeros = torch.zeros(len(step), dtype=torch.long)
        self._half_up = torch.tensor(_ZERO + 0.5)

    def __call__(self, x: Tensor, bias: Tensor | None = None, *, overwrite: bool = False) -> Tensor:
        """x: (rows, inputs), which `overwrite` lets it use as scratch space."""
        top = torch.maximum(x.amax(1, keepdim=True), x.amin(1, keepdim=True).neg_())
        step = top.clamp_min_(1e-20).div_(127)
        levels = torch.addcmul(self._half_up, x, step.reciprocal(), out=x if overwrite else None)
        # Two casts are faster than the direct one.
        levels = levels.to(torch.int16).to(torch.uint8)
        if len(x) > 2 * _ROWS:
            levels = functional.pad(levels, (0, 0, 0, -len(x) % _ROWS))
        y = torch.ops.onednn.qlinear_pointwise(
            *(levels, 1.0, _ZERO),
            *(self._packed, self._step, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        ).resize_(len(x), len(self._step))
        return y.mul_(step) if bias is None else torch.addcmul(bias, y, step, out=y)


class FrozenProduct(torch.autograd.Function):
    """A product with a frozen matrix that is in integers both ways: forward, and back to the input."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, matrix: Int8Matrix, back: Int8Matrix, gain: Tensor, bias: Tensor
    ) -> Tensor:
        ctx.back = back
        return matrix(x * gain, bias, overwrite=True)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:  # type: ignore[override]
        return ctx.back(gradient), None, None, None, None
