"""Wraps a Network as a thinc Model."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Self

import torch
from thinc.api import Model, Optimizer, Shim, torch2xp, xp2torch
from thinc.types import Floats2d
from thinc.util import get_torch_default_device
from torch import Tensor

from ..arguments import Batch
from ..outcomes import Outcomes
from . import storage
from .network import Network, Pair

RelationModel = Model[Batch, Floats2d]
Create = Callable[[Sequence[Pair], Outcomes], Network]
AS_READ = "as_read"
"""A model that changes the arguments before its network reads them keeps that function in this attribute."""


class NetworkShim(Shim):
    """Empty until it is initialised or loaded. Failing both, first use calls `fallback`."""

    def __init__(self, create: Create, detailed: bool) -> None:
        super().__init__(None)
        self.create = create
        self.detailed = detailed
        self.fallback: Callable[[], Network] | None = None

    @property
    def is_empty(self) -> bool:
        return self._model is None

    @property
    def network(self) -> Network:
        _limit_threads_in_workers()
        if self._model is None and self.fallback:
            self.network = self.fallback()
        return self._model

    @network.setter
    def network(self, network: Network) -> None:
        self._model = network.to(get_torch_default_device())

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is None:
            return
        for name, weight in self._model.named_parameters():
            if weight.grad is not None:
                updated, _ = optimizer((self.id, name), torch2xp(weight.data), torch2xp(weight.grad))  # type: ignore[arg-type]
                weight.data = xp2torch(updated, device=weight.device)
                weight.grad = None
        self._model.train()

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        weights = dict(self._model.named_parameters()) if params and self._model else {}
        kept = {name: weight.data for name, weight in weights.items() if (self.id, name) in params}

        def assign(tensors: dict[str, Tensor]) -> None:
            for name, tensor in tensors.items():
                weights[name].data = tensor.to(weights[name].device).view_as(weights[name])
            if tensors:
                self._model.train()

        assign({name: xp2torch(params[self.id, name]) for name in kept})
        try:
            yield
        finally:
            assign(kept)

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._model is not None:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")

    def to_bytes(self) -> bytes:
        return b"" if self.network is None else storage.to_bytes(self.network)

    def from_bytes(self, data: bytes) -> Self:
        if data:
            self.network = storage.from_bytes(data, "The weights file")
        return self


@cache
def _guard_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def _limit_threads_in_workers() -> None:
    """OpenMP's threads hang after a fork, and workers that each take every core slow one another down."""
    _guard_forks()
    if multiprocessing.parent_process() is not None and torch.get_num_threads() > 1:
        torch.set_num_threads(1)


def wrap(name: str, create: Create, *, detailed: bool = False) -> RelationModel:
    """`model.initialize(X=batch, Y=outcomes)` calls `create`.

    A `detailed` network also tells types and connectives apart, rather than classes alone.
    """
    return Model(name, _forward, init=_init, shims=[NetworkShim(create, detailed)])


def shim_of(model: Model) -> NetworkShim:
    return next(shim for node in model.walk() for shim in node.shims if isinstance(shim, NetworkShim))


def as_read(model: RelationModel, batch: Batch) -> Batch:
    return model.attrs[AS_READ](model, batch) if AS_READ in model.attrs else batch


def _init(model: RelationModel, X: Batch, Y: Outcomes) -> None:
    shim = shim_of(model)
    shim.network = shim.create(X.pairs, Y)


def _forward(model: RelationModel, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    network = shim_of(model).network
    if not is_train:
        return to_floats(network.score(batch.pairs)), lambda _: batch
    if not network.training:
        network.train()
    logits = network(network.encode(batch.pairs))

    def backprop(gradient: Floats2d) -> Batch:
        backward(network, logits, gradient)
        return batch

    return to_floats(logits), backprop


def backward(network: Network, logits: Tensor, gradient: Floats2d) -> None:
    """Accumulates the gradients of the loss, and of the network's own penalty."""
    logits.backward(xp2torch(gradient, device=logits.device))
    if (penalty := network.penalty()) is not None:
        penalty.backward()


def to_floats(tensor: Tensor) -> Floats2d:
    return torch2xp(tensor.detach())  # type: ignore[return-value]
