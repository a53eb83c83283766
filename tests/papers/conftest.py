import numpy as np
import pytest
import spacy
import torch
from gensim.models import KeyedVectors
from spacy.tokens import DocBin

from spacy_idrr.corpora.conversion import convert_corpus


@pytest.fixture(scope="session")
def words(pairs):
    return sorted(
        {word for pair in pairs for word in f"{pair[0]} {pair[1]}".lower().replace(".", " .").split()}
    )


@pytest.fixture(scope="session")
def write_vectors(tmp_path_factory):
    def write(words, width):
        keyed = KeyedVectors(width)
        keyed.add_vectors(words, np.random.default_rng(width).normal(0, 0.5, (len(words), width)))
        path = tmp_path_factory.mktemp("vectors") / "vectors.bin"
        keyed.save_word2vec_format(str(path), binary=True)
        return str(path)

    return write


@pytest.fixture(scope="session")
def sources(words, write_vectors):
    """Narrow tables. `snow` is in no training pair, and the memory lacks `tea`."""
    return {
        "embeddings": write_vectors([*words, "snow"], 6),
        "memory": write_vectors([word for word in [*words, "snow"] if word != "tea"], 10),
    }


@pytest.fixture(scope="session")
def build(train, sources):
    """An untrained component with weights large enough for every term of the equations to show."""

    def make(architecture, **settings):
        model = {"@architectures": f"spacy-idrr.{architecture}.v1", **sources, **settings}
        pipe = train({"model": model}, steps=0).get_pipe("implicit_relation")
        for weight in pipe.network.parameters():
            torch.nn.init.normal_(weight, std=0.5)
        return pipe

    return make


@pytest.fixture(scope="session")
def sample(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    convert_corpus(root / "assets" / "sample", folder, "pdtb3", split="ji")
    return folder


@pytest.fixture(scope="session")
def tiny_corpus(make_examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    docs = [example.reference for example in make_examples(spacy.blank("en"))]
    for part in ("train", "dev", "test"):
        DocBin(docs=docs, store_user_data=True).to_disk(folder / f"{part}.spacy")
    return folder
