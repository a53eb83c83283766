"""`spacy-idrr predict`, and the options that `profile` and `view` share with it."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..bulk import Corpus, Selection, Workers, predict_corpus
from ..bulk.inputs import INPUT_FORMATS, MAX_LENGTH, STDIN
from ..bulk.outputs import TEXT_FORMATS
from ..bulk.workers import CHUNK_SIZE
from ..errors import InputError

Inputs = Annotated[
    list[Path] | None, typer.Argument(help="Text, JSONL, CSV or TSV files, or folders. By default, stdin.")
]
TextColumn = Annotated[str, Option(help="The column or field that holds the text.")]
IdColumn = Annotated[str | None, Option(help="The column that names a document. By default id, if any.")]
InputFormat = Annotated[str | None, Option(help=f"{', '.join(INPUT_FORMATS)}. By default, by extension.")]
Encoding = Annotated[str | None, Option(help="The input's encoding. By default UTF-8.")]
MaxLength = Annotated[int, Option(min=1, help="The most characters in a document.")]
Model = Annotated[str, Option(help="default, accurate, or a saved pipeline's path or package name.")]
GpuId = Annotated[int, Option(help="The GPU to use, or -1 for the CPU.")]
NProcess = Annotated[int, Option(help="How many processes label, or -1 for one per CPU.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler whose workers label.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing output.")]
Progress = Annotated[bool | None, Option(help="Show a progress bar. By default, on a terminal.")]


def paths_or_stdin(inputs: list[Path] | None) -> list[Path]:
    if not inputs and sys.stdin.isatty():
        raise InputError("Name a file or folder, or pipe text in.")
    return inputs or [STDIN]


def shows(progress: bool | None) -> bool:
    return sys.stderr.isatty() if progress is None else progress


def predict(
    inputs: Inputs = None,
    output: Path | None = typer.Option(
        None, "--output", "-o", help="A .jsonl, .csv, .tsv, .parquet or .spacy file."
    ),
    format: str | None = typer.Option(None, help=f"For standard output: {', '.join(TEXT_FORMATS)}."),
    label: list[str] = typer.Option([], help="Only relations with this label. Can be repeated."),
    min_score: float = typer.Option(0.0, help="Only relations whose label has at least this probability."),
    keep: list[str] = typer.Option([], help="An input column to copy into each row. Can be repeated."),
    keep_empty: bool = typer.Option(
        False, "--keep-empty", help="Write a row for a document without relations."
    ),
    text_column: TextColumn = "text",
    id_column: IdColumn = None,
    input_format: InputFormat = None,
    encoding: Encoding = None,
    max_length: MaxLength = MAX_LENGTH,
    model: Model = "default",
    gpu_id: GpuId = -1,
    n_process: NProcess = 1,
    scheduler: Scheduler = None,
    chunk_size: int = typer.Option(CHUNK_SIZE, min=1, help="Characters to label and save at a time."),
    overwrite: Overwrite = False,
    restart: bool = typer.Option(
        False, "--restart", help="Discard an unfinished run instead of going on with it."
    ),
    progress: Progress = None,
) -> None:
    """Write a row for each pair of adjacent sentences. A run that is stopped goes on when run again."""
    summary = predict_corpus(
        Corpus(paths_or_stdin(inputs), text_column, id_column, input_format, encoding, max_length),
        output,
        workers=Workers(model, gpu_id, n_process, scheduler, chunk_size),
        selection=Selection(label, min_score),
        keep=keep,
        keep_empty=keep_empty,
        format=format,
        overwrite=overwrite,
        restart=restart,
        progress=shows(progress),
    )
    typer.echo(summary, err=True)
    raise typer.Exit(1 if summary.skipped else 0)
