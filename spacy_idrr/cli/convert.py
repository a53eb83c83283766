"""`spacy-idrr convert`"""

from pathlib import Path

import typer

from ..corpora import FORMATS
from ..corpora.conversion import convert_corpus
from ..corpora.splits import SPLIT_CHOICES


def convert(
    source: Path = typer.Argument(..., help="The corpus's folder, or one file."),
    out_dir: Path = typer.Argument(..., help="The folder for the .spacy files."),
    format: str = typer.Option(..., help=f"One of: {', '.join(FORMATS)}."),
    split: str | None = typer.Option(None, help=f"One of: {SPLIT_CHOICES}. Without it, writes all.spacy."),
    seed: int = typer.Option(0, help="The seed of the random split."),
    lang: str = typer.Option("en", help="The language of spaCy's tokenizer."),
    encoding: str | None = typer.Option(None, help="By default UTF-8, and Latin-1 for the LDC's WSJ files."),
    raw: Path | None = typer.Option(None, help="For pdtb2: the folder of raw WSJ text, if not SOURCE/raw."),
) -> None:
    """Convert a corpus to DocBins for training and evaluation, and account for every row."""
    typer.echo(
        convert_corpus(source, out_dir, format, split=split, seed=seed, lang=lang, encoding=encoding, raw=raw)
    )
