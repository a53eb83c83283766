"""What every reader produces: documents, and an account of the rows that went into them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..relation import Annotation


@dataclass
class Document:
    id: str
    text: str
    relations: list[Annotation]
    sentence_starts: list[int] | None = None
    """Character offsets; None if the source does not mark sentences."""
    meta: dict[str, str] = field(default_factory=dict)
    """`genre`, `section` and `split`, where the source gives them."""
    syntax: dict[str, Any] = field(default_factory=dict)
    """The source's own tokens and parse trees, as plain data."""


@dataclass
class Tally:
    """Every row that is read is either kept or dropped for a reason."""

    read: int = 0
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    """Ways in which kept rows were not taken literally."""
    first_seen: dict[str, str] = field(default_factory=dict)
    """Where each reason or note first arose."""

    def drop(self, reason: str, where: str) -> None:
        self.dropped[reason] += 1
        self.first_seen.setdefault(reason, where)

    def note(self, remark: str, where: str) -> None:
        self.notes[remark] += 1
        self.first_seen.setdefault(remark, where)

    def __str__(self) -> str:
        lines = [f"Read {self.read} rows: kept {self.kept}, dropped {self.dropped.total()}."]
        for verb, counts in (("dropped", self.dropped), ("kept", self.notes)):
            lines += [
                f"  {count} {verb}: {reason} (first at {self.first_seen[reason]})"
                for reason, count in counts.most_common()
            ]
        return "\n".join(lines)


@dataclass
class Corpus:
    name: str
    documents: list[Document]
    tally: Tally
