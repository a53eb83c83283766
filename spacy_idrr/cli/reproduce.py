"""`spacy-idrr reproduce`"""

import json
from pathlib import Path
from typing import Any

import typer

from ..errors import InputError
from ..papers import reproduce as experiments
from ..papers.features import Resources
from ..papers.tasks import TASKS

_TASK_NAMES = ", ".join(TASKS)


def reproduce(
    corpus: Path = typer.Argument(..., help="The folder of train.spacy, dev.spacy and test.spacy."),
    out: Path = typer.Argument(..., help="The folder for each run's result and tables.md."),
    name: str = typer.Option("", help="The corpus's name. pdtb2 and conll16 add the published figures."),
    model: list[str] = typer.Option([], help="majority, svm or a config's name. Repeat it; by default all."),
    task: list[str] = typer.Option([], help=f"Of: {_TASK_NAMES}. Repeat it; by default as --name suggests."),
    seeds: int = typer.Option(3, min=1),
    binary_seeds: int | None = typer.Option(None, min=1, help="Seeds for one-against-all, if not --seeds."),
    embeddings: str = typer.Option("", help="The word2vec start, from `spacy-idrr vectors`."),
    memory: str = typer.Option("", help="The fixed vectors: a word2vec file or a spaCy pipeline."),
    parser: str = typer.Option("", help="A spaCy pipeline, for the SVM's dependency rules."),
    polarity: str = typer.Option("", help="A polarity lexicon, for the SVM."),
    brown: str = typer.Option("", help="A file of Brown clusters, for the SVM."),
    configs: Path = typer.Option("configs", help="The folder of the models' configs."),
    setting: list[str] = typer.Option(
        [], "--set", help="Overrides every config, as in training.max_epochs=5."
    ),
) -> None:
    """Train the papers' models over several seeds and write their tables. Run it again to resume."""
    overrides = {"paths.embeddings": embeddings, "paths.memory": memory, **dict(map(_override, setting))}
    resources = Resources(
        parser or None, Path(polarity) if polarity else None, Path(brown) if brown else None
    )
    plan = experiments.Plan(name, model, task, seeds, binary_seeds, configs, overrides, resources)
    tables = experiments.reproduce(corpus, out, plan, tell=typer.echo)
    typer.echo(f"\n{tables.read_text(encoding='utf-8')}\nWrote {tables}.")


def _override(setting: str) -> tuple[str, Any]:
    key, equals, value = setting.partition("=")
    if not equals or "." not in key:
        raise InputError(f"--set takes SECTION.KEY=VALUE, as in training.max_epochs=5, not {setting!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
