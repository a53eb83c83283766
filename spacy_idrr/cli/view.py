"""`spacy-idrr view`"""

from pathlib import Path

import typer

from ..bulk.inputs import MAX_LENGTH, Corpus
from ..view.corpus import view_corpus
from .predict import (
    Encoding,
    GpuId,
    IdColumn,
    InputFormat,
    Inputs,
    MaxLength,
    Model,
    Overwrite,
    Progress,
    TextColumn,
    paths_or_stdin,
    shows,
)


def view(
    inputs: Inputs = None,
    output: Path | None = typer.Option(None, "--output", "-o", help="The HTML file. By default, stdout."),
    limit: int = typer.Option(20, min=1, help="The most documents to show."),
    shading: bool = typer.Option(True, help="Shade words by their weight, which is slower."),
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    max_length: MaxLength = MAX_LENGTH,
    model: Model = "default",
    gpu_id: GpuId = -1,
    overwrite: Overwrite = False,
    progress: Progress = None,
) -> None:
    """Write one HTML page that shows the relations between the sentences."""
    skipped = view_corpus(
        Corpus(paths_or_stdin(inputs), text_column, id_column, input_format, encoding, max_length),
        output,
        model=model,
        gpu_id=gpu_id,
        limit=limit,
        shading=shading,
        overwrite=overwrite,
        progress=shows(progress),
    )
    raise typer.Exit(1 if skipped else 0)
