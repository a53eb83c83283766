"""`spacy-idrr evaluate`"""

from dataclasses import replace
from pathlib import Path

import srsly
import typer

from ..errors import InputError
from ..evaluation.display import as_text, plot_confusion
from ..evaluation.report import default_task, evaluate_corpus
from ..loading import load_pipeline
from ..senses import LABEL_SETS


def evaluate(
    corpus: Path = typer.Argument(..., help="A .spacy file from `convert`, or a folder of them."),
    model: str = typer.Option("default", help="default, accurate, or a saved pipeline."),
    labels: str | None = typer.Option(None, help=f"One of: {', '.join(LABEL_SETS)}. By default the model's."),
    types: str | None = typer.Option(
        None, help="Relation types, as in Implicit,EntRel. By default the model's."
    ),
    entrel_as_expansion: bool | None = typer.Option(None, help="Count EntRel as Expansion."),
    rule: str = typer.Option("any", help="Which gold senses are right: any, or first."),
    position: str | None = typer.Option(None, help="Only inter or only intra-sentential relations."),
    end_to_end: bool = typer.Option(False, "--end-to-end", help="Start from raw text, not gold arguments."),
    against: str | None = typer.Option(None, help="A second model, for a paired test."),
    output: Path | None = typer.Option(None, "--output", "-o", help="Write the figures as JSON."),
    predictions: Path | None = typer.Option(None, help="Write each item's prediction as JSON Lines."),
    plot: Path | None = typer.Option(None, help="Draw the confusion matrix: .png, .svg or .pdf."),
    conll: Path | None = typer.Option(None, help="Write CoNLL-2016 system output, and score it."),
    gpu_id: int = typer.Option(-1, help="The GPU to use, or -1 for the CPU."),
) -> None:
    """Score a model on a converted corpus."""
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{plot}: --plot writes .png, .svg or .pdf.")
    for path in filter(None, (output, predictions, plot, conll)):
        path.parent.mkdir(parents=True, exist_ok=True)
    nlp, *others = (load_pipeline(name, gpu_id) for name in filter(None, (model, against)))
    task = default_task(nlp, raw_text=end_to_end)
    task = replace(
        task,
        name=labels or task.name,
        types=tuple(name.strip() for name in types.split(",")) if types else task.types,
        entrel_as_expansion=task.entrel_as_expansion if entrel_as_expansion is None else entrel_as_expansion,
    )
    report, *rivals = (
        evaluate_corpus(pipeline, corpus, task=task, rule=rule, position=position, raw_text=end_to_end)
        for pipeline in (nlp, *others)
    )
    results = report.to_dict()
    if rivals:
        results["comparison"] = report.compare(rivals[0])
    if conll:
        results["conll"] = report.write_conll(conll)._asdict()
    typer.echo(as_text(results))
    if output:
        srsly.write_json(output, results)
    if predictions:
        srsly.write_jsonl(predictions, (item.to_dict(task) for item in report.items))
    if plot:
        plot_confusion(report.confusion(), plot)
