"""Pretrained word vectors, from a word2vec or KeyedVectors file or a spaCy pipeline."""

import gzip
import pickle
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language
from thinc.api import to_numpy

from ..errors import InputError

# Files list the commonest words first. All of GoogleNews would take 3.6 GB.
_MOST_ROWS = 500_000
_PICKLE_MARK = b"\x80"


class Vectors(NamedTuple):
    rows: dict[str, int]
    """Lower-cased words, commonest first."""
    matrix: NDArray[np.floating]

    @classmethod
    def of(cls, rows: Iterable[tuple[str, int]], matrix: NDArray[np.floating]) -> "Vectors":
        """A word takes the vector of its commonest capitalisation."""
        lowered: dict[str, int] = {}
        for word, row in rows:
            lowered.setdefault(word.lower(), row)
        return cls(lowered, matrix)

    @property
    def width(self) -> int:
        return self.matrix.shape[1]


def load_vectors(source: str) -> Vectors:
    """The last two sources stay in memory, so that a series of runs reads each once."""
    path = Path(source)
    return _load(source, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=2)
def _load(source: str, modified: int) -> Vectors:
    vectors = _from_file(Path(source)) if Path(source).is_file() else _from_pipeline(source)
    if not vectors.rows:
        raise InputError(f"{source} has no table of word vectors. en_core_web_md and en_core_web_lg do.")
    if not np.isfinite(vectors.matrix).all():
        raise InputError(f"{source} has vectors that are not finite numbers.")
    return vectors


def _from_file(path: Path) -> Vectors:
    from gensim.models import KeyedVectors

    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            header, first = file.readline(100), file.readline(100_000)
        if header.startswith(_PICKLE_MARK):
            loaded = KeyedVectors.load(str(path))
            keyed = getattr(loaded, "wv", loaded)
        else:
            _, width = map(int, header.split())
            numbers = first.split()[1:]
            is_text = len(numbers) == width and b"".join(numbers).isascii()
            keyed = KeyedVectors.load_word2vec_format(
                str(path), binary=not is_text, limit=_MOST_ROWS, unicode_errors="replace"
            )
        return Vectors.of(((str(word), row) for word, row in keyed.key_to_index.items()), keyed.vectors)
    except (OSError, EOFError, ValueError, AttributeError, pickle.UnpicklingError) as error:
        raise InputError(
            f"{path} is damaged, or is not a word2vec or KeyedVectors file ({error})."
        ) from error


def _from_pipeline(source: str) -> Vectors:
    vocab = open_pipeline(source, config={"nlp": {"pipeline": [], "disabled": []}}).vocab
    rows = ((vocab.strings[key], row) for key, row in vocab.vectors.key2row.items() if key in vocab.strings)
    return Vectors.of(rows, to_numpy(vocab.vectors.data))


def open_pipeline(source: str, **options: object) -> Language:
    """`spacy.load`, which also takes the folder of an unpacked package."""
    inside = [] if Path(source, "config.cfg").exists() else list(Path(source).glob("*/config.cfg"))
    try:
        return spacy.load(inside[0].parent if len(inside) == 1 else source, **options)  # type: ignore[arg-type]
    except OSError as error:
        raise InputError(
            f"{source} is not a file, an installed spaCy pipeline or a pipeline's folder."
        ) from error
