"""All the figures for one pipeline on one corpus."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..corpora import conll_output
from ..corpora.docbin import META, read_docs
from ..errors import InputError
from ..loading import relation_pipe
from ..metrics import Confusion, Counts, accuracy, calibration_error, macro_f1
from ..relation import Annotation
from ..senses import OTHER, TYPES, LabelSet
from .items import Item, end_to_end, on_gold_arguments
from .statistics import interval, paired_test

RULES = ("any", "first")
POSITIONS = ("inter", "intra")
_METRICS = {"accuracy": accuracy, "macro_f1": macro_f1}


@dataclass(frozen=True)
class Report:
    items: Sequence[Item]
    docs: Sequence[Doc]
    task: LabelSet
    rule: str
    found: Sequence[Sequence[Annotation]] | None
    """End to end, every relation that the pipeline found in each Doc."""
    depth: int
    """How many levels the model's senses have."""
    position: str | None

    def _answers(
        self, items: Sequence[Item], task: LabelSet, rule: str
    ) -> tuple[list[Sequence[str]], list[str]]:
        golds: list[Sequence[str]] = [item.gold_classes(task, rule) for item in items]
        answers = zip(items, golds, strict=True)
        return golds, [task.credited(item.predicted_class(task), gold) for item, gold in answers]

    def confusion(self, items: Sequence[Item] | None = None) -> Confusion:
        return Confusion.of(*self._answers(items or self.items, self.task, self.rule))

    def _by_document(
        self, items: Sequence[Item], task: LabelSet, rule: str, classes: Sequence[str] = ()
    ) -> Counts:
        golds, predictions = self._answers(items, task, rule)
        columns = classes or Confusion.of(golds, predictions).columns
        rows: dict[int, list[int]] = {}
        for row, item in enumerate(items):
            rows.setdefault(item.document, []).append(row)
        parts = (([golds[row] for row in part], [predictions[row] for row in part]) for part in rows.values())
        return np.stack([Confusion.of(*part, columns).counts for part in parts])

    def _scores(self, items: Sequence[Item], task: LabelSet, rule: str) -> dict[str, Any]:
        counts = self._by_document(items, task, rule)
        scores: dict[str, Any] = {"items": len(items)}
        for name, metric in _METRICS.items():
            scores[name] = float(metric(counts.sum(axis=0)))
            scores[f"{name}_interval"] = interval(counts, metric) if len(counts) > 1 else None
        return scores

    def _breakdown(self, key: Callable[[Item], str | None]) -> dict[str, Any]:
        groups: dict[str, list[Item]] = {}
        for item in self.items:
            if name := key(item):
                groups.setdefault(name, []).append(item)
        return {name: self._scores(groups[name], self.task, self.rule) for name in sorted(groups)}

    def _levels(self) -> list[LabelSet]:
        """The task, and the other levels that the model can answer at."""
        names = () if self.task.positive else ("top", "second", "full")[: self.depth]
        return [replace(self.task, name=name) for name in dict.fromkeys((self.task.name, *names))]

    @property
    def protocol(self) -> str:
        def named(key: str) -> str:
            return "+".join(sorted({doc.user_data.get(META, {}).get(key, "unknown") for doc in self.docs}))

        split = named("split") + (f" ({named('split_name')})" if named("split_name") != "unknown" else "")
        types = "+".join(self.task.types) + (", EntRel as Expansion" if self.task.entrel_as_expansion else "")
        return (
            f"corpus {named('corpus')} | split {split} | labels {self.task.name} | types {types} | "
            f"{'any gold sense' if self.rule == 'any' else 'first sense'} | "
            f"{'gold arguments' if self.found is None else 'end to end'} | {len(self.items)} "
            f"{f'{self.position}-sentential ' if self.position else ''}items"
        )

    def to_dict(self) -> dict[str, Any]:
        golds, _ = self._answers(self.items, self.task, self.rule)
        majority = Counter(gold[0] for gold in golds).most_common(1)[0][0]
        baseline, confusion = Confusion.of(golds, [majority] * len(golds)), self.confusion()
        return {
            "protocol": self.protocol,
            **self._scores(self.items, self.task, self.rule),
            "majority": {"class": majority, "accuracy": baseline.accuracy, "macro_f1": baseline.macro_f1},
            "calibration_error": self._calibration_error(),
            "levels": {
                f"{task.name}, {rule} sense": self._scores(self.items, task, rule)
                for task in self._levels()
                for rule in RULES
            },
            "classes": confusion.per_class,
            "genres": self._breakdown(lambda item: item.meta.get("genre")),
            "positions": self._breakdown(lambda item: item.position),
            "confusion": {
                "classes": confusion.classes,
                "columns": confusion.columns,
                "counts": confusion.counts.astype(int).tolist(),
            },
            **({} if self.found is None else self._pairing()),
        }

    def _calibration_error(self) -> float | None:
        """Of `score`, against whether `label` is right."""
        confidences, right = [], []
        top = replace(self.task, name="top")
        for item in self.items:
            if (guess := item.predicted) and guess.score is not None:
                task = self.task if OTHER in guess.scores else top
                confidences.append(guess.score)
                right.append(item.predicted_class(task) in item.gold_classes(task, self.rule))
        return calibration_error(confidences, right) if confidences else None

    def _pairing(self) -> dict[str, Any]:
        explicit: dict[tuple[int, Annotation], bool] = {}
        for item in self.items:
            if item.predicted:
                key = (item.document, item.predicted)
                explicit[key] = explicit.get(key, False) or item.gold.type == "Explicit"
        golds = [[str(is_explicit)] for is_explicit in explicit.values()]
        detection = Confusion.of(golds, [str(pair.type == "Explicit") for _, pair in explicit])
        return {
            "pairs_found": sum(map(len, self.found or ())),
            "pairs_with_gold": len(explicit),
            "items_without_pair": sum(item.predicted is None for item in self.items),
            "explicit": detection.per_class.get("True") if "Explicit" in self.task.types else None,
        }

    def compare(self, other: "Report") -> dict[str, dict[str, float]]:
        """This model's lead over another on the same items, and how often chance alone gives such a gap."""
        classes = [*self.confusion().columns, *other.confusion().columns]
        counts = [
            report._by_document(report.items, self.task, self.rule, classes) for report in (self, other)
        ]
        return {
            name: dict(zip(("difference", "p"), paired_test(counts[0], counts[1], metric), strict=True))
            for name, metric in _METRICS.items()
        }

    def write_conll(self, path: Path) -> conll_output.ConllScores:
        """Writes CoNLL-2016 system output, and returns the official scorer's non-explicit figures."""
        answers: list[list[Annotation]] = [[] for _ in self.docs]
        for item in self.items:
            answers[item.document] += filter(None, [item.predicted])
        pairs = zip(self.docs, self.found or answers, strict=True)
        records = [
            record for doc, relations in pairs for record in conll_output.system_records(doc, relations)
        ]
        conll_output.write_records(records, path)
        gold = [record for doc in self.docs for record in conll_output.gold_records(doc)]
        return conll_output.non_explicit_scores(gold, records)


