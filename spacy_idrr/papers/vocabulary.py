"""Word tables that live inside a network, and the base of the networks that have them."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from ..models.network import Network, Pair
from ..outcomes import Outcomes
from .vectors import Vectors


def count_words(pairs: Sequence[Pair]) -> dict[str, int]:
    """Lower-cased, commonest first. Ties go by spelling: in text order, rare words would form sentences."""
    counts = Counter(word.lower() for pair in pairs for argument in pair for word in argument.words)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


class WordTable(nn.Module):
    """A fixed vector for each word, plus a learned change for the first `tuned`. Row 0 is any other word."""

    fixed: Tensor

    def __init__(self, words: Sequence[str], width: int, tuned: int = 0, rate: float = 1.0) -> None:
        super().__init__()
        self.shape = {"words": list(words), "width": width, "tuned": tuned, "rate": rate}
        self.width, self.rate = width, rate
        self.rows = {word: row for row, word in enumerate(words, 1)}
        self.register_buffer("fixed", torch.zeros(len(words) + 1, width, dtype=torch.float16))
        self.change = nn.Parameter(torch.zeros(tuned + 1, width)) if tuned and rate else None

    @classmethod
    def of(cls, vectors: Vectors, words: Sequence[str], *, noise: float = 0.0, **shape: Any) -> Self:
        """A word that `vectors` lacks gets normal noise of this size."""
        table = cls(words, vectors.width, **shape)
        rows = np.array([-1, *(vectors.rows.get(word, -1) for word in words)])
        table.fixed.copy_(torch.from_numpy(vectors.matrix[rows]))
        missing = np.flatnonzero(rows < 0)
        table.fixed[missing] = (noise * torch.randn(len(missing), table.width)).half()
        return table

    @classmethod
    def covering(
        cls, vectors: Vectors, counts: dict[str, int], others: int, tuned: Sequence[str] = (), **shape: Any
    ) -> Self:
        """The `tuned` words, then the training words and the `others` commonest words that have a vector."""
        known = (word for word in counts if word in vectors.rows)
        words = dict.fromkeys([*tuned, *known, *islice(vectors.rows, others)])
        return cls.of(vectors, list(words), tuned=len(tuned), **shape)

    def forward(self, words: Sequence[Any]) -> Tensor:
        """(words, width)"""
        rows = indices([self.rows.get(word, 0) for word in words], self.fixed.device)
        vectors = self.fixed.index_select(0, rows).float()
        if self.change is None:
            return vectors
        (tuned,) = torch.where(rows < len(self.change))
        return vectors.index_add(0, tuned, self.change.index_select(0, rows[tuned]), alpha=self.rate)


def indices(values: Sequence[int], device: torch.device) -> Tensor:
    return torch.from_numpy(np.array(values, dtype=np.int64)).to(device)


class WordNetwork(Network):
    """A network that its tables and settings describe in full."""

    def __init__(self, outcomes: Outcomes, tables: dict[str, WordTable], settings: dict[str, Any]) -> None:
        super().__init__()
        self.outcomes = outcomes
        self.settings = settings
        self.tables = nn.ModuleDict(tables)

    def describe(self) -> dict[str, Any]:
        return {"settings": self.settings, "tables": {name: t.shape for name, t in self.tables.items()}}

    @classmethod
    def restore(cls, description: dict[str, Any], outcomes: Outcomes, tensors: dict[str, Tensor]) -> Self:
        tables = {name: WordTable(**shape) for name, shape in description["tables"].items()}
        network = cls(outcomes, tables, description["settings"])
        network.load_state_dict(tensors)
        return network
