"""Documents from text files, tables, folders and standard input."""

import io
import json
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from ..corpora.files import find_files
from ..errors import InputError
from ..tables import TableRow, parse_table, read_lines, table_format
from ..text import normalize

INPUT_FORMATS = ("text", "jsonl", "csv", "tsv")
MAX_LENGTH = 1_000_000
STDIN = Path("-")
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown")
_OTHER_SUFFIXES = re.compile(r"\.(json|html?|xml|rtf|pdf|docx?|od[ts]|xlsx?|parquet|spacy|zip|tar|bz2|xz)")
_PLACE_COLUMNS = ("file", "folder")
_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_OBJECT = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')

logger = logging.getLogger(__name__)


class Record(NamedTuple):
    id: str
    text: str
    meta: dict[str, str | None]


@dataclass(frozen=True)
class Corpus:
    """Where documents come from. A text file is one document, and so is each row of a table."""

    paths: Sequence[str | Path]
    """Files and folders; "-" is standard input."""
    text_column: str = "text"
    id_column: str | None = None
    """By default `id`, where there is one."""
    format: str | None = None
    """One of INPUT_FORMATS; by default each file's extension decides."""
    encoding: str | None = None
    max_length: int = MAX_LENGTH

    def __post_init__(self) -> None:
        if isinstance(self.paths, str | Path):
            object.__setattr__(self, "paths", [self.paths])
        if self.format not in (None, *INPUT_FORMATS):
            raise InputError(
                f"Unknown input format {self.format!r}. Choose from: {', '.join(INPUT_FORMATS)}."
            )

    @cached_property
    def files(self) -> list[Path]:
        """Each file once, in the order given; those of a folder by name."""
        found: dict[Path, Path] = {}
        for path in map(Path, self.paths):
            if path != STDIN and not path.exists():
                raise InputError(f"{path} does not exist.")
            for file in _readable_files(path) if path != STDIN and path.is_dir() else [path]:
                found.setdefault(file.resolve(), file)
        return list(found.values())


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _readable_files(folder: Path) -> list[Path]:
    readable: list[Path] = []
    others: list[Path] = []
    for file in find_files(folder):
        (readable if table_format(file) or _suffix(file) in _TEXT_SUFFIXES else others).append(file)
    if not readable:
        raise InputError(f"{folder} has no .txt, .md, .jsonl, .csv or .tsv files.")
    if others:
        logger.warning(f"Leaving out {len(others)} of {folder}'s files for their type, such as {others[0]}.")
    return readable


