"""The workflows, run as a newcomer runs them, in a copy of the project and without the hub."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train

from spacy_idrr import InputError, project
from spacy_idrr.loading import relation_pipe

TEXT = "The lift is out of order. Take the stairs."


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def trained(root, tmp_path_factory):
    """The project's folder after `spacy project run train`, and what that printed."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copy(root / "project.yml", folder)
    for name in ("configs", "assets/sample", "spacy_idrr"):
        shutil.copytree(root / name, folder / name)
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    return folder, python("-m", "spacy", "project", "run", "train", cwd=folder, env=offline)


@pytest.fixture(scope="module")
def best(trained):
    return trained[0] / "training/sample/c_fullatt/model-best"


def test_the_workflow_ends_in_a_pipeline_that_labels_text(trained, best):
    (relation,) = spacy.load(best)(TEXT)._.discourse_relation
    assert sorted(relation.scores) == ["Comparison", "Contingency", "Expansion", "Temporal"]
    for expected in ("kept 200, dropped 0", "REL_MACRO_F", "only shows the mechanics", "--vars.corpus gdtb"):
        assert expected in trained[1]


def test_spacys_own_benchmark_agrees_with_training(trained, best):
    scores = evaluate(str(best), trained[0] / "corpus/sample/dev.spacy")
    reported = json.loads((best / "meta.json").read_text())["performance"]
    assert scores["rel_macro_f"] == pytest.approx(reported["rel_macro_f"])


def test_the_component_can_be_sourced(best):
    source, nlp = spacy.load(best), spacy.blank("en")
    nlp.add_pipe("implicit_relation", source=source)
    assert nlp(TEXT)._.discourse_relation == source(TEXT)._.discourse_relation != ()


def test_a_packaged_pipeline_installs_and_loads_elsewhere(trained, best, tmp_path):
    folder = trained[0]
    python("-m", "spacy", "package", best, folder / "packages", "--name", "sample", "--build", "none")
    (package,) = (folder / "packages").iterdir()
    assert any(
        "spacy-idrr" in name or "spacy_idrr" in name
        for name in json.loads((package / "meta.json").read_text())["requirements"]
    )
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        tmp_path,
        package,
    )
    script = f"import spacy; print(spacy.load('en_sample')({TEXT!r})._.discourse_relation[0].score)"
    assert float(python("-c", script, cwd=tmp_path)) == spacy.load(best)(TEXT)._.discourse_relation[0].score


def test_the_saved_pipeline_holds_no_training_sentence(root, best):
    from spacy_idrr.corpora import read_corpus

    stored = b"".join(path.read_bytes() for path in best.rglob("*") if path.is_file())
    stored += json.dumps(relation_pipe(spacy.load(best)).network.describe()).encode()
    for document in read_corpus(root / "assets/sample", "pdtb3").documents:
        for start, end in (relation.arg1_spans[0] for relation in document.relations):
            assert end - start < 20 or document.text[start:end].lower().encode() not in stored.lower()


@pytest.mark.parametrize("config", ["cross_encoder", "fine_tune"])
def test_the_transformer_configs_train(root, trained, make_encoder, tmp_path, config):
    corpus = trained[0] / "corpus/sample/dev.spacy"
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), "training.max_steps": 2}
    if config == "cross_encoder":
        overrides["components.implicit_relation.model.encoder"] = make_encoder()
    train(root / f"configs/{config}.cfg", tmp_path, overrides=overrides)
    (relation,) = spacy.load(tmp_path / "model-best")(TEXT)._.discourse_relation
    assert relation.sense.startswith(f"{relation.label}.") and relation.connective


def test_a_missing_or_broken_corpus_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="assets.gdtb does not exist. Run `spacy project assets`"):
        project.convert("gdtb", tmp_path / "out")
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets/gdtb.zip").write_text("404: Not Found")
    with pytest.raises(InputError, match="gdtb.zip is not a whole copy"):
        project.convert("gdtb", tmp_path / "out")


def test_the_gum_archive_is_unpacked_and_converted(corpora, tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "gdtb.zip", "w") as archive:
        for path in (corpora / "gum").rglob("*"):
            if path.is_file():
                archive.write(path, f"gum-commit/{path.relative_to(corpora / 'gum')}")
    project.convert("gdtb", tmp_path / "out", source=str(tmp_path / "gdtb"))
    assert "Implicit 571" in capsys.readouterr().out
