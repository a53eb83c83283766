"""Rows from CSV, TSV and JSON Lines files, as people and spreadsheets save them."""

import csv
import gzip
import json
import re
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from .errors import InputError

TABLE_FORMATS = {".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_LINES_BEFORE_HEADER = 50
_LARGEST_CELL = 2**31 - 1

Required = Sequence[str | tuple[str, ...]]
"""Column names. A tuple asks for any one of its names."""


@dataclass(frozen=True)
class TableRow:
    where: str
    """The file and line, for messages."""
    line: int
    cells: Mapping[str, Any]

    def get(self, *names: str) -> Any:
        """The first filled cell of these columns, or None. Names ignore case, spaces, `_` and `-`."""
        return next(
            (cell for name in names if (cell := self.cells.get(column_key(name))) not in (None, "")), None
        )


def table_format(path: Path) -> str | None:
    """`csv`, `tsv` or `jsonl`, by the file's name; None for any other file."""
    return TABLE_FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The lines of a plain or gzipped file, with their line ends."""
    encoding = encoding or "utf-8"
    opener: Callable[..., Any] = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding, newline="") as file:
            yield from file
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as {encoding} ({error}). Set --encoding.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def read_table(
    path: Path,
    required: Required,
    *,
    encoding: str | None = None,
    on_bad_row: Callable[[InputError], None] | None = None,
) -> Iterator[TableRow]:
    """Streams a file's rows, without blank ones. The header is the first line that has the required columns.

    A malformed row raises InputError, or goes to `on_bad_row` and is skipped. A file that cannot be decoded
    or has no header always raises.
    """
    format = table_format(path)
    if format is None:
        raise InputError(f"{path}: expected a .csv, .tsv or .jsonl file, which may be gzipped.")
    return parse_table(read_lines(path, encoding), str(path), format, required, on_bad_row=on_bad_row)


def parse_table(
    lines: Iterable[str],
    name: str,
    format: str,
    required: Required,
    *,
    on_bad_row: Callable[[InputError], None] | None = None,
) -> Iterator[TableRow]:
    """`read_table` for lines from elsewhere, such as standard input."""
    numbered = ((number, line.removeprefix("\ufeff")) for number, line in enumerate(lines, 1))
    records: Iterator[tuple[int, _CellsOrProblem]]
    if format == "jsonl":
        records = ((number, _json_object(line, required)) for number, line in numbered if line.strip())
    else:
        records = _Delimited(numbered, name, _SEPARATORS[format], required).records()
    for number, cells in records:
        where = f"{name}, line {number}"
        if not isinstance(cells, str):
            yield TableRow(where, number, cells)
        elif on_bad_row:
            on_bad_row(InputError(f"{where}: {cells}"))
        else:
            raise InputError(f"{where}: {cells}")


_CellsOrProblem = dict[str, Any] | str


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).lower()


def _missing(required: Required, keys: Iterable[str]) -> list[str]:
    present = set(keys)
    choices = ((names,) if isinstance(names, str) else names for names in required)
    return [" or ".join(names) for names in choices if present.isdisjoint(map(column_key, names))]


def _json_object(line: str, required: Required) -> _CellsOrProblem:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError) as error:
        return f"not valid JSON ({getattr(error, 'msg', error)}). Expected one object a line."
    if not isinstance(value, dict):
        return "expected one JSON object a line."
    cells = {column_key(name): cell for name, cell in value.items()}
    if missing := _missing(required, cells):
        return f"no field named {missing[0]}. Found: {', '.join(value) or 'none'}."
    return cells


class _Delimited:
    def __init__(
        self, lines: Iterator[tuple[int, str]], name: str, separators: str, required: Required
    ) -> None:
        csv.field_size_limit(_LARGEST_CELL)
        self._lines = lines
        self._unread: deque[tuple[int, str]] = deque()
        self._separator, self._header = self._find_header(name, separators, required)
        if repeated := [key for key, count in Counter(self._header).items() if key and count > 1]:
            raise InputError(f"{name} has more than one column named {repeated[0]}. Rename one.")

    def records(self) -> Iterator[tuple[int, _CellsOrProblem]]:
        width = len(self._header)
        named = max(index for index, key in enumerate(self._header, 1) if key)
        while first := self._next_line():
            number, cells = first[0], self._cells(first)
            if isinstance(cells, str):
                yield number, cells
            elif not any(map(str.strip, cells)) or self._repeats_header(cells):
                continue
            elif len(cells) < named or any(map(str.strip, cells[width:])):
                yield (
                    number,
                    f"{len(cells)} cells, but the header has {width}. "
                    f"Give every column a cell, and quote any cell that contains {self._separator!r}.",
                )
            else:
                yield number, dict(zip(self._header, cells, strict=False))

    def _find_header(self, name: str, separators: str, required: Required) -> tuple[str, list[str]]:
        first, missing = "", _missing(required, ())
        for _, line in islice(self._lines, _LINES_BEFORE_HEADER):
            first = first or line.strip()
            for separator in separators:
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                header = list(map(column_key, cells))
                missing = min(missing, _missing(required, header), key=len)
                if any(header) and not missing:
                    return separator, header
        if not first:
            raise InputError(f"{name} is empty.")
        raise InputError(f"{name} has no column named {missing[0]}. Its first line is {first[:100]!r}.")

    def _repeats_header(self, cells: list[str]) -> bool:
        short = len(cells) == len(self._header) > 1 and len(cells[0]) < 100
        return short and all(column_key(cell) == key for cell, key in zip(cells, self._header, strict=True))

    def _next_line(self) -> tuple[int, str] | None:
        return self._unread.popleft() if self._unread else next(self._lines, None)

    def _cells(self, first: tuple[int, str]) -> list[str] | str:
        """One record, which may span lines. After a quoting error the next line is read afresh."""
        taken = [first]

        def lines() -> Iterator[str]:
            yield first[1]
            while line := self._next_line():
                taken.append(line)
                yield line[1]

        tabs = self._separator == "\t"
        cells: list[str] | str
        try:
            cells = next(
                csv.reader(lines(), delimiter=self._separator, skipinitialspace=not tabs, strict=True)
            )
        except csv.Error:
            cells = 'a quoted cell is not closed properly. Inside quotes, write " as "".'
        if tabs and self._is_literal(cells, [line for _, line in taken]):
            cells = first[1].rstrip("\r\n").split("\t")
        elif not isinstance(cells, str):
            return cells
        self._unread.extendleft(reversed(taken[1:]))
        return cells

    def _is_literal(self, cells: list[str] | str, lines: list[str]) -> bool:
        """Many TSV writers never quote. Reading their quotation marks as quoting would merge rows."""
        width = len(self._header)
        if isinstance(cells, str):
            return True
        whole_rows = all(line.count("\t") + 1 == width for line in lines if line.strip())
        return whole_rows and (len(cells) != width or (len(lines) > 1 and width > 1))