class Reader:
    """One pass over a corpus. It logs each bad record, counts it in `skipped` and goes on."""

    def __init__(self, corpus: Corpus, keep: Sequence[str] = (), log: Callable[[str], None] = logger.warning):
        self.corpus = corpus
        self.keep = keep
        self.skipped = 0
        self._log = log
        self._noted: set[tuple[str, str]] = set()

    def __iter__(self) -> Iterator[Record]:
        ids: set[str] = set()
        for path in self.corpus.files:
            try:
                for where, record in self._read(path):
                    if record.id in ids:
                        self._note("id", "", f"{where}: the id {record.id!r} repeats; doc_number is unique.")
                    ids.add(record.id)
                    yield record
            except InputError as error:
                self._skip(error)
        if not ids:
            cause = "Each was skipped, for the reasons above" if self.skipped else "It has no rows"
            raise InputError(f"The input has no usable documents. {cause}.")

    def _skip(self, error: InputError) -> None:
        self.skipped += 1
        self._log(f"Skipped: {error}")

    def _note(self, topic: str, name: str, message: str) -> None:
        if (topic, name) not in self._noted:
            self._noted.add((topic, name))
            self._log(message)

    def _read(self, path: Path) -> Iterator[tuple[str, Record]]:
        corpus = self.corpus
        name = "stdin" if path == STDIN else path.as_posix().encode(errors="backslashreplace").decode()
        lines = _stdin_lines(corpus.encoding) if path == STDIN else read_lines(path, corpus.encoding)
        format = corpus.format or table_format(path) or "text"
        place = {"file": name, "folder": Path(name).parent.as_posix()}
        if format == "text":
            text = self._whole_text(path, name, lines)
            yield name, self._record(TableRow(name, 1, {}), name, text, place)
            return
        # JSON objects often leave out an empty field, while a table's header shows a misspelt name at once.
        kept = [column for column in self.keep if column not in _PLACE_COLUMNS and format != "jsonl"]
        required = [corpus.text_column, *filter(None, [corpus.id_column]), *kept]
        numbers = count(1)

        def skip_row(error: InputError) -> None:
            next(numbers)
            self._skip(error)

        for row in parse_table(lines, name, format, required, on_bad_row=skip_row):
            number, text = next(numbers), row.get(corpus.text_column)
            if format != "jsonl" and text:
                text = _unix_lines(text)
            try:
                yield row.where, self._record(row, f"{name}:{number}", text, place)
            except InputError as error:
                self._skip(error)

    def _whole_text(self, path: Path, name: str, lines: Iterable[str]) -> str:
        guessed, limit = self.corpus.format is None, self.corpus.max_length
        if guessed and _OTHER_SUFFIXES.fullmatch(suffix := _suffix(path)):
            raise InputError(
                f"{name}: cannot read {suffix} files. Save it as plain text, CSV or JSON Lines, "
                "or give --input-format if it is one of these."
            )
        # No encoding takes more than 8 bytes for a character or a line end, so this needs no reading.
        if path.is_file() and path.stat().st_size > 8 * limit + 100:
            raise self._too_long(name)
        parts: list[str] = []
        length = 0
        for line in lines:
            parts.append(_unix_lines(line if parts else line.removeprefix("\ufeff")))
            if (length := length + len(parts[-1])) > limit:
                raise self._too_long(name)
        text = "".join(parts)
        if guessed and _JSON_OBJECT.match(text):
            raise InputError(f"{name} looks like JSON. Give --input-format jsonl, or --input-format text.")
        return text

    def _too_long(self, where: str) -> InputError:
        limit = self.corpus.max_length
        return InputError(f"{where}: the text is over {limit:,} characters. Split it, or raise --max-length.")

    def _record(self, row: TableRow, default_id: str, text: Any, place: dict[str, str]) -> Record:
        if text is not None and not isinstance(text, str):
            raise InputError(f"{row.where}: the text should be a string, not {json.dumps(text):.40}.")
        if text and len(text) > self.corpus.max_length:
            raise self._too_long(row.where)
        if not text or not normalize(text):
            raise InputError(f"{row.where}: there is no text.")
        if "\0" in text:
            raise InputError(f"{row.where}: the text has NUL characters. If it is UTF-16, set --encoding.")
        id = cell_text(row.get(self.corpus.id_column or "id")) or default_id
        meta = {column: cell_text(row.get(column)) or place.get(column) for column in self.keep}
        for column in self.keep:
            if meta[column] is None:
                self._note("meta", column, f"{row.where}: no value for {column!r}. Others may lack it too.")
        if any(_SURROGATE.search(value or "") for value in (text, id, *meta.values())):
            raise InputError(f"{row.where}: a \\u escape holds only half of a character (a lone surrogate).")
        return Record(id, text, meta)


def cell_text(cell: Any) -> str | None:
    """A cell as text, so that a value is the same whether it came from CSV or JSON."""
    if cell is None:
        return None
    return (cell.strip() or None) if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _stdin_lines(encoding: str | None) -> Iterator[str]:
    encoding = encoding or "utf-8"
    try:
        yield from io.TextIOWrapper(sys.stdin.buffer, encoding, newline="")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"stdin cannot be read as {encoding} ({error}). Set --encoding.") from error
