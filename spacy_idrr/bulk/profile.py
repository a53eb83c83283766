"""How often each relation occurs, per document and per group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .inputs import Corpus, Reader
from .job import Job
from .labelling import Selection
from .outputs import check_output, printable, replacing, write_rows
from .plot import plot_shares
from .rows import Row
from .tally import KINDS, Category, Tally, holds_predictions, read_tallies
from .workers import Workers

FILES = ("documents.csv", "groups.csv", "groups.png")
TOTAL = "All"
_WEIGHTS_AT_A_TIME = 1_000_000
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Profile:
    documents: list[Row]
    """A row for each document, with a share for each kind and label."""
    groups: list[Row]
    """A row for each group, kind and label, with its share and 95% interval."""
    skipped: int = 0

    def save(self, folder: Path) -> None:
        for name, rows in zip(FILES, (self.documents, self.groups), strict=False):
            with replacing(folder / name) as file:
                write_rows(file, "csv", rows, dict.fromkeys(rows[0], object))
        with replacing(folder / FILES[2]) as file:
            plot_shares([row for row in self.groups if row["label"] != TOTAL]).savefig(file, format="png")

    def __str__(self) -> str:
        lines, group = [], None
        for row in self.groups:
            if group != (group := row["group"]):
                lines.append(
                    f"\n{printable(group)} (documents: {row['documents']:,}; pairs: {row['pairs']:,})"
                )
            if row["share"] is not None:
                name = row["kind"] if row["label"] == TOTAL else f"  {row['label']}"
                interval = "" if row["low"] is None else f"  [{row['low']:.1%}, {row['high']:.1%}]"
                lines.append(f"  {name:15}{row['share']:7.1%}{interval}")
        return "\n".join(lines).lstrip()


def profile_corpus(
    corpus: Corpus,
    out_dir: str | Path | None = None,
    *,
    by: str | None = None,
    workers: Workers = Workers(),  # noqa: B008
    samples: int = 1000,
    seed: int = 0,
    overwrite: bool = False,
    progress: bool = False,
) -> Profile:
    """Profiles texts, or files that `predict` wrote, which need no model. `by` names the column of groups."""
    for name in FILES if out_dir is not None else ():
        check_output(Path(out_dir or "", name), corpus.files, overwrite=overwrite)
    predictions = [path for path in corpus.files if holds_predictions(path, corpus.encoding)]
    reader = Reader(corpus, [by] if by else [])
    if not predictions:
        tallies = list(_label(reader, by, workers, progress))
    elif len(predictions) == len(corpus.files):
        tallies = [tally for path in predictions for tally in read_tallies(path, by, corpus.encoding)]
    else:
        raise InputError(f"{predictions[0]} is output of `predict`, and other inputs are not. Give one kind.")
    if not any(tally.pairs for tally in tallies):
        raise InputError("No document has two sentences in one paragraph, so there is nothing to profile.")
    for tally in tallies:
        tally.group = tally.group or ("(missing)" if by else "all")
    profile = Profile(*summarize(tallies, samples, seed), reader.skipped)
    if out_dir is not None:
        profile.save(Path(out_dir))
    return profile


def _label(reader: Reader, by: str | None, workers: Workers, progress: bool) -> Iterator[Tally]:
    with workers.start() as pool:
        for chunk in Job(reader, workers, pool, Selection()).run(progress=progress):
            for document in chunk.documents:
                tally = Tally(document.id, document.meta[by] if by else None)
                for relation in document.relations:
                    tally.add(relation["type"], relation["scores"])
                yield tally


def summarize(tallies: Sequence[Tally], samples: int, seed: int) -> tuple[list[Row], list[Row]]:
    """The rows of the documents and of the groups. A group's share pools the pairs of its documents."""
    found = sorted({category for tally in tallies for category in tally.sums})
    parts = {kind: [category for category in found if category[0] == kind] for kind in KINDS}
    categories = [one for kind, some in parts.items() if some for one in [(kind, TOTAL), *some]]

    def sums_of(tally: Tally) -> list[float]:
        summed = (parts[kind] if label == TOTAL else [(kind, label)] for kind, label in categories)
        return [sum(tally.sums.get(category, 0.0) for category in some) for some in summed]

    sums = np.array([sums_of(tally) for tally in tallies])
    pairs = np.array([tally.pairs for tally in tallies], dtype=float)
    names = [f"{kind}_{label}" for kind, label in categories]
    documents: list[Row] = []
    members = defaultdict(list)
    for i, (tally, shares) in enumerate(zip(tallies, _ratio(sums, pairs[:, None]), strict=True)):
        members[tally.group or ""].append(i)
        about = {"doc_id": tally.id, "group": tally.group, "pairs": tally.pairs}
        documents.append({**about, **dict(zip(names, map(_rounded, shares), strict=True))})
    groups = [
        {"group": group, "documents": len(rows), "pairs": int(pairs[rows].sum()), **row}
        for group, rows in sorted(members.items())
        for row in _estimate(categories, sums[rows], pairs[rows], samples, seed)
    ]
    return documents, groups


def _estimate(
    categories: list[Category], sums: Floats, pairs: Floats, samples: int, seed: int
) -> Iterator[Row]:
    # Pairs of one document are not independent, so the bootstrap draws documents.
    table = np.column_stack([sums, pairs])[pairs > 0]
    total = table.sum(axis=0)
    drawn = _resample(table, samples, seed) if len(table) > 1 and samples else table[:0]
    for i, (kind, label) in enumerate(categories):
        row: Row = {"kind": kind, "label": label, "expected_pairs": _rounded(total[i])}
        for suffix, whole in (("", -1), ("_of_kind", categories.index((kind, TOTAL)))):
            ratios = _ratio(drawn[:, i], drawn[:, whole])
            ratios = ratios[~np.isnan(ratios)]
            low, high = np.percentile(ratios, [2.5, 97.5]) if len(ratios) else (np.nan, np.nan)
            values = {"share": _ratio(total[i], total[whole]), "low": low, "high": high}
            row.update({name + suffix: _rounded(value) for name, value in values.items()})
        yield row


def _resample(table: Floats, samples: int, seed: int) -> Floats:
    """(samples, columns): the sums of rows drawn with replacement."""
    random, n = np.random.default_rng(seed), len(table)
    step = max(_WEIGHTS_AT_A_TIME // n, 1)
    sizes = (min(step, samples - start) for start in range(0, samples, step))
    return np.concatenate([random.multinomial(n, np.full(n, 1 / n), size) @ table for size in sizes])


def _ratio(part: Floats, whole: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return part / whole


def _rounded(value: float | Floats) -> float | None:
    return None if np.isnan(value) else round(float(value), 6)
