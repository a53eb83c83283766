"""Zhang et al.'s attention over the token vectors of an earlier component, such as a shared transformer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, Self, cast

import torch
from spacy.tokens import Doc
from thinc.api import Model, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..arguments import Batch, DocArgument
from ..models.glue import AS_READ, RelationModel, shim_of, to_floats
from ..models.network import Item, Pair
from ..outcomes import Outcomes
from .pooled import PooledAttention
from .vectors import load_vectors
from .vocabulary import WordTable, count_words, indices

Tok2Vec = Model[list[Doc], list[Floats2d]]


@dataclass(eq=False)
class Context:
    vectors: Tensor
    """(tokens of all the batch's Docs, width)"""


class WordInContext(NamedTuple):
    word: str
    row: int
    context: Context


class ArgumentInContext(DocArgument):
    def __init__(self, argument: DocArgument, context: Context, first_row: int) -> None:
        super().__init__(argument.doc, argument.offsets)
        places = zip(self.words, self.token_indices, strict=True)
        self.in_context = tuple(WordInContext(word.lower(), first_row + i, context) for word, i in places)
        self.in_context = self.in_context or (WordInContext("", first_row, context),)


class ContextualAttention(PooledAttention):
    """Reads `ArgumentInContext`s, and has no embeddings of its own."""

    @classmethod
    def create(  # type: ignore[override]
        cls,
        pairs: Sequence[Pair],
        outcomes: Outcomes,
        *,
        memory: str | None,
        other_words: int,
        **settings: Any,
    ) -> Self:
        tables = {}
        if memory:
            tables["memory"] = WordTable.covering(load_vectors(memory), count_words(pairs), other_words)
        # The classifier shares the transformer's small learning rate, so its inputs must be of unit size.
        return cls(outcomes, tables, {**settings, "gain": (6 * settings["width"]) ** 0.5})

    def encode(self, pairs: Sequence[Pair]) -> list[Item]:
        limit = self.settings["max_words"]
        placed = cast(Sequence[tuple[ArgumentInContext, ArgumentInContext]], pairs)
        return [(arg1.in_context[:limit], arg2.in_context[:limit]) for arg1, arg2 in placed]

    def look_up(self, words: Sequence[WordInContext]) -> tuple[Tensor, Sequence[str]]:
        rows = indices([word.row for word in words], self.device)
        return words[0].context.vectors.index_select(0, rows), [word.word for word in words]


def listening(tok2vec: Tok2Vec, inner: RelationModel) -> RelationModel:
    """Gives `inner` the vectors of `tok2vec`, and passes its gradients back."""
    return Model("idrr_listening", _forward, init=_init, layers=[tok2vec, inner], attrs={AS_READ: _as_read})


def _init(model: RelationModel, X: Batch, Y: Outcomes) -> None:
    tok2vec, shim = model.layers[0], shim_of(model)
    tok2vec.initialize(X=list(X.docs[:10]))
    width = tok2vec.predict([X.pairs[0][0].doc])[0].shape[1]
    shim.network = shim.create(X.pairs, Y, width=width)  # type: ignore[call-arg]


def _in_context(model: RelationModel, batch: Batch, arrays: Sequence[Floats2d]) -> tuple[Batch, Context]:
    device = shim_of(model).network.device
    context = Context(torch.cat([xp2torch(array, device=device) for array in arrays if len(array)]).float())
    starts = dict(zip(batch.docs, accumulate(map(len, arrays), initial=0), strict=False))
    pairs = [
        (
            ArgumentInContext(arg1, context, starts[arg1.doc]),
            ArgumentInContext(arg2, context, starts[arg2.doc]),
        )
        for arg1, arg2 in batch.pairs
    ]
    return Batch(batch.docs, pairs), context


def _as_read(model: RelationModel, batch: Batch) -> Batch:
    return _in_context(model, batch, model.layers[0].predict(list(batch.docs)))[0]


def _forward(model: RelationModel, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    tok2vec, inner = model.layers
    arrays, backprop_tok2vec = tok2vec(list(batch.docs), is_train)
    if not batch.pairs:
        zeros = [model.ops.alloc2f(*array.shape) for array in arrays]
        return model.ops.alloc2f(0, 0), lambda _: backprop_tok2vec(zeros)
    placed, context = _in_context(model, batch, arrays)
    context.vectors.requires_grad_(is_train)
    logits, backprop_inner = inner(placed, is_train)

    def backprop(gradient: Floats2d) -> Batch:
        backprop_inner(gradient)
        parts = cast(Tensor, context.vectors.grad).split([len(array) for array in arrays])
        backprop_tok2vec([to_floats(part) for part in parts])
        return batch

    return logits, backprop
