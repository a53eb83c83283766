import json
from dataclasses import replace

import pytest
import spacy

from spacy_idrr.corpora import read_corpus
from spacy_idrr.corpora.conll_output import gold_records, non_explicit_scores, system_records, write_records
from spacy_idrr.corpora.docbin import to_doc
from spacy_idrr.errors import InputError
from spacy_idrr.relation import Annotation

REASON, CONTRAST, CONJUNCTION = "Contingency.Cause.Reason", "Comparison.Contrast", "Expansion.Conjunction"


@pytest.fixture
def doc(render):
    return to_doc(read_corpus(*render("conll16")).documents[0], spacy.blank("xx"))


def test_output_has_the_gold_ids_and_tokens_and_one_sense(doc, tmp_path):
    predicted = [replace(relation, id=None) for relation in doc._.discourse_relation]
    write_records(system_records(doc, predicted), tmp_path / "output.json")
    records = list(map(json.loads, (tmp_path / "output.json").read_text().splitlines()))
    assert [record["ID"] for record in records] == [0, 1, 2, 3]
    assert records[0] == {
        "DocID": "wsj_2101",
        "ID": 0,
        "Type": "Implicit",
        "Sense": [REASON],
        "Arg1": {"TokenList": [0, 1, 2, 3]},
        "Arg2": {"TokenList": [5, 6, 7, 8]},
        "Connective": {"TokenList": []},
    }
    assert non_explicit_scores(gold_records(doc), records) == (1, 1, 1)


def test_whole_sentences_match_arguments_without_their_punctuation(doc):
    sentences = Annotation("Implicit", ((9, 31),), ((32, 52),), (REASON,))
    assert non_explicit_scores(gold_records(doc), system_records(doc, [sentences])) == (1, 1 / 3, 0.5)


def test_senses_are_mapped_to_the_fifteen_or_refused(doc):
    relation = doc._.discourse_relation[0]
    assert system_records(doc, [replace(relation, senses=("Expansion.List",))])[0]["Sense"] == [CONJUNCTION]
    with pytest.raises(InputError, match="conll-15"):
        system_records(doc, [replace(relation, senses=("Expansion",))])


def record(place, *senses, type="Implicit"):
    return {
        "DocID": "d",
        "Type": type,
        "Sense": senses,
        "Arg1": {"TokenList": [place]},
        "Arg2": {"TokenList": [9]},
    }


@pytest.mark.parametrize(
    ("second", "precision"),
    [
        pytest.param(record(1, REASON), 0.5, id="a wrong label"),
        pytest.param(record(1, "EntRel"), 1, id="a wrong label that is never a first gold sense"),
        pytest.param(record(2, REASON), 1, id="gold's first sense is outside the 15"),
        pytest.param(record(7, REASON), 0.5, id="other arguments"),
        pytest.param(record(1, CONTRAST, type="Explicit"), 1, id="explicit"),
    ],
)
def test_the_official_rules(second, precision):
    gold = [record(0, REASON, CONJUNCTION), record(1, CONTRAST), record(2, "Expansion", REASON)]
    gold.append(record(3, REASON, type="Explicit"))
    assert non_explicit_scores(gold, [record(0, CONJUNCTION), second])[:2] == (precision, 0.5)
