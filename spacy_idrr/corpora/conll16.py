"""The CoNLL-2015 and CoNLL-2016 shared tasks' data."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..relation import Offsets
from ..tables import TableRow, parse_table, read_lines
from .document import Document, Tally
from .files import find_files, read_text
from .rows import Row, relations_from
from .splits import part_of
from .wsj import section_of

_PARSES_BESIDE = {"relations.json": "parses.json", "pdtb-data.json": "pdtb-parses.json"}


def read_conll16(source: Path, tally: Tally, encoding: str | None) -> Iterator[Document]:
    paths = [path for path in find_files(source, "*.json") if path.name in _PARSES_BESIDE]
    if not paths:
        raise InputError(f"{source} is not CoNLL-2015/16 data: found no relations.json or pdtb-data.json.")
    for path in paths:
        records: dict[str, list[TableRow]] = {}
        fields = ("DocID", "Type", "Sense", "Arg1", "Arg2", "Connective")
        for record in parse_table(read_lines(path, encoding), str(path), "jsonl", fields):
            records.setdefault(str(record.get("DocID")), []).append(record)
        syntax = _syntax(path.with_name(_PARSES_BESIDE[path.name]), encoding)
        for id, document_records in records.items():
            rows = list(map(_row, document_records))
            token_lists = {
                row.id: _token_lists(record)
                for row, record in zip(rows, document_records, strict=True)
                if row.id
            }
            raw = path.parent / "raw" / id
            if not raw.is_file():
                raise InputError(f"{rows[0].where}: the raw text {raw} is missing.")
            text = read_text(raw, encoding)
            # The Chinese task has senses of its own.
            relations = relations_from(rows, text, tally, any_label=True)
            starts, parse = syntax.get(id, (None, {}))
            meta = section_of(id) | part_of(path, source)
            yield Document(id, text, relations, starts, meta, {**parse, "token_lists": token_lists})


def _row(record: TableRow) -> Row:
    try:
        senses, connective, id = record.get("Sense"), record.get("Connective"), record.get("ID")
        if not isinstance(senses, list):
            raise TypeError("Sense is not a list")
        return Row(
            record.where,
            type=str(record.get("Type") or ""),
            arg1=_spans(record.get("Arg1")["CharacterSpanList"]),
            arg2=_spans(record.get("Arg2")["CharacterSpanList"]),
            senses=[(str(sense), str(connective.get("RawText", ""))) for sense in senses],
            connective_spans=_spans(connective.get("CharacterSpanList", ())),
            id=None if id is None else str(id),
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{record.where}: expected a list of senses, and a CharacterSpanList in Arg1 and Arg2 ({error})."
        ) from error


def _token_lists(record: TableRow) -> list[list[int]]:
    """The numbers in the document of the tokens of Arg1, Arg2 and the connective, for system output."""
    try:
        parts = map(record.get, ("Arg1", "Arg2", "Connective"))
        return [[int(token[2]) for token in part.get("TokenList", ())] for part in parts]
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{record.where}: expected five numbers for each token of a TokenList.") from error


def _spans(pairs: Any) -> Offsets:
    spans = tuple(sorted((int(start), int(end)) for start, end in pairs))
    if any(not 0 <= start <= end for start, end in spans):
        raise ValueError(f"{pairs} are not ranges of characters")
    return spans


def _syntax(path: Path, encoding: str | None) -> dict[str, tuple[list[int], dict[str, Any]]]:
    """Each document's sentence starts, and its token offsets and parse trees."""
    if not path.exists():
        return {}
    text = read_text(path, encoding)
    try:
        return {id: _parse(document["sentences"]) for id, document in json.loads(text).items()}
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is not a CoNLL parses file ({error!r}).") from error


def _parse(sentences: list[dict[str, Any]]) -> tuple[list[int], dict[str, Any]]:
    sentences = [sentence for sentence in sentences if sentence["words"]]
    offsets = [
        [(word["CharacterOffsetBegin"], word["CharacterOffsetEnd"]) for _, word in sentence["words"]]
        for sentence in sentences
    ]
    return [words[0][0] for words in offsets], {
        "token_offsets": [word for words in offsets for word in words],
        "sentence_lengths": list(map(len, offsets)),
        "parse_trees": [sentence.get("parsetree", "") for sentence in sentences],
    }
