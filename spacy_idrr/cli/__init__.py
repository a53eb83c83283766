"""The `spacy-idrr` command."""

import sys

import typer

from ..errors import InputError
from .convert import convert
from .evaluate import evaluate
from .predict import predict
from .profile import profile
from .reproduce import reproduce
from .vectors import vectors
from .view import view

app = typer.Typer(
    name="spacy-idrr",
    help="Tell how one sentence relates to the next.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.callback()(lambda: None)
app.command()(predict)
app.command()(profile)
app.command()(view)
app.command()(convert)
app.command()(evaluate)
app.command()(vectors)
app.command()(reproduce)


def main() -> None:
    run(app)


def run(commands: typer.Typer) -> None:
    try:
        commands()
    except InputError as error:
        sys.exit(f"Error: {error}")
