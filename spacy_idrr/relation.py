"""A discourse relation, and how a Doc stores its relations."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from .errors import InputError
from .senses import causing_argument, cut

FORMAT_VERSION = 1
_STORE = "idrr_relations"
_OFFSET_FIELDS = ("arg1_spans", "arg2_spans", "connective_spans")

Offsets = tuple[tuple[int, int], ...]
"""Character ranges (end exclusive) in text order. A discontinuous argument has several."""


@dataclass(frozen=True)
class Annotation:
    """A relation as plain data, apart from any Doc. Corpus readers and the component both produce these."""

    type: str
    arg1_spans: Offsets
    arg2_spans: Offsets
    senses: tuple[str, ...] = ()
    connectives: tuple[str, ...] = ()
    """A corpus gives the connective of each sense, or one for all of them."""
    connective_spans: Offsets = ()
    """Where the connective stands, if it is in the text."""
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The probability of every label; empty for a gold relation."""
    id: str | None = None
    """The corpus's own identifier, where its scorer needs one."""

    @property
    def sense(self) -> str | None:
        return self.senses[0] if self.senses else None

    @property
    def label(self) -> str:
        """The top-level class, or the type where there is no sense."""
        return cut(self.senses[0], 1) if self.senses else self.type

    @property
    def score(self) -> float | None:
        return self.scores.get(self.label)

    @property
    def connective(self) -> str | None:
        return self.connectives[0] if self.connectives else None


@dataclass(frozen=True, repr=False)
class Relation(Annotation):
    """A relation between two arguments of a Doc."""

    doc: Doc = field(kw_only=True, compare=False)

    @property
    def arg1(self) -> Span:
        """The first argument. For a discontinuous one, the Span that covers its parts."""
        return covering_span(self.doc, self.arg1_spans)

    @property
    def arg2(self) -> Span:
        return covering_span(self.doc, self.arg2_spans)

    @property
    def cause(self) -> Span | None:
        return {1: self.arg1, 2: self.arg2, None: None}[self._causing_argument]

    @property
    def effect(self) -> Span | None:
        return {1: self.arg2, 2: self.arg1, None: None}[self._causing_argument]

    @property
    def _causing_argument(self) -> int | None:
        return causing_argument(self.sense or "")

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        arg1, arg2 = text_at(self.doc, self.arg1_spans), text_at(self.doc, self.arg2_spans)
        cause, effect = {1: (arg1, arg2), 2: (arg2, arg1), None: (None, None)}[self._causing_argument]
        return {
            "arg1": arg1,
            "arg2": arg2,
            "arg1_start": self.arg1_spans[0][0],
            "arg1_end": self.arg1_spans[-1][1],
            "arg2_start": self.arg2_spans[0][0],
            "arg2_end": self.arg2_spans[-1][1],
            "type": self.type,
            "label": self.label,
            "sense": self.sense,
            "connective": self.connective,
            "score": self.score,
            "scores": dict(self.scores),
            "cause": cause,
            "effect": effect,
            "senses": list(self.senses),
            "arg1_spans": [list(part) for part in self.arg1_spans],
            "arg2_spans": [list(part) for part in self.arg2_spans],
        }

    def __repr__(self) -> str:
        name = " ".join(filter(None, (self.type, self.sense)))
        return f"Relation({name}: {self.arg1.text!r} -> {self.arg2.text!r})"


def covering_span(doc: Doc, offsets: Offsets) -> Span:
    """The tokens that the ranges touch, and any between them."""
    span = doc.char_span(offsets[0][0], offsets[-1][1], alignment_mode="expand")
    if span is None:
        raise InputError(f"Characters {offsets[0][0]}..{offsets[-1][1]} are outside the Doc.")
    return span


def text_at(doc: Doc, offsets: Offsets) -> str:
    """The text of the ranges, joined by spaces. Avoids `doc.text`, which is built anew on every use."""
    parts = []
    for start, end in offsets:
        span = covering_span(doc, ((start, end),))
        parts.append(span.text[max(start - span.start_char, 0) : end - span.start_char])
    return " ".join(parts)


def set_relations(doc: Doc, relations: Iterable[Annotation]) -> None:
    """Replaces the Doc's relations.

    Each is stored as a Span extension on the characters that it covers, with offsets relative to their start.
    spaCy moves such entries along in `Doc.from_docs` and `Span.as_doc`, and retokenising leaves them alone.
    """
    stored: dict[Any, list[dict[str, Any]]] = {}
    text = doc.text
    for relation in relations:
        ranges = [part for name in _OFFSET_FIELDS for part in getattr(relation, name)]
        start, end = min(part[0] for part in ranges), max(part[1] for part in ranges)
        if start < 0 or end > len(text):
            raise InputError(f"A relation covers characters {start}..{end}, and the Doc has {len(text)}.")
        entry = {name: _shift(getattr(relation, name), -start) for name in _OFFSET_FIELDS}
        stored.setdefault(("._.", _STORE, start, end), []).append(
            {
                "version": FORMAT_VERSION,
                "checksum": _checksum(text[start:end]),
                "type": relation.type,
                "senses": relation.senses,
                "connectives": relation.connectives,
                "scores": dict(relation.scores),
                "id": relation.id,
                **entry,
            }
        )
    for key in _keys(doc):
        del doc.user_data[key]
    doc.user_data.update(stored)


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """The Doc's relations, in text order."""
    keys = sorted(_keys(doc))
    text = doc.text if keys else ""
    # Span.as_doc also copies the entries outside the Span, and Doc.from_docs can move those onto other text.
    return tuple(
        _restore(doc, entry, key[2])
        for key in keys
        for entry in map(_readable, doc.user_data[key])
        if key[2] >= 0 and entry["checksum"] == _checksum(text[key[2] : key[3]])
    )


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _readable(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    if entry["version"] > FORMAT_VERSION:
        raise InputError(
            f"This Doc's relations have format version {entry['version']}, and this release of spacy-idrr "
            f"reads up to {FORMAT_VERSION}. Upgrade spacy-idrr."
        )
    return entry


def _restore(doc: Doc, entry: Mapping[str, Any], start: int) -> Relation:
    return Relation(
        type=entry["type"],
        senses=tuple(entry["senses"]),
        connectives=tuple(entry["connectives"]),
        scores=dict(entry["scores"]),
        id=entry["id"],
        doc=doc,
        **{name: _shift(entry[name], start) for name in _OFFSET_FIELDS},
    )


def _keys(doc: Doc) -> list[Any]:
    return [key for key in doc.user_data if isinstance(key, tuple) and key[:2] == ("._.", _STORE)]


def _shift(offsets: Offsets, by: int) -> Offsets:
    return tuple((start + by, end + by) for start, end in offsets)


Doc.set_extension("discourse_relation", getter=get_relations, setter=set_relations, force=True)
Span.set_extension(_STORE, default=None, force=True)
