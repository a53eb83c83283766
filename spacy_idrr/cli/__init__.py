"""The `spacy-idrr` command."""

import sys

import typer

from ..errors import InputError
from .convert import convert

app = typer.Typer(
    name="spacy-idrr",
    help="Tell how one sentence relates to the next.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
app.command()(convert)


def main() -> None:
    try:
        app()
    except InputError as error:
        sys.exit(f"Error: {error}")
