"""System output for the CoNLL-2016 shared task, and its scorer's figures for non-explicit relations."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..errors import InputError
from ..relation import Annotation, Offsets, get_relations
from ..senses import CONLL_SENSES, LabelSet
from .docbin import META

Record = Mapping[str, Any]
"""One line of system output."""

_TYPES = {
    "Implicit": "Implicit",
    "Explicit": "Explicit",
    "AltLex": "AltLex",
    "AltLexC": "AltLex",
    "EntRel": "EntRel",
}
_FIFTEEN = LabelSet("conll-15")
_SPAN_FIELDS = ("Arg1", "Arg2", "Connective")


class ConllScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def gold_records(doc: Doc) -> list[Record]:
    """A converted Doc's own relations, with all their senses."""
    writer = _RecordWriter(doc)
    return [writer.record(relation, _senses(relation)) for relation in writer.gold if relation.type in _TYPES]


def system_records(doc: Doc, predicted: Iterable[Annotation]) -> list[Record]:
    """Relations predicted over a converted Doc's text. NoRel and Hypophora are not written.

    One with a gold relation's arguments takes its ID and token lists, as the sense-only task requires.
    Any other loses the punctuation around its arguments, which the PDTB leaves out.
    """
    writer = _RecordWriter(doc)
    records = []
    for relation in predicted:
        senses = _senses(relation)[:1]
        if relation.type not in _TYPES or not senses:
            continue
        if senses[0] not in CONLL_SENSES:
            raise InputError(
                f"{senses[0]!r} is not one of CoNLL's 15 senses. CoNLL output needs a model that was "
                "trained with the conll-15 label set."
            )
        records.append(writer.record(relation, senses))
    return records


def write_records(records: Iterable[Record], path: Path) -> None:
    try:
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def non_explicit_scores(gold: Iterable[Record], predicted: Iterable[Record]) -> ConllScores:
    """Micro-averaged scores over Implicit, EntRel and AltLex, from 0 to 1, by the official scorer's rules."""
    gold, predicted = (
        [record for record in side if record["Type"] != "Explicit"] for side in (gold, predicted)
    )
    scored = [record for record in gold if record["Sense"][0] in CONLL_SENSES]
    # A wrong label that is never a first gold sense counts as no answer.
    known = {record["Sense"][0] for record in scored}
    answers = {_arguments(record): record["Sense"][0] for record in predicted}
    right = wrong = 0
    for record in scored:
        answer = answers.get(_arguments(record))
        right += answer in record["Sense"]
        wrong += answer not in record["Sense"] and answer in known
    in_gold = set(map(_arguments, gold))
    wrong += sum(record["Sense"][0] in known for record in predicted if _arguments(record) not in in_gold)
    precision = right / (right + wrong) if right + wrong else 1.0
    recall = right / len(scored) if scored else 1.0
    return ConllScores(precision, recall, 2 * precision * recall / (precision + recall or 1))


def _arguments(record: Record) -> tuple[object, ...]:
    return record["DocID"], tuple(record["Arg1"]["TokenList"]), tuple(record["Arg2"]["TokenList"])


def _senses(relation: Annotation) -> list[str]:
    if relation.type == "EntRel":
        return ["EntRel"]
    return list(dict.fromkeys(_FIFTEEN.class_of(sense) or sense for sense in relation.senses))


class _RecordWriter:
    """Counts tokens as `parses.json` does, or as spaCy does for a corpus in another format."""

    def __init__(self, doc: Doc) -> None:
        self.gold = get_relations(doc)
        self._meta = doc.user_data.get(META, {})
        self._text = doc.text
        self._unclaimed: dict[tuple[Offsets, Offsets], list[Annotation]] = {}
        for relation in self.gold:
            self._unclaimed.setdefault((relation.arg1_spans, relation.arg2_spans), []).append(relation)
        offsets = self._meta.get("token_offsets")
        self._lacks_parses = offsets is None and "token_lists" in self._meta
        offsets = offsets or [(token.idx, token.idx + len(token)) for token in doc if not token.is_space]
        self._starts, self._ends = [start for start, _ in offsets], [end for _, end in offsets]

    def record(self, relation: Annotation, senses: list[str]) -> Record:
        gold = self._claim(relation)
        token_lists = self._meta.get("token_lists", {}).get(gold.id) if gold else None
        if token_lists is None:
            if self._lacks_parses:
                raise InputError(
                    f"{self._meta['id']} was converted without parses.json, which numbers its tokens."
                )
            arguments = [self._tokens(relation.arg1_spans), self._tokens(relation.arg2_spans)]
            token_lists = [
                *(arguments if gold else map(self._trimmed, arguments)),
                self._tokens(relation.connective_spans),
            ]
        id = {"ID": int(gold.id) if gold.id.isdecimal() else gold.id} if gold and gold.id else {}
        spans = {
            name: {"TokenList": list(tokens)} for name, tokens in zip(_SPAN_FIELDS, token_lists, strict=True)
        }
        return {
            "DocID": self._meta.get("id", ""),
            **id,
            "Type": _TYPES[relation.type],
            "Sense": senses,
            **spans,
        }

    def _claim(self, relation: Annotation) -> Annotation | None:
        """The gold relation with these arguments. Several can share them, and an ID is used only once."""
        candidates = self._unclaimed.get((relation.arg1_spans, relation.arg2_spans))
        if not candidates:
            return None
        explicit = relation.type == "Explicit"
        best = max(
            candidates, key=lambda gold: (gold.id == relation.id, (gold.type == "Explicit") == explicit)
        )
        candidates.remove(best)
        return best

    def _tokens(self, spans: Offsets) -> list[int]:
        ranges = (
            range(bisect_right(self._ends, start), bisect_left(self._starts, end)) for start, end in spans
        )
        return sorted({index for indices in ranges for index in indices})

    def _trimmed(self, tokens: Sequence[int]) -> Sequence[int]:
        forms = (self._text[self._starts[index] : self._ends[index]] for index in tokens)
        words = [at for at, form in enumerate(forms) if form.strip(".,;:!?\"'`-“”‘’—–()[]{}")]
        return tokens[words[0] : words[-1] + 1] if words else tokens
