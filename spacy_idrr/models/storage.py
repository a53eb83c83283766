"""A network as one safetensors file, which holds everything that it needs and no code."""

import json
import zlib
from importlib import import_module
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from ..errors import InputError
from ..outcomes import Outcomes
from .network import Network

FORMAT_VERSION = 1
_HEADER = "__header__"
# Files name their network by these keys, so a class can move without breaking what users have saved.
NETWORKS = {
    "cross_encoder": "cross_encoder.CrossEncoder",
    "pooled_attention": ".papers.pooled.PooledAttention",
    "contextual_attention": ".papers.listener.ContextualAttention",
    "encoder_decoder": ".papers.encoder_decoder.EncoderDecoder",
}


def network_class(kind: str) -> type[Network]:
    module, name = NETWORKS[kind].rsplit(".", 1)
    return getattr(import_module(f".{module}", __package__), name)


def pack(header: dict[str, Any], tensors: dict[str, Tensor]) -> bytes:
    text = zlib.compress(json.dumps({"version": FORMAT_VERSION, **header}).encode())
    # Cloned, because safetensors refuses tensors that share memory, as tied weights do.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    return safetensors.torch.save({_HEADER: torch.frombuffer(bytearray(text), dtype=torch.uint8), **copies})


def unpack(data: bytes, where: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    try:
        tensors = safetensors.torch.load(data)
        header = json.loads(zlib.decompress(tensors.pop(_HEADER).numpy().tobytes()))
    except (SafetensorError, KeyError, zlib.error) as error:
        raise InputError(f"{where} is truncated or damaged ({error}). Copy or install it again.") from error
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            f"{where} has format version {header['version']}, and this release of spacy-idrr reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy-idrr."
        )
    return header, tensors


def to_bytes(network: Network) -> bytes:
    kind = next(kind for kind, path in NETWORKS.items() if path.endswith(f".{type(network).__name__}"))
    header = {"kind": kind, "outcomes": network.outcomes.to_json(), "network": network.describe()}
    return pack(header, network.state_dict())


def from_bytes(data: bytes, where: str) -> Network:
    header, tensors = unpack(data, where)
    with torch.random.fork_rng(devices=[]):  # Building layers draws numbers that the user's run should keep.
        network = network_class(header["kind"]).restore(
            header["network"], Outcomes(**header["outcomes"]), tensors
        )
    return network.eval()
