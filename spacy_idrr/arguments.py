"""Parts of a Doc as the arguments that networks read."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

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


def batch_of(pairs: Sequence[DocPair], upstream: Sequence[Any] = ()) -> Batch:
    """Runs the `upstream` components on a copy of each Doc that lacks their output."""
    docs = {doc: doc for doc in (arg1.doc for arg1, _ in pairs)}
    if not upstream:
        return Batch(list(docs), pairs)
    unread = [doc for doc in docs if not _has_transformer_output(doc)]
    copies = [Doc(doc.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc]) for doc in unread]
    for component in upstream:
        copies = list(component.pipe(copies))
    docs.update(zip(unread, copies, strict=True))
    moved = [(DocArgument(docs[a.doc], a.offsets), DocArgument(docs[b.doc], b.offsets)) for a, b in pairs]
    return Batch(list(docs.values()), moved)


def _has_transformer_output(doc: Doc) -> bool:
    """Merging tokens after the transformer leaves its alignment out of date."""
    alignment = getattr(doc._.trf_data, "align", None) if Doc.has_extension("trf_data") else None
    return alignment is not None and len(alignment.lengths) == len(doc)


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
            span1, span2 = (covering_span(argument.doc, argument.offsets) for argument in pair)
            # The tokens of a long Arg1 that the network did not read share one row of zeros.
            alignment = [[0.0] * len(span2)] * len(span1)
            distinct = {id(row): row for row in weights.alignment}
            read = {key for key, row in distinct.items() if any(row)}
            for i, row in zip(arg1.token_indices, weights.alignment, strict=True):
                if id(row) in read:
                    cells = zip(alignment[i - span1.start], arg2.by_token(row), strict=True)
                    alignment[i - span1.start] = [before + weight for before, (_, weight) in cells]
        return cls(arg1.by_token(weights.arg1), arg2.by_token(weights.arg2), alignment)
