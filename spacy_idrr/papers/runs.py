"""One training run of a config, on pairs that are already in memory."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.util import fix_random_seed, load_config, load_model_from_config, registry
from thinc.api import Config, ConfigValidationError

from ..arguments import DocPair, batch_of
from ..component import ImplicitRelation
from ..errors import InputError
from ..loading import relation_pipe
from ..outcomes import Gold, Outcomes
from .svm import Classifier
from .tasks import Part, Task

_COMPONENT = "components.implicit_relation"


@dataclass
class _Case:
    pair: DocPair
    gold: Gold

    def __len__(self) -> int:
        return len(self.pair[0].words) + len(self.pair[1].words)


def config_for(path: Path, task: Task, seed: int, overrides: Mapping[str, Any]) -> Config:
    if not path.is_file():
        raise InputError(f"{path} does not exist. --configs names the folder of the models' configs.")
    settings = {
        "system.seed": seed,
        f"{_COMPONENT}.label_set": task.label_set.name,
        f"{_COMPONENT}.types": list(task.label_set.types),
        f"{_COMPONENT}.entrel_as_expansion": task.label_set.entrel_as_expansion,
        f"{_COMPONENT}.reweight": task.reweight,
    }
    try:
        config = load_config(path, overrides={**settings, **overrides}, interpolate=True)
        # With the architecture's defaults written out, a change to them marks earlier results as outdated.
        for component in config.get("components", {}).values():
            component.update(registry.fill({"model": component.get("model", {})}))
        return config
    except ConfigValidationError as error:
        raise InputError(f"{path} cannot be used: {str(error).strip()}") from error


def train_network(config: Config, train: Part, dev: Part) -> tuple[Classifier, list[float]]:
    """The network at its best on dev, and the dev score after each epoch.

    The batches, optimizer and limits are the config's, as in `spacy train`. Cutting the pairs from their Docs
    only once makes a small network several times quicker to train.
    """
    fix_random_seed(config["system"]["seed"])
    try:
        nlp = load_model_from_config(config, auto_fill=True)
        settings = nlp.config.interpolate()["training"]
        made = registry.resolve({name: settings[name] for name in ("batcher", "optimizer")})
    except ConfigValidationError as error:
        raise InputError(f"The config cannot be used: {str(error).strip()}") from error
    if len(nlp.pipeline) > 1:
        raise InputError(
            f"Train a pipeline of several components ({', '.join(nlp.pipe_names)}) with `spacy train`."
        )
    pipe = relation_pipe(nlp)
    pipe.model.initialize(X=batch_of(train.pairs), Y=Outcomes.collect(train.golds, detailed=False))

    def classify(pairs: Sequence[DocPair]) -> list[str]:
        task = pipe.label_set
        return [prediction.outcome.class_in(task) for prediction in pipe.predict_pairs(pairs, task)]

    cases = list(map(_Case, train.pairs, train.golds))
    curve: list[float] = []
    step = best_step = 0
    while True:
        random.shuffle(cases)
        for batch in made["batcher"](cases):
            pipe.learn(
                batch_of([case.pair for case in batch]), [case.gold for case in batch], made["optimizer"]
            )
            made["optimizer"].step_schedules()
            step += 1
        score = dev.scores(classify(dev.pairs))[dev.task.metric]
        if not curve or score > max(curve):
            best, best_step = _weights(pipe), step
        curve.append(score)
        limits = {"max_epochs": len(curve), "max_steps": step, "patience": step - best_step}
        if any(0 < settings[name] <= reached for name, reached in limits.items()):
            pipe.network.load_state_dict(best, strict=False)
            return classify, curve


def _weights(pipe: ImplicitRelation) -> dict[str, Any]:
    return {name: weight.detach().clone() for name, weight in pipe.network.named_parameters()}
