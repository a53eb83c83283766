"""A last round of training, with more weight on people's labels and with pairs that have no relation."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import torch

from ..models.cross_encoder import CrossEncoder
from .data import Data, unrelated
from .dev import progress
from .fit import Lesson, fit, save, shuffled
from .student import RANK, fold
from .teacher import epoch

logger = logging.getLogger(__name__)
_UNRELATED_SHARE = 0.025


def polish(network: CrossEncoder, data: Data, taught: Sequence[Lesson], output: Path) -> None:
    """A teacher goes on with its adapters. A student, which has `taught` lessons, gets new ones."""
    torch.manual_seed(1)
    rng = random.Random(1)
    samples = [*data.train, *data.later]
    samples += [sample for sample in samples if sample.doc.startswith("GUM_") and sample.type == "Implicit"]
    strangers = unrelated(samples, round(_UNRELATED_SHARE * len(samples)), rng)
    lessons: list[Lesson] = [*taught, *((sample, None) for sample in (*epoch(samples, rng), *strangers))]
    if taught:
        network.unfreeze(rank=RANK)
    before = {weight: weight.detach().clone() for weight in network.parameters() if weight.requires_grad}
    fit(
        network,
        shuffled(lessons, rng),
        output.with_suffix(".checkpoint"),
        rate=4e-4 if taught else 2e-4,
        batch_size=24,
        report=lambda: progress(network, data),
        reports=2,
    )
    if taught:
        fold(network)
    else:  # The teacher has begun to overfit, and does better on dev half-way between the two rounds.
        for weight, start in before.items():
            weight.data.lerp_(start, 0.5)
        network.eval()
    logger.info("%s", progress(network, data))
    save(network, output)
