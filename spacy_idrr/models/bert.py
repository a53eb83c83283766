"""BERT and RoBERTa encoders that compute one position's vector for each sequence, and waste nothing.

Sequences lie end to end, without padding. Attention runs on each group of equally long ones, so a sequence's
result does not depend on the others in its batch, even through integer rounding.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layers import Dense, Table

MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert")


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int]
    read: int
    """The position whose vector stands for the pair."""


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, epsilon: float) -> None:
        super().__init__()
        self.heads = heads
        self.qkv, self.mix, self.expand, self.contract = Dense(), Dense(), Dense(), Dense()
        self.mix_norm, self.norm = nn.LayerNorm(width, epsilon), nn.LayerNorm(width, epsilon)

    def forward(self, x: Tensor, groups: Sequence[tuple[int, int]]) -> Tensor:
        """x: (tokens, width); groups: the number and the length of the sequences in each."""
        attended = []
        for (count, length), part in zip(groups, _split(self.qkv(x), groups), strict=True):
            query, key, value = part.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4).unbind()
            heads = functional.scaled_dot_product_attention(query, key, value)
            attended.append(heads.transpose(1, 2).reshape(count * length, -1))
        return self._finish(x, torch.cat(attended))

    def at(self, rows: Tensor, x: Tensor, groups: Sequence[tuple[int, int]]) -> Tensor:
        """`forward(x)[rows]` for one row in each sequence.

        No token needs a key or a value: the query goes back through the key weights, and the value weights
        are applied after the weighted sum.
        """
        width = x.shape[1]
        weights = self.qkv.merged().view(3, self.heads, -1, width)
        assert self.qkv.bias is not None
        biases = self.qkv.bias.view(3, self.heads, 1, -1)
        read = x[rows]
        query = functional.linear(read, weights[0].flatten(0, 1)).view(len(read), self.heads, -1)
        probes = ((query.transpose(0, 1) + biases[0]) @ weights[1]).transpose(0, 1) * weights.shape[2] ** -0.5
        sums = []
        for probe, part in zip(probes.split([count for count, _ in groups]), _split(x, groups), strict=True):
            tokens = part.view(len(probe), -1, width)
            sums.append((probe @ tokens.transpose(1, 2)).softmax(dim=-1) @ tokens)
        attended = torch.cat(sums).transpose(0, 1) @ weights[2].transpose(1, 2) + biases[2]
        return self._finish(read, attended.transpose(0, 1).flatten(1))

    def _finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = self.mix_norm(self.mix(attended).add_(x))
        return self.norm(self.contract(functional.gelu(self.expand(x))).add_(x))


def _split(x: Tensor, groups: Sequence[tuple[int, int]]) -> Sequence[Tensor]:
    return x.split([count * length for count, length in groups])


class Bert(nn.Module):
    def __init__(self, shape: dict[str, Any]) -> None:
        super().__init__()
        self.shape = shape
        width, epsilon = shape["width"], shape["epsilon"]
        self.words, self.positions, self.segments = Table(), Table(), Table()
        self.norm = nn.LayerNorm(width, epsilon)
        self.layers = nn.ModuleList(Layer(width, shape["heads"], epsilon) for _ in range(shape["layers"]))
        self.transform = None
        if shape["masked"]:
            self.transform = nn.Sequential(Dense(), nn.GELU(), nn.LayerNorm(width, epsilon))

    @classmethod
    def from_transformers(cls, model: Any, *, masked: bool) -> "Bert":
        """Takes over the weights of a Hugging Face model, with its masked-LM transform if `masked`."""
        config = model.config
        shape = {
            "width": config.hidden_size,
            "heads": config.num_attention_heads,
            "layers": config.num_hidden_layers,
            "epsilon": config.layer_norm_eps,
            "masked": masked,
        }
        tensors = {}
        for name, tensor in model.state_dict().items():
            for pattern, ours in _NAMES.items():
                if match := re.fullmatch(rf"(?:\w+\.)?{pattern}\.(weight|bias)", name):
                    tensors[f"{match.expand(ours)}.{match.groups()[-1]}"] = tensor
        for layer in range(config.num_hidden_layers):
            for kind in ("weight", "bias"):
                parts = [tensors.pop(f"layers.{layer}.{part}.{kind}") for part in ("query", "key", "value")]
                tensors[f"layers.{layer}.qkv.{kind}"] = torch.cat(parts)
        if config.model_type != "bert":  # RoBERTa counts positions from after its padding id.
            tensors["positions.weight"] = tensors["positions.weight"][config.pad_token_id + 1 :].clone()
        encoder = cls(shape)
        encoder.load_state_dict(tensors)
        return encoder

    def embed(self, ids: Tensor) -> Tensor:
        return self.words(ids)

    def bulk(self) -> list[Dense]:
        """The layers that every token passes through, which are worth computing in integers."""
        return [module for module in self.layers[:-1].modules() if isinstance(module, Dense)]

    def forward(self, sequences: Sequence[Tokens], words: Tensor) -> Tensor:
        """words: (tokens, width), the embedded sequences end to end. Returns (sequences, width)."""
        lengths = [len(sequence.ids) for sequence in sequences]
        groups = [(len(list(run)), length) for length, run in groupby(lengths)]
        positions, segments, rows = [], [], []  # type: list[int], list[int], list[int]
        for sequence in sequences:
            rows.append(len(positions) + sequence.read)
            positions += range(len(sequence.ids))
            segments += sequence.segments
        places = torch.tensor([positions, segments], device=words.device)
        x = self.norm(words + self.positions(places[0]) + self.segments(places[1]))
        *lower, last = self.layers
        for layer in lower:
            x = layer(x, groups)
        assert isinstance(last, Layer)
        x = last.at(torch.tensor(rows, device=x.device), x, groups)
        return x if self.transform is None else self.transform(x)


_LAYER = r"encoder\.layer\.(\d+)\."
_NAMES = {
    r"embeddings\.word_embeddings": "words",
    r"embeddings\.position_embeddings": "positions",
    r"embeddings\.token_type_embeddings": "segments",
    r"embeddings\.LayerNorm": "norm",
    _LAYER + r"attention\.self\.(query|key|value)": r"layers.\1.\2",
    _LAYER + r"attention\.output\.dense": r"layers.\1.mix",
    _LAYER + r"attention\.output\.LayerNorm": r"layers.\1.mix_norm",
    _LAYER + r"intermediate\.dense": r"layers.\1.expand",
    _LAYER + r"output\.dense": r"layers.\1.contract",
    _LAYER + r"output\.LayerNorm": r"layers.\1.norm",
    r"(?:lm_head|predictions\.transform)\.dense": "transform.0",
    r"(?:lm_head\.layer_norm|predictions\.transform\.LayerNorm)": "transform.2",
}
