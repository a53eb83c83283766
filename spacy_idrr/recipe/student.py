"""Distils the "default" weights: adapts a six-layer encoder, prunes it, and trains it further."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import torch

from ..models import storage
from ..models.bert import Bert
from ..models.cross_encoder import CrossEncoder
from ..models.layers import Dense
from .data import Data
from .dev import progress
from .fit import Lesson, fit, save, shuffled
from .pruning import prune
from .teacher import MAX_PIECES, collect_outcomes, epoch

logger = logging.getLogger(__name__)
ENCODER = "cross-encoder/nli-MiniLM2-L6-H768"
# Of 3,072 each. The last layer runs at one position only, so its width costs file size and no time.
WIDTHS = (1536, 1536, 1536, 1536, 1536, 768)
RANK = 32


def train_student(data: Data, taught: Sequence[Lesson], output: Path, *, epochs: int) -> None:
    rng = random.Random(0)
    gold = [[(sample, None) for sample in epoch([*data.train, *data.later], rng)] for _ in range(epochs + 1)]
    pairs = [sample.pair for sample in shuffled(data.train, rng)]
    pruned = output.with_stem(f"{output.stem}-pruned")

    def train(network: CrossEncoder, lessons: Sequence[Lesson], path: Path, reports: int) -> None:
        checkpoint = path.with_suffix(".checkpoint")
        fit(
            network,
            lessons,
            checkpoint,
            rate=5e-4,
            batch_size=24,
            report=lambda: progress(network, data),
            reports=reports,
        )
        logger.info("%s", progress(network, data))

    torch.manual_seed(0)
    if not pruned.exists():
        network = CrossEncoder.create(
            pairs, collect_outcomes(data), encoder=ENCODER, rank=RANK, frozen_layers=0, max_pieces=MAX_PIECES
        )
        assert isinstance(network.encoder, Bert)
        network.encoder.words.compact()
        network.encoder.positions.put(
            "weight", network.encoder.positions.weight[: 2 * MAX_PIECES + 8].clone()
        )
        train(network, gold[0][: len(gold[0]) // 2], pruned, 1)
        prune(network, pairs[:1200], WIDTHS)
        network.balance(pairs[:128])
        logger.info("pruned: %s", progress(network, data))
        save(network, pruned)
    student = storage.from_bytes(pruned.read_bytes(), str(pruned))
    assert isinstance(student, CrossEncoder)
    student.unfreeze(rank=RANK)
    train(
        student, shuffled([*taught, *(lesson for lessons in gold[1:] for lesson in lessons)], rng), output, 3
    )
    fold(student)
    save(student, output)


def fold(network: CrossEncoder) -> None:
    """Merges the adapters, and stores every matrix in integers."""
    for layer in network.modules():
        if isinstance(layer, Dense):
            layer.merge(compact=True)
