"""Writes rows as JSON Lines, CSV, TSV, Parquet or a table to read."""

import csv
import gzip
import json
import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from ..tables import table_format
from .rows import Columns, Row

TEXT_FORMATS = ("table", "jsonl", "csv", "tsv")
_BINARY_FORMATS = {".parquet": "parquet", ".spacy": "docbin"}
_ROWS_IN_GROUP = 2048
# Leading apostrophes are matched too, so that taking one off always restores the text.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")
_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def output_format(path: Path) -> str:
    if format := table_format(path) or _BINARY_FORMATS.get(path.suffix.lower()):
        return format
    raise InputError(f"{path}: the output's name should end in .jsonl, .csv, .tsv, .parquet or .spacy.")


def check_output(path: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    if not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if any(file.exists() and path.samefile(file) for file in inputs):
        raise InputError(f"{path} is also an input. Write to another place, or delete it first.")
    if not overwrite:
        raise InputError(f"{path} exists. Add --overwrite to replace it.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def replacing(path: Path, staging: Path | None = None) -> Iterator[IO[bytes]]:
    """A file that takes its name only once it is whole and on the disk."""
    temporary = (staging or path.parent) / f".{path.name}.{os.getpid()}.tmp"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def write_rows(
    file: IO[bytes], format: str, rows: Iterable[Row], columns: Columns, *, zipped: bool = False
) -> None:
    if format == "parquet":
        _write_parquet(file, iter(rows), columns)
    elif zipped:
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as inner:
            write_rows(inner, format, rows, columns)  # type: ignore[arg-type]
    else:
        text = TextIOWrapper(file, "utf-8", newline="", line_buffering=file.isatty())
        try:
            _write_text(text, format, rows, columns)
        finally:
            text.detach()


def _write_text(file: IO[str], format: str, rows: Iterable[Row], columns: Columns) -> None:
    if format == "jsonl":
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    elif format == "table":
        file.writelines(_readable(rows))
    else:
        writer = csv.writer(file, delimiter="\t" if format == "tsv" else ",")
        writer.writerow(map(escape_formula, columns))
        writer.writerows([escape_formula(_cell(row.get(name))) for name in columns] for row in rows)


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list) else value


def escape_formula(cell: Any) -> Any:
    """An apostrophe makes a spreadsheet take the cell as text."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unescape_formula(cell: Any) -> Any:
    return cell.removeprefix("'") if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_parquet(file: IO[bytes], rows: Iterator[Row], columns: Columns) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    types: dict[type, Any] = {int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema({name: types.get(kind, pyarrow.string()) for name, kind in columns.items()})
    with ParquetWriter(file, schema) as writer:
        while group := list(islice(rows, _ROWS_IN_GROUP)):
            writer.write(
                pyarrow.table({name: [_cell(row.get(name)) for row in group] for name in columns}, schema)
            )


def printable(text: str) -> str:
    """One line, with nothing that a terminal would take as a command."""
    return _CONTROL.sub(" ", text)


def _readable(rows: Iterable[Row]) -> Iterator[str]:
    indent = 39
    width = max(shutil.get_terminal_size().columns, indent + 30)
    number = None
    for row in rows:
        if number is None:
            yield f"{'label':13}{'score':7}{'connective':19}arguments\n"
        if number != (number := row["doc_number"]):
            yield f"\n{printable(row['doc_id'])}\n"
        if row["label"]:
            connective = row["connective"] or ""
            if connective and row["type"] != "Explicit":
                connective = f"({connective})"
            start = f"{row['label']:12} {row['score']:<6.2f} {connective:18} "
            for margin, text in ((f"{start}1 ", row["arg1"]), (f"{'':{indent}}2 ", row["arg2"])):
                later = " " * (indent + 2)
                yield (
                    textwrap.fill(printable(text), width, initial_indent=margin, subsequent_indent=later)
                    + "\n"
                )
