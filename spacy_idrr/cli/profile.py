"""`spacy-idrr profile`"""

from pathlib import Path

import typer

from ..bulk import Corpus, Workers, profile_corpus
from ..bulk.inputs import MAX_LENGTH
from .predict import (
    Encoding,
    GpuId,
    IdColumn,
    InputFormat,
    Inputs,
    MaxLength,
    Model,
    NProcess,
    Overwrite,
    Progress,
    Scheduler,
    TextColumn,
    paths_or_stdin,
    shows,
)


def profile(
    inputs: Inputs = None,
    output: Path | None = typer.Option(None, "--output", "-o", help="A folder for two tables and a plot."),
    by: str | None = typer.Option(None, help="The column to group documents by; or file, or folder."),
    samples: int = typer.Option(1000, min=0, help="How many bootstrap samples to draw."),
    seed: int = typer.Option(0, min=0, help="The seed of the bootstrap."),
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    max_length: MaxLength = MAX_LENGTH,
    model: Model = "default",
    gpu_id: GpuId = -1,
    n_process: NProcess = 1,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    progress: Progress = None,
) -> None:
    """Give the share of each relation per document and group, from texts or from the output of predict."""
    result = profile_corpus(
        Corpus(paths_or_stdin(inputs), text_column, id_column, input_format, encoding, max_length),
        output,
        by=by,
        workers=Workers(model, gpu_id, n_process, scheduler),
        samples=samples,
        seed=seed,
        overwrite=overwrite,
        progress=shows(progress),
    )
    typer.echo(result)
    raise typer.Exit(1 if result.skipped else 0)
