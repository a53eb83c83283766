"""The rows that `predict` writes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..errors import InputError
from ..tables import column_key
from .labelling import Document

Row = dict[str, Any]
Columns = Mapping[str, type]
SCORE_PREFIX = "score_"

_DOCUMENT: Columns = {"doc_id": str, "doc_number": int, "doc_pairs": int}
_RELATION: Columns = {
    "pair": int,
    **dict.fromkeys(("arg1", "arg2"), str),
    **dict.fromkeys(("arg1_start", "arg1_end", "arg2_start", "arg2_end"), int),
    **dict.fromkeys(("type", "label", "sense", "connective"), str),
    "score": float,
    "scores": dict,
    **dict.fromkeys(("cause", "effect"), str),
    **dict.fromkeys(("senses", "arg1_spans", "arg2_spans"), list),
}


def kept_name(column: str) -> str:
    """The name of an input column in the output: `label` becomes `input_label`, since rows have their own."""
    taken = column_key(column) in map(column_key, {**_DOCUMENT, **_RELATION}) or column_key(
        column
    ).startswith("score")
    return f"input_{column}" if taken else column


def flat_columns(keep: Sequence[str], labels: Sequence[str]) -> Columns:
    """For tables, where `scores` becomes a column for each label."""
    kept = [kept_name(column) for column in keep]
    if len(set(map(column_key, kept))) < len(kept):
        raise InputError(f"--keep names a column twice: {', '.join(keep)}.")
    columns = {**_DOCUMENT, **dict.fromkeys(kept, str)}
    for name, kind in _RELATION.items():
        columns.update({SCORE_PREFIX + label: float for label in labels} if kind is dict else {name: kind})
    return columns


def flatten(row: Row) -> Row:
    return {**row, **{SCORE_PREFIX + label: score for label, score in (row["scores"] or {}).items()}}


def to_rows(documents: Iterable[Document], *, keep_empty: bool) -> Iterator[Row]:
    for number, document in enumerate(documents, 1):
        about: Row = {"doc_id": document.id, "doc_number": number, "doc_pairs": document.pairs}
        about.update({kept_name(column): value for column, value in document.meta.items()})
        for relation in document.relations or [dict.fromkeys(_RELATION)] * keep_empty:
            yield {**about, **relation}
