"""Each gold relation of a task, beside what a pipeline made of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..arguments import pair_of
from ..corpora.docbin import META
from ..loading import relation_pipe
from ..metrics import NO_ANSWER
from ..outcomes import Outcome
from ..relation import Annotation, Relation, get_relations, text_at
from ..senses import LabelSet

_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]]*\s*$""")


@dataclass(frozen=True)
class Item:
    gold: Relation
    predicted: Annotation | None
    """None if, end to end, the pipeline made no pair for it."""
    document: int
    position: str

    @property
    def meta(self) -> dict[str, Any]:
        return self.gold.doc.user_data.get(META, {})

    def gold_classes(self, task: LabelSet, rule: str = "any") -> tuple[str, ...]:
        """Under the rule "first", only that of the first sense which has a class in the task."""
        choices = [[sense] for sense in self.gold.senses if rule == "first"] or [list(self.gold.senses)]
        return next(filter(None, (task.classes(self.gold.type, senses) for senses in choices)))

    def predicted_class(self, task: LabelSet) -> str:
        if self.predicted is None:
            return NO_ANSWER
        return Outcome(self.predicted.type, self.predicted.sense).class_in(task)

    def to_dict(self, task: LabelSet) -> dict[str, Any]:
        gold, guess = self.gold.to_dict(), self.predicted
        return {
            "doc_id": self.meta.get("id", self.document),
            "genre": self.meta.get("genre"),
            "position": self.position,
            **{key: value for key, value in gold.items() if key.startswith("arg")},
            "gold_type": self.gold.type,
            "gold_senses": gold["senses"],
            "gold": list(self.gold_classes(task)),
            "predicted": self.predicted_class(task),
            **{key: getattr(guess, key, None) for key in ("type", "sense", "connective", "scores")},
        }


def _gold(docs: Sequence[Doc], task: LabelSet) -> Iterator[Item]:
    for number, doc in enumerate(docs):
        starts = [sentence.start_char for sentence in doc.sents] if doc.has_annotation("SENT_START") else None
        for relation in get_relations(doc):
            if task.classes(relation.type, relation.senses):
                yield Item(relation, None, number, _position(relation, starts))


def _gap(relation: Annotation) -> tuple[int, int]:
    """The last character of the earlier argument and the first of the later one."""
    earlier, later = sorted((relation.arg1_spans, relation.arg2_spans))
    return earlier[-1][1] - 1, later[0][0]


def _position(relation: Relation, sentence_starts: list[int] | None) -> str:
    """By the corpus's sentences, or if it marks none, by the punctuation before the later argument."""
    last, first = _gap(relation)
    if sentence_starts is not None:
        apart = bisect_right(sentence_starts, last) < bisect_right(sentence_starts, first)
    else:
        between = text_at(relation.doc, ((max(last - 2, 0), first + 1),))[:-1] if last < first else ""
        apart = bool(_SENTENCE_END.search(between[:3]) or re.search(r"[.!?…\n]", between[2:]))
    return "inter-sentential" if apart else "intra-sentential"


def on_gold_arguments(nlp: Language, docs: Sequence[Doc], task: LabelSet) -> list[Item]:
    """The model is given the corpus's arguments, and chooses among the task's classes."""
    items = list(_gold(docs, task))
    pipe = relation_pipe(nlp)
    copies = list(nlp.pipe((doc.text for doc in docs), disable=[pipe.name]))
    predictions = pipe.predict_pairs([pair_of(item.gold, copies[item.document]) for item in items], task)
    return [
        replace(item, predicted=_answer(item.gold, *prediction))
        for item, prediction in zip(items, predictions, strict=True)
    ]


def _answer(gold: Annotation, outcome: Outcome, scores: dict[str, float]) -> Annotation:
    senses, connectives = (tuple(filter(None, [value])) for value in outcome[1:])
    return Annotation(
        outcome.type, gold.arg1_spans, gold.arg2_spans, senses, connectives, scores=scores, id=gold.id
    )


def end_to_end(
    nlp: Language, docs: Sequence[Doc], task: LabelSet
) -> tuple[list[Item], list[Sequence[Relation]]]:
    """The pipeline is given raw text. Returns the inter-sentential items, and all that it found in each Doc.

    A gold relation is matched with the pair whose two sentences hold the facing ends of its arguments.
    """
    found: list[Sequence[Relation]] = [get_relations(doc) for doc in nlp.pipe(doc.text for doc in docs)]
    starts = [[relation.arg2_spans[0][0] for relation in relations] for relations in found]
    items = []
    for item in _gold(docs, task):
        if item.position == "inter-sentential":
            last, first = _gap(item.gold)
            before = bisect_right(starts[item.document], first)
            pair = found[item.document][before - 1] if before else None
            if pair and not (
                pair.arg1_spans[0][0] <= last < pair.arg2_spans[0][0] and first < pair.arg2_spans[0][1]
            ):
                pair = None
            items.append(replace(item, predicted=pair))
    return items, found
