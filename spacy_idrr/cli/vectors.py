"""`spacy-idrr vectors`"""

from pathlib import Path

import typer

from ..papers.word2vec import train_vectors


def vectors(
    source: Path = typer.Argument(
        ..., help="A folder or file: .txt, tables with a `text` field, or DocBins."
    ),
    out: Path = typer.Argument(..., help="The word2vec file to write: binary, or text if it ends in .txt."),
    width: int = typer.Option(128, min=1),
    epochs: int = typer.Option(5, min=1),
    min_count: int = typer.Option(5, min=1, help="Rarer words get no vector."),
    skip_gram: bool = typer.Option(False, "--skip-gram", help="Instead of CBOW. Several times slower."),
    workers: int | None = typer.Option(None, min=1, help="Only 1 gives the same vectors every time."),
    lang: str = typer.Option("en", help="The language of spaCy's tokenizer."),
    encoding: str | None = typer.Option(None, help="By default UTF-8."),
) -> None:
    """Train the word2vec vectors that the papers' models start from."""
    count = train_vectors(
        source,
        out,
        width=width,
        epochs=epochs,
        min_count=min_count,
        skip_gram=skip_gram,
        workers=workers,
        lang=lang,
        encoding=encoding,
    )
    typer.echo(f"Wrote {out}: {count} words, {width} wide.")
