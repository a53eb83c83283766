"""The recipe's steps as commands. Each goes on from where an interrupted run stopped."""

import logging
import random
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import typer
from thinc.util import get_torch_default_device

from .. import pretrained
from ..cli import run
from ..models import storage
from ..models.cross_encoder import CrossEncoder
from . import data, labelling, teacher
from .calibration import calibrate
from .polish import polish
from .student import train_student

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def options(
    context: typer.Context,
    gum: Path = typer.Option(..., help="The GUM repository."),
    labelled: Path = typer.Option(..., help="The model-labelled pairs."),
    written: Path = typer.Option(Path("assets/written"), help="The folder of model-written pairs."),
    gpu_id: int = -1,
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger(__package__).setLevel(logging.INFO)
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    context.obj = partial(data.load, gum, labelled, written)


@app.command("teacher")
def train_teacher(context: typer.Context, output: Path, epochs: int = 2) -> None:
    """Train the adapter of the accurate weights."""
    teacher.train_teacher(context.obj(), output, epochs=epochs)


@app.command()
def label(context: typer.Context, teacher: Path, text: Path, output: Path, pairs: int = 200_000) -> None:
    """Have the teacher label pairs from a folder of JSON Lines files."""
    chosen = labelling.choose(list(labelling.unlabelled_pairs(text, context.obj())), random.Random(0))
    labelling.label(_read(teacher), list(islice(chosen, pairs)), output)


@app.command()
def student(context: typer.Context, labels: Path, output: Path, epochs: int = 2) -> None:
    """Train the default weights on the teacher's labels, mixed with some epochs of the labelled pairs."""
    train_student(context.obj(), labelling.read_lessons(labels), output, epochs=epochs)


@app.command("polish")
def polish_network(context: typer.Context, trained: Path, output: Path, labels: Path | None = None) -> None:
    """Train the teacher once more; or the student, given the teacher's labels."""
    taught = labelling.read_lessons(labels) if labels else []
    polish(_read(trained), context.obj(), taught, output)


@app.command()
def release(context: typer.Context, trained: Path, output: Path, adapter: bool = False) -> None:
    """Calibrate a network and write it as packaged weights: whole, or only the teacher's adapter."""
    network = _read(trained)
    calibrate(network, context.obj())
    if adapter:
        output.write_bytes(
            pretrained.adapter_bytes(network, encoder=teacher.ENCODER, revision=teacher.REVISION)
        )
    else:
        output.write_bytes(storage.to_bytes(network))


def _read(path: Path) -> CrossEncoder:
    network = storage.from_bytes(path.read_bytes(), str(path))
    assert isinstance(network, CrossEncoder)
    return network.to(get_torch_default_device())


if __name__ == "__main__":
    run(app)
