"""The one entry to all readers."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError
from .conll16 import read_conll16
from .disrpt import read_disrpt
from .document import Corpus, Document, Tally
from .pairs import read_pairs
from .pdtb2 import read_pdtb2
from .pdtb3 import read_pdtb3

_READERS: dict[str, Callable[[Path, Tally, str | None], Iterable[Document]]] = {
    "pdtb2": read_pdtb2,
    "pdtb3": read_pdtb3,
    "conll16": read_conll16,
    "disrpt": read_disrpt,
    "pairs": read_pairs,
}
FORMATS = tuple(_READERS)


def read_corpus(
    source: Path | str, format: str, *, encoding: str | None = None, raw: Path | None = None
) -> Corpus:
    """The documents that have relations, and an account of every row. `raw` is PDTB 2.0's raw text."""
    source = Path(source)
    if format not in _READERS:
        raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    if raw and format != "pdtb2":
        raise InputError(f"--raw is only for pdtb2. A {format} corpus has its text with it.")
    tally = Tally()
    read = read_pdtb2(source, tally, encoding, raw) if raw else _READERS[format](source, tally, encoding)
    documents = [document for document in read if document.relations]
    if not documents:
        raise InputError(f"{source} has no usable relations. {tally}")
    return Corpus(source.resolve().name, documents, tally)
