"""What every architecture provides, so that the component, loss, batching and storage exist once."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import torch
from torch import Tensor, nn

from ..outcomes import Mask, Outcomes


class Argument(Protocol):
    @property
    def text(self) -> str:
        """Normalised text."""

    @property
    def words(self) -> Sequence[str]:
        """The same text as tokens, without white space."""


Pair = tuple[Argument, Argument]
Item = tuple[tuple[Hashable, ...], tuple[Hashable, ...]]
"""A pair as a network's input: the ids of each argument."""


class WordWeights(NamedTuple):
    """A weight for each of `Argument.words`."""

    arg1: list[float]
    arg2: list[float]
    alignment: list[list[float]] | None = None
    """(Arg1 words, Arg2 words), where the network aligns them."""


class Network(nn.Module, ABC):
    """Scores argument pairs: one logit for each of `outcomes`."""

    batch_tokens: ClassVar[int] = 8192
    """The most tokens to score at a time on a CPU."""
    outcomes: Outcomes

    @classmethod
    @abstractmethod
    def create(cls, pairs: Sequence[Pair], outcomes: Outcomes, **settings: Any) -> Self:
        """A network with fresh weights, for these training pairs."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """JSON data from which `restore` can rebuild the network without any other file."""

    @classmethod
    @abstractmethod
    def restore(cls, description: dict[str, Any], outcomes: Outcomes, tensors: dict[str, Tensor]) -> Self:
        """The inverse of `describe` and `state_dict`."""

    @abstractmethod
    def encode(self, pairs: Sequence[Pair]) -> list[Item]: ...

    @abstractmethod
    def forward(self, items: Sequence[Item]) -> Tensor:
        """(pairs, outcomes)"""

    @abstractmethod
    def explain(self, pair: Pair, chosen: Mask) -> WordWeights:
        """`chosen` marks the outcomes of the label to be explained."""

    def begin_training(self) -> None:
        """Called before each update, for a network that was stored without anything to train."""

    def penalty(self) -> Tensor | None:
        """A term to add to the mean loss of a batch."""
        return None

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def score(self, pairs: Sequence[Pair]) -> Tensor:
        """Logits for any number of pairs, in bounded memory. A repeated pair is computed once."""
        if self.training:
            self.eval()
        items = self.encode(pairs)
        distinct = sorted(dict.fromkeys(items), key=size)
        on_gpu = self.device.type == "cuda"
        budget = 32768 if on_gpu else self.batch_tokens
        with torch.no_grad(), torch.autocast("cuda", torch.float16, enabled=on_gpu):
            logits = torch.cat([self(batch).float() for batch in batches(distinct, budget)])
        row = {item: i for i, item in enumerate(distinct)}
        return logits[[row[item] for item in items]]


def size(item: Item) -> int:
    return len(item[0]) + len(item[1])


def batches(items: Sequence[Item], budget: int) -> Iterator[Sequence[Item]]:
    """Consecutive items, as many at a time as fit in a budget of tokens."""
    start = used = 0
    for end, item in enumerate(items):
        if end > start and used + size(item) > budget:
            yield items[start:end]
            start, used = end, 0
        used += size(item)
    yield items[start:]
