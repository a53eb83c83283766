"""A corpus in any format, to DocBins."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import spacy
from spacy.tokens import Doc

from ..errors import InputError
from .docbin import to_doc, write_docs
from .document import Corpus, Document
from .formats import read_corpus
from .splits import check_split, split_documents


@dataclass(frozen=True)
class Conversion:
    corpus: Corpus
    files: dict[Path, list[Document]]
    stale: list[Path]
    """DocBins that were already in the folder and were not replaced."""

    def __str__(self) -> str:
        lines = [str(self.corpus.tally)]
        lines += [f"Wrote {path}: {_contents(documents)}" for path, documents in self.files.items()]
        written = {id(document) for documents in self.files.values() for document in documents}
        if unused := [document for document in self.corpus.documents if id(document) not in written]:
            lines.append(f"In no part of this split: {_contents(unused)}")
        lines += [f"Left as it was, and not from this run: {path}" for path in self.stale]
        return "\n".join(lines)


def convert_corpus(
    source: Path | str,
    out_dir: Path | str,
    format: str,
    *,
    split: str | None = None,
    seed: int = 0,
    lang: str = "en",
    encoding: str | None = None,
    raw: Path | None = None,
) -> Conversion:
    """Writes a DocBin for each part of the split, or `all.spacy` if there is no split."""
    if split:
        check_split(split)
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise InputError(f"No tokenizer for --lang {lang}; xx serves any language. {error}") from error
    corpus = read_corpus(source, format, encoding=encoding, raw=raw)
    parts = split_documents(corpus.documents, split, seed=seed) if split else {"all": corpus.documents}
    meta = {"corpus": corpus.name, "format": format}
    if split:
        meta["split_name"] = f"random, seed {seed}" if split == "random" else split

    def docs(part: str) -> Iterator[Doc]:
        for document in parts[part]:
            yield to_doc(document, nlp, **meta, split=part)

    out_dir = Path(out_dir)
    write_docs({part: docs(part) for part in parts}, out_dir)
    files = {out_dir / f"{part}.spacy": documents for part, documents in parts.items()}
    return Conversion(corpus, files, sorted(set(out_dir.glob("*.spacy")) - set(files)))


def _contents(documents: list[Document]) -> str:
    types = Counter(relation.type for document in documents for relation in document.relations)
    by_type = ", ".join(f"{type} {count}" for type, count in types.most_common())
    return f"{len(documents)} documents, {types.total()} relations ({by_type})"
