"""PDTB 3.0 and other PDTB Annotator files: pipe-delimited rows beside raw text."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from . import gum
from .document import Document, Tally
from .files import find_files, numbered_lines, read_text
from .rows import Row, parse_spans, relations_from
from .wsj import section_of

_FEWEST_FIELDS = 27


def read_pdtb3(source: Path, tally: Tally, encoding: str | None) -> Iterator[Document]:
    annotations, raw = _folders(source)
    repository = gum.repository_of(annotations.parent)
    parts = gum.read_splits(repository) if repository else {}
    for name, text, paths in _texts(annotations, raw, encoding):
        rows = (row for path in paths for row in _rows(path, encoding))
        folder = paths[0].parent.name
        section = section_of(name) or ({"section": folder} if re.fullmatch(r"\d\d", folder) else {})
        meta = section | gum.genre_of(name) | ({"split": parts[name]} if name in parts else {})
        document = Document(name, text, relations_from(rows, text, tally), meta=meta)
        yield gum.restore(document, repository) if repository and document.relations else document


def _folders(source: Path) -> tuple[Path, Path]:
    for folder in (source, source / "data", source / gum.GDTB_FOLDER):
        for name in ("gold", "ann"):
            if (folder / name).is_dir() and (folder / "raw").is_dir():
                return folder / name, folder / "raw"
    raise InputError(
        f"{source} is not a PDTB-3 corpus. Name the folder that holds raw/ beside gold/ or ann/ "
        "(for TED-MDB, one language's folder), or the GUM repository."
    )


def _texts(annotations: Path, raw: Path, encoding: str | None) -> Iterator[tuple[str, str, list[Path]]]:
    """Each text, with its name and its annotation files."""
    files: dict[tuple[Path, str], list[Path]] = {}
    for path in find_files(annotations):
        relative = path.relative_to(annotations)
        if not (raw / relative).is_file():
            raise InputError(f"{path} has no raw text: {raw / relative} is missing.")
        # TED-MDB divides one talk's relations between an _inter and an _intra file.
        talk = relative.with_name(re.sub(r"(_inter|_intra)?(\.txt)?$", "", relative.name, count=1))
        files.setdefault((talk, read_text(raw / relative, encoding)), []).append(path)
    for (talk, text), paths in files.items():
        yield talk.name, text, paths


def _rows(path: Path, encoding: str | None) -> Iterator[Row]:
    for where, line in numbered_lines(path, encoding):
        if not line.strip():
            continue
        fields = line.split("|")
        if len(fields) < _FEWEST_FIELDS:
            raise InputError(f"{where}: expected 34 fields separated by |, found {len(fields)}.")
        yield Row(
            where,
            type=fields[0],
            arg1=parse_spans(fields[14], where),
            arg2=parse_spans(fields[20], where),
            senses=[(fields[sense], fields[word]) for word, sense in ((7, 8), (7, 9), (10, 11), (10, 12))],
            connective_spans=parse_spans(fields[1], where),
            rejected="rejected by the annotators" if fields[27:28] == ["Rejected"] else None,
        )
