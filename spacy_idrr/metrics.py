"""Scores for predictions against one or more gold classes each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]
"""(..., gold class, predicted class). A further, last column counts the items that got no answer."""
NO_ANSWER = "(no pair)"


def settle(gold: Sequence[str], predicted: str) -> str:
    """The one gold class to score against: the prediction if it is among them, otherwise the first."""
    return predicted if predicted in gold else gold[0]


@dataclass(frozen=True)
class Confusion:
    classes: tuple[str, ...]
    counts: Counts

    @classmethod
    def of(
        cls, golds: Sequence[Sequence[str]], predictions: Sequence[str], columns: Sequence[str] = ()
    ) -> "Confusion":
        """`columns` fixes the layout, so that the counts of several groups of items can be added."""
        pairs = [(settle(gold, guess), guess) for gold, guess in zip(golds, predictions, strict=True)]
        names = sorted(set(columns or chain.from_iterable(pairs)), key=lambda name: (name == NO_ANSWER, name))
        classes = tuple(name for name in names if name != NO_ANSWER)
        counts = np.zeros((len(classes), len(names)))
        for gold, guess in pairs:
            counts[names.index(gold), names.index(guess)] += 1
        return cls(classes, counts)

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.classes, NO_ANSWER)[: self.counts.shape[1]]

    @property
    def accuracy(self) -> float:
        return float(accuracy(self.counts))

    @property
    def macro_f1(self) -> float:
        return float(macro_f1(self.counts))

    @property
    def per_class(self) -> dict[str, dict[str, float]]:
        columns = zip(self.classes, *(values.tolist() for values in prf(self.counts)), strict=True)
        return {name: {"p": p, "r": r, "f": f} for name, p, r, f in columns}


def _ratio(part: Counts, whole: Counts) -> Counts:
    return part / np.maximum(whole, 1)


def _predicted(counts: Counts) -> Counts:
    return counts.sum(axis=-2)[..., : counts.shape[-2]]


def accuracy(counts: Counts) -> Counts:
    return _ratio(np.trace(counts, axis1=-2, axis2=-1), counts.sum(axis=(-2, -1)))


def prf(counts: Counts) -> tuple[Counts, Counts, Counts]:
    right, gold, predicted = np.diagonal(counts, axis1=-2, axis2=-1), counts.sum(axis=-1), _predicted(counts)
    return _ratio(right, predicted), _ratio(right, gold), _ratio(2 * right, gold + predicted)


def macro_f1(counts: Counts) -> Counts:
    """The mean over the classes that occur as gold or as a prediction, as scikit-learn takes it."""
    occurring = (counts.sum(axis=-1) + _predicted(counts) > 0).sum(axis=-1)
    return _ratio(prf(counts)[2].sum(axis=-1), occurring)


def calibration_error(confidences: Sequence[float], right: Sequence[bool], bins: int = 10) -> float:
    """Expected calibration error, over bins of equal width."""
    gaps = np.asarray(confidences, dtype=float) - np.asarray(right)
    which = np.minimum((np.asarray(confidences) * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, weights=gaps)).sum() / len(gaps))
