"""The training objective that all architectures share."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

from ..outcomes import Gold, Mask, Outcomes

_IMPOSSIBLE = -1e4
# Shares of the loss for the label, the sense with its type, and the connective. Each level contains the ones
# before it, so the label counts in full. A network with one column a class has plain cross-entropy.
_DETAILED_LEVELS = (0.5, 0.3, 0.2)
_PLAIN_LEVELS = (0.0, 0.0, 1.0)


def log_probabilities(logits: Tensor, possible: Mask) -> Tensor:
    blocked = torch.as_tensor(~possible, device=logits.device)
    return logits.float().masked_fill(blocked, _IMPOSSIBLE).log_softmax(dim=-1)


def class_weights(outcomes: Outcomes) -> dict[str, float]:
    """n / (u * k) for a class with u of the n instances, among k classes (Zhang et al. 2018, eq. 25)."""
    sizes = dict.fromkeys(outcomes.classes, 0.0)
    for outcome, count in zip(outcomes.items, outcomes.counts, strict=True):
        sizes[outcome.name] += count
    return {name: sum(sizes.values()) / (size * len(sizes)) for name, size in sizes.items()}


def gold_loss(
    logits: Tensor,
    golds: Sequence[Gold],
    outcomes: Outcomes,
    possible: Mask,
    weights: Mapping[str, float] | None = None,
) -> Tensor:
    """Cross-entropy summed over the pairs. A pair with several senses shares its loss among them."""
    detailed = any(outcome.connective for outcome in outcomes.items)
    levels = np.array(_DETAILED_LEVELS if detailed else _PLAIN_LEVELS, dtype=np.float32)
    rows, masks, shares = [], [], []
    for row, gold in enumerate(golds):
        for outcome in gold:
            mask = outcomes.matches(outcome) & possible[row]
            weight = (weights or {}).get(outcome.name, 1.0) / len(gold)
            rows.append(row)
            masks.append(mask)
            shares.append(levels * weight * mask.any(axis=1))
    scores = log_probabilities(logits, possible)[rows].unsqueeze(1)
    wrong = torch.as_tensor(~np.stack(masks), device=logits.device)
    right = scores.masked_fill(wrong, _IMPOSSIBLE).logsumexp(dim=-1)
    return -(right * torch.as_tensor(np.stack(shares), device=logits.device)).sum()


def distillation_loss(logits: Tensor, teacher: Tensor, outcomes: Outcomes, possible: Mask) -> Tensor:
    """Cross-entropy against a teacher's probabilities, over the labels and over the outcomes."""
    scores = log_probabilities(logits, possible)
    labels = torch.as_tensor(outcomes.label_matrix, dtype=scores.dtype, device=scores.device)
    by_label = -((teacher @ labels) * (scores.exp() @ labels).clamp_min(1e-9).log()).sum()
    by_outcome = -(teacher * scores).sum()
    return _DETAILED_LEVELS[0] * by_label + (1 - _DETAILED_LEVELS[0]) * by_outcome
