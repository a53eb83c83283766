"""The registered architectures. Their defaults are the settings that the configs share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.util import registry
from thinc.api import Model

from ..errors import InputError
from ..models.glue import RelationModel, wrap
from .encoder_decoder import EncoderDecoder
from .listener import ContextualAttention, listening
from .pooled import PooledAttention

_CHOICES = {"inner": ("none", "self", "cross"), "classifier": ("last", "sequence"), "cell": ("lstm", "gru")}
_LEAST = {"attention_width": 1, "max_words": 2, "units": 1, "dense_units": 1, "vocabulary": 1}


@registry.architectures("spacy-idrr.PooledAttention.v1")
def build_pooled_attention(
    inner: str = "cross",
    outer: bool = True,
    embeddings: str | None = None,
    memory: str | None = None,
    attention_width: int = 64,
    l2: float = 1e-4,
    shrink_embeddings: bool = True,
    embedding_rate: float = 1.0,
    embedding_length: float = 3.0,
    min_count: int = 2,
    other_words: int = 50_000,
    gain: float = 1.0,
    dropout: float = 0.0,
    max_words: int = 400,
) -> RelationModel:
    """SCNN, InAtt, OutAtt and FullAtt (Zhang et al. 2018)."""
    return _wrap("idrr_pooled_attention", PooledAttention.create, locals())


@registry.architectures("spacy-idrr.EncoderDecoder.v1")
def build_encoder_decoder(
    classifier: str = "last",
    embeddings: str | None = None,
    memory: str | None = None,
    cell: str = "lstm",
    bidirectional: bool = True,
    units: int = 100,
    dense_units: int = 60,
    vocabulary: int = 10_000,
    dropout: float = 0.5,
    max_words: int = 60,
) -> RelationModel:
    """CA and CSA (Cianflone and Kosseim 2018). Their fixed vectors come from `memory`, else `embeddings`."""
    settings = dict(locals(), vectors=memory or embeddings)
    del settings["memory"], settings["embeddings"]
    return _wrap("idrr_encoder_decoder", EncoderDecoder.create, settings)


@registry.architectures("spacy-idrr.ContextualAttention.v1")
def build_contextual_attention(
    tok2vec: Model,
    inner: str = "cross",
    memory: str | None = None,
    attention_width: int = 64,
    l2: float = 1e-4,
    other_words: int = 50_000,
    dropout: float = 0.1,
    max_words: int = 400,
) -> RelationModel:
    """InAtt over the vectors of `tok2vec`, or FullAtt if there is a `memory`."""
    settings = {name: value for name, value in locals().items() if name != "tok2vec"}
    return listening(tok2vec, _wrap("idrr_contextual_attention", ContextualAttention.create, settings))


def _wrap(name: str, create: Callable, settings: dict[str, Any]) -> RelationModel:
    for key, value in settings.items():
        if key in _CHOICES and value not in _CHOICES[key]:
            raise InputError(f"Unknown {key} {value!r}. Choose from: {', '.join(_CHOICES[key])}.")
        if isinstance(value, int | float) and value < _LEAST.get(key, 0):
            raise InputError(f"The model's {key} is {value}, and must be at least {_LEAST.get(key, 0)}.")
    return wrap(name, partial(create, **settings))
