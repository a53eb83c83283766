import shutil

import pytest
import spacy
import torch
import transformers

from spacy_idrr import InputError
from spacy_idrr.models import int8
from spacy_idrr.models.bert import Bert, Tokens
from spacy_idrr.models.hub import load_encoder
from spacy_idrr.models.layers import Dense, Table
from spacy_idrr.recipe.pruning import select

ARCHITECTURE = {"@architectures": "spacy-idrr.CrossEncoder.v1"}


@pytest.mark.parametrize("model_type", ["bert", "roberta", "electra"])
@pytest.mark.parametrize("masked", [True, False])
def test_the_encoder_equals_the_transformers_model(make_encoder, model_type, masked):
    folder = make_encoder(model_type, masked)
    encoder, tokenizer = load_encoder(folder, max_pieces=16)
    assert isinstance(encoder, Bert) == (model_type != "electra")
    assert tokenizer.template["masked"] == masked
    texts = [("he ate.", "she left."), ("we lost.", "he ate."), ("it rained all day.", "we stayed in.")]
    sequences = [tokenizer.join(*map(tokenizer.ids, pair)) for pair in texts]
    ids = torch.tensor([piece for sequence in sequences for piece in sequence.ids])
    kind = transformers.AutoModelForMaskedLM if masked else transformers.AutoModel
    reference = kind.from_pretrained(folder)
    with torch.no_grad():
        vectors = encoder.eval()(sequences, encoder.embed(ids))
        for vector, (ids, segments, read) in zip(vectors, sequences, strict=True):
            expected = reference(torch.tensor([ids]), token_type_ids=torch.tensor([segments]))[0][0, read]
            found = reference.get_output_embeddings()(vector) if masked else vector
            torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("model_type", "rank"), [("roberta", 0), ("electra", 4), ("distilbert", 0)])
def test_any_encoder_trains_and_loads_without_its_source(
    make_encoder, train, pairs, tmp_path, model_type, rank
):
    folder = make_encoder(model_type)
    nlp = train({"model": {**ARCHITECTURE, "encoder": folder, "rank": rank}}, steps=50, rate=0.005)
    nlp.to_disk(tmp_path)
    shutil.rmtree(folder)
    arguments = [pair[:2] for pair in pairs]
    before, after = (p.get_pipe("implicit_relation").classify(arguments) for p in (nlp, spacy.load(tmp_path)))
    assert [rel.label for rel in before] == [sense.split(".")[0] for _, _, sense, _ in pairs]
    assert after == before


def test_an_encoder_that_cannot_be_had_is_named(tmp_path):
    with pytest.raises(InputError, match="Could not load the encoder.*missing"):
        load_encoder(str(tmp_path / "missing"), max_pieces=16)


def test_text_that_spells_a_special_token_is_ordinary_text(tiny_nlp):
    tokenizer = tiny_nlp.get_pipe("implicit_relation").network.tokenizer
    special = {*tokenizer.template["before"], *tokenizer.template["after"], tokenizer.template["between"][0]}
    assert not special & set(tokenizer.ids("[CLS] he ate [MASK] [SEP]"))


def test_a_long_argument_keeps_its_start_and_its_end(tiny_nlp):
    tokenizer = tiny_nlp.get_pipe("implicit_relation").network.tokenizer
    ids = tokenizer.ids("she " + "ate " * 20_000 + "figs")
    assert len(ids) == tokenizer.template["max_pieces"]
    assert (ids[0], ids[-1]) == tokenizer.ids("she figs")
    assert isinstance(tokenizer.join(ids, ids), Tokens)


@pytest.fixture
def layer():
    """With an input that has one huge column, as a transformer's do."""
    torch.manual_seed(0)
    x = torch.randn(50, 64)
    x[:, 3] = 10 * x[:, 3] + 100
    dense = Dense(weight=torch.randn(32, 64), bias=torch.randn(32))
    expected = dense(x)
    dense.balance(x.mean(dim=0), x.std(dim=0))
    return dense.eval(), x, expected


def relative_error(found, expected):
    return ((found - expected).norm() / (expected - expected.mean(dim=0)).norm()).item()


@pytest.mark.skipif(not int8.AVAILABLE, reason="needs an x86 processor")
def test_integer_products_are_close_and_each_row_stands_alone(layer):
    dense, x, expected = layer
    with torch.no_grad():
        assert 0 < relative_error(dense(x), expected) < 0.02
        assert torch.equal(dense(x)[:1], dense(x[:1]))
        dense.exact = True
        assert relative_error(dense(x), expected) < 1e-5


def test_the_integer_gradient_is_close(layer):
    dense, x, _ = layer
    towards = torch.randn(50, 32)
    dense(x.requires_grad_()).backward(towards)
    assert relative_error(x.grad, towards @ dense.weight) < 0.03


def test_merging_and_compacting_keep_the_function(layer):
    dense, x, _ = layer
    dense.add_adapter(2)
    dense.up.data.normal_()
    expected = dense(x)
    dense.merge(compact=True)
    assert dense.weight.dtype == torch.int8 and dense.up is None
    with torch.no_grad():
        assert relative_error(dense(x), expected) < 0.03


def test_a_compact_table_takes_half_a_byte_a_value():
    torch.manual_seed(0)
    table = Table(weight=torch.randn(20, 64) + 3)
    expected = table(torch.arange(20))
    table.compact()
    assert table.weight.nbytes == 20 * 32
    assert relative_error(table(torch.arange(20)), expected) < 0.13


def test_pruning_drops_the_units_that_others_can_stand_in_for():
    torch.manual_seed(0)
    x = torch.randn(500, 4)
    x = torch.cat([x, x[:, :1] * 2, torch.ones(500, 1)], dim=1)
    weight = torch.randn(8, 6)
    kept, refitted = select(weight, x.T @ x, 4)
    assert {1, 2, 3} < set(kept.tolist())
    assert relative_error(x[:, [*kept, 5]] @ refitted.T, x @ weight.T) < 0.05
