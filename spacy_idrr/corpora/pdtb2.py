"""PDTB 2.0, with the Penn Treebank's raw text or without it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..relation import Offsets
from .document import Document, Tally
from .excerpts import Excerpts
from .files import find_files, read_text
from .pdtb2_rows import QuotedRow, read_blocks, read_csv, read_pipes
from .rows import Row, relations_from
from .wsj import section_of

_LAYOUTS = {".pdtb": read_blocks, ".pipe": read_pipes, ".csv": read_csv}


def read_pdtb2(
    source: Path, tally: Tally, encoding: str | None, raw: Path | None = None
) -> Iterator[Document]:
    texts = _raw_files(source, raw)
    by_document: dict[str, list[QuotedRow]] = {}
    for quoted in _quoted_rows(source, encoding):
        by_document.setdefault(quoted.document_id, []).append(quoted)
    for id, rows in by_document.items():
        if texts is None:
            yield _from_quotes(id, rows, tally)
        elif id in texts:
            yield _from_raw(id, read_text(texts[id], encoding), rows, tally)
        else:
            raise InputError(f"{rows[0].row.where}: the folder of raw text has no file named {id}.")


def _raw_files(source: Path, raw: Path | None) -> dict[str, Path] | None:
    if raw is None:
        raw = (source if source.is_dir() else source.parent) / "raw"
        if not raw.is_dir():
            return None
    elif not raw.is_dir():
        raise InputError(f"{raw} is not a folder. --raw names the folder with 00/wsj_0003 and so on.")
    return {path.stem: path for path in find_files(raw, "wsj_*") if path.suffix in ("", ".txt")}


def _quoted_rows(source: Path, encoding: str | None) -> Iterator[QuotedRow]:
    """The rows of one layout only, since a release may hold the same relations in several."""
    files = find_files(source)
    for suffix, read in _LAYOUTS.items():
        if paths := [path for path in files if path.name.lower().removesuffix(".gz").endswith(suffix)]:
            return (row for path in paths for row in read(path, encoding))
    raise InputError(f"{source} is not PDTB 2.0: found no .pdtb files, .pipe files or pdtb2.csv.")


def _from_raw(id: str, text: str, rows: list[QuotedRow], tally: Tally) -> Document:
    relations = relations_from((quoted.row for quoted in rows), text, tally)
    differing = [quoted.row.where for quoted in rows if not _quotes_match(quoted, text)]
    if len(differing) > max(1, len(rows) / 2):
        raise InputError(
            f"{differing[0]}: the raw text of {id} does not have the quoted arguments at their offsets. "
            "It must be the Penn Treebank's, unchanged and with its .START line. Is --encoding right?"
        )
    for where in differing:
        tally.note("the raw text at the offsets differs from the quoted argument", where)
    return Document(id, text, relations, meta=section_of(id))


def _quotes_match(quoted: QuotedRow, text: str) -> bool:
    return all(
        "".join("".join(text[start:end] for start, end in spans).split()) == "".join(quote.split())
        for spans, quote in zip((quoted.row.arg1, quoted.row.arg2), quoted.quotes, strict=False)
    )


def _from_quotes(id: str, rows: list[QuotedRow], tally: Tally) -> Document:
    excerpts = Excerpts()
    moved = [_excerpt(quoted, excerpts) for quoted in rows]
    text = excerpts.text
    return Document(id, text, relations_from(moved, text, tally), meta=section_of(id) | {"text": "excerpts"})


def _excerpt(quoted: QuotedRow, excerpts: Excerpts) -> Row:
    """Writes the arguments and the connective in the order that they had in the text."""
    row = quoted.row
    spans = (row.arg1, row.arg2, row.connective_spans)
    # An AltLex is part of Arg2, so it is already written with it.
    inside = any(start <= at < end for at, _ in row.connective_spans for start, end in row.arg1 + row.arg2)
    order = sorted(range(2 if inside else 3), key=lambda index: spans[index])
    places: dict[int, Offsets] = dict(
        zip(order, excerpts.add([quoted.quotes[i] for i in order]), strict=True)
    )
    senses = [(sense, connective or " ".join(quoted.quotes[2].split())) for sense, connective in row.senses]
    return replace(row, arg1=places[0], arg2=places[1], connective_spans=places.get(2, ()), senses=senses)
