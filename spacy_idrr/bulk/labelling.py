"""What a worker does: loads the model once, and labels one chunk of documents at a time."""

import hashlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.util import get_package_path, is_package

from .. import pretrained
from ..corpora.docbin import META
from ..corpora.files import find_files
from ..errors import InputError
from ..loading import load_pipeline, relation_pipe
from ..relation import Relation, get_relations, set_relations
from .inputs import Record

_LARGEST_VOCAB = 100_000
# A Dask worker may run several threads, and a pipeline serves one at a time.
_lock = Lock()


@dataclass(frozen=True)
class Selection:
    """Which relations to keep. With no `labels`, those of any label."""

    labels: Sequence[str] = ()
    min_score: float = 0.0

    def check(self, labels: Sequence[str]) -> None:
        if unknown := [name for name in self.labels if name.lower() not in map(str.lower, labels)]:
            raise InputError(f"The model has no label {unknown[0]!r}. It has: {', '.join(labels)}.")
        if not 0 <= self.min_score <= 1:
            raise InputError(f"--min-score is a probability from 0 to 1, not {self.min_score}.")

    def keeps(self, relation: Relation) -> bool:
        wanted = not self.labels or relation.label.lower() in map(str.lower, self.labels)
        return wanted and (relation.score or 0.0) >= self.min_score


class Model(NamedTuple):
    name: str
    gpu_id: int
    fingerprint: str


class Task(NamedTuple):
    model: Model
    selection: Selection
    docbin: bool


class Document(NamedTuple):
    id: str
    meta: dict[str, str | None]
    pairs: int
    """Before the selection."""
    relations: list[dict[str, Any]]
    """The `to_dict()` of each selected relation, and its place in the document as `pair`."""


class Labelled(NamedTuple):
    documents: list[Document]
    docbin: bytes


def describe(name: str, gpu_id: int) -> tuple[Model, tuple[str, ...]]:
    """The model as this machine has it, and its labels."""
    model = Model(name, gpu_id, _fingerprint(name))
    with _lock:
        return model, relation_pipe(_load(model)).network.outcomes.labels


def label_chunk(task: Task, records: Sequence[Record]) -> Labelled:
    documents = []
    docbin = DocBin(store_user_data=True)
    with _lock:
        nlp = _load(task.model)
        nlp.max_length = max(nlp.max_length, *(len(record.text) for record in records))
        # A zone forgets new words, but also stops the tokenizer's cache from filling, so it starts late.
        with nlp.memory_zone() if len(nlp.vocab) > _LARGEST_VOCAB else nullcontext():
            for record, doc in zip(records, nlp.pipe(record.text for record in records), strict=True):
                relations = get_relations(doc)
                kept = {i: one for i, one in enumerate(relations, 1) if task.selection.keeps(one)}
                rows = [{"pair": i, **relation.to_dict()} for i, relation in kept.items()]
                documents.append(Document(record.id, record.meta, len(relations), rows))
                if task.docbin:
                    set_relations(doc, kept.values())
                    doc.user_data[META] = {**record.meta, "id": record.id}
                    docbin.add(doc)
    return Labelled(documents, docbin.to_bytes() if task.docbin else b"")


@lru_cache(maxsize=1)
def _load(model: Model) -> Language:
    nlp = load_pipeline(model.name, model.gpu_id)
    if _fingerprint(model.name) != model.fingerprint:
        raise InputError(
            f"The model {model.name!r} changed during the run, or differs between workers. "
            "Give them all the same model and the same releases of spaCy and spacy-idrr."
        )
    return nlp


def _fingerprint(name: str) -> str:
    if name in pretrained.NAMES:
        source = pretrained.FOLDER / f"{name}.safetensors"
    else:
        source = get_package_path(name) if is_package(name) else Path(name)
    digest = hashlib.sha256(f"{version('spacy-idrr')} {version('spacy')}".encode())
    # Any other folder is no pipeline, and may be huge. Loading says what is wrong with it.
    if source.is_file() or (source / "meta.json").is_file():
        for path in find_files(source):
            if path.suffix != ".pyc":
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
