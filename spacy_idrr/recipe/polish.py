"""A last round of training, with more weight on people's labels and with pairs that have no relation."""

import logging
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from ..models.cross_encoder import CrossEncoder
from ..outcomes import make_gold
from .data import Data, Sample
from .dev import progress
from .fit import Lesson, fit, save, shuffled
from .student import RANK, fold
from .teacher import epoch

logger = logging.getLogger(__name__)
_UNRELATED_SHARE = 0.025


def unrelated(samples: Sequence[Sample], count: int, rng: random.Random) -> Iterator[Sample]:
    """NoRel pairs: the two sentences come from different documents, and the second has no connective."""
    plain = [sample for sample in samples if sample.type in ("Implicit", "EntRel") and sample.is_sentences]
    for _ in range(count):
        first, second = rng.sample(plain, 2)
        if first.doc != second.doc:
            yield Sample(first.arg1, second.arg1, make_gold("NoRel", ()))


def polish(network: CrossEncoder, data: Data, taught: Sequence[Lesson], output: Path) -> None:
    """A teacher goes on with its adapters. A student, which has `taught` lessons, gets new ones to fold in."""
    torch.manual_seed(1)
    rng = random.Random(1)
    samples = [*data.train, *data.later]
    samples += [sample for sample in samples if sample.doc.startswith("GUM_") and sample.type == "Implicit"]
    strangers = unrelated(samples, round(_UNRELATED_SHARE * len(samples)), rng)
    lessons: list[Lesson] = [*taught, *((sample, None) for sample in (*epoch(samples, rng), *strangers))]
    if taught:
        network.unfreeze(rank=RANK)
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
    logger.info("%s", progress(network, data))
    save(network, output)
