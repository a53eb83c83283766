"""A user's own labelled pairs, in CSV, TSV or JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..tables import TableRow, read_table, table_format
from .document import Document, Tally
from .excerpts import Excerpts
from .files import find_files
from .rows import Row, relations_from
from .splits import part_named, part_of

_LABEL_COLUMNS = ("senses", "sense", "label")


def read_pairs(source: Path, tally: Tally, encoding: str | None) -> Iterator[Document]:
    """Rows with one `doc` become one document, with a paragraph for each; a row without one stands alone."""
    paths = [path for path in find_files(source) if path == source or table_format(path)]
    if not paths:
        raise InputError(f"{source} holds no .csv, .tsv or .jsonl files.")
    groups: dict[tuple[str, str], list[TableRow]] = {}
    for path in paths:
        file_part = part_of(path, source).get("split", "")
        name = path.relative_to(source) if source.is_dir() else path.name
        for row in read_table(path, ("arg1", "arg2", _LABEL_COLUMNS), encoding=encoding):
            part = _text(row, "split")
            key = (_text(row, "doc", "doc_id") or f"{name}:{row.line}", part_named(part) or part or file_part)
            groups.setdefault(key, []).append(row)
    for (id, part), table_rows in groups.items():
        excerpts = Excerpts()
        rows = [_row(row, excerpts) for row in table_rows]
        text = excerpts.text
        meta = {"genre": _text(table_rows[0], "genre"), "split": part, "text": "excerpts"}
        relations = relations_from(rows, text, tally, any_label=True)
        yield Document(id, text, relations, meta={key: value for key, value in meta.items() if value})


def _row(row: TableRow, excerpts: Excerpts) -> Row:
    arg1, arg2 = excerpts.add([_text(row, "arg1"), _text(row, "arg2")])
    senses, connectives = _list(row, *_LABEL_COLUMNS), _list(row, "connectives", "connective")
    if len(connectives) != len(senses):
        connectives = (connectives[:1] or [""]) * len(senses)
    return Row(
        row.where, _text(row, "type") or "Implicit", arg1, arg2, list(zip(senses, connectives, strict=True))
    )


def _text(row: TableRow, *names: str) -> str:
    return _scalar(row.get(*names), row, names)


def _list(row: TableRow, *names: str) -> list[str]:
    """A JSON list, values divided by `;` or `|`, or a list as pandas writes it to a cell."""
    cell = row.get(*names)
    if isinstance(cell, list):
        return [_scalar(item, row, names) for item in cell]
    written = _scalar(cell, row, names)
    if written.startswith("[") and written.endswith("]"):
        return [item.strip(" '\"") for item in written[1:-1].split(",")]
    return re.split("[;|]", written)


def _scalar(cell: Any, row: TableRow, names: tuple[str, ...]) -> str:
    if isinstance(cell, list | dict):
        raise InputError(f"{row.where}: {' or '.join(names)} should be text, not a JSON list or object.")
    if isinstance(cell, float) and cell != cell:  # pandas writes NaN for a missing value.
        return ""
    text = "" if cell is None else str(cell).strip()
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{row.where}: {' or '.join(names)} holds a NUL or half a surrogate pair.")
    return text
