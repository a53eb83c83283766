"""Trains the adapter of the "accurate" weights."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from ..models.cross_encoder import CrossEncoder
from ..outcomes import Outcomes
from .data import Data, Sample, vary
from .dev import progress
from .fit import fit, save, shuffled

ENCODER = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
MAX_PIECES = 96
OTHER_TYPES_SHARE = 0.6


def collect_outcomes(data: Data) -> Outcomes:
    return Outcomes.collect((sample.gold for sample in data.train), detailed=True)


def epoch(samples: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    """Every implicit pair, and a share of the others, which are easier."""
    for sample in shuffled(samples, rng):
        sample = vary(sample, rng)
        if sample.type == "Implicit" or rng.random() < OTHER_TYPES_SHARE:
            yield sample


def train_teacher(data: Data, output: Path, *, epochs: int) -> None:
    torch.manual_seed(0)
    rng = random.Random(0)
    outcomes = collect_outcomes(data)
    pairs = [sample.pair for sample in data.train]
    network = CrossEncoder.create(
        pairs, outcomes, encoder=ENCODER, rank=16, frozen_layers=3, max_pieces=MAX_PIECES
    )
    fit(
        network,
        [(sample, None) for _ in range(epochs) for sample in epoch(data.train, rng)],
        output.with_suffix(".checkpoint"),
        rate=4e-4,
        batch_size=16,
        report=lambda: progress(network, data),
        reports=3,
    )
    save(network, output)
