"""Sums each document's probabilities, from a model's results or from a file that `predict` wrote."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..senses import CLASSES, SENSELESS_TYPES
from ..tables import TableRow, column_key, read_table, table_format
from .inputs import cell_text
from .outputs import unescape_formula
from .rows import SCORE_PREFIX, kept_name

KINDS = ("Implicit", "Explicit", "Unrelated")
Category = tuple[str, str]
"""A kind and a label."""

_REQUIRED = ("doc_id", "doc_number", "doc_pairs", "type")
_LABEL_OF_KEY = {column_key(label): label for label in (*CLASSES, *SENSELESS_TYPES)}

logger = logging.getLogger(__name__)


@dataclass
class Tally:
    id: str
    group: str | None
    pairs: int = 0
    sums: defaultdict[Category, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, type: str, scores: Mapping[str, float]) -> None:
        """A pair adds up to 1. A relation has no probability for its type, so the likeliest type decides."""
        self.pairs += 1
        kind = "Explicit" if type == "Explicit" else "Implicit"
        total = sum(scores.values())  # Scores are rounded, which would let a share pass 1.
        for label, score in scores.items():
            self.sums["Unrelated" if label in SENSELESS_TYPES else kind, label] += score / total


def holds_predictions(path: Path, encoding: str | None) -> bool:
    if not path.is_file():
        return False
    try:
        return next(_read(path, encoding), None) is not None
    except InputError:
        return path.suffix.lower() == ".parquet"


def read_tallies(path: Path, by: str | None, encoding: str | None) -> list[Tally]:
    """The rows may have been sorted, but those of a document must all be there."""
    group = kept_name(by) if by else None
    tallies: dict[int, Tally] = {}
    expected: dict[int, int] = {}
    quoted = table_format(path) in ("csv", "tsv")

    def text(row: TableRow, column: str) -> str | None:
        return cell_text(unescape_formula(row.get(column)) if quoted else row.get(column))

    for row in _read(path, encoding):
        if group and column_key(group) not in row.cells:
            raise InputError(f"{path} has no column named {group}. `predict --keep {by}` carries it along.")
        try:
            number = int(row.get("doc_number"))
            if number not in tallies:
                tallies[number] = Tally(text(row, "doc_id") or "", text(row, group) if group else None)
                expected[number] = int(row.get("doc_pairs"))
            if row.get("type"):
                tallies[number].add(row.get("type"), _scores(row))
        except (ValueError, TypeError) as error:
            raise InputError(f"{row.where}: a number is not as `predict` wrote it ({error}).") from error
    for number, tally in tallies.items():
        if tally.pairs != expected[number]:
            raise InputError(
                f"{path} has {tally.pairs} rows for the {expected[number]} pairs of {tally.id!r}. A profile "
                "needs the whole output of one run, without --label or --min-score."
            )
    if absent := max(tallies, default=0) - len(tallies):
        logger.warning(
            f"{path} has no row for {absent:,} or more documents, which are not counted. They were filtered "
            "out or have no pairs; `predict --keep-empty` gives each a row."
        )
    return [tallies[number] for number in sorted(tallies)]


def _scores(row: TableRow) -> dict[str, float]:
    prefix = column_key(SCORE_PREFIX)
    scores = row.get("scores") or {
        _LABEL_OF_KEY.get(key[len(prefix) :], key[len(prefix) :].title()): float(cell)
        for key, cell in row.cells.items()
        if key.startswith(prefix) and key not in (prefix, "scores")
    }
    if not abs((total := sum(dict(scores).values())) - 1) < 0.05:
        raise ValueError(f"the labels' scores add up to {total:g}, not 1")
    return scores


def _read(path: Path, encoding: str | None) -> Iterator[TableRow]:
    if path.suffix.lower() != ".parquet":
        yield from read_table(path, _REQUIRED, encoding=encoding)
        return
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            if missing := [name for name in _REQUIRED if name not in file.schema_arrow.names]:
                raise InputError(f"{path} has no column named {missing[0]}, so `predict` did not write it.")
            rows = (row for batch in file.iter_batches(2048) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                yield TableRow(f"{path}, row {number}", number, {column_key(name): row[name] for name in row})
    except (ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error