def evaluate_corpus(
    nlp: Language,
    corpus: Path | str,
    *,
    task: LabelSet | None = None,
    rule: str = "any",
    position: str | None = None,
    raw_text: bool = False,
) -> Report:
    """Without a `task`, uses the pipeline's own; on raw text, with every relation type."""
    if rule not in RULES:
        raise InputError(f"Unknown rule {rule!r}. Choose from: {', '.join(RULES)}.")
    if position not in (None, *POSITIONS):
        raise InputError(f"Unknown position {position!r}. Choose from: {', '.join(POSITIONS)}.")
    if raw_text and position == "intra":
        raise InputError(
            "End to end, the pipeline pairs whole sentences, so there is no intra-sentential score."
        )
    pipe = relation_pipe(nlp)
    task = task or default_task(nlp, raw_text=raw_text)
    docs = list(read_docs(corpus, nlp.vocab))
    if raw_text and any(doc.user_data.get(META, {}).get("text") == "excerpts" for doc in docs):
        raise InputError(
            f"{corpus} holds only the arguments and no running text, so it cannot be scored end to end."
        )
    items, found = end_to_end(nlp, docs, task) if raw_text else (on_gold_arguments(nlp, docs, task), None)
    position = "inter" if raw_text else position
    items = [item for item in items if item.position.startswith(position or "")]
    if not items:
        kind = f"{position}-sentential " if position else ""
        raise InputError(
            f"{corpus} has no {kind}{' or '.join(task.types)} relations in the set {task.name!r}."
        )
    ours = {outcome.class_in(task) for outcome in pipe.network.outcomes.items}
    theirs = {name for item in items for name in item.gold_classes(task)}
    if not {task.credited(name, theirs) for name in ours} & theirs:
        raise InputError(
            f"The model cannot answer this task: it has classes such as {min(ours)!r}, and {corpus} has "
            f"{min(theirs)!r}. Check --model and --labels."
        )
    depth = max(name.count(".") + 1 for name in pipe.network.outcomes.classes)
    return Report(items, docs, task, rule, found, depth, position)


def default_task(nlp: Language, *, raw_text: bool) -> LabelSet:
    task = relation_pipe(nlp).label_set
    return replace(task, types=TYPES) if raw_text else task
