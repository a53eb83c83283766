"""Encoders from the Hugging Face hub, or from a folder in its layout."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..errors import InputError
from .bert import MODEL_TYPES, Bert, Tokens
from .layers import Dense
from .pieces import PieceTokenizer


class AnyEncoder(nn.Module):
    """Runs an encoder through transformers, padded and in floating point. It has `Bert`'s interface."""

    def __init__(self, model: Any, *, masked: bool) -> None:
        super().__init__()
        self.model = model
        # Without its last projection, a masked-LM model returns the vectors that it would compare with words.
        decoder = model.get_output_embeddings() if masked else None
        width = decoder.in_features if decoder else model.config.hidden_size
        self.shape = {"width": width, "masked": masked, "config": model.config.to_json_string(use_diff=False)}
        for parent in list(model.modules()):
            for name, child in parent.named_children():
                if child is decoder:
                    setattr(parent, name, nn.Identity())
                elif type(child) is nn.Linear:
                    setattr(parent, name, Dense(weight=child.weight, bias=child.bias))

    @classmethod
    def from_shape(cls, shape: dict[str, Any]) -> "AnyEncoder":
        from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM

        config = AutoConfig.for_model(**json.loads(shape["config"]))
        kind: Any = AutoModelForMaskedLM if shape["masked"] else AutoModel
        return cls(kind.from_config(config, dtype=torch.float32), masked=shape["masked"])

    def embed(self, ids: Tensor) -> Tensor:
        return self.model.get_input_embeddings()(ids)

    def bulk(self) -> list[Dense]:
        return []

    def forward(self, sequences: Sequence[Tokens], words: Tensor) -> Tensor:
        def padded(rows: list[list[int]]) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], batch_first=True).to(words.device)

        lengths = [len(sequence.ids) for sequence in sequences]
        inputs = {
            "inputs_embeds": pad_sequence(list(words.split(lengths)), batch_first=True),
            "attention_mask": padded([[1] * length for length in lengths]),
        }
        if any(any(sequence.segments) for sequence in sequences):
            inputs["token_type_ids"] = padded([sequence.segments for sequence in sequences])
        vectors = self.model(**inputs)[0]
        return vectors[range(len(sequences)), [sequence.read for sequence in sequences]]


def load_encoder(
    name: str, *, max_pieces: int, revision: str | None = None
) -> tuple[Bert | AnyEncoder, PieceTokenizer]:
    """The encoder with its masked-LM transform if it has a trained one, and its tokenizer."""
    from transformers import (
        MODEL_FOR_MASKED_LM_MAPPING,
        AutoConfig,
        AutoModel,
        AutoModelForMaskedLM,
        AutoTokenizer,
    )
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # Its report of unused and missing heads is expected here.
    try:
        config = AutoConfig.from_pretrained(name, revision=revision)
        tokenizer: Any = AutoTokenizer.from_pretrained(name, revision=revision)
        options: dict[str, Any] = {"revision": revision, "dtype": torch.float32}
        masked = tokenizer.mask_token_id is not None and type(config) in MODEL_FOR_MASKED_LM_MAPPING
        if masked:
            model, report = AutoModelForMaskedLM.from_pretrained(name, output_loading_info=True, **options)
            masked = not report["missing_keys"]
        if not masked:
            model = AutoModel.from_pretrained(name, **options)
    except OSError as error:
        raise InputError(
            f"Could not load the encoder {name!r}. It downloads from huggingface.co on first use, so check "
            "the name and the connection, or fill the cache (HF_HOME) on a machine that is online. "
            f"Cause: {error}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
    positions = getattr(config, "max_position_embeddings", 512)
    pieces = PieceTokenizer.from_transformers(
        tokenizer,
        max_pieces=min(max_pieces, (positions - 8) // 2),
        masked=masked,
        segmented=getattr(config, "type_vocab_size", 0) > 1,
    )
    plain = getattr(config, "position_embedding_type", "absolute") == "absolute"
    if config.model_type in MODEL_TYPES and config.hidden_act == "gelu" and plain:
        return Bert.from_transformers(model, masked=masked), pieces
    return AnyEncoder(model, masked=masked), pieces
