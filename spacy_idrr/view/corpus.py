"""A page of a corpus's first documents."""

import logging
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ..bulk.inputs import Corpus, Reader
from ..bulk.outputs import check_output, replacing
from ..loading import load_pipeline
from .page import render

logger = logging.getLogger(__name__)


def view_corpus(
    corpus: Corpus,
    output: str | Path | None = None,
    *,
    model: str | Path = "default",
    gpu_id: int = -1,
    limit: int = 20,
    shading: bool = True,
    overwrite: bool = False,
    progress: bool = False,
) -> int:
    """Writes the page to `output` or standard output. Returns the number of bad records, which it logs."""
    if output is not None:
        check_output(Path(output), corpus.files, overwrite=overwrite)
    reader = Reader(corpus)
    records = list(islice(reader, limit + 1))
    if len(records) > limit:
        records.pop()
        logger.warning(f"Stopping after document {limit}. Raise --limit to see more.")
    nlp = load_pipeline(str(model), gpu_id)
    nlp.max_length = corpus.max_length
    docs = (nlp(record.text) for record in tqdm(records, unit="doc", disable=not progress, leave=False))
    page = render(docs, nlp if shading else None, titles=[record.id for record in records])
    with nullcontext(sys.stdout.buffer) if output is None else replacing(Path(output)) as file:
        file.write(page.encode())
    return reader.skipped
