"""From a source's rows to checked relations. All readers share these rules."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from ..errors import InputError
from ..relation import Annotation, Offsets
from ..senses import SENSELESS_TYPES, TYPES, canonical_sense, lineage
from .document import Tally

UNDERSCORED = "the text is underscores, withheld by the corpus's publisher"
_TYPES = {name.lower(): name for name in TYPES}
_SENSELESS = {name.lower(): name for name in SENSELESS_TYPES} | {"q/a": "Hypophora"}
_NO_CONNECTIVE = ("_", "NONE")


@dataclass(frozen=True)
class Row:
    """A relation as the source writes it."""

    where: str
    type: str
    arg1: Offsets
    arg2: Offsets
    senses: Sequence[tuple[str, str]] = ()
    """Each sense with its connective. Either may be empty."""
    connective_spans: Offsets = ()
    id: str | None = None
    rejected: str | None = None
    """The reason, if the reader already knows that the row cannot be used."""


def parse_spans(written: str, where: str) -> Offsets:
    """Reads a span list such as `9..40;52..80`."""
    spans = []
    for part in filter(None, map(str.strip, written.split(";"))):
        match = re.fullmatch(r"(\d+)\.\.(\d+)", part)
        if not match or int(match[1]) > int(match[2]):
            raise InputError(f"{where}: {written!r} is not a span list such as 9..40;52..80.")
        spans.append((int(match[1]), int(match[2])))
    return tuple(sorted(spans))


def relations_from(
    rows: Iterable[Row], text: str, tally: Tally, *, any_label: bool = False
) -> list[Annotation]:
    """One document's relations. With `any_label`, senses outside the PDTB hierarchies are kept as written."""
    underscored = "_" in text and not re.search(r"[^\W_]", text)
    relations: dict[tuple[object, ...], Annotation] = {}
    for row in rows:
        tally.read += 1
        rejected = row.rejected or (UNDERSCORED if underscored else None)
        outcome = rejected or _interpret(row, text, tally, any_label)
        if isinstance(outcome, str):
            tally.drop(outcome, row.where)
            continue
        tally.kept += 1
        key = (outcome.type, outcome.arg1_spans, outcome.arg2_spans, outcome.connective_spans, outcome.id)
        if key in relations:
            tally.note("merged with an earlier row that has the same type and arguments", row.where)
            outcome = _with_senses(outcome, [*_senses_of(relations[key]), *_senses_of(outcome)])
        relations[key] = outcome
    return list(relations.values())


def _interpret(row: Row, text: str, tally: Tally, any_label: bool) -> Annotation | str:
    """The relation, or the reason to drop the row."""
    type = _TYPES.get(row.type.strip().lower())
    if type is None:
        raise InputError(f"{row.where}: unknown relation type {row.type!r}. Expected {', '.join(TYPES)}.")
    arg1, arg2, connective_spans = (
        _checked(spans, name, text, row.where)
        for name, spans in (("Arg1", row.arg1), ("Arg2", row.arg2), ("the connective", row.connective_spans))
    )
    if not arg1 or not arg2:
        return "an argument is empty"
    relation = Annotation(type, arg1, arg2, id=row.id)
    if type in SENSELESS_TYPES:
        return relation

    in_text = " ".join(text[start:end] for start, end in connective_spans)
    senses, types, unknown = [], [], []
    for written, connective in ((sense.strip(), word.strip()) for sense, word in row.senses if sense.strip()):
        if written.lower() in _SENSELESS:
            types.append(_SENSELESS[written.lower()])
        elif sense := _sense(written, row.where, tally, any_label):
            senses.append((sense, "" if connective in _NO_CONNECTIVE else connective or in_text))
        else:
            unknown.append(written)
    if senses:
        for written in (*types, *unknown):
            tally.note(f"left out the further label {written!r}, which is not a sense", row.where)
        return _with_senses(replace(relation, connective_spans=connective_spans), senses)
    if types:
        tally.note(f"read as the type {types[0]}, which stands in place of a sense", row.where)
        return replace(relation, type=types[0])
    return f"unknown sense {unknown[0]!r}" if unknown else "no sense"


def _sense(written: str, where: str, tally: Tally, any_label: bool) -> str | None:
    if sense := canonical_sense(written):
        return sense
    if any_label:
        tally.note(f"the label {written!r}, which is not a PDTB sense, as written", where)
        return written
    *_, nearest = None, *filter(None, map(canonical_sense, lineage(written)))
    if nearest:
        tally.note(f"unknown sense {written!r} read as {nearest}", where)
    return nearest


def _checked(spans: Offsets, name: str, text: str, where: str) -> Offsets:
    """The spans without surrounding whitespace, and without those that hold nothing else."""
    trimmed = []
    for start, end in spans:
        if end > len(text):
            raise InputError(
                f"{where}: {name} ends at {end}, past the end of the raw text ({len(text)}). "
                "Is it the right text, and is --encoding right?"
            )
        if content := text[start:end].strip():
            first = text.index(content[0], start)
            trimmed.append((first, first + len(content)))
    return tuple(trimmed)


def _senses_of(relation: Annotation) -> Iterable[tuple[str, str]]:
    return zip_longest(relation.senses, relation.connectives, fillvalue="")


def _with_senses(relation: Annotation, senses: Iterable[tuple[str, str]]) -> Annotation:
    connective_of: dict[str, str] = {}
    for sense, connective in senses:
        connective_of[sense] = connective_of.get(sense) or connective
    connectives = tuple(connective_of.values())
    return replace(relation, senses=tuple(connective_of), connectives=connectives if any(connectives) else ())
