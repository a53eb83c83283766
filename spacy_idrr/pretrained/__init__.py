"""The packaged English weights. MODEL_CARD.md describes them."""

from pathlib import Path

import torch

from ..errors import InputError
from ..models import storage
from ..models.cross_encoder import CrossEncoder
from ..models.hub import load_encoder
from ..models.layers import Dense
from ..outcomes import Outcomes

NAMES = ("default", "accurate")
LABELS = ("Comparison", "Contingency", "EntRel", "Expansion", "Hypophora", "NoRel", "Temporal")
FOLDER = Path(__file__).parent


def load(name: str, *, lang: str = "en") -> CrossEncoder:
    if lang != "en":
        raise InputError(
            f"The packaged weights read English, and this pipeline's language is {lang!r}. Use an English "
            f"pipeline, or train on your own data: convert it with `spacy-idrr convert --lang {lang}` and "
            "give configs/cross_encoder.cfg an encoder for that language."
        )
    path = FOLDER / f"{name}.safetensors"
    network = _load_adapter(path) if name == "accurate" else storage.from_bytes(path.read_bytes(), str(path))
    assert isinstance(network, CrossEncoder)
    return network


def adapter_bytes(network: CrossEncoder, *, encoder: str, revision: str) -> bytes:
    """All that training added to a hub encoder: the adapters, the head and the statistics for integers."""
    tensors = {
        name: tensor.half() if name.endswith((".down", ".up")) else tensor
        for name, tensor in network.state_dict().items()
        if name.startswith("head.") or name.endswith((".down", ".up", ".centre", ".gain"))
    }
    header = {
        "encoder": {
            "name": encoder,
            "revision": revision,
            "max_pieces": network.tokenizer.template["max_pieces"],
        },
        "outcomes": network.outcomes.to_json(),
    }
    return storage.pack(header, tensors)


def _load_adapter(path: Path) -> CrossEncoder:
    header, tensors = storage.unpack(path.read_bytes(), str(path))
    with torch.random.fork_rng(devices=[]):
        network = CrossEncoder(*load_encoder(**header["encoder"]), Outcomes(**header["outcomes"]))
    for name, layer in network.named_modules():
        if isinstance(layer, Dense) and f"{name}.centre" in tensors:
            layer.recentre(tensors[f"{name}.centre"])
    network.load_state_dict({**network.state_dict(), **tensors})
    network.encoder.requires_grad_(False)
    return network.eval()
