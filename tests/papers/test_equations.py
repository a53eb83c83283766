"""Each network against the paper's equations, written out for one pair at a time in NumPy."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit as sigmoid
from scipy.special import softmax

POOLED = [(inner, outer) for inner in ("none", "self", "cross") for outer in (False, True)]


@pytest.fixture
def batch(words):
    """Pairs of very different lengths, with repeated and unknown words."""
    rng = random.Random(0)
    choices = [*words, "snow", "zebra"]
    lengths = [(1, 9), (14, 2), (5, 5), (3, 1), (8, 12)]
    return [tuple(SimpleNamespace(words=rng.choices(choices, k=n)) for n in pair) for pair in lengths]


def weights_of(network):
    return {name: tensor.double().numpy() for name, tensor in network.state_dict().items()}


def vectors_of(network, name, words):
    table, w = network.tables[name], weights_of(network)
    matrix = w[f"tables.{name}.fixed"]
    if (change := w.get(f"tables.{name}.change")) is not None:
        matrix[: len(change)] += table.rate * change
    return np.array([matrix[table.rows.get(word, 0)] for word in words])


def zhang(network, pair, inner, outer):
    w = weights_of(network)
    x = [vectors_of(network, "embeddings", argument.words) for argument in pair]
    c_o = [np.concatenate([words.max(axis=0), words.min(axis=0)]) for words in x]
    c, alphas = [], []
    for own, words in enumerate(x):
        if inner == "none":
            c += [words.mean(axis=0), c_o[own]]
            continue
        v = c_o[1 - own if inner == "cross" else own]
        s = [
            w["inner.match"] @ np.tanh(w["inner.query.weight"] @ v + w["inner.word.weight"] @ e)
            for e in words
        ]
        c += [c_o[own], softmax(s) @ words]
        alphas += list(softmax(s) / 2)
    p = np.tanh(np.concatenate(c))
    p = p / np.linalg.norm(p)
    if outer:
        memory = vectors_of(network, "memory", pair[0].words + pair[1].words)
        query = np.tanh(w["outer.query.weight"] @ p + w["outer.bias"])
        s = [query @ w["outer.match"] @ np.tanh(w["outer.word.weight"] @ m + w["outer.bias"]) for m in memory]
        p = np.concatenate([p, softmax(s) @ memory])
        alphas = (alphas + softmax(s)) / 2 if alphas else softmax(s)
    return w["output.weight"] @ p + w["output.bias"], alphas


@pytest.mark.parametrize(("inner", "outer"), POOLED)
def test_a_batch_of_pooled_attention_equals_zhangs_equations(build, batch, inner, outer):
    network = build("PooledAttention", inner=inner, outer=outer, embedding_rate=0.5).network
    logits, alphas = zip(*(zhang(network, pair, inner, outer) for pair in batch), strict=True)
    np.testing.assert_allclose(network.score(batch), logits, atol=1e-4)
    if inner != "none" or outer:
        explained = network.explain(batch[1], None)
        np.testing.assert_allclose(explained.arg1 + explained.arg2, alphas[1], atol=1e-5)


@pytest.mark.parametrize("shrink", [False, True])
def test_the_penalty_is_lambda_times_the_squared_norm(build, shrink):
    network = build("PooledAttention", shrink_embeddings=shrink).network
    w = weights_of(network)
    change = w["tables.embeddings.change"]
    theta = [value for name, value in w.items() if not name.startswith("tables")]
    theta.append(change + shrink * w["tables.embeddings.fixed"][: len(change)])
    assert network.penalty().item() == pytest.approx(1e-4 * sum((part**2).sum() for part in theta), rel=1e-4)


def cell(kind, given, kept, h, c):
    if kind == "lstm":
        i, f, g, o = np.split(given + kept, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        return sigmoid(o) * np.tanh(c), c
    (r, z, n), (hr, hz, hn) = np.split(given, 3), np.split(kept, 3)
    return (1 - sigmoid(z + hz)) * np.tanh(n + sigmoid(r + hr) * hn) + sigmoid(z + hz) * h, c


def cianflone(network, pair, known, kind, both_ways, classifier):
    w = weights_of(network)

    def layer(name, x):
        return w[f"{name}.weight"] @ x + w.get(f"{name}.bias", 0)

    arg1, arg2 = ([word for word in argument.words if word in known] for argument in pair)
    x = vectors_of(network, "embeddings", arg1[:10] or ["<s>"])
    y = vectors_of(network, "embeddings", ["<s>", *arg2][:10])
    directions = []
    for end, way in [("l0", 1), ("l0_reverse", -1)][: 1 + both_ways]:
        h, c, states = np.zeros(4), np.zeros(4), []
        for word in x[::way]:
            given = w[f"encoder.weight_ih_{end}"] @ word + w[f"encoder.bias_ih_{end}"]
            h, c = cell(kind, given, w[f"encoder.weight_hh_{end}"] @ h + w[f"encoder.bias_hh_{end}"], h, c)
            states.append(h)
        directions.append((np.array(states[::way]), h, c))
    encoded, s, c = (np.hstack(parts) for parts in zip(*directions, strict=True))

    v = w["decoder.length"] * w["decoder.direction"] / np.linalg.norm(w["decoder.direction"])
    context, peaks, alignment = np.zeros_like(s), np.zeros(10), []
    for t, word in enumerate(y):
        given = layer("decoder.from_word", word) + layer("decoder.from_context", context)
        s, c = cell(kind, given, layer("decoder.from_state", s), s, c)
        alpha = softmax([v @ np.tanh(layer("decoder.key", h) + layer("decoder.query", s)) for h in encoded])
        context, peaks[t] = alpha @ encoded, s.max()
        alignment.append(alpha)
    features = s if classifier == "last" else np.maximum(layer("dense", peaks), 0)
    return layer("output", features), np.array(alignment[1:]).T


@pytest.mark.parametrize("classifier", ["last", "sequence"])
@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize("kind", ["lstm", "gru"])
def test_a_batch_of_the_encoder_decoder_equals_cianflones_equations(
    build, batch, words, kind, both_ways, classifier
):
    settings = {
        "cell": kind,
        "bidirectional": both_ways,
        "classifier": classifier,
        "units": 4,
        "max_words": 10,
    }
    network = build("EncoderDecoder", **settings).network
    batch.append((SimpleNamespace(words=["zebra"]), SimpleNamespace(words=["snow"])))
    expected = [cianflone(network, pair, words, kind, both_ways, classifier)[0] for pair in batch]
    np.testing.assert_allclose(network.score(batch), expected, atol=1e-4)

    pair = (
        SimpleNamespace(words=["we", "zebra", "lost"]),
        SimpleNamespace(words=["snow", "he", "ate", "figs"]),
    )
    alignment = np.zeros((3, 4))
    alignment[[0, 2], 1:] = cianflone(network, pair, words, kind, both_ways, classifier)[1]
    np.testing.assert_allclose(network.explain(pair, None).alignment, alignment, atol=1e-5)
