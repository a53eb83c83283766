"""The `implicit_relation` pipeline component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import torch
from spacy.errors import Errors
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, xp2torch
from thinc.types import Floats2d

from . import pretrained
from .arguments import Batch, DocArgument, DocPair, Explanation, batch_of, pair_of, place_pair
from .errors import InputError
from .models.architectures import PACKAGED
from .models.glue import RelationModel, as_read, shim_of, to_floats
from .models.network import Network
from .outcomes import Gold, Outcomes, Prediction, find_connective
from .pairing import Pairing
from .relation import Annotation, Relation, set_relations, text_at
from .scorer import Scorer
from .senses import LabelSet
from .training.examples import gold_pairs
from .training.loss import class_weights, gold_loss, log_probabilities

_PAIRS_AT_A_TIME = 4096

Solver = Callable[["ImplicitRelation", Sequence[DocPair], Sequence[Gold]], float]
"""Changes the weights for a batch in place of spaCy's optimizer, and returns the loss."""


@Language.factory(
    "implicit_relation",
    assigns=["doc._.discourse_relation"],
    default_config={
        "weights": "default",
        "label_set": "top",
        "types": ["Implicit"],
        "entrel_as_expansion": False,
        "reweight": False,
        "solver": None,
        "model": {"@architectures": "spacy-idrr.Packaged.v1"},
        "pairing": {"@misc": "spacy-idrr.adjacent_sentences.v1"},
        "scorer": {"@scorers": "spacy-idrr.relation_scorer.v1"},
    },
    default_score_weights={"rel_macro_f": 1.0, "rel_acc": 0.0, "rel_positive_f": None, "rel_per_type": None},
)
def make_implicit_relation(
    nlp: Language,
    name: str,
    model: Model,
    weights: str,
    label_set: str,
    types: list[str],
    entrel_as_expansion: bool,
    reweight: bool,
    solver: Callable | None,
    pairing: Callable,
    scorer: Callable,
) -> "ImplicitRelation":
    task = LabelSet(label_set, tuple(types), entrel_as_expansion)
    return ImplicitRelation(
        nlp,
        model,
        name,
        weights=weights,
        label_set=task,
        reweight=reweight,
        solver=solver,
        pairing=pairing,
        scorer=scorer,
    )


