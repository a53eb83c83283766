"""Named ways to divide documents into train, dev and test."""

import random
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..errors import InputError
from .document import Document

PARTS = ("train", "dev", "test")
_PART_NAMES = {name: name for name in (*PARTS, "trial")} | {"validation": "dev", "valid": "dev", "val": "dev"}
_SECTIONS = 25


def _fold(k: int) -> tuple[Iterable[int], ...]:
    dev, test = (2 * k, 2 * k + 1), ((2 * k + 23) % _SECTIONS, (2 * k + 24) % _SECTIONS)
    return [section for section in range(_SECTIONS) if section not in dev + test], dev, test


_BY_SECTION: dict[str, tuple[Iterable[int], ...]] = {
    "ji": (range(2, 21), (0, 1), (21, 22)),
    "lin": (range(2, 22), (22,), (23,)),
    "patterson": (range(2, 23), (0, 1), (23, 24)),
    "conll": (range(2, 22), (22,), (23,)),
    **{f"fold-{k}": _fold(k) for k in range(12)},
}
SPLITS = (*_BY_SECTION, "gum", "source", "random")
SPLIT_CHOICES = "ji, lin, patterson, conll, fold-0 to fold-11, gum, source, random"


def part_named(word: str) -> str | None:
    return _PART_NAMES.get(word.lower())


def part_of(path: Path, source: Path) -> dict[str, str]:
    """The part that a name such as `eng.pdtb.gum_dev.rels` or `en.dev/relations.json` gives a file."""
    words = re.findall("[a-z]+", str(Path(source.name, path.relative_to(source))).lower())
    if "blind" in words:
        return {"split": "blind"}
    part = next(filter(None, map(part_named, reversed(words))), None)
    return {"split": part} if part else {}


def check_split(name: str) -> None:
    if name not in SPLITS:
        raise InputError(f"Unknown split {name!r}. Choose from: {SPLIT_CHOICES}.")


def split_documents(documents: Sequence[Document], name: str, *, seed: int = 0) -> dict[str, list[Document]]:
    """The documents of each part. Those that the split does not use are in none.

    A named split must fill train, dev and test. `source` gives whichever parts the source has.
    """
    check_split(name)
    if name == "random":
        assigned = _at_random(documents, seed)
        advice = "It needs at least three documents."
    elif name in _BY_SECTION:
        part_at = {f"{n:02}": part for part, ns in zip(PARTS, _BY_SECTION[name], strict=True) for n in ns}
        assigned = [part_at.get(document.meta.get("section", "")) for document in documents]
        sections = sorted({document.meta["section"] for document in documents if "section" in document.meta})
        advice = f"It goes by WSJ section, and the corpus has these: {', '.join(sections) or 'none'}."
    else:
        assigned = [document.meta.get("split") for document in documents]
        advice = (
            "It takes the parts from GUM's splits.md, from file and folder names, or from a split column."
        )

    parts: dict[str, list[Document]] = {part: [] for part in PARTS}
    for document, part in zip(documents, assigned, strict=True):
        if part and re.fullmatch(r"\w+", part):
            parts.setdefault(part, []).append(document)
    filled = {part: members for part, members in parts.items() if members}
    if not filled or (name != "source" and len(filled) < len(parts)):
        empty = " and ".join(part for part in parts if part not in filled)
        raise InputError(f"The {name} split leaves {empty} empty. {advice} Choose another --split, or none.")
    return filled


def _at_random(documents: Sequence[Document], seed: int) -> list[str | None]:
    """A tenth of the documents each for dev and test, whatever order they came in."""
    ids = sorted({document.id for document in documents})
    random.Random(seed).shuffle(ids)
    size = max(1, round(len(ids) / 10))
    held_out = dict.fromkeys(ids[:size], "dev") | dict.fromkeys(ids[size : 2 * size], "test")
    return [held_out.get(document.id, "train") for document in documents]
