from dataclasses import fields

import pytest
import spacy
import typer
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_idrr.cli.convert import convert
from spacy_idrr.corpora import read_corpus
from spacy_idrr.corpora.conversion import convert_corpus
from spacy_idrr.corpora.docbin import META, read_docs, write_docs
from spacy_idrr.errors import InputError
from spacy_idrr.relation import Annotation


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("xx")


def plain(relations):
    return sorted(
        repr([getattr(relation, field.name) for field in fields(Annotation)]) for relation in relations
    )


@pytest.mark.parametrize("layout", ["pdtb3 gum", "conll16"])
def test_a_docbin_keeps_relations_sentences_and_provenance(render, tmp_path, nlp, layout):
    folder, format = render(layout)
    (document,) = read_corpus(folder, format).documents
    convert_corpus(folder, tmp_path / "out", format, split="source", lang="xx")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["dev.spacy"]
    (doc,) = read_docs(tmp_path / "out", nlp.vocab)
    assert doc.text == document.text
    assert plain(doc._.discourse_relation) == plain(document.relations)
    assert {sentence.start_char for sentence in doc.sents} == {0, *document.sentence_starts}
    assert [doc.user_data[META][key] for key in ("id", "corpus", "split")] == [document.id, "corpus", "dev"]


def test_the_command_reports_what_it_read_and_wrote(render, tmp_path, nlp):
    folder, format = render("pdtb3")
    (tmp_path / "train.spacy").touch()
    app = typer.Typer()
    app.command()(convert)
    output = CliRunner().invoke(app, [str(folder), str(tmp_path), "--format", format, "--lang", "tr"]).output
    assert "Read 5 rows: kept 5, dropped 0." in output
    assert "all.spacy: 1 documents, 5 relations" in output
    assert "not from this run" in output
    assert not next(read_docs(tmp_path / "all.spacy", nlp.vocab)).has_annotation("SENT_START")


def test_an_unknown_language_is_named(render, tmp_path):
    folder, format = render("pdtb3")
    with pytest.raises(InputError, match="--lang qq"):
        convert_corpus(folder, tmp_path, format, lang="qq")


def test_a_failure_replaces_no_file(tmp_path, nlp):
    def failing():
        yield nlp("One.")
        raise InputError("bad row")

    (tmp_path / "train.spacy").write_text("earlier")
    with pytest.raises(InputError, match="bad row"):
        write_docs({"train": [nlp("Two.")], "dev": failing()}, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"train.spacy": "earlier"}


def test_unusable_docbins_name_the_cause(tmp_path, nlp):
    def fails(path, message):
        with pytest.raises(InputError, match=message):
            list(read_docs(path, nlp.vocab))

    path = tmp_path / "a.spacy"
    fails(path, "does not exist")
    fails(tmp_path, "no .spacy files")
    DocBin(docs=[nlp("No relations.")]).to_disk(path)
    fails(path, "no discourse relations")
    path.write_bytes(path.read_bytes()[:-9])
    fails(path, "damaged")
    with pytest.raises(InputError, match="Cannot write"):
        write_docs({}, path)
