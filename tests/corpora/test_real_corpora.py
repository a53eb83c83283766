"""These run when IDRR_CORPORA names a folder with gum/, ted-mdb/ and disrpt/."""

import os
from pathlib import Path

import pytest

from spacy_idrr.corpora import read_corpus
from spacy_idrr.corpora.splits import split_documents

CORPORA = Path(os.environ.get("IDRR_CORPORA", ""))
pytestmark = pytest.mark.skipif(not os.environ.get("IDRR_CORPORA"), reason="IDRR_CORPORA is not set")


def implicit(documents):
    """The senses of each implicit relation, by its arguments' letters in either order."""

    def letters(text, spans):
        return "".join(filter(str.isalnum, "".join(text[start:end] for start, end in spans)))

    return {
        (d.id, *sorted((letters(d.text, r.arg1_spans), letters(d.text, r.arg2_spans)))): r.senses
        for d in documents
        for r in d.relations
        if r.type == "Implicit"
    }


def test_gdtb_is_accounted_for_and_agrees_with_disrpt():
    corpus = read_corpus(CORPORA / "gum", "pdtb3")
    parts = split_documents(corpus.documents, "gum")
    assert (corpus.tally.read, corpus.tally.kept, corpus.tally.dropped.total()) == (15393, 14246, 1147)
    assert sum(relation.type == "Implicit" for d in parts["test"] for relation in d.relations) == 571
    assert implicit(parts["dev"]) == implicit(
        read_corpus(CORPORA / "disrpt/eng.pdtb.gum", "disrpt").documents
    )


@pytest.mark.parametrize(("language", "count"), [("English", 194), ("Turkish", 202)])
def test_ted_mdb_counts_the_repeated_talk_once(language, count):
    documents = read_corpus(CORPORA / "ted-mdb" / language, "pdtb3").documents
    assert len(documents) == 6
    assert sum(relation.type == "Implicit" for d in documents for relation in d.relations) == count


def test_ted_mdb_agrees_with_disrpt_but_for_one_second_sense():
    native = implicit(read_corpus(CORPORA / "ted-mdb/English", "pdtb3").documents)
    disrpt = implicit(read_corpus(CORPORA / "disrpt/eng.pdtb.tedm", "disrpt").documents)
    assert native.keys() == disrpt.keys()
    (differing,) = (key for key in native if native[key] != disrpt[key])
    assert native[differing][:1] == disrpt[differing]
