"""The teacher's probabilities for pairs of unlabelled sentences."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..errors import InputError
from ..models import storage
from ..models.network import Network
from ..paragraphs import find_paragraphs
from ..sentences import find_sentences
from ..tables import read_table
from ..text import normalize
from ..training.loss import log_probabilities
from .data import Data, Sample, Text, is_held_out, vary, without_opening
from .fit import Lesson

logger = logging.getLogger(__name__)
_CHUNK = 2000
# Pairs that opened with one of these are rich in the classes that running text has few of.
_OPENINGS = (
    "but",
    "however",
    "yet",
    "so",
    "thus",
    "therefore",
    "as a result",
    "then",
    "in contrast",
    "still",
)
_MINED_SHARE = 0.25
_TYPICAL_WORDS = 36


def unlabelled_pairs(folder: Path, data: Data) -> Iterator[Sample]:
    """Adjacent sentences that are neither labelled nor in a dev document."""
    labelled = {sample.arg2.text for sample in data.train}
    for path in sorted(folder.glob("*.jsonl*")):
        for row in read_table(path, ("id", "text")):
            if is_held_out(row.get("id")):
                continue
            text = row.get("text")
            for paragraph in find_paragraphs(text):
                sentences = (Text(normalize(text[a:b])) for a, b in find_sentences(text, *paragraph, "en"))
                yield from (Sample(*pair) for pair in pairwise(sentences) if pair[1].text not in labelled)


def choose(samples: Sequence[Sample], rng: random.Random) -> Iterator[Sample]:
    """The order of labelling. Short pairs tend to come first, since more of them fit in the time."""

    def priority(sample: Sample) -> float:
        words = sample.arg1.text.count(" ") + sample.arg2.text.count(" ") + 2
        return rng.random() * max(words / _TYPICAL_WORDS, 1) ** 2

    plain, mined = [], []
    for sample in sorted(samples, key=priority, reverse=True):
        openings = (word for word in _OPENINGS if sample.arg2.text.lower().startswith(word))
        rest = without_opening(sample.arg2, next(openings, "but"))
        if rest and rng.random() < 0.8:
            mined.append(replace(sample, arg2=rest))
        else:
            plain.append(sample)
    while plain or mined:
        yield vary((mined if mined and (rng.random() < _MINED_SHARE or not plain) else plain).pop(), rng)


def label(teacher: Network, samples: Sequence[Sample], folder: Path) -> None:
    """Writes a file for each chunk, and skips those that an earlier run finished."""
    folder.mkdir(parents=True, exist_ok=True)
    for start in range(0, len(samples), _CHUNK):
        path = folder / f"{start:07}.safetensors"
        if path.exists():
            continue
        chunk = samples[start : start + _CHUNK]
        possible = teacher.outcomes.possible([sample.arg2.text for sample in chunk])
        probabilities = log_probabilities(teacher.score([sample.pair for sample in chunk]), possible).exp()
        header = {"pairs": [[sample.arg1.text, sample.arg2.text] for sample in chunk]}
        partial = path.with_suffix(".partial")
        partial.write_bytes(storage.pack(header, {"probabilities": probabilities.half()}))
        partial.replace(path)
        logger.info("labelled %d of %d pairs", start + len(chunk), len(samples))


def read_lessons(folder: Path) -> list[Lesson]:
    lessons: list[Lesson] = []
    for path in sorted(folder.glob("*.safetensors")):
        header, tensors = storage.unpack(path.read_bytes(), str(path))
        samples = (Sample(Text(arg1), Text(arg2)) for arg1, arg2 in header["pairs"])
        lessons += zip(samples, tensors["probabilities"], strict=True)
    if not lessons:
        raise InputError(f"{folder} holds no labelled pairs. Run the `label` step first.")
    return lessons
