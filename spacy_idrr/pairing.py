"""Which pairs of a Doc get a relation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from spacy.tokens import Doc
from spacy.util import registry

from .paragraphs import find_paragraphs
from .sentences import find_sentences

Range = tuple[int, int]
Pairing = Callable[[Doc], list[tuple[Range, Range]]]
"""Gives the character ranges of Arg1 and Arg2 for each pair."""

_WORDED = re.compile(r"[^\W_]")


@registry.misc("spacy-idrr.adjacent_sentences.v1")
def make_adjacent_sentences() -> Pairing:
    return adjacent_sentences


def adjacent_sentences(doc: Doc) -> list[tuple[Range, Range]]:
    """Each sentence with the next one in its paragraph."""
    return [pair for sentences in sentences_by_paragraph(doc) for pair in pairwise(sentences)]


def sentences_by_paragraph(doc: Doc) -> Iterator[list[Range]]:
    """Uses the Doc's own sentence boundaries if it has them."""
    text = doc.text
    given = [sentence.start_char for sentence in doc.sents] if doc.has_annotation("SENT_START") else None
    for start, end in find_paragraphs(text):
        if given is None:
            sentences = find_sentences(text, start, end, doc.lang_)
        else:
            inside = given[bisect_right(given, start) : bisect_left(given, end)]
            sentences = [_trim(text, *sentence) for sentence in pairwise([start, *inside, end])]
        yield [sentence for sentence in sentences if _WORDED.search(text, *sentence)]


def _trim(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
