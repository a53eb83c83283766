"""Pipelines by name, as the commands take them."""

import spacy
from spacy.language import Language

from . import pretrained
from .component import ImplicitRelation
from .errors import InputError


def load_pipeline(model: str = "default", gpu_id: int = -1) -> Language:
    """`model` is "default" or "accurate", or the path or package name of a saved pipeline."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise InputError(f"Cannot use GPU {gpu_id}: {error}. See docs/api.md.") from error
    if model in pretrained.NAMES:
        nlp = spacy.blank("en")
        nlp.add_pipe("implicit_relation", config={"weights": model})
        return nlp
    try:
        nlp = spacy.load(model)
    except OSError as error:
        raise InputError(
            f"Cannot load the model {model!r}. Give {' or '.join(pretrained.NAMES)}, or the folder or "
            f"package name of a saved pipeline. Cause: {error}"
        ) from error
    relation_pipe(nlp)
    return nlp


def relation_pipe(nlp: Language) -> ImplicitRelation:
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, ImplicitRelation):
            return pipe
    raise InputError(f"The pipeline has no implicit_relation component, only: {', '.join(nlp.pipe_names)}.")
