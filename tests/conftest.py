import os
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import settings
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_idrr import Annotation

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

PAIRS = [
    ("It rained all day.", "We stayed in.", "Contingency.Cause.Result", "so"),
    ("I need a coat.", "It is cold.", "Contingency.Cause.Reason", "because"),
    ("Ann likes tea.", "Bob hates tea.", "Comparison.Contrast", "by contrast"),
    ("We tried hard.", "We lost.", "Comparison.Concession.Arg2-as-denier", "but"),
    ("She shut the door.", "She left.", "Temporal.Asynchronous.Precedence", "then"),
    ("He ate.", "He went to bed.", "Temporal.Asynchronous.Precedence", "then"),
    ("The room is big.", "The room is warm.", "Expansion.Conjunction", "and"),
    ("I like fruit.", "I like figs.", "Expansion.Instantiation.Arg2-as-instance", "for example"),
]


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("IDRR_CORPORA"):
        pytest.skip("IDRR_CORPORA does not name the folder of real corpora")
    return Path(os.environ["IDRR_CORPORA"])


@pytest.fixture(scope="session")
def pairs():
    """(arg1, arg2, sense, connective)"""
    return PAIRS


@pytest.fixture(scope="session")
def make_examples():
    def make(nlp, pairs=PAIRS, type="Implicit"):
        examples = []
        for arg1, arg2, sense, connective in pairs:
            text = f"{arg1} {arg2}"
            reference = nlp.make_doc(text)
            reference._.discourse_relation = [
                Annotation(type, ((0, len(arg1)),), ((len(arg1) + 1, len(text)),), (sense,), (connective,))
            ]
            examples.append(Example(nlp.make_doc(text), reference))
        return examples

    return make


@pytest.fixture(scope="session")
def train(make_examples):
    """Returns a blank English pipeline whose component, with this config, has been trained on the pairs."""

    def run(config, pairs=PAIRS, steps=40, rate=0.01, lang="en"):
        fix_random_seed(0)
        nlp = spacy.blank(lang)
        nlp.add_pipe("implicit_relation", config=config)
        examples = make_examples(nlp, pairs)
        optimizer = nlp.initialize(lambda: examples, sgd=Adam(rate))
        for _ in range(steps):
            nlp.update(examples, sgd=optimizer)
        return nlp

    return run


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Returns the folder of a tiny, random Hugging Face encoder of a type, so that no test needs the hub."""

    def make(model_type="bert", masked=True):
        import transformers

        words = {word for pair in PAIRS for word in f"{pair[0]} {pair[1]}".lower().replace(".", "").split()}
        letters = [f"{mark}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz" for mark in ("", "##")]
        pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *".,[]", *sorted({*words, *letters})]
        tokenizer = transformers.BertTokenizer(vocab={piece: i for i, piece in enumerate(pieces)})
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        config = transformers.AutoConfig.for_model(
            model_type, vocab_size=len(pieces), pad_token_id=1, initializer_range=0.2, **sizes
        )
        torch.manual_seed(0)
        model = (transformers.AutoModelForMaskedLM if masked else transformers.AutoModel).from_config(config)
        folder = tmp_path_factory.mktemp(model_type)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_config(make_encoder):
    model = {"@architectures": "spacy-idrr.CrossEncoder.v1", "encoder": make_encoder(), "rank": 4}
    return {"model": model, "label_set": "full"}


@pytest.fixture(scope="session")
def tiny_nlp(train, tiny_config):
    """A very fast trained pipeline. Tests must not change it."""
    return train(tiny_config)


@pytest.fixture(scope="session")
def tiny_path(tiny_nlp, tmp_path_factory):
    path = tmp_path_factory.mktemp("pipeline")
    tiny_nlp.to_disk(path)
    return path
