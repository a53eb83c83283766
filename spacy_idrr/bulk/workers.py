"""Runs chunks in this process, in several, or on a cluster, and gives the results in order."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from spacy.util import is_package

from .. import pretrained
from ..errors import InputError
from .inputs import Record
from .labelling import Labelled, Model, Task, describe, label_chunk

CHUNK_SIZE = 100_000
Call = Callable[[], Any]


class Pool(NamedTuple):
    submit: Callable[[Call], Call]
    """Starts a call, and returns a function that waits for its result."""
    capacity: Callable[[], int]
    """How many calls to keep in hand."""

    def label(self, task: Task, chunks: Iterable[list[Record]]) -> Iterator[tuple[list[Record], Labelled]]:
        pending: deque[tuple[list[Record], Call]] = deque()
        for chunk in chunks:
            pending.append((chunk, self.submit(partial(label_chunk, task, chunk))))
            while len(pending) >= self.capacity():
                first, wait = pending.popleft()
                yield first, wait()
        yield from ((chunk, wait()) for chunk, wait in pending)


@dataclass(frozen=True)
class Workers:
    """Which model labels the documents, and where."""

    model: str | Path = "default"
    gpu_id: int = -1
    n_process: int = 1
    """-1 is one for each CPU."""
    scheduler: str | None = None
    """The address of a Dask scheduler."""
    chunk_size: int = CHUNK_SIZE
    """In characters."""

    def __post_init__(self) -> None:
        if self.n_process < 1 and self.n_process != -1:
            raise InputError(f"--n-process should be 1 or more, or -1 for every CPU, not {self.n_process}.")
        if self.scheduler and self.n_process != 1:
            raise InputError("--n-process cannot go with --scheduler. Start more Dask workers instead.")

    def start(self) -> AbstractContextManager[Pool]:
        if self.scheduler:
            from .cluster import connect

            return connect(self.scheduler)
        if self.n_process == 1:
            return nullcontext(Pool(lambda call: call, lambda: 1))
        return _processes(self.n_process if self.n_process > 0 else os.cpu_count() or 1)

    def describe(self, pool: Pool) -> tuple[Model, tuple[str, ...]]:
        """Asks a worker, so that the machine that only reads and writes needs no model or GPU."""
        name = str(self.model)
        if name not in pretrained.NAMES and not is_package(name) and Path(name).exists():
            name = str(Path(name).absolute())
        return pool.submit(partial(describe, name, self.gpu_id))()

    def chunks(self, records: Iterable[Record]) -> Iterator[list[Record]]:
        """The cuts depend on the input alone, because a pair's last decimal depends on its batch."""
        chunk, size = [], 0
        for record in records:
            chunk.append(record)
            if (size := size + len(record.text)) >= self.chunk_size:
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk


@contextmanager
def _processes(number: int) -> Iterator[Pool]:
    # CUDA does not survive a fork, and a forked worker would hold on to the output's lock.
    executor = ProcessPoolExecutor(number, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield Pool(lambda call: executor.submit(call).result, lambda: 3 * number)
    except BrokenExecutor as error:
        raise InputError("A worker process died, perhaps for lack of memory. Lower --n-process.") from error
    finally:
        executor.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Without this, the workers of a killed parent would wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=watch, daemon=True).start()
