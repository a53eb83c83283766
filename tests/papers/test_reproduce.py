import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from spacy_idrr import InputError
from spacy_idrr.cli import app
from spacy_idrr.papers.reproduce import Plan, reproduce
from spacy_idrr.papers.runs import config_for, train_network
from spacy_idrr.papers.tasks import TASKS, Corpus


@pytest.fixture
def plan(root, sources):
    overrides = {"training.max_epochs": 2, **{f"paths.{name}": path for name, path in sources.items()}}
    return Plan(models=["scnn"], tasks=["four-way"], seeds=2, configs=root / "configs", overrides=overrides)


def test_pdtb2_gets_every_table_with_the_published_figures(root, sample, sources, tmp_path):
    options = ["--name", "pdtb2", "--seeds", "2", "--binary-seeds", "1", "--set", "training.max_epochs=1"]
    options += ["--configs", str(root / "configs"), "--embeddings", sources["embeddings"], "--memory", ""]
    models = ["--model", "majority", "--model", "svm", "--model", "c_fullatt"]
    result = CliRunner().invoke(app, ["reproduce", str(sample), str(tmp_path), *options, *models])
    assert result.exit_code == 0, result.exception
    tables = (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert "| C-FullAtt, published |  | 33.1 | 51.0 | 61.3 | 31.1 | 52.1 | 44.1 |" in tables
    assert "| C-FullAtt | 2 |" in tables and "| C-FullAtt | 1 |" in tables
    assert "with EntRel as Expansion" in tables
    assert "The counts differ" in tables
    assert "Left out: polarity, dependency rules, production rules, Brown cluster pairs." in tables


def test_another_corpus_gets_no_published_figures(tiny_corpus, plan, tmp_path):
    tables = reproduce(tiny_corpus, tmp_path, replace(plan, name="gdtb", models=["majority", "svm"]))
    text = tables.read_text(encoding="utf-8")
    assert "published" not in text
    assert "| Majority class | 1 | 0.0 | 40.0 | 0.0 | 0.0 | 25.0 | 10.0 |" in text
    assert "| SVM | 1 | 100.0 | 100.0 | 100.0 | 100.0 | 100.0 | 100.0 |" in text


def test_only_missing_or_outdated_runs_are_repeated(tiny_corpus, plan, tmp_path):
    def resumed(plan):
        lines = []
        reproduce(tiny_corpus, tmp_path, plan, tell=lines.append)
        return ["done earlier" in line for line in lines]

    assert resumed(plan) == [False, False]
    tables = (tmp_path / "tables.md").read_bytes()
    (tmp_path / "runs" / "four-way.scnn.1.json").write_text('{"task": "fou')
    assert resumed(plan) == [True, False]
    assert (tmp_path / "tables.md").read_bytes() == tables
    assert resumed(replace(plan, overrides={**plan.overrides, "training.max_epochs": 1})) == [False, False]


def test_the_conll_task_is_scored_by_the_shared_tasks_rules(sample, plan, tmp_path):
    reproduce(sample, tmp_path, replace(plan, name="conll16", tasks=[], models=["ca"], seeds=1))
    assert "conll_f" in json.loads((tmp_path / "runs" / "conll.ca.0.json").read_text())["scores"]["test"]
    test = Corpus(sample).part("test", TASKS["conll"][0])
    assert test.conll_f1([gold[0].name for gold in test.golds]) == 1
    assert 0 < test.conll_f1(["EntRel"] * len(test.golds)) < 0.5


def test_a_run_stops_early_and_keeps_its_best_epoch(sample, plan):
    (task,), corpus = TASKS["four-way"], Corpus(sample)
    overrides = {**plan.overrides, "training.max_epochs": 30, "training.patience": 6}
    dev = corpus.part("dev", task)
    config = config_for(plan.configs / "scnn.cfg", task, 0, overrides)
    classify, curve = train_network(config, corpus.part("train", task), dev)
    assert len(curve) == curve.index(max(curve)) + 4
    assert dev.scores(classify(dev.pairs))["rel_macro_f"] == max(curve) > curve[-1]


def test_one_against_all_trains_on_a_balanced_sample(sample):
    corpus = Corpus(sample)
    plain, merged = (TASKS[group][2] for group in ("one-against-all", "one-against-all-entrel"))
    names = [gold[0].name for gold in corpus.part("train", plain, seed=0).golds]
    assert names.count("Expansion") == names.count("Other") > 0
    assert {relation.type for relation in corpus.part("test", merged).relations} == {"Implicit", "EntRel"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": ["scnn", "cnn"]}, "cnn.cfg does not exist"),
        ({"overrides": {"components.implicit_relation.model.gian": 1}}, "gian"),
        ({"tasks": ["five-way"]}, "Unknown task"),
        ({"overrides": {"trainin.max_epochs": 1}}, "scnn.cfg cannot be used"),
    ],
)
def test_a_bad_plan_fails_before_any_run(tiny_corpus, plan, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        reproduce(tiny_corpus, tmp_path, replace(plan, **change))
    assert not list(tmp_path.iterdir())
