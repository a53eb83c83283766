"""The PDTB sense hierarchies, and the label sets that are cut from them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .errors import InputError

CLASSES = ("Comparison", "Contingency", "Expansion", "Temporal")
SENSED_TYPES = ("Implicit", "Explicit", "AltLex", "AltLexC")
SENSELESS_TYPES = ("EntRel", "NoRel", "Hypophora")
TYPES = SENSED_TYPES + SENSELESS_TYPES


def _either(role: str) -> tuple[str, str]:
    return f"Arg1-as-{role}", f"Arg2-as-{role}"


def _flatten(hierarchy: dict[str, Sequence[str]]) -> frozenset[str]:
    leaves = (f"{parent}.{child}" for parent, children in hierarchy.items() for child in children)
    return frozenset((*CLASSES, *hierarchy, *leaves))


PDTB2 = _flatten(
    {
        "Temporal.Asynchronous": ("Precedence", "Succession"),
        "Temporal.Synchrony": (),
        "Contingency.Cause": ("Reason", "Result"),
        "Contingency.Pragmatic cause": ("Justification",),
        "Contingency.Condition": (
            "Hypothetical",
            "General",
            "Unreal present",
            "Unreal past",
            "Factual present",
            "Factual past",
        ),
        "Contingency.Pragmatic condition": ("Relevance", "Implicit assertion"),
        "Comparison.Contrast": ("Juxtaposition", "Opposition"),
        "Comparison.Pragmatic contrast": (),
        "Comparison.Concession": ("Expectation", "Contra-expectation"),
        "Comparison.Pragmatic concession": (),
        "Expansion.Conjunction": (),
        "Expansion.Instantiation": (),
        "Expansion.Restatement": ("Specification", "Equivalence", "Generalization"),
        "Expansion.Alternative": ("Conjunctive", "Disjunctive", "Chosen alternative"),
        "Expansion.Exception": (),
        "Expansion.List": (),
    }
)
PDTB3 = _flatten(
    {
        "Temporal.Synchronous": (),
        "Temporal.Asynchronous": ("Precedence", "Succession"),
        "Contingency.Cause": ("Reason", "Result", "NegResult"),
        "Contingency.Cause+Belief": ("Reason+Belief", "Result+Belief"),
        "Contingency.Cause+SpeechAct": ("Reason+SpeechAct", "Result+SpeechAct"),
        "Contingency.Condition": _either("cond"),
        "Contingency.Condition+SpeechAct": (),
        "Contingency.Negative-cause": ("NegResult",),
        "Contingency.Negative-condition": _either("negcond"),
        "Contingency.Negative-condition+SpeechAct": (),
        "Contingency.Purpose": _either("goal"),
        "Comparison.Concession": _either("denier"),
        "Comparison.Concession+SpeechAct": ("Arg2-as-denier+SpeechAct",),
        "Comparison.Contrast": (),
        "Comparison.Similarity": (),
        "Expansion.Conjunction": (),
        "Expansion.Disjunction": (),
        "Expansion.Equivalence": (),
        "Expansion.Exception": _either("excpt"),
        "Expansion.Instantiation": _either("instance"),
        "Expansion.Level-of-detail": _either("detail"),
        "Expansion.Manner": _either("manner"),
        "Expansion.Substitution": _either("subst"),
    }
)

_CANONICAL = {sense.lower(): sense for sense in PDTB2 | PDTB3}
_MISSPELLINGS = {"cmparison": "comparison", "-as-except": "-as-excpt", "arg2 as condition": "arg2-as-cond"}


def canonical_sense(written: str) -> str | None:
    """The PDTB sense that `written` stands for, whatever its case or known misspelling; None if unknown."""
    key = re.sub(r"\(.*\)", "", written).strip().lower()
    for wrong, right in _MISSPELLINGS.items():
        key = key.replace(wrong, right)
    return _CANONICAL.get(key)


def cut(sense: str, level: int) -> str:
    """The sense down to `level`: 1 is the class, 2 the type and 3 the direction."""
    return ".".join(sense.split(".")[:level])


def lineage(sense: str) -> Iterator[str]:
    """The sense's class, and each finer level down to the sense itself."""
    return (cut(sense, level + 1) for level in range(sense.count(".") + 1))


def is_under(sense: str, ancestor: str) -> bool:
    return sense == ancestor or sense.startswith(ancestor + ".")


