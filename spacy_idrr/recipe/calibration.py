"""Sets a network's thresholds and temperature on the dev pairs."""

import logging
import math
import random
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from ..metrics import Confusion, calibration_error
from ..models.cross_encoder import CrossEncoder
from ..outcomes import Outcomes
from ..senses import CLASSES, SENSELESS_TYPES, LabelSet
from ..training.loss import log_probabilities
from .data import COMMERCIAL_GENRES, Data, Sample, unrelated
from .dev import decode, implicit_confusion
from .teacher import OTHER_TYPES_SHARE

logger = logging.getLogger(__name__)
_WORTHWHILE = 0.003
# The share of related dev pairs that may be called NoRel, as the price of finding unrelated ones.
_FALSE_NO_RELATION = 0.02


def calibrate(network: CrossEncoder, data: Data) -> None:
    """Shifts the head's biases, and then fits the temperature. GDTB's non-commercial genres play no part."""
    outcomes = network.outcomes
    gdtb, clauses, adjacent = (
        [sample for sample in data.dev[name] if sample.genre in COMMERCIAL_GENRES]
        for name in ("gdtb", "gdtb-clauses", "gdtb-adjacent")
    )
    labelled = data.dev["model-labelled"]
    implicit = [sample for sample in labelled if sample.type == "Implicit"]
    related = [sample for sample in (*labelled, *data.dev["written"]) if sample.type != "NoRel"]
    strangers = list(unrelated(related, 200, random.Random(0)))
    pairs = [sample.pair for sample in (*gdtb, *clauses, *adjacent, *labelled, *related, *strangers)]
    scores = dict(zip(pairs, network.score(pairs).cpu(), strict=True))

    def logits(samples: Sequence[Sample], shift: Tensor) -> Tensor:
        return torch.stack([scores[sample.pair] for sample in samples]) + shift

    def accuracy_and_f1(shift: Tensor) -> list[float]:
        confusions = (implicit_confusion(outcomes, logits(part, shift), part) for part in (gdtb, implicit))
        return [score for confusion in confusions for score in (confusion.accuracy, confusion.macro_f1)]

    def explicit_f1(shift: Tensor) -> list[float]:
        return [_explicit_f1(outcomes, logits(part, shift), part) for part in (adjacent, labelled)]

    # Training saw only a share of these types.
    shift = torch.tensor(np.isin(outcomes.types, SENSELESS_TYPES)) * -math.log(OTHER_TYPES_SHARE)
    shares = {name: np.mean([sample.gold[0].label == name for sample in gdtb + implicit]) for name in CLASSES}
    typical = sum(share * math.log(share) for share in shares.values())
    rarity = torch.tensor([typical - math.log(shares[o.label]) if o.sense else 0.0 for o in outcomes.items])
    shift = _best("rare classes", shift, rarity.float(), (0, -0.2, 0.2, 0.4), accuracy_and_f1)
    shift = _best(
        "Explicit", shift, torch.tensor(outcomes.types == "Explicit"), (0, -0.5, 0.5, -1, 1), explicit_f1
    )
    excess = _no_relation_odds(outcomes, logits(related, shift), related).quantile(1 - _FALSE_NO_RELATION)
    shift = shift - excess * torch.tensor(outcomes.under("NoRel"))
    found = _no_relation_odds(outcomes, logits(strangers, shift), strangers) > 0
    logger.info("NoRel for %.0f%% of unrelated pairs", 100 * found.float().mean())
    with torch.no_grad():
        network.head.bias.add_(shift.to(network.device))

    # On GDTB alone: a model agrees more with another model's labels than with people's.
    people = gdtb + clauses

    def error(temperature: float) -> float:
        outcomes.temperature = temperature
        confidences, right = _confidences(outcomes, logits(people, shift), people)
        # The overall gap, because the binned error is too noisy on a few hundred pairs.
        return abs(sum(confidences) - sum(right))

    outcomes.temperature = min((n / 5 for n in range(4, 21)), key=error)
    left = calibration_error(*_confidences(outcomes, logits(people, shift), people))
    logger.info("temperature %.2f, calibration error %.3f", outcomes.temperature, left)


def _best(
    name: str,
    shift: Tensor,
    direction: Tensor,
    steps: Iterable[float],
    measure: Callable[[Tensor], list[float]],
) -> Tensor:
    """The shift after the best step. A later step must be clearly better than an earlier one."""
    best_mean, best = -1.0, shift
    for step in steps:
        scores = measure(shift + step * direction)
        logger.info("%s %+.1f: %s", name, step, ", ".join(f"{score:.1%}" for score in scores))
        if (mean := sum(scores) / len(scores)) > best_mean + _WORTHWHILE:
            best_mean, best = mean, shift + step * direction
    return best


def _explicit_f1(outcomes: Outcomes, logits: Tensor, samples: Sequence[Sample]) -> float:
    predicted = [prediction.outcome.type for prediction in decode(outcomes, logits, samples)]
    return Confusion.of([[sample.type] for sample in samples], predicted).per_class["Explicit"]["f"]


def _no_relation_odds(outcomes: Outcomes, logits: Tensor, samples: Sequence[Sample]) -> Tensor:
    """The log-odds of NoRel against the best other label."""
    scores = log_probabilities(logits, outcomes.possible([sample.arg2.text for sample in samples]))
    columns = zip(outcomes.labels, torch.as_tensor(outcomes.label_matrix.T), strict=True)
    totals = {label: scores[:, under].logsumexp(dim=1) for label, under in columns}
    return totals.pop("NoRel") - torch.stack(list(totals.values())).amax(dim=0)


def _confidences(
    outcomes: Outcomes, logits: Tensor, samples: Sequence[Sample]
) -> tuple[list[float], list[bool]]:
    answers = [(outcome.label, scores) for outcome, scores in decode(outcomes, logits, samples, LabelSet())]
    right = [label in (gold.label for gold in s.gold) for (label, _), s in zip(answers, samples, strict=True)]
    return [scores[label] for label, scores in answers], right
