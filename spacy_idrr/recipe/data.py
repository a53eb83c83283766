"""The pairs that the packaged weights learn from, and those that they are chosen and calibrated on."""

import random
import re
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..corpora import Document, read_corpus
from ..outcomes import Gold, make_gold
from ..relation import Annotation, Offsets
from ..text import normalize

COMMERCIAL_GENRES = frozenset(
    "academic bio conversation court interview news speech textbook vlog voyage".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Text:
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.split()


@dataclass(frozen=True)
class Sample:
    arg1: Text
    arg2: Text
    gold: Gold = ()
    doc: str = ""
    genre: str = ""

    @property
    def pair(self) -> tuple[Text, Text]:
        return self.arg1, self.arg2

    @property
    def type(self) -> str:
        return self.gold[0].type

    @property
    def is_sentences(self) -> bool:
        """Whether Arg1 ends as a sentence does."""
        return bool(re.search(r"""[.!?]["')\]]*$""", self.arg1.text))


def _sample(document: Document, arg1: Offsets, arg2: Offsets, relation: Annotation) -> Sample:
    texts = (" ".join(document.text[start:end] for start, end in parts) for parts in (arg1, arg2))
    first, second = (Text(normalize(text)) for text in texts)
    # The weights label whole sentences, where a phrase such as "This led to" is not told apart from none.
    type = "Implicit" if relation.type.startswith("AltLex") else relation.type
    gold = make_gold(type, relation.senses, relation.connectives if type == relation.type else ())
    return Sample(first, second, gold, document.id, document.meta.get("genre", ""))


def as_annotated(documents: Iterable[Document], type: str | None = None) -> list[Sample]:
    return [
        _sample(document, relation.arg1_spans, relation.arg2_spans, relation)
        for document in documents
        for relation in document.relations
        if type in (None, relation.type)
    ]


def adjacent_sentences(documents: Iterable[Document]) -> Iterator[Sample]:
    """Neighbouring sentences of a paragraph, with a relation that joins them; an Explicit one if any does."""
    for document in documents:
        starts = document.sentence_starts or []
        ends = [*starts[1:], len(document.text)]
        joining: dict[int, Annotation] = {}
        for relation in sorted(document.relations, key=lambda relation: relation.type != "Explicit"):
            earlier, later = sorted((relation.arg1_spans, relation.arg2_spans))
            first, second = (bisect_right(starts, at) - 1 for at in (earlier[-1][1] - 1, later[0][0]))
            if second == first + 1 and "\n" not in document.text[starts[first] : ends[first]]:
                joining.setdefault(first, relation)
        for i, relation in sorted(joining.items()):
            yield _sample(document, ((starts[i], ends[i]),), ((starts[i + 1], ends[i + 1]),), relation)


def unrelated(samples: Sequence[Sample], count: int, rng: random.Random) -> Iterator[Sample]:
    """Up to `count` NoRel pairs: sentences of different documents, which running text is too poor in."""
    plain = [sample for sample in samples if sample.type in ("Implicit", "EntRel") and sample.is_sentences]
    for _ in range(count):
        first, second = rng.sample(plain, 2)
        if first.doc != second.doc:
            yield Sample(first.arg1, second.arg1, make_gold("NoRel", ()))


def is_held_out(doc: str) -> bool:
    """Whether a document of the running text is for dev: one in twelve, by a hash of its id."""
    return zlib.crc32(doc.encode()) % 12 == 0


@dataclass
class Data:
    train: list[Sample]
    dev: dict[str, list[Sample]]
    later: list[Sample]
    """Further written pairs, which the teacher does not see before it labels."""


def load(gum: Path, labelled: Path, written: Path) -> Data:
    documents = read_corpus(gum, "pdtb3").documents
    dev = [document for document in documents if document.meta["split"] == "dev"]
    allowed = [
        document
        for document in documents
        if document.meta["split"] == "train" and document.meta["genre"] in COMMERCIAL_GENRES
    ]
    model_labelled = as_annotated(read_corpus(labelled, "pairs").documents)
    invented, later = (
        as_annotated(
            document
            for path in sorted(written.glob(files))
            for document in read_corpus(path, "pairs").documents
        )
        for files in ("*.tsv", "later/*.tsv")
    )
    return Data(
        train=[
            *as_annotated(allowed, "Implicit"),
            *(sample for sample in adjacent_sentences(allowed) if sample.type != "Implicit"),
            *(sample for sample in model_labelled if not is_held_out(sample.doc)),
            *(sample for sample in invented if not is_held_out(sample.arg1.text)),
        ],
        dev={
            "gdtb": [sample for sample in as_annotated(dev, "Implicit") if sample.is_sentences],
            "gdtb-clauses": [sample for sample in as_annotated(dev, "Implicit") if not sample.is_sentences],
            "gdtb-adjacent": list(adjacent_sentences(dev)),
            "model-labelled": [sample for sample in model_labelled if is_held_out(sample.doc)],
            "written": [sample for sample in invented if is_held_out(sample.arg1.text)],
        },
        later=later,
    )


def without_opening(text: Text, connective: str) -> Text | None:
    """The sentence without the connective that opens it; None if it does not."""
    match = re.match(rf"{re.escape(connective)}\b,? (?=\w)", text.text, re.IGNORECASE)
    rest = text.text[match.end() :] if match else ""
    return Text(rest[0].upper() + rest[1:]) if rest else None


def vary(sample: Sample, rng: random.Random) -> Sample:
    """Sometimes hides an opening connective, and sometimes drops final stops, as the PDTB's arguments do."""
    hide = sample.gold and sample.gold[0].in_text and rng.random() < 0.35
    if hide and (rest := without_opening(sample.arg2, sample.gold[0].connective or "")):
        gold = tuple(outcome._replace(type="Implicit") for outcome in sample.gold)
        sample = replace(sample, arg2=rest, gold=gold)
    if rng.random() < 0.15:
        arg1, arg2 = (Text(argument.text.removesuffix(".")) for argument in sample.pair)
        sample = replace(sample, arg1=arg1, arg2=arg2)
    return sample
