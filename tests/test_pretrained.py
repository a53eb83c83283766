"""The packaged weights. Tests of "accurate" need the hub, and run when IDRR_HUB is set."""

import csv
import os
import subprocess
import sys
import textwrap

import pytest
import spacy
import torch
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_idrr import InputError, pretrained
from spacy_idrr.loading import load_pipeline, relation_pipe
from spacy_idrr.models import storage

needs_hub = pytest.mark.skipif(not os.environ.get("IDRR_HUB"), reason="IDRR_HUB is not set")
TEXT = (
    "The council closed the old bridge in March. Engineers hadn't found a way to mend it. "
    'However, the mayor called it "perfectly safe". Nobody believed her.'
)


@pytest.fixture(scope="module")
def nlp():
    return load_pipeline()


@pytest.fixture(scope="module")
def everyday(root):
    with open(root / "assets/everyday/check.tsv", encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


def results(doc):
    return [(rel.type, rel.sense, rel.connective, rel.scores) for rel in doc._.discourse_relation]


def test_the_files_keep_to_their_sizes_and_labels():
    for name, limit in {"default": 50e6, "accurate": 15e6}.items():
        data = (pretrained.FOLDER / f"{name}.safetensors").read_bytes()
        assert len(data) <= limit
        items = storage.unpack(data, name)[0]["outcomes"]["items"]
        assert {(sense or type).split(".")[0] for type, sense, _ in items} == set(pretrained.LABELS)


@pytest.mark.parametrize(
    ("weights", "least"), [("default", 80), pytest.param("accurate", 90, marks=needs_hub)]
)
def test_everyday_pairs(everyday, weights, least):
    relations = relation_pipe(load_pipeline(weights)).classify([row[:2] for row in everyday])
    assert sum(rel.label == row[2] for rel, row in zip(relations, everyday, strict=True)) >= least


def test_no_everyday_pair_is_in_the_written_training_pairs(root, everyday):
    lines = [line for path in root.glob("assets/written/**/*.tsv") for line in path.read_text().splitlines()]
    assert not {tuple(line.split("\t")[:2]) for line in lines} & {tuple(row[:2]) for row in everyday}


def test_running_text_gets_explicit_and_unrelated_pairs(nlp):
    relation = nlp(TEXT)._.discourse_relation[1]
    assert (relation.type, relation.label, relation.connective) == ("Explicit", "Comparison", "however")
    assert TEXT[slice(*relation.connective_spans[0])] == "However"
    (unrelated,) = nlp("Copper conducts electricity. My aunt collects teapots.")._.discourse_relation
    assert unrelated.label in ("NoRel", "EntRel")
    assert unrelated.sense is unrelated.connective is None


def test_a_pairs_result_does_not_depend_on_its_neighbours(nlp, everyday):
    pairs = [row[:2] for row in everyday[::4]]
    long = (TEXT * 9, "!!! 999999 " * 40)
    together = relation_pipe(nlp).classify([*pairs, long])
    for pair, relation in zip(pairs, together, strict=False):
        (alone,) = relation_pipe(nlp).classify([pair])
        assert alone.sense == relation.sense
        assert alone.scores == pytest.approx(relation.scores, abs=0.001)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + textwrap.fill(TEXT, 40).replace("\n", "\r\n"),
        TEXT.replace(" ", "\u00a0"),
        TEXT.replace(" ", "  "),
        TEXT.replace("'", "’").replace('"p', "“p").replace('e"', "e”"),
        f"# News\n\n{TEXT}\n\n- One thing.\n- Another thing.\n",
    ],
)
def test_text_as_people_have_it_gives_the_clean_relations(nlp, text):
    assert results(nlp(text)) == results(nlp(TEXT))


def test_a_sentence_of_20000_words_is_cut(nlp):
    (relation,) = nlp("It rained " + "and it rained " * 6700 + "again. We stayed in.")._.discourse_relation
    assert len(relation.arg1) > 20_000
    assert len(relation_pipe(nlp).explain(relation).arg1) == len(relation.arg1)


def test_another_language_is_told_what_to_do():
    nlp = spacy.blank("de")
    nlp.add_pipe("implicit_relation")
    with pytest.raises(InputError, match="read English.*--lang de"):
        nlp("Es regnet. Wir bleiben hier.")


def test_initializing_without_examples_keeps_the_weights(nlp):
    fresh = load_pipeline()
    fresh.initialize()
    assert results(fresh(TEXT)) == results(nlp(TEXT))


def test_saving_before_first_use_saves_the_weights(nlp, tmp_path, monkeypatch):
    load_pipeline().to_disk(tmp_path)
    expected = results(nlp(TEXT))
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path / "gone")
    assert results(spacy.load(tmp_path)(TEXT)) == expected


def test_loading_leaves_the_random_state_alone():
    state = torch.random.get_rng_state()
    load_pipeline()(TEXT)
    assert torch.equal(state, torch.random.get_rng_state())


@pytest.mark.parametrize("sense", ["Temporal.Synchronous", "Apology"])
def test_fine_tuning_on_known_or_new_labels(make_examples, pairs, tmp_path, sense):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("implicit_relation", config={"label_set": "full"})
    examples = make_examples(nlp, [(*pairs[2][:2], sense, ""), pairs[0]])
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.001))
    for _ in range(8):
        nlp.update(examples, sgd=optimizer)
    assert pipe.labels == (("Apology", "Contingency") if sense == "Apology" else pretrained.LABELS)
    nlp.to_disk(tmp_path)
    (relation,) = relation_pipe(spacy.load(tmp_path)).classify([pairs[2][:2]])
    assert relation.sense == sense


def test_without_the_hub_default_works_and_accurate_says_why_not(tmp_path):
    script = """
import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("implicit_relation")
print(len(nlp("It rained. We stayed in.")._.discourse_relation))
print(sorted({"gensim", "sklearn", "matplotlib", "dask", "transformers.modeling_utils"} & set(sys.modules)))
nlp.replace_pipe("implicit_relation", "implicit_relation", config={"weights": "accurate"})
nlp("It rained. We stayed in.")
"""
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True)
    assert result.stdout.splitlines() == ["1", "[]"]
    assert "downloads from huggingface.co on first use" in result.stderr


@pytest.mark.parametrize("host", list(filter(None, os.environ.get("IDRR_HOSTS", "").split(","))))
def test_a_trained_host_pipeline_gives_the_same_relations(nlp, everyday, host):
    other = spacy.load(host)
    other.add_pipe("implicit_relation")
    assert results(other(TEXT)) == results(nlp(TEXT))
    pairs = [row[:2] for row in everyday]
    assert relation_pipe(other).classify(pairs) == relation_pipe(nlp).classify(pairs)