def causing_argument(sense: str) -> int | None:
    """Which argument (1 or 2) gives the cause; None unless the sense is causal and has a direction."""
    if not is_under(sense, "Contingency"):
        return None
    direction = sense.rpartition(".")[2].partition("+")[0]
    return {"Result": 1, "Reason": 2, "Justification": 2}.get(direction)


def _senses(**children: str) -> tuple[str, ...]:
    return tuple(f"{top}.{child}" for top, names in children.items() for child in names.split(", "))


_LEVELS = {"top": 1, "second": 2, "full": 3}
_CLOSED_SETS = {
    "pdtb2-11": _senses(
        Temporal="Asynchronous, Synchrony",
        Contingency="Cause, Pragmatic cause",
        Comparison="Contrast, Concession",
        Expansion="Conjunction, Instantiation, Restatement, Alternative, List",
    ),
    "pdtb3-14": _senses(
        Temporal="Asynchronous, Synchronous",
        Contingency="Cause, Cause+Belief, Condition, Purpose",
        Comparison="Contrast, Concession",
        Expansion="Conjunction, Equivalence, Instantiation, Level-of-detail, Manner, Substitution",
    ),
    # With EntRel these are CoNLL's 15. A finer sense stands before its parent, because the first match wins.
    "conll-15": _senses(
        Temporal="Asynchronous.Precedence, Asynchronous.Succession, Synchrony",
        Contingency="Cause.Reason, Cause.Result, Condition",
        Comparison="Contrast, Concession",
        Expansion="Conjunction, Instantiation, Restatement, Alternative.Chosen alternative, Alternative, "
        "Exception",
    ),
}
_CONLL_MERGES = {
    "Expansion.List": "Expansion.Conjunction",
    "Contingency.Pragmatic cause": "Contingency.Cause.Reason",
    "Contingency.Pragmatic condition": "Contingency.Condition",
    "Comparison.Pragmatic contrast": "Comparison.Contrast",
    "Comparison.Pragmatic concession": "Comparison.Concession",
}
_ONE_AGAINST_ALL = {f"{name}-vs-other": name for name in CLASSES}
OTHER = "Other"
LABEL_SETS = (*_LEVELS, *_CLOSED_SETS, *_ONE_AGAINST_ALL)
CONLL_SENSES = (*_CLOSED_SETS["conll-15"], "EntRel")


@dataclass(frozen=True)
class LabelSet:
    """A task: which relation types take part, and which classes their senses fall into."""

    name: str = "top"
    types: tuple[str, ...] = ("Implicit",)
    entrel_as_expansion: bool = False

    def __post_init__(self) -> None:
        if self.name not in LABEL_SETS:
            raise InputError(f"Unknown label set {self.name!r}. Choose from: {', '.join(LABEL_SETS)}.")
        if unknown := [name for name in self.types if name not in TYPES]:
            raise InputError(f"Unknown relation type {unknown[0]!r}. Choose from: {', '.join(TYPES)}.")

    @property
    def positive(self) -> str | None:
        """The class that a one-against-all task looks for."""
        return _ONE_AGAINST_ALL.get(self.name)

    def classes(self, type: str, senses: Iterable[str]) -> tuple[str, ...]:
        """A relation's classes, in order and without repeats. Empty if it takes no part in the task."""
        if type == "EntRel" and self.entrel_as_expansion:
            senses = ("Expansion",)
        elif type not in self.types:
            return ()
        elif type in SENSELESS_TYPES:
            return (OTHER if self.positive else type,)
        found = tuple(dict.fromkeys(filter(None, map(self.class_of, senses))))
        return (self.positive,) if self.positive in found else found

    def credited(self, predicted: str, gold: Iterable[str]) -> str:
        """Where an annotation stops at a coarser level, any prediction under it counts as that class."""
        coarser = (name for name in gold if self.name in _LEVELS and is_under(predicted, name))
        return next(coarser, predicted)

    def class_of(self, sense: str) -> str | None:
        if self.name in _LEVELS:
            return cut(sense, _LEVELS[self.name])
        if self.positive:
            return self.positive if is_under(sense, self.positive) else OTHER
        if self.name == "conll-15":
            sense = _CONLL_MERGES.get(cut(sense, 2), sense)
        return next((name for name in _CLOSED_SETS[self.name] if is_under(sense, name)), None)
