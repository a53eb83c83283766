"""What a network's output columns mean.

Every network ends in one softmax over outcomes, each a (type, sense, connective). The probability of a class,
a sense or a type is a sum over outcomes, so the levels of a prediction cannot contradict each other.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .senses import SENSELESS_TYPES, LabelSet, cut, is_under

Mask = NDArray[np.bool_]
_WORD = re.compile(r"\w+(?:'\w+)?")
_MIN_INFERRED_CONNECTIVE = 5


class Outcome(NamedTuple):
    type: str
    sense: str | None = None
    connective: str | None = None

    @property
    def label(self) -> str:
        return cut(self.sense, 1) if self.sense else self.type

    @property
    def name(self) -> str:
        return self.sense or self.type

    def class_in(self, task: LabelSet) -> str:
        """The class that this outcome counts as in a task; its own name if it has none there."""
        return next(iter(self.classes_in(task)), self.name)

    def classes_in(self, task: LabelSet) -> tuple[str, ...]:
        return task.classes(self.type, (self.sense,) if self.sense else ())

    @property
    def in_text(self) -> bool:
        """Whether the connective must stand in Arg2."""
        return self.type == "Explicit" and self.connective is not None


Gold = tuple[Outcome, ...]
"""The right answers for one pair: an outcome for each of its senses."""


class Prediction(NamedTuple):
    outcome: Outcome
    scores: dict[str, float]


def make_gold(type: str, senses: Sequence[str], connectives: Sequence[str] = ()) -> Gold:
    if type in SENSELESS_TYPES and tuple(senses) in ((), (type,)):
        return (Outcome(type),)
    names = [" ".join(_WORD.findall(name.lower())) or None for name in connectives] or [None]
    type = "Implicit" if type in SENSELESS_TYPES else type
    return tuple(Outcome(type, sense, names[min(i, len(names) - 1)]) for i, sense in enumerate(senses))


class Outcomes:
    """The outcomes of one network, in column order, with how often each was seen in training.

    The `temperature` calibrates the labels' probabilities, and changes no decision.
    """

    def __init__(self, items: Iterable[Sequence], counts: Iterable[float], temperature: float = 1.0) -> None:
        self.items = [Outcome(*item) for item in items]
        self.counts = list(counts)
        self.temperature = temperature
        self.labels = tuple(sorted({item.label for item in self.items}))
        self.classes = tuple(sorted({item.name for item in self.items}))
        self.types = np.array([item.type for item in self.items])
        self.label_matrix = np.array([[item.label == name for name in self.labels] for item in self.items])
        self._inferred = np.array([not item.in_text for item in self.items])
        self._columns_of_phrase: dict[str, list[int]] = {}
        for column, item in enumerate(self.items):
            if item.in_text:
                self._columns_of_phrase.setdefault(f" {item.connective} ", []).append(column)
        self._in_task: dict[LabelSet | None, Mask] = {}
        self._matches: dict[Outcome, Mask] = {}

    @classmethod
    def collect(cls, golds: Iterable[Gold], *, detailed: bool) -> "Outcomes":
        """The outcomes that the data calls for. Without `detailed`, just one for each class."""
        seen = Counter(outcome for gold in golds for outcome in gold)
        if not detailed:
            counts = Counter[Outcome]()
            for outcome, count in seen.items():
                counts[Outcome("Implicit", outcome.sense) if outcome.sense else outcome] += count
            return cls._from_counts(counts)
        commonest: dict[tuple[str, str | None], Outcome] = {}
        counts = Counter()
        for outcome, count in seen.most_common():
            usual = commonest.setdefault(outcome[:2], outcome)
            rare = not outcome.in_text and (count < _MIN_INFERRED_CONNECTIVE or not outcome.connective)
            counts[usual if rare else outcome] += count
        return cls._from_counts(counts)

    @classmethod
    def _from_counts(cls, counts: Counter[Outcome]) -> "Outcomes":
        items = sorted(counts, key=lambda item: (item.type, item.sense or "", item.connective or ""))
        return cls(items, [counts[item] for item in items])

    def __len__(self) -> int:
        return len(self.items)

    def to_json(self) -> dict[str, object]:
        return {
            "items": [list(item) for item in self.items],
            "counts": self.counts,
            "temperature": self.temperature,
        }

    def possible(self, arg2_texts: Sequence[str], task: LabelSet | None = None) -> Mask:
        """(pairs, outcomes): those in the task whose connective, if explicit, stands in Arg2."""
        if task not in self._in_task:
            wanted = np.array([task is None or bool(item.classes_in(task)) for item in self.items])
            # A network with one column a class calls them all Implicit, whatever types it learned from.
            if task and "Implicit" not in task.types and not wanted[self.types == "Explicit"].any():
                wanted |= self.types == "Implicit"
            self._in_task[task] = wanted if wanted.any() else ~wanted
        wanted = self._in_task[task]
        mask = np.tile(self._inferred, (len(arg2_texts), 1))
        if (wanted & ~self._inferred).any():
            for row, text in zip(mask, arg2_texts, strict=True):
                words = f" {' '.join(_WORD.findall(text.lower()))} "
                for phrase, columns in self._columns_of_phrase.items():
                    if phrase in words:
                        row[columns] = True
        mask &= wanted
        mask[~mask.any(axis=1)] = wanted
        return mask

    def under(self, label: str) -> Mask:
        if label not in self.labels:
            raise InputError(f"The model has no label {label!r}. It has: {', '.join(self.labels)}.")
        return self.label_matrix[:, self.labels.index(label)]

    def covers(self, other: "Outcomes") -> bool:
        """Whether each class of `other` is one of these, or contains one."""
        return all(any(is_under(ours, theirs) for ours in self.classes) for theirs in other.classes)

    def matches(self, gold: Outcome) -> Mask:
        """(3, outcomes): those that agree with `gold` in label; in sense too; in type and connective too."""
        if gold not in self._matches:
            name = gold.name
            names = [item.name for item in self.items]
            label = np.array([item.label == gold.label for item in self.items])
            sense = np.array([is_under(other, name) or is_under(name, other) for other in names])
            sense = _narrow(_narrow(label, sense), self.types == gold.type)
            connective = np.array([item.connective == gold.connective for item in self.items])
            self._matches[gold] = np.stack([label, sense, _narrow(sense, connective)])
        return self._matches[gold]

    def decode(self, probabilities: NDArray[np.float32]) -> list[Prediction]:
        """Picks the likeliest label, then the likeliest type, sense and connective under each choice."""
        predictions = []
        totals = probabilities.astype(np.float64) @ self.label_matrix
        for row, label, scores in zip(
            probabilities, totals.argmax(axis=1), self._calibrated(totals), strict=True
        ):
            columns = np.flatnonzero(self.label_matrix[:, label] & (row > 0))
            options = list(zip([self.items[i] for i in columns], row[columns].tolist(), strict=True))
            for key in _DECISIONS:
                if len(options) > 1:
                    sums: dict[object, float] = {}
                    for outcome, probability in options:
                        sums[key(outcome)] = sums.get(key(outcome), 0.0) + probability
                    best = max(sums, key=sums.__getitem__)
                    options = [option for option in options if key(option[0]) == best]
            rounded = (round(score, 6) for score in scores.tolist())
            predictions.append(Prediction(options[0][0], dict(zip(self.labels, rounded, strict=True))))
        return predictions

    def _calibrated(self, totals: NDArray[np.float64]) -> NDArray[np.float64]:
        """Softens towards the labels' frequencies, since equal shares would inflate the rare ones.

        Labels that this lifts past the chosen one share their probability with it, so that it stays on top.
        """
        if self.temperature == 1:
            return totals
        frequencies = np.array(self.counts) @ self.label_matrix
        scores = frequencies * (totals / frequencies) ** (1 / self.temperature)
        chosen = np.eye(len(self.labels), dtype=bool)[totals.argmax(axis=1)]
        pooled = scores >= scores[chosen][:, None]
        level = (scores * pooled).sum(axis=1, keepdims=True) / pooled.sum(axis=1, keepdims=True)
        scores = np.where(pooled, level, scores) * (1 + 1e-4 * chosen)
        return scores / scores.sum(axis=1, keepdims=True)


_DECISIONS = (
    lambda outcome: outcome.type,
    lambda outcome: cut(outcome.sense or "", 2),
    lambda outcome: outcome.sense,
    lambda outcome: outcome.connective,
)


def _narrow(mask: Mask, further: Mask) -> Mask:
    both = mask & further
    return both if both.any() else mask


def find_connective(connective: str, text: str) -> tuple[int, int] | None:
    """Where an outcome's connective first stands in the text."""
    words = (re.escape(word).replace("'", "['’]") for word in connective.split())
    match = re.search(r"\b" + r"\W+".join(words) + r"\b", text, re.IGNORECASE)
    return match.span() if match else None
