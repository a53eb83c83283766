import io
import pickle
import random

import numpy as np
import pytest
import spacy
import torch
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as spacy_train
from spacy.util import load_config

from spacy_idrr import InputError
from spacy_idrr.models import storage
from spacy_idrr.papers.batching import make_similar_lengths

CONFIGS = ["scnn", "s_inatt", "c_inatt", "outatt", "s_fullatt", "c_fullatt", "ca", "csa"]
MODEL = "components.implicit_relation.model"
POOLED = {"@architectures": "spacy-idrr.PooledAttention.v1"}
LBFGS = {"@misc": "spacy-idrr.LBFGS.v1", "iterations": 8}


def start(root, name, corpus, **overrides):
    paths = {"paths.train": str(corpus / "train.spacy"), "paths.dev": str(corpus / "train.spacy")}
    return init_nlp(load_config(root / "configs" / f"{name}.cfg", overrides={**paths, **overrides}))


def fit_and_reload(nlp, folder, pairs):
    """Returns the last accuracy on the training set."""
    spacy_train(nlp, folder, stdout=io.StringIO())
    text = " ".join(pair[0] for pair in pairs)
    before = [relation.to_dict() for relation in nlp(text)._.discourse_relation]
    assert len(before) == len(pairs) - 1
    assert [r.to_dict() for r in spacy.load(folder / "model-last")(text)._.discourse_relation] == before
    return nlp.meta["performance"]["rel_acc"]


@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_overfits_the_sample_offline_and_reloads(root, sample, pairs, tmp_path, caplog, name):
    steps = 30 if name in ("ca", "csa") else 75
    overrides = {"training.max_steps": steps, "training.eval_frequency": steps, "paths.memory": ""}
    if name in ("ca", "csa"):
        overrides |= {f"{MODEL}.dropout": 0.0, f"{MODEL}.units": 16, "training.optimizer.learn_rate": 0.02}
    nlp = start(root, name, sample, **overrides)
    assert "word2vec is trained on the training pairs" in caplog.text
    assert fit_and_reload(nlp, tmp_path, pairs) > 0.9


def test_the_transformer_config_trains_its_encoder_and_reloads(
    root, tiny_corpus, make_encoder, sources, pairs, tmp_path
):
    overrides = {
        "paths.encoder": make_encoder(),
        "paths.memory": sources["memory"],
        "training.max_epochs": 16,
        "training.eval_frequency": 15,
        "training.optimizer.learn_rate": 0.003,
    }
    nlp = start(root, "transformer", tiny_corpus, **overrides)
    encoder = nlp.get_pipe("transformer").model.transformer
    before = encoder.embeddings.word_embeddings.weight.detach().clone()
    assert fit_and_reload(nlp, tmp_path, pairs) == 1
    assert not torch.equal(before, encoder.embeddings.word_embeddings.weight)

    nlp = spacy.load(tmp_path / "model-last")
    pipe = nlp.get_pipe("implicit_relation")
    (piped,) = nlp("It rained all day. We stayed in.")._.discourse_relation
    plain = nlp.make_doc(piped.doc.text)
    for relation in pipe.classify([("It rained all day.", "We stayed in."), (plain[:5], plain[5:])]):
        assert relation.scores == pytest.approx(piped.scores, abs=1e-4)
        weights = [[weight for _, weight in pipe.explain(r).arg2] for r in (relation, piped)]
        assert weights[0] == pytest.approx(weights[1], abs=1e-4)
    assert plain._.trf_data is None

    with piped.doc.retokenize() as retokenizer:
        retokenizer.merge(piped.doc[:4])
    assert len(pipe.explain(piped).arg1) == 2


def test_a_listener_answers_its_transformer_on_a_batch_without_relations(
    root, tiny_corpus, make_encoder, make_examples
):
    nlp = start(root, "transformer", tiny_corpus, **{"paths.encoder": make_encoder()})
    nlp.update(make_examples(nlp, type="Explicit"))
    (listener,) = nlp.get_pipe("transformer").listeners
    assert listener._backprop is None


def test_lbfgs_trains_through_spacys_loop(root, tiny_corpus, sources, pairs, tmp_path):
    overrides = {
        "components.implicit_relation.solver": LBFGS,
        "training.max_epochs": 3,
        "training.eval_frequency": 1,
        "training.optimizer.learn_rate": 0.0,
        **{f"paths.{name}": path for name, path in sources.items()},
    }
    assert fit_and_reload(start(root, "c_fullatt", tiny_corpus, **overrides), tmp_path, pairs) == 1


