"""The DISRPT shared tasks' `.rels` files, with their `.conllu` or `.tok`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import InputError
from ..relation import Offsets
from .conllu import TokenisedText, read_conllu
from .document import Document, Tally
from .files import find_files, numbered_lines
from .gum import genre_of
from .rows import Row, relations_from
from .splits import part_of
from .wsj import section_of

_FIRST_COLUMNS = ["doc", "unit1_toks", "unit2_toks"]
_COLUMNS_WITH_TYPE = (13, 15)


def read_disrpt(source: Path, tally: Tally, encoding: str | None) -> Iterator[Document]:
    """Unit 1 becomes Arg1. `dir` is never read: it leaks the label, and does not say which unit is Arg1."""
    paths = find_files(source, "*.rels")
    if not paths:
        raise InputError(f"{source} is not DISRPT data: found no .rels files.")
    for path in paths:
        lines = list(_lines(path, encoding))
        tokens = next(filter(Path.exists, (path.with_suffix(".conllu"), path.with_suffix(".tok"))), None)
        if tokens is None:
            raise InputError(
                f"{path} needs its text: {path.stem}.conllu or {path.stem}.tok, in the same folder."
            )
        texts = {text.id: text for text in read_conllu(tokens, encoding)}
        rows: dict[str, list[Row]] = {}
        for where, fields in lines:
            rows.setdefault(fields[0], []).append(_row(fields, where, texts))
        for id, document_rows in rows.items():
            text = texts[id]
            # Some corpora, such as the Chinese, have senses of their own.
            relations = relations_from(document_rows, text.text, tally, any_label=True)
            starts = text.sentence_starts if tokens.suffix == ".conllu" else None
            yield Document(
                id, text.text, relations, starts, section_of(id) | genre_of(id) | part_of(path, source)
            )


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[str, list[str]]]:
    lines = ((where, line.split("\t")) for where, line in numbered_lines(path, encoding) if line.strip())
    where, header = next(lines, (str(path), []))
    if header[:3] != _FIRST_COLUMNS or header[-2:] != ["orig_label", "label"]:
        raise InputError(
            f"{where}: expected the header of a .rels file: doc, unit1_toks, ..., orig_label, label."
        )
    if "rel_type" not in header:
        raise InputError(
            f"{path} has no rel_type column, so implicit relations cannot be told from explicit ones. "
            "Use the files of DISRPT 2024 or later."
        )
    for where, fields in lines:
        # GUM's own copies mix the two widths. The columns that matter are at the ends of both.
        if len(fields) not in _COLUMNS_WITH_TYPE:
            raise InputError(f"{where}: expected {len(header)} tab-separated fields, found {len(fields)}.")
        yield where, fields


def _row(fields: list[str], where: str, texts: Mapping[str, TokenisedText]) -> Row:
    id, unit1, unit2, *_, type, senses, _ = fields
    if id not in texts:
        raise InputError(f"{where}: the document {id!r} is not in the .conllu or .tok file.")
    arg1, arg2 = (_spans(unit, texts[id], where) for unit in (unit1, unit2))
    return Row(where, type, arg1, arg2, [(sense, "") for sense in senses.split(";")])


def _spans(ranges: str, text: TokenisedText, where: str) -> Offsets:
    """Characters, from token ranges such as `5-9,14`."""
    spans = []
    for part in ranges.split(",") if ranges != "_" else ():
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= len(text.words):
            raise InputError(
                f"{where}: {part!r} is not a range within the {len(text.words)} tokens of {text.id}."
            )
        spans.append((text.offsets[first - 1][0], text.offsets[last - 1][1]))
    return tuple(sorted(spans))
