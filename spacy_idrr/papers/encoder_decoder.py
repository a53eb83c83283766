"""The encoder-decoder with attention of Cianflone and Kosseim (2018). Equation numbers are theirs."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from ..models.network import Argument, Item, Pair, WordWeights
from ..outcomes import Mask, Outcomes
from .segments import Segments
from .vocabulary import WordNetwork, WordTable, count_words, indices
from .word2vec import vectors_for

_EMBEDDING_WIDTH = 300
_START = ""
"""No word, so it reads row 0 of the table. It opens Arg2, and stands for an Arg1 with no known word."""

State = list[Tensor]
"""The hidden state, and an LSTM's cell state."""


class Decoder(nn.Module):
    """A cell that reads a word and the last context, then attends to the encoder's states (eq. 4)."""

    def __init__(self, cell: str, word_width: int, width: int, attention_width: int) -> None:
        super().__init__()
        gates = (4 if cell == "lstm" else 3) * width
        self.from_word = nn.Linear(word_width, gates)
        self.from_context = nn.Linear(width, gates, bias=False)
        self.from_state = nn.Linear(width, gates)
        self.key = nn.Linear(width, attention_width)
        self.query = nn.Linear(width, attention_width, bias=False)
        self.direction = nn.Parameter(torch.randn(attention_width))
        self.length = nn.Parameter(torch.ones(1))
        if cell == "lstm":
            nn.init.ones_(self.from_state.bias[width : 2 * width])  # The forget gate starts open.

    def forward(
        self, words: PackedSequence, state: State, encoded: Tensor, arg1: Segments
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The hidden states and attention weights of each step, for the pairs whose Arg2 lasts that long."""
        keys = self.key(encoded)
        match = self.length * functional.normalize(self.direction, dim=0)
        context = torch.zeros_like(state[0])
        hidden, alignments = [], []
        for word in self.from_word(words.data).split(words.batch_sizes.tolist()):
            if (going := len(word)) < len(context):
                arg1 = arg1.first(going)
                keys, encoded = keys[: len(arg1.owner)], encoded[: len(arg1.owner)]
                context, state = context[:going], [part[:going] for part in state]
            state = self._step(word + self.from_context(context), state)
            scores = torch.tanh(keys + arg1.spread(self.query(state[0]))) @ match
            context, weights = arg1.attend(scores, encoded)
            hidden.append(state[0])
            alignments.append(weights)
        return hidden, alignments

    def _step(self, given: Tensor, state: State) -> State:
        kept = self.from_state(state[0])
        if len(state) == 2:
            admit, keep, new, emit = (given + kept).chunk(4, dim=1)
            cell = keep.sigmoid() * state[1] + admit.sigmoid() * new.tanh()
            return [emit.sigmoid() * cell.tanh(), cell]
        (reset, keep, new), (kept_reset, kept_keep, kept_new) = given.chunk(3, dim=1), kept.chunk(3, dim=1)
        new = torch.tanh(new + (reset + kept_reset).sigmoid() * kept_new)
        return [new.lerp(state[0], (keep + kept_keep).sigmoid())]


class EncoderDecoder(WordNetwork):
    """`classifier` is "last" for CA (eq. 6) or "sequence" for CSA (eq. 7-9)."""

    batch_tokens = 4096

    def __init__(self, outcomes: Outcomes, tables: dict[str, WordTable], settings: dict[str, Any]) -> None:
        super().__init__(outcomes, tables, settings)
        self.known = tables["embeddings"].rows
        word_width, units, both_ways = (
            tables["embeddings"].width,
            settings["units"],
            settings["bidirectional"],
        )
        width = units * (2 if both_ways else 1)
        recurrent = nn.LSTM if settings["cell"] == "lstm" else nn.GRU
        self.encoder = recurrent(word_width, units, bidirectional=both_ways)
        self.decoder = Decoder(settings["cell"], word_width, width, units)
        self.dropout = nn.Dropout(settings["dropout"])
        by_step = settings["classifier"] == "sequence"
        self.dense = nn.Linear(settings["max_words"], settings["dense_units"]) if by_step else None
        self.output = nn.Linear(settings["dense_units"] if by_step else width, len(outcomes))

    @classmethod
    def create(  # type: ignore[override]
        cls,
        pairs: Sequence[Pair],
        outcomes: Outcomes,
        *,
        vectors: str | None,
        vocabulary: int,
        **settings: Any,
    ) -> Self:
        source = vectors_for(pairs, vectors, _EMBEDDING_WIDTH, "embeddings")
        words = list(count_words(pairs))[:vocabulary]
        table = WordTable.of(source, words, noise=float(source.matrix[:vocabulary].std()))
        return cls(outcomes, {"embeddings": table}, settings)

    def _kept(self, pair: Pair) -> tuple[dict[int, str], dict[int, str]]:
        """The words that the network reads, by their place in the argument."""

        def known(argument: Argument, limit: int) -> dict[int, str]:
            words = enumerate(map(str.lower, argument.words))
            return dict(islice(((place, word) for place, word in words if word in self.known), limit))

        return known(pair[0], self.settings["max_words"]), known(pair[1], self.settings["max_words"] - 1)

    def encode(self, pairs: Sequence[Pair]) -> list[Item]:
        kept = map(self._kept, pairs)
        return [(tuple(arg1.values()) or (_START,), (_START, *arg2.values())) for arg1, arg2 in kept]

    def forward(self, items: Sequence[Item]) -> Tensor:
        order = np.argsort([-len(arg2) for _, arg2 in items], kind="stable")
        ordered = [items[i] for i in order]
        with torch.autocast("cuda", enabled=False):  # The sums by sequence need one precision throughout.
            hidden, _ = self._read(ordered)
            if self.dense is None:
                starts = np.cumsum([0, *map(len, hidden)])
                last = [starts[len(arg2) - 1] + pair for pair, (_, arg2) in enumerate(ordered)]
                features = torch.cat(hidden).index_select(0, indices(last, self.device))
            else:
                peaks = torch.cat(hidden).amax(dim=1).split(list(map(len, hidden)))
                by_pair = nn.utils.rnn.pad_sequence(list(peaks))
                features = self.dense(
                    functional.pad(by_pair, (0, self.dense.in_features - len(hidden)))
                ).relu()
            return self.output(self.dropout(features))[indices(order.argsort().tolist(), self.device)]

    def _read(self, items: Sequence[Item]) -> tuple[list[Tensor], list[Tensor]]:
        """`items` must have the longest Arg2 first."""
        arg1s, arg2s = zip(*items, strict=True)
        packed, places = self._embed(arg1s, ordered=False)
        states, final = self.encoder(packed)
        start = [
            part.transpose(0, 1).flatten(1) for part in (final if isinstance(final, tuple) else (final,))
        ]
        encoded = states.data.index_select(0, places.argsort())
        words, _ = self._embed(arg2s, ordered=True)
        return self.decoder(words, start, encoded, Segments.of(list(map(len, arg1s)), self.device))

    def _embed(self, arguments: Sequence[Sequence[Any]], *, ordered: bool) -> tuple[PackedSequence, Tensor]:
        """The words' vectors step by step, and the place of each when the arguments are laid end to end."""
        words = [word for argument in arguments for word in argument]
        places = torch.arange(len(words), device=self.device).split(list(map(len, arguments)))
        packed = pack_sequence(list(places), enforce_sorted=ordered)
        vectors = self.dropout(self.tables["embeddings"](words)[packed.data])
        return packed._replace(data=vectors), packed.data

    @torch.no_grad()
    def explain(self, pair: Pair, chosen: Mask) -> WordWeights:
        """Arg1's words by the attention that they get, and Arg2's by how sharply they attend."""
        arg1, arg2 = self._kept(pair)
        height, width = (len(argument.words) for argument in pair)
        read = np.zeros((len(arg1), width))
        if arg1 and arg2:
            _, steps = self._read(self.encode([pair]))
            read[:, list(arg2)] = torch.stack(steps[1:], dim=1).cpu().numpy()
        received = np.zeros(height)
        received[list(arg1)] = read.sum(axis=1)
        first, second = (
            (w / (2 * w.sum() or 1.0)).tolist() for w in (received, read.max(axis=0, initial=0.0))
        )
        # Unread words share one row, so that two very long arguments do not take their product in memory.
        rows, unread = dict(zip(arg1, read.tolist(), strict=True)), [0.0] * width
        return WordWeights(first, second, [rows.get(place, unread) for place in range(height)])
