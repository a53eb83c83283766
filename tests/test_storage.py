"""Relations stay the same through everything that spaCy does to Docs and pipelines."""

import pickle
import subprocess
import sys

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_idrr import Annotation, InputError
from spacy_idrr.models import storage

TEXT = "It rained in New York. We stayed in. She left.\n\nAnn likes tea. Bob hates tea."


def rows(doc):
    return [relation.to_dict() for relation in doc._.discourse_relation]


@pytest.fixture
def doc(tiny_nlp):
    doc = tiny_nlp(TEXT)
    assert len(rows(doc)) == 3
    return doc


def test_relations_survive_to_bytes(doc):
    assert rows(Doc(Vocab()).from_bytes(doc.to_bytes())) == rows(doc)


def test_relations_survive_docbin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (restored,) = DocBin().from_bytes(data).get_docs(Vocab())
    assert restored._.discourse_relation == doc._.discourse_relation


def test_relations_survive_pickling_the_doc(doc):
    assert rows(pickle.loads(pickle.dumps(doc))) == rows(doc)


def test_relations_survive_pickling_the_pipeline(tiny_nlp, doc):
    assert rows(pickle.loads(pickle.dumps(tiny_nlp))(TEXT)) == rows(doc)


def test_relations_survive_from_docs(tiny_nlp, doc):
    other = tiny_nlp("He ate. He went to bed.")
    joined = Doc.from_docs([other, doc])

    def content(doc):
        return [(rel.arg1.text, rel.arg2.text, rel.sense, rel.scores) for rel in doc._.discourse_relation]

    assert content(joined) == content(other) + content(doc)


def test_as_doc_keeps_the_relations_inside_the_span(doc):
    part = doc.char_span(TEXT.index("We"), TEXT.index("\n")).as_doc(copy_user_data=True)
    assert [(rel.arg1.text, rel.arg2.text) for rel in part._.discourse_relation] == [
        ("We stayed in.", "She left.")
    ]


def test_relations_outside_a_span_do_not_return_in_a_longer_doc(tiny_nlp, doc):
    part = doc[: len(tiny_nlp.make_doc("It rained in New York. We stayed in."))].as_doc(copy_user_data=True)
    assert len(rows(Doc.from_docs([part, tiny_nlp.make_doc("Some other words " * 9)]))) == 1


def test_relations_survive_merge_entities(tiny_nlp, doc):
    before, length = rows(doc), len(doc)
    doc.ents = [Span(doc, 3, 5, "GPE")]
    doc = spacy.blank("en").add_pipe("merge_entities")(doc)
    assert len(doc) == length - 1
    assert rows(doc) == before
    assert rows(tiny_nlp(doc)) == before


def test_running_twice_replaces_the_result(tiny_nlp, doc):
    before = rows(doc)
    assert rows(tiny_nlp(doc)) == before


def test_relations_survive_saving_and_loading(tiny_path, doc):
    assert rows(spacy.load(tiny_path)(TEXT)) == rows(doc)


def test_relations_survive_pipeline_bytes(tiny_nlp, doc):
    copy = spacy.util.load_model_from_config(tiny_nlp.config).from_bytes(tiny_nlp.to_bytes())
    assert rows(copy(TEXT)) == rows(doc)


WORKERS = """
import multiprocessing, sys, spacy
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    nlp = spacy.blank("en")
    nlp.add_pipe("implicit_relation")
    texts = [f"It rained for {n} days. We stayed in. Nobody minded." for n in range(12)]
    expected = [doc._.discourse_relation for doc in nlp.pipe(texts)]
    found = [doc._.discourse_relation for doc in nlp.pipe(texts, n_process=2, batch_size=3)]
    assert len(found) == 12 and all(len(relations) == 2 for relations in found)
    for ours, theirs in zip(sum(found, ()), sum(expected, ()), strict=True):
        assert (ours.arg1.text, ours.sense) == (theirs.arg1.text, theirs.sense)
        assert abs(ours.score - theirs.score) < 0.001
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_agree_with_the_parent_after_a_call_in_it(method, tmp_path):
    script = tmp_path / "workers.py"
    script.write_text(WORKERS)
    subprocess.run([sys.executable, script, method], check=True, timeout=120)


ranges = st.lists(st.integers(0, 39), min_size=2, max_size=6, unique=True).map(
    lambda points: tuple(zip(sorted(points)[::2], sorted(points)[1::2], strict=False))
)


@given(st.lists(st.tuples(ranges, ranges), max_size=5, unique=True))
def test_any_offsets_come_back_as_they_were_set(arguments):
    doc = Doc(Vocab(), words=["abcd"] * 8)
    doc._.discourse_relation = [
        Annotation("Implicit", *pair, ("Temporal", "Expansion")) for pair in arguments
    ]
    found = Doc(Vocab()).from_bytes(doc.to_bytes())._.discourse_relation
    assert sorted((relation.arg1_spans, relation.arg2_spans) for relation in found) == sorted(arguments)


def test_a_doc_of_a_newer_format_is_refused(doc):
    next(iter(doc.user_data.values()))[0]["version"] += 1
    with pytest.raises(InputError, match="format version 2.*Upgrade"):
        rows(doc)


def test_a_pipeline_of_a_newer_format_is_refused(tiny_nlp, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        tiny_nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="model.*format version 2.*Upgrade"):
        spacy.load(tmp_path)


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_truncated_weights_file_is_named(tiny_nlp, tmp_path, share):
    tiny_nlp.to_disk(tmp_path)
    path = tmp_path / "implicit_relation" / "model"
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match="implicit_relation.model is truncated"):
        spacy.load(tmp_path)
