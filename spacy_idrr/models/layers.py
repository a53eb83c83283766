"""Layers that take their shape from the tensors loaded into them, and can hold those tensors compactly."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import int8
from .int8 import FrozenProduct, Int8Matrix


class Loaded(nn.Module):
    """Holds whichever of `members` a state dict gives it."""

    members: ClassVar[tuple[str, ...]]

    def __init__(self, **tensors: Tensor | None) -> None:
        super().__init__()
        for name in self.members:
            self.put(name, tensors.get(name))

    def put(self, name: str, tensor: Tensor | None) -> None:
        if tensor is not None and tensor.is_floating_point():
            tensor = tensor.float()
        self.register_parameter(name, None if tensor is None else nn.Parameter(tensor, requires_grad=False))

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        if prefix + "weight" not in state:
            _metadata, _strict, missing, *_ = rest
            missing.append(prefix + "weight")
        for name in self.members:
            self.put(name, state.get(prefix + name))


class Dense(Loaded):
    """A linear layer with an optional low-rank adapter (`up @ down`).

    With a `gain`, it multiplies in integers on a CPU. A few of the input's columns are far larger than the
    rest, so it subtracts their `centre` and evens them out by the gain, whose inverse goes into the weights.
    With a `step`, `weight` is stored as integer levels.
    """

    members = ("weight", "bias", "step", "centre", "gain", "down", "up")
    weight: Tensor
    bias: Tensor | None
    step: Tensor | None
    centre: Tensor | None
    gain: Tensor | None
    down: Tensor | None
    up: Tensor | None

    def __init__(self, **tensors: Tensor | None) -> None:
        super().__init__(**tensors)
        self.exact = False

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_prepared": {}}

    def put(self, name: str, tensor: Tensor | None) -> None:
        super().put(name, tensor)
        self._prepared: dict[object, Any] = {}

    def train(self, mode: bool = True) -> Self:
        """Also forgets the prepared weights, so call it after changing them."""
        frozen = self._prepared.get("frozen") if mode else None
        self._prepared = {"frozen": frozen} if frozen else {}
        return super().train(mode)

    def _once(self, key: object, prepare: Callable[[], Any]) -> Any:
        if key not in self._prepared:
            self._prepared[key] = prepare()
        return self._prepared[key]

    def base(self) -> Tensor:
        if self.step is None:
            return self.weight
        weight = self.weight * self.step[:, None]
        return weight if self.gain is None else weight.mul_(self.gain)

    def merged(self) -> Tensor:
        """The weights with the adapter added, in floating point."""
        return self._sum() if self._learning else self._once(self.weight.device, self._sum)

    @property
    def _learning(self) -> bool:
        return self.training or torch.is_grad_enabled()

    def _sum(self) -> Tensor:
        return self.base() if self.up is None or self.down is None else self.base().addmm(self.up, self.down)

    def _levels(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return int8.quantize(weight if self.gain is None else weight / self.gain)

    def _for_prediction(self) -> Int8Matrix:
        if self.step is not None and self.up is None:
            return Int8Matrix(self.weight, self.step)
        return Int8Matrix(*self._levels(self._sum()))

    def _for_learning(self) -> tuple[Int8Matrix, Int8Matrix]:
        base = self.base()
        return Int8Matrix(*self._levels(base)), Int8Matrix(*int8.quantize(base.T))

    def forward(self, x: Tensor) -> Tensor:
        gain = self.gain if int8.AVAILABLE and x.is_cpu and not self.exact else None
        if self.centre is not None:
            x = x - self.centre
        if not self._learning:
            if gain is not None:
                return self._once("merged", self._for_prediction)(x.mul_(gain), self.bias, overwrite=True)
            return functional.linear(x, self.merged(), self.bias)
        if gain is not None and not self.weight.requires_grad:
            y = FrozenProduct.apply(x, *self._once("frozen", self._for_learning), gain, self.bias)
        else:
            y = functional.linear(x, self.base(), self.bias)
        if self.up is None or self.down is None:
            return y
        low = functional.linear(x, self.down)
        return y.addmm_(low, self.up.T) if x.dim() == 2 else y + functional.linear(low, self.up)

    def add_adapter(self, rank: int) -> None:
        outputs, inputs = self.weight.shape
        self.put("down", torch.randn(rank, inputs, device=self.weight.device) / math.sqrt(inputs))
        self.put("up", torch.zeros(outputs, rank, device=self.weight.device))

    @torch.no_grad()
    def balance(self, mean: Tensor, deviation: Tensor) -> None:
        """Sets the centre and gain from the statistics of each input column. The function stays the same."""
        gain = (
            self._sum().std(dim=0).clamp_min(1e-5) / deviation.clamp_min(deviation.median() + 1e-6)
        ).sqrt()
        self.put("gain", gain / gain.median())
        self.recentre(mean)

    @torch.no_grad()
    def recentre(self, centre: Tensor) -> None:
        moved = self._sum() @ (centre if self.centre is None else centre - self.centre)
        self.put("bias", moved if self.bias is None else self.bias + moved)
        self.put("centre", centre)

    def merge(self, *, compact: bool) -> None:
        """Folds the adapter into the weights, and with `compact` stores them in a byte each."""
        weight = self._sum().detach()
        levels, step = self._levels(weight) if compact else (weight, None)
        for name, tensor in {"weight": levels, "step": step, "down": None, "up": None}.items():
            self.put(name, tensor)


class Table(Loaded):
    """An embedding table. With a `step`, each byte of `weight` holds two 4-bit levels."""

    members = ("weight", "step", "mean")
    weight: Tensor
    step: Tensor | None
    mean: Tensor | None

    def forward(self, ids: Tensor) -> Tensor:
        rows = functional.embedding(ids, self.weight)
        if self.step is None or self.mean is None:
            return rows
        levels = torch.cat([rows >> 4, rows & 15], dim=-1) - 7.5
        return torch.addcmul(self.mean, levels, self.step[ids].unsqueeze(-1))

    def compact(self) -> None:
        mean = self.weight.mean(dim=0)
        centred = self.weight - mean
        step = centred.std(dim=1).clamp_min(1e-8) * 0.335  # The best 16-level step for a normal distribution.
        high, low = (centred / step[:, None] + 7.5).round().clamp(0, 15).to(torch.uint8).chunk(2, dim=1)
        for name, tensor in {"weight": high << 4 | low, "step": step, "mean": mean}.items():
            self.put(name, tensor)
