"""Corpus documents as spaCy Docs, and the `.spacy` files that hold them."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy
from spacy.attrs import IDX, IS_SPACE, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from thinc.types import Ints2d

from ..errors import InputError
from ..relation import get_relations, set_relations
from .document import Document
from .files import find_files

META = "idrr_meta"
"""The key in `Doc.user_data` of a dict with the document's `id`, `corpus`, `split`, `genre` and so on."""


def to_doc(document: Document, nlp: Language, **meta: str) -> Doc:
    """The tokenised document with its gold relations and sentences. `meta` adds to the document's own."""
    doc = nlp.tokenizer(document.text)
    if doc.text != document.text:
        raise InputError(f"{document.id}: the {nlp.lang} tokenizer changes the text. Try --lang xx.")
    if document.sentence_starts is not None and len(doc):
        starts = numpy.full(len(doc), -1, dtype="int64")
        columns = doc.to_array([IDX, IS_SPACE])
        words = numpy.flatnonzero(columns[:, 1] == 0)
        offsets = columns[words, 0].tolist()
        # Whitespace that opens the text belongs to the first sentence.
        positions = (bisect_left(offsets, offset) for offset in document.sentence_starts)
        starts[[0, *(words[position] for position in positions if 0 < position < len(words))]] = 1
        doc.from_array([SENT_START], cast(Ints2d, starts.astype("uint64").reshape(-1, 1)))
    set_relations(doc, document.relations)
    doc.user_data[META] = {"id": document.id, **document.meta, **meta, **document.syntax}
    return doc


def write_docs(parts: Mapping[str, Iterable[Doc]], folder: Path) -> None:
    """Writes `PART.spacy` for each part. No file is replaced until all are complete."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".partial-") as staging:
            for part, docs in parts.items():
                docbin = DocBin(attrs=["ORTH", "SENT_START"], store_user_data=True, docs=docs)
                docbin.to_disk(Path(staging, f"{part}.spacy"))
            for path in list(Path(staging).iterdir()):
                os.replace(path, folder / path.name)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error


def read_docs(path: Path | str, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a `.spacy` file, or of all those in a folder. Having no relations at all is an error."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Make it with `spacy-idrr convert`.")
    files = find_files(path, "*.spacy")
    if not files:
        raise InputError(f"{path} holds no .spacy files. Make them with `spacy-idrr convert`.")
    has_relations = False
    for file in files:
        for doc in load_docbin(file).get_docs(vocab):
            has_relations = has_relations or bool(get_relations(doc))
            yield doc
    if not has_relations:
        raise InputError(
            f"{path} has no discourse relations. Make it with `spacy-idrr convert`, or set "
            "doc._.discourse_relation and save with DocBin(store_user_data=True)."
        )


def load_docbin(file: Path) -> DocBin:
    try:
        return DocBin(store_user_data=True).from_disk(file)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{file} is damaged or is not a DocBin. Make it with `spacy-idrr convert`."
        ) from error
