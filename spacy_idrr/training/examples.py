"""Gold pairs from spaCy Examples, and a corpus reader that gives one Example for each."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..arguments import Batch, pair_of
from ..errors import InputError
from ..outcomes import Gold, make_gold
from ..relation import Annotation, Relation, get_relations, set_relations, text_at
from ..senses import OTHER, LabelSet


def gold_of(relation: Annotation, task: LabelSet) -> Gold:
    """The relation's right answers in the task; none if it takes no part."""
    classes = task.classes(relation.type, relation.senses)
    connective_of = {
        task.class_of(sense): connective
        for sense, connective in reversed(list(zip(relation.senses, relation.connectives, strict=False)))
    }
    connectives = [connective_of.get(name, relation.connective or "") for name in classes]
    return make_gold(relation.type, classes, connectives) if classes else ()


def gold_pairs(examples: Sequence[Example], task: LabelSet) -> tuple[Batch, list[Gold]]:
    """Takes only offsets from the reference to cut the pairs from the predicted Doc, so no label can leak."""
    pairs, golds = [], []
    for example in examples:
        relations = [(r, gold) for r in get_relations(example.reference) if (gold := gold_of(r, task))]
        if relations and example.predicted.text != example.reference.text:
            raise InputError(f"An Example's two Docs differ in their text: {example.reference.text[:60]!r}.")
        for relation, gold in relations:
            pairs.append(pair_of(relation, example.predicted))
            golds.append(gold)
    return Batch([example.predicted for example in examples], pairs), golds


@registry.readers("spacy-idrr.Pairs.v1")
def make_pair_reader(
    path: Path | None,
    component: str = "implicit_relation",
    balance: bool = False,
    seed: int = 0,
    separator: str = "\n\n",
) -> Callable[[Language], Iterator[Example]]:
    """An Example for each relation in the component's task, so that a batch size counts pairs.

    With `balance`, a one-against-all task gets equally many pairs of both classes, drawn at random.
    As two paragraphs, the arguments give the pipeline no pair of its own to label before it is scored.
    A model that reads the whole Doc needs a space as the `separator`, as in running text.
    """
    examples: list[Example] = []

    def read(nlp: Language) -> Iterator[Example]:
        from ..corpora.docbin import read_docs

        if path is None:
            raise InputError("No corpus was given. Pass --paths.train and --paths.dev.")
        if not examples:
            task: LabelSet = nlp.get_pipe(component).label_set  # type: ignore[attr-defined]
            relations = [
                r for doc in read_docs(path, nlp.vocab) for r in get_relations(doc) if gold_of(r, task)
            ]
            if not relations:
                raise InputError(
                    f"{path} has no {' or '.join(task.types)} relations in the set {task.name!r}."
                )
            if balance and task.positive:
                relations = balanced(relations, task, random.Random(seed))
            examples.extend(_example(relation, nlp, separator) for relation in relations)
        # Evaluation runs the pipeline over copies, so these can be used again.
        return iter(examples)

    return read


def balanced(relations: list[Relation], task: LabelSet, rng: random.Random) -> list[Relation]:
    sides = [
        [r for r in relations if (gold_of(r, task)[0].name == OTHER) == other] for other in (False, True)
    ]
    return [relation for side in sides for relation in rng.sample(side, min(map(len, sides)))]


def _example(relation: Relation, nlp: Language, separator: str) -> Example:
    arg1, arg2 = (text_at(relation.doc, argument.offsets) for argument in pair_of(relation, relation.doc))
    predicted = nlp.make_doc(f"{arg1}{separator}{arg2}")
    reference = predicted.copy()
    second = len(arg1) + len(separator)
    offsets = {"arg1_spans": ((0, len(arg1)),), "arg2_spans": ((second, second + len(arg2)),)}
    set_relations(reference, [replace(relation, **offsets, connective_spans=())])  # type: ignore[arg-type]
    return Example(predicted, reference)
