"""Labels a corpus into a file, going on from where an earlier run stopped."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import IO

from spacy.tokens import DocBin
from tqdm import tqdm

from ..errors import InputError
from .checkpoint import Checkpoint, open_checkpoint
from .inputs import Corpus, Reader
from .labelling import Labelled, Selection, Task
from .outputs import TEXT_FORMATS, check_output, output_format, replacing, write_rows
from .rows import flat_columns, flatten, to_rows
from .workers import Pool, Workers

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    documents: int = 0
    without_pairs: int = 0
    pairs: int = 0
    selected: int = 0
    resumed: int = 0
    """Documents that an earlier run had labelled."""
    skipped: int = 0
    """Bad records and files, each of which was logged."""

    def __str__(self) -> str:
        parts = {
            f"Documents: {self.documents:,}": True,
            f"without pairs: {self.without_pairs:,}": self.without_pairs,
            f"from the earlier run: {self.resumed:,}": self.resumed,
            f"pairs: {self.pairs:,}": True,
            f"selected: {self.selected:,}": self.selected < self.pairs,
            f"bad records or files skipped: {self.skipped:,}": self.skipped,
        }
        return "; ".join(part for part, shown in parts.items() if shown) + "."


class Job:
    """One pass of a model over a corpus."""

    def __init__(
        self, reader: Reader, workers: Workers, pool: Pool, selection: Selection, *, docbin: bool = False
    ) -> None:
        self.reader, self.workers, self.pool = reader, workers, pool
        model, self.labels = workers.describe(pool)
        selection.check(self.labels)
        self.task = Task(model, selection, docbin)
        self.summary = Summary()

    @property
    def settings(self) -> dict[str, object]:
        """All that a saved chunk depends on besides its records, under the names that a message uses."""
        return {
            "model or release": self.task.model.fingerprint,
            "--label or --min-score": asdict(self.task.selection),
            "--keep": self.reader.keep,
            "--chunk-size": self.workers.chunk_size,
        }

    def run(self, checkpoint: Checkpoint | None = None, *, progress: bool = False) -> Iterator[Labelled]:
        """Yields the chunks that are not in the checkpoint yet."""
        chunks = self.workers.chunks(self.reader)
        for labelled in checkpoint.replay(chunks) if checkpoint else ():
            self._count(labelled)
        done = self.summary.resumed = self.summary.documents
        if done:
            logger.warning(f"Going on after document {done:,}.")
        total = _count_documents(self.reader.corpus) if progress else None
        with tqdm(
            total=total, initial=done, unit="doc", disable=not progress, leave=False, smoothing=0
        ) as bar:
            for chunk, labelled in self.pool.label(self.task, chunks):
                if checkpoint:
                    checkpoint.save(chunk, labelled)
                self._count(labelled)
                bar.set_postfix_str(f"{self.summary.pairs:,} pairs", refresh=False)
                bar.update(len(chunk))
                yield labelled
        self.summary.skipped = self.reader.skipped

    def _count(self, labelled: Labelled) -> None:
        for document in labelled.documents:
            self.summary.documents += 1
            self.summary.without_pairs += not document.pairs
            self.summary.pairs += document.pairs
            self.summary.selected += len(document.relations)


def _count_documents(corpus: Corpus) -> int | None:
    """None for input that can be read only once."""
    if all(path.is_file() for path in corpus.files):
        with suppress(InputError):
            return sum(1 for _ in Reader(corpus, log=lambda message: None))
    return None


def predict_corpus(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    workers: Workers = Workers(),  # noqa: B008
    selection: Selection = Selection(),  # noqa: B008
    keep: Sequence[str] = (),
    keep_empty: bool = False,
    format: str | None = None,
    overwrite: bool = False,
    restart: bool = False,
    progress: bool = False,
) -> Summary:
    """Writes a row for each pair to `output`, or to standard output in `format`.

    `keep` names input columns to copy into the rows. `keep_empty` gives a row to a document that has none.
    """
    path = Path(output) if output is not None else None
    format = _choose_format(path, format)
    inputs = corpus.files
    if path:
        check_output(path, inputs, overwrite=overwrite)
    with workers.start() as pool:
        job = Job(Reader(corpus, keep), workers, pool, selection, docbin=format == "docbin")
        columns = flat_columns(keep, job.labels)

        def write(file: IO[bytes], chunks: Iterable[Labelled]) -> None:
            if format == "docbin":
                file.write(_merge(chunks).to_bytes())
                return
            rows = to_rows(chain.from_iterable(chunk.documents for chunk in chunks), keep_empty=keep_empty)
            zipped = path is not None and path.suffix.lower() == ".gz"
            write_rows(
                file, format, rows if format == "jsonl" else map(flatten, rows), columns, zipped=zipped
            )

        if path is None:
            write(sys.stdout.buffer, job.run(progress=progress and not sys.stdout.isatty()))
            return job.summary
        with open_checkpoint(path) as checkpoint:
            checkpoint.begin(job.settings, restart=restart)
            for _ in job.run(checkpoint, progress=progress):
                pass
            check_output(path, inputs, overwrite=overwrite)
            with replacing(path, checkpoint.folder) as file:
                write(file, checkpoint)
            checkpoint.clear()
    return job.summary


def _choose_format(path: Path | None, format: str | None) -> str:
    if path:
        if format not in (None, output_format(path)):
            raise InputError(f"--format {format} is for standard output. The name of {path} sets its format.")
        return output_format(path)
    if format not in (None, *TEXT_FORMATS):
        raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(TEXT_FORMATS)}; or give -o.")
    return format or ("table" if sys.stdout.isatty() else "jsonl")


def _merge(chunks: Iterable[Labelled]) -> DocBin:
    merged = DocBin(store_user_data=True)
    for chunk in chunks:
        merged.merge(DocBin(store_user_data=True).from_bytes(chunk.docbin))
    return merged
