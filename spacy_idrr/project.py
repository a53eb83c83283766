"""The steps of project.yml that depend on the chosen corpus. Run with `python -m spacy_idrr.project`."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from .cli import run
from .corpora.conversion import convert_corpus
from .errors import InputError

# The format and the usual split of each corpus.
CORPORA = {
    "sample": ("pdtb3", "ji"),
    "gdtb": ("pdtb3", "gum"),
    "pdtb2": ("pdtb2", "ji"),
    "pdtb3": ("pdtb3", "ji"),
    "conll16": ("conll16", "source"),
    "disrpt": ("disrpt", "source"),
    "pairs": ("pairs", "random"),
}
_GUM_PARTS = ("dep/", "rst/gdtb/pdtb/", "splits.md", "LICENSE")

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.command()
def convert(corpus: str, output: Path, source: str = "", split: str = "", lang: str = "en") -> None:
    """Convert a named corpus from `source`, by default assets/CORPUS."""
    if corpus not in CORPORA:
        raise InputError(f"Unknown corpus {corpus!r}. Choose from: {', '.join(CORPORA)}.")
    folder = Path(source or f"assets/{corpus}")
    if not folder.exists():
        archive = folder.with_suffix(".zip")
        if corpus != "gdtb" or not archive.exists():
            fetch = "Run `spacy project assets`, or g" if corpus == "gdtb" else "G"
            raise InputError(f"{folder} does not exist. {fetch}ive the corpus's folder with --vars.source.")
        _unpack_gum(archive, folder)
    format, usual = CORPORA[corpus]
    typer.echo(convert_corpus(folder, output, format, split=split or usual, lang=lang))


def _unpack_gum(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped, TemporaryDirectory(dir=folder.parent) as staging:
            names = [name for name in zipped.namelist() if name.partition("/")[2].startswith(_GUM_PARTS)]
            zipped.extractall(staging, names)
            Path(staging, names[0].partition("/")[0]).rename(folder)
    except (zipfile.BadZipFile, IndexError) as error:
        raise InputError(
            f"{archive} is not a whole copy of GUM. Delete it and run `spacy project assets`."
        ) from error


@app.command()
def advise(corpus: str, pipeline: Path) -> None:
    """Say where the trained pipeline is, and what it is good for."""
    typer.echo(f'Load the pipeline with spacy.load("{pipeline}").')
    if corpus == "sample":
        typer.echo(
            "The sample only shows the mechanics: its 200 relations are far too few to learn from.\n"
            "To train on GDTB, an open corpus, run:\n"
            "  spacy project assets\n"
            "  spacy project run train . --vars.corpus gdtb"
        )


if __name__ == "__main__":
    run(app)
