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

_OPENING = re.compile(r"""\s["'“‘(\[]""")
_WORDED = re.compile(r"[^\W_]")


@registry.misc("spacy-idrr.adjacent_sentences.v1")
def make_adjacent_sentences() -> Pairing:
    return adjacent_sentences


def adjacent_sentences(doc: Doc) -> list[tuple[Range, Range]]:
    """Each sentence with the next one in its paragraph."""
    return [pair for sentences in sentences_by_paragraph(doc) for pair in pairwise(sentences)]


def sentences_by_paragraph(doc: Doc) -> Iterator[list[Range]]:
    """Uses the Doc's own sentence boundaries, and finds the others if it has not been split throughout."""
    text = doc.text
    given = (
        [_opening(text, span.start_char) for span in doc.sents] if doc.has_annotation("SENT_START") else []
    )
    is_split = doc.has_annotation("SENT_START", require_complete=True)
    for start, end in find_paragraphs(text):
        starts = {start, *given[bisect_right(given, start) : bisect_left(given, end)]}
        if not is_split:
            starts.update(first for first, _ in find_sentences(text, start, end, doc.lang_))
        sentences = (_trim(text, *sentence) for sentence in pairwise([*sorted(starts), end]))
        yield [sentence for sentence in sentences if _WORDED.search(text, *sentence)]


def _opening(text: str, start: int) -> int:
    """spaCy's sentencizer leaves an opening quote with the sentence before."""
    return start - 1 if _OPENING.fullmatch(text, max(start - 2, 0), start) else start


def _trim(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    body = part.rstrip()
    while body.endswith(">") and body.rstrip(">")[-1:].isspace():  # The next line's quotation marker.
        body = body.rstrip(">").rstrip()
    return end - len(part.lstrip()), start + len(body)
