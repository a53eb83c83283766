import json

import pytest
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_idrr import Annotation, InputError
from spacy_idrr.cli import app
from spacy_idrr.corpora.conversion import convert_corpus
from spacy_idrr.evaluation import evaluate_corpus
from spacy_idrr.senses import LabelSet


@pytest.fixture(scope="module")
def sample(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    convert_corpus(root / "assets" / "sample", folder, "pdtb3", split="ji")
    return folder / "test.spacy"


@pytest.fixture
def corpus(tiny_nlp, tmp_path):
    """The model has learned the first pair as Contingency and the second as Temporal."""

    def relation(text, arg1, arg2, *senses):
        first, second = (((text.index(arg), text.index(arg) + len(arg)),) for arg in (arg1, arg2))
        return Annotation("Implicit", first, second, senses)

    docs = []
    for text, arguments in [
        (
            "It rained all day. We stayed in.",
            ("It rained all day.", "We stayed in.", "Expansion", "Contingency"),
        ),
        ("He ate.\n\nHe went to bed.", ("He ate.", "He went to bed.", "Temporal")),
        ("We tried hard, we lost.", ("We tried hard", "we lost", "Comparison")),
    ]:
        docs.append(tiny_nlp.make_doc(text))
        docs[-1]._.discourse_relation = [relation(text, *arguments)]
    DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / "gold.spacy")
    return tmp_path / "gold.spacy"


def test_the_first_sense_rule_is_stricter_than_any(tiny_nlp, corpus):
    results = evaluate_corpus(tiny_nlp, corpus, task=LabelSet(), position="inter").to_dict()
    assert results["items"] == 2
    assert results["levels"]["top, any sense"]["accuracy"] == 1
    assert results["levels"]["top, first sense"]["accuracy"] == 0.5


def test_a_finer_prediction_agrees_with_a_gold_sense_that_stops_early(tiny_nlp, corpus):
    assert (
        evaluate_corpus(tiny_nlp, corpus, task=LabelSet("full"), position="inter").to_dict()["accuracy"] == 1
    )


def test_end_to_end_counts_a_relation_without_a_pair_as_wrong(tiny_nlp, corpus):
    results = evaluate_corpus(tiny_nlp, corpus, task=LabelSet(), raw_text=True).to_dict()
    assert (results["items"], results["items_without_pair"], results["accuracy"]) == (2, 1, 0.5)


def test_a_task_without_items_is_an_error(tiny_nlp, corpus):
    with pytest.raises(InputError, match="gold.spacy has no NoRel relations"):
        evaluate_corpus(tiny_nlp, corpus, task=LabelSet(types=("NoRel",)))


@pytest.mark.parametrize("mode", [[], ["--end-to-end"]])
def test_the_command_states_its_protocol_and_writes_every_file(tiny_path, sample, tmp_path, mode):
    files = {"output": "a.json", "predictions": "b.jsonl", "plot": "c.png", "conll": "d.json"}
    options = [f"--{option}={tmp_path / 'new' / name}" for option, name in files.items()]
    models = [f"--model={tiny_path}", f"--against={tiny_path}"]
    result = CliRunner().invoke(app, ["evaluate", str(sample), *models, "--labels=top", *options, *mode])
    assert result.exit_code == 0, result.exception
    figures = json.loads((tmp_path / "new/a.json").read_text())
    rows = [json.loads(line) for line in (tmp_path / "new/b.jsonl").read_text().splitlines()]
    assert result.output.startswith("Protocol: corpus sample | split test (ji) | labels top | types Implicit")
    assert figures["items"] == len(rows) == sum(map(sum, figures["confusion"]["counts"]))
    assert figures["accuracy"] == pytest.approx(
        sum(row["predicted"] in row["gold"] for row in rows) / len(rows)
    )
    assert figures["comparison"]["macro_f1"] == {"difference": 0, "p": 1}
    assert (tmp_path / "new/c.png").read_bytes().startswith(b"\x89PNG")
    assert "CoNLL-2016 non-explicit" in result.output


def test_a_model_with_other_labels_is_an_error(train, tiny_config, corpus, pairs):
    nlp = train(tiny_config, [(*pairs[0][:2], "Support", ""), (*pairs[1][:2], "Attack", "")], steps=0)
    with pytest.raises(InputError, match="cannot answer.*'Attack'"):
        evaluate_corpus(nlp, corpus)
