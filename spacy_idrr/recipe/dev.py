"""Scores on the dev pairs."""

from collections.abc import Sequence

from torch import Tensor

from ..metrics import Confusion
from ..models.network import Network
from ..outcomes import Outcomes, Prediction
from ..senses import LabelSet
from ..training.loss import log_probabilities
from .data import Data, Sample


def decode(
    outcomes: Outcomes, logits: Tensor, samples: Sequence[Sample], task: LabelSet | None = None
) -> list[Prediction]:
    possible = outcomes.possible([sample.arg2.text for sample in samples], task)
    return outcomes.decode(log_probabilities(logits, possible).exp().cpu().numpy())


def implicit_confusion(outcomes: Outcomes, logits: Tensor, samples: Sequence[Sample]) -> Confusion:
    predictions = decode(outcomes, logits, samples, LabelSet())
    golds = [[outcome.label for outcome in sample.gold] for sample in samples]
    return Confusion.of(golds, [prediction.outcome.label for prediction in predictions])


def progress(network: Network, data: Data) -> str:
    """Accuracy and macro-F1 on up to 450 implicit pairs of each dev set."""
    parts = []
    for name in ("gdtb", "model-labelled", "written"):
        samples = [sample for sample in data.dev[name] if sample.type == "Implicit"]
        samples = samples[:: len(samples) // 450 + 1]
        logits = network.score([sample.pair for sample in samples])
        confusion = implicit_confusion(network.outcomes, logits, samples)
        parts.append(f"{name} {confusion.accuracy:.1%} / {confusion.macro_f1:.1%}")
    return ", ".join(parts)
