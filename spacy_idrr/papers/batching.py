"""Training batches of pairs that are about equally long."""

import random
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import partial

from spacy.util import minibatch, registry


@registry.batchers("spacy-idrr.similar_lengths.v1")
def make_similar_lengths(size: int, pool: int = 8) -> Callable[[Iterable[Sized]], Iterator[list[Sized]]]:
    """Sorts `pool` batches' worth at a time: a recurrent network takes as many steps as its longest input."""
    return partial(_similar_lengths, size=size, pool=pool)


def _similar_lengths(examples: Iterable[Sized], size: int, pool: int) -> Iterator[list[Sized]]:
    for some in minibatch(examples, size * pool):
        batches = list(minibatch(sorted(some, key=len), size))
        yield from random.sample(batches, len(batches))
