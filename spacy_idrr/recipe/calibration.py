"""Fits a network's probabilities to the dev pairs, and chooses how far to favour the rare classes."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..metrics import calibration_error
from ..models.cross_encoder import CrossEncoder
from ..outcomes import Outcomes
from ..senses import CLASSES, LabelSet
from ..training.loss import log_probabilities
from .data import COMMERCIAL_GENRES, Data, Sample
from .dev import decode, implicit_confusion

logger = logging.getLogger(__name__)
_LEANS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
_WORTHWHILE_F1 = 0.003


def dev_sets(data: Data) -> dict[str, list[Sample]]:
    """Nothing is fitted to GDTB's non-commercial genres."""
    sets = {
        name: [s for s in data.dev[name] if s.genre in COMMERCIAL_GENRES]
        for name in ("gdtb", "gdtb-adjacent")
    }
    return {**sets, "model-labelled": data.dev["model-labelled"]}


def calibrate(network: CrossEncoder, data: Data) -> None:
    """Folds a temperature and a shift for each type and each class into the head."""
    outcomes, sets = network.outcomes, dev_sets(data)
    samples = [sample for part in sets.values() for sample in part]
    logits = dict(
        zip(
            sets,
            network.score([s.pair for s in samples]).cpu().split([*map(len, sets.values())]),
            strict=True,
        )
    )
    implicit = {
        name: ([sets[name][i] for i in rows], logits[name][rows])
        for name in ("gdtb", "model-labelled")
        for rows in [[i for i, sample in enumerate(sets[name]) if sample.type == "Implicit"]]
    }
    running = ("gdtb-adjacent", "model-labelled")
    scale, shift = _fit(
        outcomes, [s for n in running for s in sets[n]], torch.cat([logits[n] for n in running])
    )
    pooled = [sample for part, _ in implicit.values() for sample in part]
    pooled_logits = torch.cat([values for _, values in implicit.values()])
    shares = np.array([np.mean([sample.gold[0].label == name for sample in pooled]) for name in CLASSES])
    rarity = dict(zip(CLASSES, shares @ np.log(shares) - np.log(shares), strict=True))
    lean_of = torch.tensor(
        [rarity.get(outcome.label, 0.0) for outcome in outcomes.items], dtype=torch.float32
    )
    best_f1, best = 0.0, shift
    for lean in _LEANS:
        shifted = shift + lean * lean_of
        confusions = [
            implicit_confusion(outcomes, values * scale + shifted, part) for part, values in implicit.values()
        ]
        f1 = float(np.mean([confusion.macro_f1 for confusion in confusions]))
        logger.info(
            "lean %.1f: %s", lean, ", ".join(f"{c.accuracy:.1%} / {c.macro_f1:.1%}" for c in confusions)
        )
        if f1 > best_f1 + _WORTHWHILE_F1:
            best_f1, best = f1, shifted
    # Any gold sense is right, so `score` should match how often the label is any of them.
    factors = np.arange(0.7, 1.6, 0.05).tolist()
    factor = min(
        factors, key=lambda factor: _surprise(outcomes, pooled, (pooled_logits * scale + best) * factor)
    )
    with torch.no_grad():
        network.head.weight *= scale * factor
        network.head.bias.mul_(scale).add_(best.to(network.device)).mul_(factor)
    error = calibration_error(*_confidences(outcomes, pooled, (pooled_logits * scale + best) * factor))
    logger.info("temperature %.2f, calibration error %.3f", 1 / (scale * factor), error)


def _fit(outcomes: Outcomes, samples: Sequence[Sample], logits: Tensor) -> tuple[float, Tensor]:
    """The scale and shifts under which the gold types and labels are likeliest."""
    kinds = sorted({*outcomes.types, *outcomes.labels})
    design = torch.tensor(
        [[float(kind in (item.type, item.label)) for item in outcomes.items] for kind in kinds]
    )
    possible = outcomes.possible([sample.arg2.text for sample in samples])
    rows = [(i, outcome, 1 / len(sample.gold)) for i, sample in enumerate(samples) for outcome in sample.gold]
    right = np.stack([outcomes.under(o.label) & (outcomes.types == o.type) & possible[i] for i, o, _ in rows])
    weights = torch.tensor([share for _, _, share in rows]) * torch.from_numpy(right.any(axis=1))
    scale, shifts = torch.ones((), requires_grad=True), torch.zeros(len(kinds), requires_grad=True)
    optimizer = torch.optim.LBFGS([scale, shifts], max_iter=50, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        scores = log_probabilities(logits * scale + shifts @ design, possible)[[i for i, _, _ in rows]]
        likelihood = scores.masked_fill(torch.from_numpy(~right), -1e4).logsumexp(dim=1)
        loss = (shifts.square().sum() - likelihood @ weights) / len(samples)
        loss.backward()
        return loss

    optimizer.step(closure)
    return scale.item(), (shifts @ design).detach()


def _confidences(
    outcomes: Outcomes, samples: Sequence[Sample], logits: Tensor
) -> tuple[list[float], list[bool]]:
    predictions = decode(outcomes, logits, samples, LabelSet())
    right = [
        p.outcome.label in (gold.label for gold in s.gold) for p, s in zip(predictions, samples, strict=True)
    ]
    return [prediction.scores[prediction.outcome.label] for prediction in predictions], right


def _surprise(outcomes: Outcomes, samples: Sequence[Sample], logits: Tensor) -> float:
    confidences, right = _confidences(outcomes, samples, logits)
    return -float(np.log(np.where(right, confidences, 1 - np.array(confidences)) + 1e-6).mean())
