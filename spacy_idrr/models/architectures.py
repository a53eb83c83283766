"""The registered cross-encoder architectures."""

from collections.abc import Sequence
from functools import partial

from spacy.util import registry

from .. import pretrained
from ..outcomes import Outcomes
from .cross_encoder import CrossEncoder
from .glue import RelationModel, wrap
from .network import Pair

PACKAGED = "idrr_packaged"


@registry.architectures("spacy-idrr.CrossEncoder.v1")
def build_cross_encoder(
    encoder: str = "FacebookAI/roberta-base", rank: int = 16, frozen_layers: int = 0, max_pieces: int = 128
) -> RelationModel:
    """Any Hugging Face encoder, trained through adapters of this rank, or in full with rank 0."""
    create = partial(
        CrossEncoder.create, encoder=encoder, rank=rank, frozen_layers=frozen_layers, max_pieces=max_pieces
    )
    return wrap("idrr_cross_encoder", create, detailed=True)


@registry.architectures("spacy-idrr.Packaged.v1")
def build_packaged(rank: int = 16) -> RelationModel:
    """The weights that the component's `weights` setting names. Training fine-tunes them."""
    return wrap(PACKAGED, partial(fine_tune, rank=rank), detailed=True)


def fine_tune(
    pairs: Sequence[Pair], outcomes: Outcomes, *, weights: str, lang: str, rank: int
) -> CrossEncoder:
    """Keeps the packaged outcomes if they cover the data's, so that the model still labels running text."""
    network = pretrained.load(weights, lang=lang)
    if not network.outcomes.covers(outcomes):
        network.relabel(outcomes, pairs)
    network.unfreeze(rank=rank)
    return network
