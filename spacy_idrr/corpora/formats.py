"""The one entry to all readers."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..errors import InputError
from .document import Corpus, Document, Tally
from .pdtb3 import read_pdtb3

_READERS: dict[str, Callable[[Path, Tally, str | None], Iterable[Document]]] = {
    "pdtb3": read_pdtb3,
}
FORMATS = tuple(_READERS)


def read_corpus(source: Path | str, format: str, *, encoding: str | None = None) -> Corpus:
    """The documents that have relations, and an account of every row."""
    source = Path(source)
    if format not in _READERS:
        raise InputError(f"Unknown format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if not source.exists():
        raise InputError(f"{source} does not exist.")
    tally = Tally()
    documents = [document for document in _READERS[format](source, tally, encoding) if document.relations]
    if not documents:
        raise InputError(f"{source} has no usable relations. {tally}")
    return Corpus(source.resolve().name, documents, tally)
