"""SCNN and the five attention models of Zhang et al. (2018). Equation numbers are theirs."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..models.network import Item, Pair, WordWeights
from ..outcomes import Mask, Outcomes
from .segments import Segments
from .vocabulary import WordNetwork, WordTable, count_words, indices
from .word2vec import vectors_for

_EMBEDDING_WIDTH, _MEMORY_WIDTH = 128, 300
_START_DEVIATION = 0.01
_UNKNOWN = "<unknown>"


class InnerAttention(nn.Module):
    """Weighs an argument's words against a query of pooled features (eq. 10)."""

    def __init__(self, width: int, attention_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(2 * width, attention_width, bias=False)
        self.word = nn.Linear(width, attention_width, bias=False)
        self.match = nn.Parameter(torch.empty(attention_width))

    def forward(self, queries: Tensor, table: Tensor, rows: Tensor, words: Segments) -> tuple[Tensor, Tensor]:
        """queries: (arguments, 2 * width); table: (distinct words, width); rows: (words,) into the table."""
        keys = self.word(table).index_select(0, rows)
        scores = torch.tanh(words.spread(self.query(queries)) + keys) @ self.match
        return words.attend(scores, table.index_select(0, rows))


class MemoryAttention(nn.Module):
    """Reads a fixed semantic memory with the pair as the query (eq. 18-20)."""

    def __init__(self, width: int, memory_width: int, attention_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, attention_width, bias=False)
        self.word = nn.Linear(memory_width, attention_width, bias=False)
        self.bias = nn.Parameter(torch.empty(attention_width))
        self.match = nn.Parameter(torch.empty(attention_width, attention_width))

    def forward(self, queries: Tensor, table: Tensor, rows: Tensor, words: Segments) -> tuple[Tensor, Tensor]:
        """queries: (pairs, width); table: (distinct words, memory_width); rows: (words,) into the table."""
        asked = torch.tanh(self.query(queries) + self.bias) @ self.match
        keys = torch.tanh(self.word(table) + self.bias).index_select(0, rows)
        return words.attend((words.spread(asked) * keys).sum(dim=1), table.index_select(0, rows))


class Reading(NamedTuple):
    logits: Tensor
    weights: list[Tensor]
    """For each attention layer, a weight for each word of Arg1 and Arg2, summing to 1 over a pair."""
    rows: Tensor
    """(words,): which distinct word stands at each place."""
    winners: Tensor
    """(arguments, 2 * width): the distinct word that gave each maximum and minimum."""


class PooledAttention(WordNetwork):
    """`inner` is "none", "self" or "cross", and a "memory" table turns on outer attention."""

    def __init__(self, outcomes: Outcomes, tables: dict[str, WordTable], settings: dict[str, Any]) -> None:
        super().__init__(outcomes, tables, settings)
        width, attention_width = settings["width"], settings["attention_width"]
        memory_width = tables["memory"].width if "memory" in tables else 0
        self.inner = InnerAttention(width, attention_width) if settings["inner"] != "none" else None
        self.outer = MemoryAttention(6 * width, memory_width, attention_width) if memory_width else None
        self.dropout = nn.Dropout(settings["dropout"])
        self.output = nn.Linear(6 * width + memory_width, len(outcomes))
        for weight in self._layer_weights():
            nn.init.normal_(weight, std=_START_DEVIATION)

    @classmethod
    def create(  # type: ignore[override]
        cls,
        pairs: Sequence[Pair],
        outcomes: Outcomes,
        *,
        outer: bool,
        embeddings: str | None,
        memory: str | None,
        other_words: int,
        min_count: int,
        embedding_rate: float,
        embedding_length: float,
        **settings: Any,
    ) -> Self:
        counts = count_words(pairs)
        start = vectors_for(pairs, embeddings, _EMBEDDING_WIDTH, "embeddings")
        tuned = [word for word, count in counts.items() if count >= min_count]
        table = WordTable.covering(
            start, counts, other_words, tuned, rate=embedding_rate, noise=_START_DEVIATION
        )
        if embedding_length:
            table.fixed.copy_(embedding_length * functional.normalize(table.fixed.float()))
        tables = {"embeddings": table}
        if outer:
            vectors = vectors_for(pairs, memory or embeddings, _MEMORY_WIDTH, "memory")
            tables["memory"] = WordTable.covering(vectors, counts, other_words)
        return cls(outcomes, tables, {**settings, "width": table.width})

    def encode(self, pairs: Sequence[Pair]) -> list[Item]:
        limit = self.settings["max_words"]
        return [
            (tuple(map(str.lower, arg1.words[:limit])), tuple(map(str.lower, arg2.words[:limit])))
            for arg1, arg2 in pairs
        ]

    def look_up(self, words: Sequence[Any]) -> tuple[Tensor, Sequence[str]]:
        """The embedding of each element of an Item, and its name in the memory."""
        return self.tables["embeddings"](words), words

    def forward(self, items: Sequence[Item]) -> Tensor:
        with torch.autocast("cuda", enabled=False):  # The sums by sequence need one precision throughout.
            return self.read(items).logits

    def read(self, items: Sequence[Item]) -> Reading:
        arguments = [argument or (_UNKNOWN,) for item in items for argument in item]
        distinct: dict[Hashable, int] = {}
        rows = indices(
            [distinct.setdefault(w, len(distinct)) for words in arguments for w in words], self.device
        )
        table, names = self.look_up(list(distinct))
        lengths = list(map(len, arguments))
        words = Segments.of(lengths, self.device)

        both = torch.cat([table, -table], dim=1)
        # Finding the winners first and gathering them has a far quicker backward pass than max-pooling.
        starts = indices([0, *accumulate(lengths[:-1])], self.device)
        winners = torch.embedding_bag(both.detach(), rows, starts, mode=2)[3]
        highest, negated = both.gather(0, winners).chunk(2, dim=1)
        extremes = torch.cat([highest, -negated], dim=1)  # Eq. 9.

        weights = []
        if self.inner is None:
            mean = words.total(table.index_select(0, rows)) / indices(lengths, self.device).unsqueeze(1)
            features = torch.cat([mean, extremes], dim=1)
        else:
            crossed = self.settings["inner"] == "cross"
            queries = extremes.view(len(items), 2, -1).flip(1).flatten(0, 1) if crossed else extremes
            attended, shares = self.inner(queries, table, rows, words)  # Eq. 12-15.
            features = torch.cat([extremes, attended], dim=1)
            weights.append(shares / 2)
        pair = functional.normalize(torch.tanh(features.view(len(items), -1)))  # Eq. 11 and 17.

        parts = [self.settings["gain"] * pair]
        if self.outer is not None:
            of_pairs = Segments(
                [one + two for one, two in zip(lengths[::2], lengths[1::2], strict=True)], words.owner // 2
            )
            recalled, shares = self.outer(pair, self.tables["memory"](names), rows, of_pairs)
            parts.append(recalled)  # Eq. 21.
            weights.append(shares)
        return Reading(self.output(self.dropout(torch.cat(parts, dim=1))), weights, rows, winners)

    def penalty(self) -> Tensor | None:
        """The last term of eq. 24."""
        terms = self._layer_weights()
        for table in self.tables.values():
            if isinstance(table, WordTable) and table.change is not None:
                moved = table.rate * table.change
                terms.append(
                    moved + table.fixed[: len(moved)] if self.settings["shrink_embeddings"] else moved
                )
        return self.settings["l2"] * torch.stack([term.flatten() @ term.flatten() for term in terms]).sum()

    def _layer_weights(self) -> list[Tensor]:
        return [weight for name, weight in self.named_parameters() if not name.startswith("tables.")]

    @torch.no_grad()
    def explain(self, pair: Pair, chosen: Mask) -> WordWeights:
        """The mean of the attention layers' weights. For SCNN, each word's share of the maxima and minima."""
        (item,) = self.encode([pair])
        reading = self.read([item])
        lengths = [max(len(argument), 1) for argument in item]
        if reading.weights:
            shares = list(torch.stack(reading.weights).mean(dim=0).split(lengths))
        else:
            places = zip(reading.rows.split(lengths), reading.winners, strict=True)
            won = [(rows.unsqueeze(1) == winners).float() for rows, winners in places]
            shares = [(wins / wins.sum(dim=0)).mean(dim=1) / 2 for wins in won]
        arg1, arg2 = (
            (weights.tolist() + [0.0] * len(argument.words))[: len(argument.words)]
            for weights, argument in zip(shares, pair, strict=True)
        )
        return WordWeights(arg1, arg2)
