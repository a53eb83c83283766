"""The recipe of the packaged weights, from end to end on tiny encoders."""

import json
import random

import pytest
import torch

from spacy_idrr import pretrained
from spacy_idrr.corpora import Document
from spacy_idrr.models import storage
from spacy_idrr.outcomes import make_gold
from spacy_idrr.recipe import data, fit, labelling, student, teacher
from spacy_idrr.recipe.calibration import calibrate
from spacy_idrr.recipe.data import Data, Sample, Text, unrelated
from spacy_idrr.recipe.polish import polish
from spacy_idrr.relation import Annotation


@pytest.fixture(scope="module")
def samples(pairs):
    implicit = [(a, b, make_gold("Implicit", [sense], [word])) for a, b, sense, word in pairs]
    explicit = ("We tried hard.", "But we lost.", make_gold("Explicit", ["Comparison.Contrast"], ["but"]))
    none = ("It rained.", "He ate.", make_gold("NoRel", ()))
    return [Sample(Text(a), Text(b), gold, a, "news") for a, b, gold in [*implicit, explicit, none]]


@pytest.fixture
def tiny_data(samples, make_encoder, monkeypatch):
    monkeypatch.setattr(teacher, "ENCODER", make_encoder("roberta"))
    monkeypatch.setattr(student, "ENCODER", make_encoder("roberta", masked=False))
    monkeypatch.setattr(student, "WIDTHS", (40, 24))
    dev = {"gdtb": samples[:-2], "gdtb-adjacent": samples, "model-labelled": samples, "written": samples}
    return Data(samples * 12, {**dev, "gdtb-clauses": []}, [])


def read(path):
    return storage.from_bytes(path.read_bytes(), str(path))


def test_the_steps_end_in_weights_that_load(tiny_data, samples, tmp_path, monkeypatch):
    teacher.train_teacher(tiny_data, tmp_path / "teacher.safetensors", epochs=1)
    network = read(tmp_path / "teacher.safetensors")
    text = "He ate. However, he left.\n\nIt rained. We stayed in."
    (tmp_path / "text.jsonl").write_text(json.dumps({"id": "a", "text": text}))
    (unlabelled,) = labelling.unlabelled_pairs(tmp_path, tiny_data)
    labelling.label(network, list(labelling.choose([unlabelled] * 30, random.Random(0))), tmp_path / "labels")
    lessons = labelling.read_lessons(tmp_path / "labels")
    assert {"He left.", "However, he left."} <= {sample.arg2.text for sample, _ in lessons}

    student.train_student(tiny_data, lessons, tmp_path / "student.safetensors", epochs=1)
    polish(read(tmp_path / "student.safetensors"), tiny_data, lessons, tmp_path / "default.safetensors")
    polish(network, tiny_data, [], tmp_path / "polished.safetensors")
    calibrate(network, tiny_data)
    adapter = pretrained.adapter_bytes(network, encoder=teacher.ENCODER, revision="main")
    (tmp_path / "accurate.safetensors").write_bytes(adapter)
    monkeypatch.setattr(pretrained, "FOLDER", tmp_path)
    small, large = pretrained.load("default"), pretrained.load("accurate")
    assert [len(layer.expand.weight) for layer in small.encoder.layers] == [40, 24]
    assert large.outcomes.to_json() == network.outcomes.to_json()
    pairs = [sample.pair for sample in samples]
    torch.testing.assert_close(large.score(pairs), network.score(pairs), atol=0.02, rtol=0)


def test_an_interrupted_run_ends_with_the_same_weights(tiny_data, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "_SAVE_EVERY", 2)
    teacher.train_teacher(tiny_data, tmp_path / "whole.safetensors", epochs=1)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(teacher, "progress", lambda *_: 1 / 0)
        teacher.train_teacher(tiny_data, tmp_path / "resumed.safetensors", epochs=1)
    assert (tmp_path / "resumed.checkpoint").exists()
    teacher.train_teacher(tiny_data, tmp_path / "resumed.safetensors", epochs=1)
    whole, resumed = (read(tmp_path / f"{name}.safetensors").state_dict() for name in ("whole", "resumed"))
    torch.testing.assert_close(resumed, whole)


def test_unrelated_pairs_come_from_two_documents():
    samples = [
        Sample(Text(f"{doc} first."), Text(f"{doc} second."), make_gold("EntRel", ()), doc) for doc in "aabc"
    ]
    strangers = list(unrelated(samples, 50, random.Random(0)))
    assert {sample.type for sample in strangers} == {"NoRel"}
    assert all(sample.arg1.text[0] != sample.arg2.text[0] for sample in strangers)


def test_adjacent_sentences_prefer_explicit_and_stay_in_their_paragraph():
    text = "It rained. So we left.\n\nHe ate."
    relations = [
        Annotation("Implicit", ((0, 10),), ((11, 22),), ("Temporal",)),
        Annotation("Explicit", ((0, 10),), ((14, 22),), ("Contingency",), ("So",), ((11, 13),)),
        Annotation("EntRel", ((11, 22),), ((24, 31),)),
    ]
    (sample,) = data.adjacent_sentences([Document("a", text, relations, [0, 11, 24])])
    assert (sample.arg2.text, sample.gold) == ("So we left.", (("Explicit", "Contingency", "so"),))


def test_no_non_commercial_or_held_out_text_is_trained_on(corpora, root):
    loaded = data.load(corpora / "gum", corpora / "model-labelled/pairs.jsonl.gz", root / "assets/written")
    genres = {sample.doc.split("_")[1] for sample in loaded.train if sample.doc.startswith("GUM_")}
    assert genres == data.COMMERCIAL_GENRES
    assert not {s.doc for s in loaded.train} & {s.doc for part in loaded.dev.values() for s in part}
