"""Runs the papers' experiments in one process, and keeps each run's result so that it can resume."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from ..errors import InputError
from .features import Resources
from .report import MAJORITY, NAMES, SVM, Result, write_report
from .runs import config_for, train_network
from .svm import Classifier, FeatureTable
from .tasks import CONLL, FOUR_WAY, ONE_AGAINST_ALL, TASKS, WITH_ENTREL, Corpus, Task

_USUAL_TASKS = {"pdtb2": (FOUR_WAY, ONE_AGAINST_ALL, WITH_ENTREL), "conll16": (CONLL,)}


@dataclass(frozen=True)
class Plan:
    name: str = ""
    """The corpus. For "pdtb2" and "conll16" the tables also give the published figures."""
    models: Sequence[str] = ()
    tasks: Sequence[str] = ()
    seeds: int = 3
    binary_seeds: int | None = None
    """Seeds for the one-against-all tasks, if they are to have fewer."""
    configs: Path = Path("configs")
    overrides: Mapping[str, Any] = field(default_factory=dict)
    resources: Resources = Resources()

    def runs(self) -> Iterator[tuple[Task, str, int]]:
        for group in self.tasks or _USUAL_TASKS.get(self.name, (FOUR_WAY, ONE_AGAINST_ALL)):
            if group not in TASKS:
                raise InputError(f"Unknown task {group!r}. Choose from: {', '.join(TASKS)}.")
            for model in self.models or NAMES:
                for task in TASKS[group]:
                    binary = task.label_set.positive is not None
                    seeds = self.binary_seeds or self.seeds if binary else self.seeds
                    varies = model != MAJORITY and (model != SVM or binary)
                    yield from ((task, model, seed) for seed in range(seeds if varies else 1))


def reproduce(folder: Path, out: Path, plan: Plan, *, tell: Callable[[str], Any] = lambda line: None) -> Path:
    """Trains what `out` has no result for, and returns the Markdown file of tables."""
    experiments = _Experiments(Corpus(folder), plan)
    # Every config is read before the first run, so that a mistake does not surface an hour in.
    runs = {run: experiments.fingerprint(*run) for run in plan.runs()}
    results = []
    for number, ((task, model, seed), fingerprint) in enumerate(runs.items(), 1):
        path = out / "runs" / f"{task.name}.{model}.{seed}.json"
        result = _read(path)
        resumed = result.get("fingerprint") == fingerprint
        if not resumed:
            _write(path, "")  # An unwritable folder fails before the training rather than after it.
            result = {**experiments.run(task, model, seed), "fingerprint": fingerprint}
            _write(path, json.dumps(result, indent=1))
        results.append(result)
        took = "done earlier" if resumed else f"{result['seconds']:.0f} s"
        score = 100 * result["scores"]["dev"][task.metric]
        tell(f"{number}/{len(runs)} {task.name} {model} seed {seed}: dev {task.metric} {score:.1f} ({took})")
    _write(out / "tables.md", write_report(results, experiments.corpus.class_counts(), plan.name))
    return out / "tables.md"


class _Experiments:
    def __init__(self, corpus: Corpus, plan: Plan) -> None:
        self.corpus = corpus
        self.plan = plan
        self._data = [sha256(path.read_bytes()).hexdigest() for path in corpus.paths.values()]

    def fingerprint(self, task: Task, model: str, seed: int) -> str:
        """Changes with the corpus, the config, and the size or date of the files that they name."""
        settings: Mapping[str, Any] = {}
        sources: list[Any] = []
        if model == SVM:
            sources = list(vars(self.plan.resources).values())
        elif model != MAJORITY:
            settings = self._config(task, model, seed)
            sources = list(settings["paths"].values())
        files = [Path(source).stat() for source in sources if source and Path(source).is_file()]
        facts = [self._data, settings, sources, [(file.st_size, file.st_mtime_ns) for file in files]]
        return sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()

    def _config(self, task: Task, model: str, seed: int) -> Any:
        return config_for(self.plan.configs / f"{model}.cfg", task, seed, self.plan.overrides)

    @cached_property
    def _features(self) -> FeatureTable:
        tasks = dict.fromkeys(task for task, _, _ in self.plan.runs())
        parts = (self.corpus.part(name, task) for task in tasks for name in self.corpus.paths)
        return FeatureTable(list(dict.fromkeys(p for part in parts for p in part.pairs)), self.plan.resources)

    def run(self, task: Task, model: str, seed: int) -> Result:
        started = time.perf_counter()
        train, dev = self.corpus.part("train", task, seed), self.corpus.part("dev", task)
        result: Result = {"task": task.name, "model": model, "seed": seed}
        if model == MAJORITY:
            commonest = Counter(gold[0].name for gold in train.golds).most_common(1)[0][0]
            classify = _always(task.label_set.positive or commonest)
        elif model == SVM:
            options = self._features.classifiers(train.pairs, train.golds, task.reweight)
            classify = max(options, key=lambda option: dev.scores(option(dev.pairs))[task.metric])
            result["groups"] = self._features.groups
        else:
            classify, result["dev_by_epoch"] = train_network(self._config(task, model, seed), train, dev)
        result["scores"] = {}
        for name in list(self.corpus.paths)[1:]:
            part = self.corpus.part(name, task)
            predicted = classify(part.pairs)
            official = {"conll_f": part.conll_f1(predicted)} if task.name == CONLL else {}
            result["scores"][name] = {**part.scores(predicted), **official}
        return {**result, "seconds": time.perf_counter() - started}


def _always(name: str) -> Classifier:
    return lambda pairs: [name] * len(pairs)


def _read(path: Path) -> Result:
    """Nothing, for a run that has not begun or was interrupted."""
    try:
        result = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return result if isinstance(result, dict) else {}


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
