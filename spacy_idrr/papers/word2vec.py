"""Trains word2vec, on a folder of text or on the training pairs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.util import logger

from ..errors import InputError
from ..models.network import Pair
from ..tables import read_lines, read_table, table_format
from ..text import normalize
from .vectors import Vectors, load_vectors


def vectors_for(pairs: Sequence[Pair], source: str | None, width: int, role: str) -> Vectors:
    """The vectors that `source` names. Without one, vectors of this width from the pairs themselves."""
    if source:
        return load_vectors(source)
    from gensim.models import Word2Vec

    logger.warning(
        f"No word vectors were given for the {role}, so word2vec is trained on the training pairs."
    )
    sentences = [[word.lower() for argument in pair for word in argument.words] for pair in pairs]
    keyed = Word2Vec(sentences, vector_size=width, min_count=1, workers=1, seed=0).wv
    # On so little text every vector points much the same way.
    centred = keyed.vectors - keyed.vectors.mean(axis=0)
    return Vectors.of(keyed.key_to_index.items(), centred * 0.3 / (centred.std() or 1.0))


def train_vectors(
    source: Path,
    out: Path,
    *,
    width: int = 128,
    epochs: int = 5,
    min_count: int = 5,
    skip_gram: bool = False,
    lang: str = "en",
    encoding: str | None = None,
    workers: int | None = None,
) -> int:
    """Writes word2vec's binary format, or its text format to a .txt or .vec file. Returns the word count."""
    from gensim.models import Word2Vec

    try:
        tokenizer = spacy.blank(lang).tokenizer
    except ImportError as error:
        raise InputError(f"spaCy has no tokenizer for the language {lang!r}.") from error
    workers = workers or min(os.cpu_count() or 1, 8)
    model = Word2Vec(vector_size=width, min_count=min_count, sg=int(skip_gram), workers=workers, seed=0)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out.parent, prefix=".partial-") as staging:
            lines, result = Path(staging, "lines"), Path(staging, f"vectors{out.suffix}")
            with lines.open("w", encoding="utf-8", errors="replace") as file:
                for paragraph in filter(None, map(normalize, _paragraphs(source, encoding))):
                    print(*[token.lower_ for token in tokenizer(paragraph)], file=file)
            model.build_vocab(corpus_file=str(lines))
            if not len(model.wv):
                raise InputError(f"No word occurs {min_count} times in {source}. Lower --min-count.")
            model.train(corpus_file=str(lines), total_words=model.corpus_total_words, epochs=epochs)
            model.wv.save_word2vec_format(str(result), binary=out.suffix not in (".txt", ".vec"))
            os.replace(result, out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    return len(model.wv)


def _paragraphs(source: Path, encoding: str | None) -> Iterator[str]:
    from ..corpora.docbin import load_docbin as load_docbin  # Unlike `read_docs`, it asks for no relations.
    from ..corpora.files import find_files

    if not source.exists():
        raise InputError(f"{source} does not exist.")
    found = False
    for path in find_files(source):
        if table_format(path):
            texts = (str(row.get("text") or "") for row in read_table(path, ["text"], encoding=encoding))
        elif path.suffix == ".spacy":
            texts = (doc.text for doc in load_docbin(path).get_docs(spacy.Vocab()))
        elif path.name.lower().endswith((".txt", ".txt.gz")):
            texts = (line for line in read_lines(path, encoding))
        else:
            continue
        found = True
        yield from (line for text in texts for line in text.splitlines())
    if not found:
        raise InputError(f"{source} holds no .txt, .jsonl, .csv, .tsv or .spacy files.")
