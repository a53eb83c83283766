"""Sequences laid end to end, so that no work is spent on padding and none can reach a result."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .vocabulary import indices


class Segments(NamedTuple):
    lengths: Sequence[int]
    owner: Tensor
    """(words,): the sequence that each word belongs to."""

    @classmethod
    def of(cls, lengths: Sequence[int], device: torch.device) -> "Segments":
        return cls(lengths, torch.repeat_interleave(indices(lengths, device)))

    def first(self, count: int) -> "Segments":
        return Segments(self.lengths[:count], self.owner[: sum(self.lengths[:count])])

    def spread(self, values: Tensor) -> Tensor:
        """(sequences, ...) -> (words, ...)"""
        return values.index_select(0, self.owner)

    def total(self, values: Tensor) -> Tensor:
        """(words, ...) -> (sequences, ...)"""
        return values.new_zeros(len(self.lengths), *values.shape[1:]).index_add_(0, self.owner, values)

    def attend(self, scores: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Each sequence's sum of `values` under the softmax of its `scores`, and the weights of the words."""
        highest = scores.new_full((len(self.lengths),), -torch.inf)
        highest.scatter_reduce_(0, self.owner, scores.detach(), "amax")
        raised = (scores - self.spread(highest)).exp()
        weights = raised / self.spread(self.total(raised))
        return self.total(weights.unsqueeze(1) * values), weights
