"""Uncertainty of scores. Whole documents are resampled, because the pairs in one are not independent."""

from collections.abc import Callable

import numpy as np

from ..metrics import Counts

Metric = Callable[[Counts], Counts]
_DRAWS = 2000
_DRAWS_AT_A_TIME = 100


def _weighted_sums(by_document: Counts, draw: Callable[[int], np.ndarray]) -> Counts:
    rounds = _DRAWS // _DRAWS_AT_A_TIME
    return np.concatenate([np.tensordot(draw(_DRAWS_AT_A_TIME), by_document, axes=1) for _ in range(rounds)])


def interval(by_document: Counts, metric: Metric) -> tuple[float, float]:
    """The 95% bootstrap interval. by_document: (documents, gold class, predicted class)."""
    rng, count = np.random.default_rng(0), len(by_document)
    totals = _weighted_sums(by_document, lambda n: rng.multinomial(count, np.full(count, 1 / count), n))
    low, high = np.percentile(metric(totals), [2.5, 97.5])
    return float(low), float(high)


def paired_test(ours: Counts, theirs: Counts, metric: Metric) -> tuple[float, float]:
    """The difference between two models, and its two-sided p-value when documents swap sides at random."""
    rng = np.random.default_rng(0)
    swapped = _weighted_sums(theirs - ours, lambda n: rng.integers(0, 2, (n, len(ours))))
    observed = float(metric(ours.sum(axis=0)) - metric(theirs.sum(axis=0)))
    chance = metric(ours.sum(axis=0) + swapped) - metric(theirs.sum(axis=0) - swapped)
    return observed, float((np.sum(np.abs(chance) >= abs(observed) - 1e-12) + 1) / (_DRAWS + 1))