class ImplicitRelation(TrainablePipe):
    """Tells how each sentence relates to the next, in `doc._.discourse_relation`."""

    def __init__(
        self,
        nlp: Language,
        model: RelationModel,
        name: str,
        *,
        weights: str,
        label_set: LabelSet,
        reweight: bool,
        pairing: Pairing,
        scorer: Scorer,
        solver: Solver | None = None,
    ) -> None:
        super().__init__(nlp.vocab, model, name)
        self.nlp = nlp
        self.label_set = label_set
        self.reweight = reweight
        self.solver = solver
        self.pairing = pairing
        self.scorer = scorer
        if weights not in pretrained.NAMES:
            raise InputError(f"Unknown weights {weights!r}. Choose from: {', '.join(pretrained.NAMES)}.")
        if model.name == PACKAGED:
            shim = shim_of(model)
            shim.fallback = partial(pretrained.load, weights, lang=nlp.lang or "xx")
            shim.create = partial(shim.create, weights=weights, lang=nlp.lang)  # type: ignore[call-arg]
        elif weights != "default":
            raise InputError(f"weights = {weights!r} cannot go with another `model`. Remove one of the two.")

    @property
    def network(self) -> Network:
        network = shim_of(self.model).network
        if network is None:
            raise ValueError(Errors.E109.format(name=self.name))
        return network

    @property
    def labels(self) -> tuple[str, ...]:
        """The values that `rel.label` can take."""
        shim = shim_of(self.model)
        if shim.is_empty:  # `spacy.load` asks before it reads the saved weights, so this loads nothing.
            return pretrained.LABELS if shim.fallback else ()
        return self.network.outcomes.labels

    @property
    def _upstream(self) -> list[Any]:
        """The components that the model listens to."""
        return [
            pipe for _, pipe in self.nlp.components if self.name in getattr(pipe, "listening_components", ())
        ]

    def predict(self, docs: Iterable[Doc]) -> list[list[Annotation]]:
        argument = cache(lambda doc, part: DocArgument(doc, (part,)))
        pairs = [[(argument(doc, one), argument(doc, two)) for one, two in self.pairing(doc)] for doc in docs]
        predictions = iter(self.predict_pairs([pair for of_doc in pairs for pair in of_doc]))
        return [[_annotate(pair, next(predictions)) for pair in of_doc] for of_doc in pairs]

    def set_annotations(self, docs: Iterable[Doc], relations: Sequence[Sequence[Annotation]]) -> None:
        for doc, of_doc in zip(docs, relations, strict=True):
            set_relations(doc, of_doc)

    def classify(self, pairs: Iterable[tuple[str | Span, str | Span]]) -> list[Relation]:
        """A Relation for each pair that is known to be implicit. No Doc is changed."""
        placed = [place_pair(pair, i, self.nlp.make_doc) for i, pair in enumerate(pairs)]
        predictions = self.predict_pairs(placed, LabelSet("full"))
        return [
            Relation(**vars(_annotate(pair, prediction)), doc=pair[0].doc)
            for pair, prediction in zip(placed, predictions, strict=True)
        ]

    def predict_pairs(self, pairs: Sequence[DocPair], task: LabelSet | None = None) -> list[Prediction]:
        """With a `task`, chooses only among the types and senses that take part in it."""
        outcomes = self.network.outcomes
        predictions = []
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            some = pairs[start : start + _PAIRS_AT_A_TIME]
            logits = xp2torch(self.model.predict(batch_of(some, self._upstream)))
            possible = outcomes.possible([arg2.text for _, arg2 in some], task)
            predictions += outcomes.decode(log_probabilities(logits, possible).exp().cpu().numpy())
        return predictions

    def explain(self, relation: Relation) -> Explanation:
        """How much each token of the arguments counted towards the relation's label."""
        pair = pair_of(relation, relation.doc)
        chosen = self.network.outcomes.under(relation.label)
        (read,) = as_read(self.model, batch_of([pair], self._upstream)).pairs
        return Explanation.of(pair, self.network.eval().explain(read, chosen))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Makes weights for the examples' labels."""
        validate_get_examples(get_examples, "ImplicitRelation.initialize")
        examples = list(get_examples())
        shim = shim_of(self.model)
        # This is what `nlp.initialize()` passes when it has no examples.
        if shim.fallback and [example.reference.text for example in examples] == ["x y z "]:
            return
        batch, golds = gold_pairs(examples, self.label_set)
        if not golds:
            raise InputError(
                f"The training data has no {' or '.join(self.label_set.types)} relations in the label set "
                f"{self.label_set.name!r}. Make it with `spacy-idrr convert`: a DocBin without "
                "store_user_data=True loses them, as do `gold_preproc` and `max_length`. To leave "
                f"{self.name!r} as it is while other components train, list it in `frozen_components`."
            )
        self.model.initialize(X=batch, Y=Outcomes.collect(golds, detailed=shim.detailed))  # type: ignore[arg-type]

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Dropout is a setting of the architecture, so `drop` has no effect."""
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "ImplicitRelation.update")
        batch, golds = gold_pairs(examples, self.label_set)
        if golds:
            losses[self.name] += self.learn(batch, golds, sgd)
        elif self._upstream and any(map(len, batch.docs)):
            # A shared encoder applies the other components' gradients only once its last listener answers.
            nothing, backprop = self.model.begin_update(batch)
            backprop(nothing)
        return losses

    def learn(self, batch: Batch, golds: Sequence[Gold], sgd: Optimizer | None = None) -> float:
        """`update`, for pairs that are already cut from their Docs. Returns the loss."""
        self.network.begin_training()
        if self.solver:
            return self.solver(self, batch.pairs, golds)
        logits, backprop = self.model.begin_update(batch)
        loss, gradient = self._loss(batch, golds, logits)
        backprop(gradient)
        if sgd:
            self.finish_update(sgd)
        return loss

    def get_loss(self, examples: Iterable[Example], scores: Floats2d) -> tuple[float, Floats2d]:
        return self._loss(*gold_pairs(list(examples), self.label_set), scores)

    def _loss(self, batch: Batch, golds: Sequence[Gold], scores: Floats2d) -> tuple[float, Floats2d]:
        logits = xp2torch(scores, requires_grad=True)
        loss = self.total_loss(logits, batch.pairs, golds) / len(golds)
        return loss.item(), to_floats(torch.autograd.grad(loss, logits)[0])

    def total_loss(
        self, logits: torch.Tensor, pairs: Sequence[DocPair], golds: Sequence[Gold]
    ) -> torch.Tensor:
        """Summed over the pairs."""
        outcomes = self.network.outcomes
        if unknown := {outcome.label for gold in golds for outcome in gold} - set(outcomes.labels):
            raise InputError(
                f"The model has no label {min(unknown)!r}. Call `initialize` with these examples."
            )
        possible = outcomes.possible([arg2.text for _, arg2 in pairs], self.label_set)
        return gold_loss(
            logits, golds, outcomes, possible, class_weights(outcomes) if self.reweight else None
        )

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Scores the reference's own argument pairs, whatever pairs the pipeline found."""
        task = self.label_set
        batch, golds = gold_pairs(list(examples), task)
        classes = [[outcome.name for outcome in gold] for gold in golds]
        answers = zip(self.predict_pairs(batch.pairs, task), classes, strict=True)
        return self.scorer(
            classes, [task.credited(p.outcome.class_in(task), gold) for p, gold in answers], task
        )

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        with _reading(str(Path(path, "model"))):
            return super().from_disk(path, exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with _reading(f"The data for {self.name!r}"):
            return super().from_bytes(bytes_data, exclude=exclude)


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from error
    except ValueError as error:
        raise InputError(
            f"{what} is truncated or damaged, or belongs to another config ({error})."
        ) from error


def _annotate(pair: DocPair, prediction: Prediction) -> Annotation:
    (arg1, arg2), (outcome, scores) = pair, prediction
    relation = Annotation(
        type=outcome.type,
        arg1_spans=arg1.offsets,
        arg2_spans=arg2.offsets,
        senses=(outcome.sense,) if outcome.sense else (),
        connectives=(outcome.connective,) if outcome.connective else (),
        scores=scores,
    )
    if outcome.in_text and (
        found := find_connective(str(outcome.connective), text_at(arg2.doc, arg2.offsets))
    ):
        start = arg2.offsets[0][0]
        return replace(relation, connective_spans=((start + found[0], start + found[1]),))
    return relation
