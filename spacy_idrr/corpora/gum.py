"""Gives GDTB's pre-tokenised text back its spacing, sentences and paragraphs, from the GUM repository."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from ..errors import InputError
from ..relation import Offsets
from .conllu import read_conllu
from .document import Document
from .files import read_text

GDTB_FOLDER = Path("rst/gdtb/pdtb")


def repository_of(folder: Path) -> Path | None:
    """The GUM repository whose GDTB folder this is."""
    folder = folder.resolve()
    return folder.parents[2] if folder.parts[-3:] == GDTB_FOLDER.parts else None


def genre_of(document_id: str) -> dict[str, str]:
    match = re.match(r"(?:GUM|GENTLE)_([a-z]+)_", document_id)
    return {"genre": match[1]} if match else {}


def read_splits(repository: Path) -> dict[str, str]:
    """The part that each document belongs to."""
    path = repository / "splits.md"
    parts, part = {}, ""
    for line in read_text(path, "utf-8").splitlines() if path.exists() else ():
        if line.startswith("## "):
            part = line[3:].strip()
        elif part and line.strip().startswith("* "):
            parts[line.strip()[2:].strip()] = part
    return parts


def restore(document: Document, repository: Path) -> Document:
    path = repository / "dep" / f"{document.id}.conllu"
    if not path.exists():
        raise InputError(f"{path} is missing. GDTB's sentences and spacing come from GUM's dep folder.")
    texts = read_conllu(path)
    if len(texts) != 1 or " ".join(texts[0].words) != document.text.rstrip():
        raise InputError(f"{path} has other words than GDTB's raw text. Take both from one release of GUM.")
    natural = texts[0]
    starts = [0, *accumulate(len(word) + 1 for word in natural.words[:-1])]

    def moved(spans: Offsets) -> Offsets:
        return tuple(
            (
                natural.offsets[bisect_right(starts, start) - 1][0],
                natural.offsets[bisect_left(starts, end) - 1][1],
            )
            for start, end in spans
        )

    relations = [
        replace(
            relation,
            arg1_spans=moved(relation.arg1_spans),
            arg2_spans=moved(relation.arg2_spans),
            connective_spans=moved(relation.connective_spans),
        )
        for relation in document.relations
    ]
    return replace(document, text=natural.text, relations=relations, sentence_starts=natural.sentence_starts)
