"""The three layouts of PDTB 2.0's annotations: `.pdtb` blocks, `.pipe` rows and `pdtb2.csv`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..relation import Offsets
from ..tables import read_table
from .files import numbered_lines
from .rows import Row, parse_spans

_PIPE_WIDTH = 48
_PIPE_COLUMNS = {
    "Relation": 0,
    "Section": 1,
    "FileNumber": 2,
    "Connective_SpanList": 3,
    "Connective_RawText": 5,
    "ConnHead": 8,
    "Conn1": 9,
    "Conn2": 10,
    "ConnHeadSemClass1": 11,
    "ConnHeadSemClass2": 12,
    "Conn2SemClass1": 13,
    "Conn2SemClass2": 14,
    "Arg1_SpanList": 22,
    "Arg1_RawText": 24,
    "Arg2_SpanList": 32,
    "Arg2_RawText": 34,
}
_BLOCK_EDGE = "_" * 56
_HEADING = re.compile(r"^____(\w+)____$", re.MULTILINE)
_SELECTION = re.compile(r"^([\d.;]+)\n[\d,;]*\n#### Text ####\n(.*?)\n#{14}$", re.MULTILINE | re.DOTALL)
_FEATURES = re.compile(r"^#### Features ####\n.*", re.MULTILINE)


@dataclass(frozen=True)
class QuotedRow:
    """A row, with the text that PDTB 2.0 quotes for Arg1, Arg2 and the connective."""

    document_id: str
    row: Row
    quotes: tuple[str, str, str]


def read_blocks(path: Path, encoding: str | None) -> Iterator[QuotedRow]:
    start, block = "", list[str]()
    for where, line in numbered_lines(path, encoding):
        if line.strip() == _BLOCK_EDGE:
            if block:
                yield _from_block(path.stem, "\n".join(block), start)
            block = []
        elif block or line.strip():
            start = start if block else where
            block.append(line.rstrip())
    if block:
        raise InputError(f"{start}: this relation has no closing line of underscores. Is the file cut short?")


def read_pipes(path: Path, encoding: str | None) -> Iterator[QuotedRow]:
    for where, line in numbered_lines(path, encoding):
        if not line.strip():
            continue
        fields = line.split("|")
        if len(fields) != _PIPE_WIDTH:
            raise InputError(f"{where}: expected {_PIPE_WIDTH} fields separated by |, found {len(fields)}.")
        yield _from_columns({name: fields[index] for name, index in _PIPE_COLUMNS.items()}, where)


def read_csv(path: Path, encoding: str | None) -> Iterator[QuotedRow]:
    for row in read_table(path, tuple(_PIPE_COLUMNS), encoding=encoding):
        yield _from_columns({name: row.get(name) or "" for name in _PIPE_COLUMNS}, row.where)


def _from_columns(cells: Mapping[str, str], where: str) -> QuotedRow:
    section, number = cells["Section"].strip(), cells["FileNumber"].strip()
    if not (section.isdecimal() and number.isdecimal()):
        raise InputError(f"{where}: the section and file number should be numbers: {section!r}, {number!r}.")
    first = cells["ConnHead"] or cells["Conn1"]
    senses = [(cells[f"ConnHeadSemClass{n}"], first) for n in (1, 2)]
    senses += [(cells[f"Conn2SemClass{n}"], cells["Conn2"]) for n in (1, 2)]
    arg1, arg2, connective = (
        parse_spans(cells[f"{name}_SpanList"], where) for name in ("Arg1", "Arg2", "Connective")
    )
    return QuotedRow(
        f"wsj_{int(section):02}{int(number):02}",
        Row(where, cells["Relation"], arg1, arg2, senses, connective),
        (cells["Arg1_RawText"], cells["Arg2_RawText"], cells["Connective_RawText"]),
    )


def _from_block(document_id: str, block: str, where: str) -> QuotedRow:
    _, *pieces = _HEADING.split(block)
    parts = dict(zip(pieces[::2], pieces[1::2], strict=True))
    if not {"Arg1", "Arg2"} <= parts.keys():
        raise InputError(f"{where}: expected a relation with ____Arg1____ and ____Arg2____ parts.")
    type, head = pieces[:2]
    (arg1, text1), (arg2, text2) = _selection(parts["Arg1"], where), _selection(parts["Arg2"], where)
    spans, quote = _selection(head, where) if type in ("Explicit", "AltLex") else ((), "")
    after_features = _FEATURES.split(head, maxsplit=1)[1:]
    senses: list[tuple[str, str]] = []
    for line in _SELECTION.sub("", "".join(after_features)).split("\n"):
        connective, *written = ("," + line if type == "AltLex" else line).split(",")
        senses += [(sense, connective) for sense in written]
    return QuotedRow(document_id, Row(where, type, arg1, arg2, senses, spans), (text1, text2, quote))


def _selection(part: str, where: str) -> tuple[Offsets, str]:
    match = _SELECTION.match(part.lstrip("\n"))
    if not match:
        raise InputError(f"{where}: expected a span list, a Gorn list and #### Text #### in this relation.")
    return parse_spans(match[1], where), match[2]
