"""Narrows an encoder's feed-forward layers, and refits what is left to give the same output."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..models.bert import Bert, Layer
from ..models.cross_encoder import CrossEncoder
from ..models.layers import Dense
from ..models.network import Pair

_UNITS_A_ROUND = 128
_RIDGE = 0.01


@torch.no_grad()
def prune(network: CrossEncoder, pairs: Sequence[Pair], widths: Sequence[int]) -> None:
    """Leaves each layer this many units, chosen on the activations that the pairs produce."""
    assert isinstance(network.encoder, Bert)
    layers = [layer for layer in network.encoder.layers if isinstance(layer, Layer)]
    for module in network.modules():
        if isinstance(module, Dense):
            module.merge(compact=False)
    moments: dict[Dense, Tensor] = {}

    def see(dense: Dense, x: Tensor) -> None:
        x = torch.cat([x if dense.centre is None else x - dense.centre, x.new_ones(len(x), 1)], dim=1)
        moments.setdefault(dense, x.new_zeros(x.shape[1], x.shape[1])).addmm_(x.T, x)

    with network.watching([layer.contract for layer in layers], see):
        network.score(pairs)
    for layer, width in zip(layers, widths, strict=True):
        expand, contract = layer.expand, layer.contract
        assert expand.bias is not None and contract.bias is not None
        kept, weight = select(
            torch.cat([contract.weight, contract.bias[:, None]], dim=1), moments[contract], width
        )
        expand.put("weight", expand.weight[kept])
        expand.put("bias", expand.bias[kept])
        contract.put("weight", weight[:, :-1].contiguous())
        contract.put("bias", weight[:, -1].contiguous())
        for name in ("centre", "gain"):
            if (values := getattr(contract, name)) is not None:
                contract.put(name, values[kept])


def select(weight: Tensor, moments: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """The input columns to keep, and their least-squares weights. The last column is the bias, and stays.

    Each round drops the columns whose loss the others can best make up for.
    """
    moments = moments + torch.eye(len(moments)).to(moments) * moments.diagonal()[:-1].mean() * _RIDGE
    target = weight @ moments
    kept = torch.arange(len(moments), device=weight.device)
    while True:
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(moments[kept][:, kept]))
        weight = target[:, kept] @ inverse
        excess = len(kept) - 1 - width
        if excess <= 0:
            return kept[:-1], weight
        cost = weight.square().sum(dim=0) / inverse.diagonal()
        cost[-1] = torch.inf
        kept = kept[cost.argsort()[min(excess, _UNITS_A_ROUND) :].sort().values]
