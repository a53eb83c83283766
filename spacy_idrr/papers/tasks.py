"""The papers' tasks, and a converted corpus cut for each."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arguments import DocPair, pair_of
from ..corpora.conll_output import gold_records, non_explicit_scores, system_records
from ..corpora.docbin import read_docs
from ..errors import InputError
from ..outcomes import Gold
from ..relation import Relation, get_relations
from ..scorer import score_relations
from ..senses import CLASSES, LabelSet
from ..training.examples import balanced, gold_of

FOUR_WAY, ONE_AGAINST_ALL, WITH_ENTREL, CONLL = (
    "four-way",
    "one-against-all",
    "one-against-all-entrel",
    "conll",
)


class Task(NamedTuple):
    name: str
    label_set: LabelSet
    metric: str
    """The score that selects on dev."""
    reweight: bool = False


def _against_all(suffix: str, entrel: bool) -> list[Task]:
    label_sets = (LabelSet(f"{name}-vs-other", entrel_as_expansion=entrel) for name in CLASSES)
    return [Task(f"{label_set.name}{suffix}", label_set, "rel_positive_f") for label_set in label_sets]


TASKS = {
    FOUR_WAY: [Task(FOUR_WAY, LabelSet(), "rel_macro_f", reweight=True)],
    ONE_AGAINST_ALL: _against_all("", False),
    WITH_ENTREL: _against_all("-entrel", True),
    CONLL: [Task(CONLL, LabelSet("conll-15", ("Implicit", "EntRel", "AltLex")), "rel_acc")],
}


class Part(NamedTuple):
    """The relations of train, dev or test that take part in a task."""

    task: Task
    docs: Sequence[Doc]
    relations: Sequence[Relation]
    pairs: Sequence[DocPair]
    golds: Sequence[Gold]

    def scores(self, predicted: Sequence[str]) -> dict[str, Any]:
        names = [[outcome.name for outcome in gold] for gold in self.golds]
        return score_relations(names, predicted, self.task.label_set)

    def conll_f1(self, predicted: Sequence[str]) -> float:
        answers: dict[Doc, list[Relation]] = {doc: [] for doc in self.docs}
        for relation, name in zip(self.relations, predicted, strict=True):
            kind, senses = ("EntRel", ()) if name == "EntRel" else ("Implicit", (name,))
            answers[relation.doc].append(replace(relation, type=kind, senses=senses))
        gold = [record for doc in self.docs for record in gold_records(doc)]
        system = [record for doc in self.docs for record in system_records(doc, answers[doc])]
        return non_explicit_scores(gold, system).f1


class Corpus:
    """A folder that `spacy-idrr convert` wrote, read once. Tasks share their pairs."""

    def __init__(self, folder: Path, held_out: Sequence[str] = ("test", "blind")) -> None:
        names = ["train", "dev", *(n for n in held_out if n != "blind" or (folder / "blind.spacy").exists())]
        self.paths = {name: folder / f"{name}.spacy" for name in names}
        vocab = Vocab()
        self._docs = {name: list(read_docs(path, vocab)) for name, path in self.paths.items()}
        self._relations = {
            name: [r for doc in docs for r in get_relations(doc)] for name, docs in self._docs.items()
        }
        self._pairs = {id(r): pair_of(r, r.doc) for relations in self._relations.values() for r in relations}

    def part(self, name: str, task: Task, seed: int | None = None) -> Part:
        """With a `seed`, a one-against-all task gets the balanced sample that `spacy train` would draw."""
        relations = [relation for relation in self._relations[name] if gold_of(relation, task.label_set)]
        if seed is not None and task.label_set.positive:
            relations = balanced(relations, task.label_set, random.Random(seed))
        golds = [gold_of(relation, task.label_set) for relation in relations]
        if len({gold[0].name for gold in golds}) < (2 if name == "train" else 1):
            raise InputError(f"{self.paths[name]} has too few classes of relation for the task {task.name}.")
        return Part(task, self._docs[name], relations, [self._pairs[id(r)] for r in relations], golds)

    def class_counts(self) -> dict[str, Counter[str]]:
        """Implicit relations by part and class. One with two classes counts under both."""
        return {
            name: Counter(label for r in relations for label in LabelSet().classes(r.type, r.senses))
            for name, relations in self._relations.items()
        }
