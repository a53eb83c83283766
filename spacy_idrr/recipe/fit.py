"""A training loop that can be stopped at any time and run again to go on."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from thinc.util import get_torch_default_device
from torch import Tensor

from ..models import storage
from ..models.cross_encoder import CrossEncoder
from ..models.network import size
from ..training.loss import distillation_loss, gold_loss
from .data import Sample

logger = logging.getLogger(__name__)
_SAVE_EVERY = 100
T = TypeVar("T")

Lesson = tuple[Sample, Tensor | None]
"""A pair, with a teacher's probabilities if it has no gold label."""


def fit(
    network: CrossEncoder,
    lessons: Sequence[Lesson],
    checkpoint: Path,
    *,
    rate: float,
    batch_size: int,
    report: Callable[[], str],
    reports: int,
) -> None:
    """One pass over the lessons in order, with AdamW. The rate warms up, holds, and falls to zero."""
    network.to(get_torch_default_device())
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(weights.values(), lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    steps, done = len(lessons) // batch_size, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        for name, weight in weights.items():
            weight.data.copy_(saved["weights"][name])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["step"]
    losses, since = [], time.monotonic()
    for step in range(done + 1, steps + 1):
        optimizer.param_groups[0]["lr"] = rate * min(step / 80, 1, (steps + 1 - step) / (0.7 * steps))
        network.train()
        loss = _loss(network, lessons[(step - 1) * batch_size : step * batch_size]) / batch_size
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % _SAVE_EVERY == 0 or step == steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"weights": weights, "optimizer": optimizer.state_dict(), "step": step}, partial)
            partial.replace(checkpoint)
            speed = len(losses) * batch_size / (time.monotonic() - since)
            logger.info("step %d/%d loss %.3f, %.1f pairs/s", step, steps, sum(losses) / len(losses), speed)
            losses, since = [], time.monotonic()
        if step % (steps // reports + 1) == 0:
            logger.info("step %d %s", step, report())
    network.eval()


def _loss(network: CrossEncoder, batch: Sequence[Lesson]) -> Tensor:
    items = network.encode([sample.pair for sample, _ in batch])
    order = sorted(range(len(batch)), key=lambda i: size(items[i]))
    batch = [batch[i] for i in order]
    logits = network([items[i] for i in order])
    possible = network.outcomes.possible([sample.arg2.text for sample, _ in batch])
    loss = logits.new_zeros(())
    if rows := [i for i, (_, teacher) in enumerate(batch) if teacher is None]:
        loss += gold_loss(logits[rows], [batch[i][0].gold for i in rows], network.outcomes, possible[rows])
    if taught := {i: teacher for i, (_, teacher) in enumerate(batch) if teacher is not None}:
        rows, targets = list(taught), torch.stack(list(taught.values())).to(logits)
        loss += distillation_loss(logits[rows], targets, network.outcomes, possible[rows])
    return loss


def shuffled(items: Sequence[T], rng: random.Random) -> list[T]:
    return rng.sample(list(items), len(items))


def save(network: CrossEncoder, path: Path) -> None:
    partial = path.with_suffix(".partial")
    partial.write_bytes(storage.to_bytes(network))
    partial.replace(path)
