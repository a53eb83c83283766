"""Parts of a Doc as the arguments that networks read."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from .errors import InputError
from .models.network import WordWeights
from .relation import Annotation, Offsets, covering_span, text_at
from .text import normalize


class DocArgument:
    def __init__(self, doc: Doc, offsets: Offsets) -> None:
        self.doc = doc
        self.offsets = offsets

    @cached_property
    def text(self) -> str:
        return normalize(text_at(self.doc, self.offsets))

    @cached_property
    def _words(self) -> list[tuple[str, int]]:
        # A merged token gives several words, so that merging entities first changes no result.
        tokens = (token for part in self.offsets for token in covering_span(self.doc, (part,)))
        return [(word, token.i) for token in tokens for word in normalize(token.text).split()]

    @cached_property
    def words(self) -> list[str]:
        return [word for word, _ in self._words]

    @property
    def token_indices(self) -> list[int]:
        """The index in the Doc of each word's token."""
        return [i for _, i in self._words]

    def by_token(self, weights: Sequence[float]) -> list[tuple[Token, float]]:
        """Spreads a weight for each word over the tokens of the covering Span."""
        span = covering_span(self.doc, self.offsets)
        sums = [0.0] * len(span)
        for i, weight in zip(self.token_indices, weights, strict=True):
            sums[i - span.start] += weight
        return list(zip(span, sums, strict=True))


DocPair = tuple[DocArgument, DocArgument]


class Batch(NamedTuple):
    """The input of the thinc model. A model that listens to an earlier component needs its very Docs."""

    docs: Sequence[Doc]
    pairs: Sequence[DocPair]


def pair_of(relation: Annotation, doc: Doc) -> DocPair:
    """The relation's arguments in `doc`. A corpus keeps an explicit connective apart; here it joins Arg2."""
    ranges = sorted((*relation.arg2_spans, *relation.connective_spans))
    joined = [ranges[0]]
    for start, end in ranges[1:]:
        if start <= joined[-1][1] + 2 and relation.connective_spans:  # At most a comma and a space apart.
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    arg2 = tuple(joined) if relation.type == "Explicit" else relation.arg2_spans
    return DocArgument(doc, relation.arg1_spans), DocArgument(doc, arg2)


def place_pair(pair: Sequence[str | Span], index: int, make_doc: Callable[[str], Doc]) -> DocPair:
    """Two Spans of one Doc stay where they are. Anything else is put in a new Doc."""
    if (
        not isinstance(pair, tuple | list)
        or len(pair) != 2
        or not all(isinstance(a, str | Span) for a in pair)
    ):
        raise InputError(
            f"Pair {index} should be two strings or Spans, as in [(arg1, arg2)], not {pair!r:.60}."
        )
    first, second = texts = [argument if isinstance(argument, str) else argument.text for argument in pair]
    if not all(map(normalize, texts)):
        raise InputError(f"Pair {index} has an empty argument.")
    one, two = pair
    if isinstance(one, Span) and isinstance(two, Span) and one.doc is two.doc:
        doc, ranges = one.doc, [(one.start_char, one.end_char), (two.start_char, two.end_char)]
    else:
        first, second = first.strip(), second.strip()
        doc = make_doc(f"{first} {second}")
        ranges = [(0, len(first)), (len(first) + 1, len(first) + 1 + len(second))]
    return DocArgument(doc, (ranges[0],)), DocArgument(doc, (ranges[1],))


class Explanation(NamedTuple):
    """Each token of the two arguments with its weight."""

    arg1: list[tuple[Token, float]]
    arg2: list[tuple[Token, float]]
    alignment: list[list[float]] | None
    """(Arg1 tokens, Arg2 tokens), for the architectures that align them."""

    @classmethod
    def of(cls, pair: DocPair, weights: WordWeights) -> "Explanation":
        arg1, arg2 = pair
        alignment = None
        if weights.alignment is not None:
            columns = zip(*([w for _, w in arg2.by_token(row)] for row in weights.alignment), strict=True)
            rows = zip(*([w for _, w in arg1.by_token(column)] for column in columns), strict=True)
            alignment = [list(row) for row in rows]
        return cls(arg1.by_token(weights.arg1), arg2.by_token(weights.arg2), alignment)
