"""The scores that `spacy train` and `spacy benchmark accuracy` show."""

from collections.abc import Callable, Sequence
from typing import Any

from spacy.util import registry

from .metrics import Confusion
from .senses import LabelSet

Scorer = Callable[[Sequence[Sequence[str]], Sequence[str], LabelSet], dict[str, Any]]
"""Takes the gold classes of each pair, the predicted class, and the task."""


@registry.scorers("spacy-idrr.relation_scorer.v1")
def make_scorer() -> Scorer:
    return score_relations


def score_relations(
    golds: Sequence[Sequence[str]], predictions: Sequence[str], task: LabelSet
) -> dict[str, Any]:
    """Any gold class counts as right."""
    if not golds:
        return dict.fromkeys(("rel_acc", "rel_macro_f", "rel_positive_f", "rel_per_type"))
    confusion = Confusion.of(golds, predictions)
    return {
        "rel_acc": confusion.accuracy,
        "rel_macro_f": confusion.macro_f1,
        "rel_positive_f": confusion.per_class.get(task.positive, {"f": 0.0})["f"] if task.positive else None,
        "rel_per_type": confusion.per_class,
    }