def test_lbfgs_takes_the_same_steps_in_small_chunks(train, sources, monkeypatch):
    def weights():
        config = {"model": {**POOLED, **sources}, "solver": {**LBFGS, "iterations": 3}}
        return train(config, steps=1).get_pipe("implicit_relation").network.output.weight.detach()

    whole = weights()
    monkeypatch.setattr("spacy_idrr.papers.pooled.PooledAttention.batch_tokens", 20)
    np.testing.assert_allclose(weights(), whole, atol=1e-3)


def test_lbfgs_refuses_part_of_the_training_set(train, sources, make_examples):
    nlp = train({"model": {**POOLED, **sources}, "solver": LBFGS}, steps=0)
    with pytest.raises(InputError, match="whole training set"):
        nlp.update(make_examples(nlp)[:4])


def test_training_changes_the_embeddings_but_not_the_memory(train, sources):
    fresh, trained = (
        train({"model": {**POOLED, **sources}}, steps=steps).get_pipe("implicit_relation").network.tables
        for steps in (0, 3)
    )
    assert torch.equal(fresh["memory"](["we", "snow"]), trained["memory"](["we", "snow"]))
    assert fresh["memory"](["snow"]).any()
    assert not torch.equal(fresh["embeddings"](["we"]), trained["embeddings"](["we"]))


def test_a_saved_model_holds_no_run_of_training_words(train, pairs):
    pairs = [("Zoe quietly buried nine turnips.", *pairs[0][1:]), *pairs]
    network = train({"model": POOLED}, pairs, steps=0).get_pipe("implicit_relation").network
    header, _ = storage.unpack(storage.to_bytes(network), "")
    for table in header["network"]["tables"].values():
        listed = " ".join(table["words"])
        assert "turnips" in listed
        assert "buried nine" not in listed and "nine buried" not in listed


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [("PooledAttention", {}), ("PooledAttention", {"inner": "none", "outer": False}), ("EncoderDecoder", {})],
)
def test_words_past_the_cut_change_nothing_and_get_no_weight(build, architecture, settings):
    pipe = build(architecture, **settings)
    long, cut = pipe.classify([("we lost " * n, "he ate " * n) for n in (10_000, 200)])
    assert long.scores == pytest.approx(cut.scores, abs=1e-5)
    arg1, arg2, _ = pipe.explain(long)
    assert len(arg1) == len(arg2) == 20_000
    assert sum(weight for _, weight in arg1 + arg2) == pytest.approx(1, abs=1e-4)
    assert not any(weight for _, weight in arg1[400:] + arg2[400:])


def test_the_alignment_follows_merged_tokens(build):
    pipe = build("EncoderDecoder")
    (relation,) = pipe.classify([("We tried hard.", "He went to bed.")])
    apart = np.array(pipe.explain(relation).alignment)
    with relation.doc.retokenize() as retokenizer:
        retokenizer.merge(relation.doc[:3])
    np.testing.assert_allclose(pipe.explain(relation).alignment, [apart[:3].sum(axis=0), apart[3]], atol=1e-6)
    np.testing.assert_allclose(apart.sum(axis=0), 1, atol=1e-5)


@pytest.mark.parametrize("architecture", ["PooledAttention", "EncoderDecoder"])
def test_a_pickled_pipeline_gives_the_same_scores(build, architecture):
    nlp = build(architecture).nlp
    one, two = (
        each("We tried. We lost.")._.discourse_relation[0] for each in (nlp, pickle.loads(pickle.dumps(nlp)))
    )
    assert one.scores == two.scores


@pytest.mark.parametrize(
    ("settings", "message"), [({"cell": "rnn"}, "lstm, gru"), ({"units": 0}, "at least 1")]
)
def test_a_bad_setting_is_named(build, settings, message):
    with pytest.raises(InputError, match=message):
        build("EncoderDecoder", **settings)


def test_batches_hold_every_example_once_among_others_of_its_length():
    examples = ["x" * length for length in random.Random(0).sample(range(40), 40)]
    batches = list(make_similar_lengths(4, pool=10)(examples))
    assert sorted(sorted(map(len, batch)) for batch in batches) == np.arange(40).reshape(10, 4).tolist()
