"""What users stored with a release must open in every later one. Never regenerate the files in stored/."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.vocab import Vocab

STORED = Path(__file__).parent / "stored"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def test_a_docbin_of_format_1_opens_whole():
    (doc,) = DocBin().from_disk(STORED / "format-1.spacy").get_docs(Vocab())
    assert [relation.to_dict() for relation in doc._.discourse_relation] == EXPECTED["docbin"]


@pytest.mark.parametrize("name", sorted(EXPECTED["pipelines"]))
def test_a_pipeline_of_format_1_gives_what_it_gave(name):
    relations = spacy.load(STORED / f"format-1-{name}")(EXPECTED["text"])._.discourse_relation
    for relation, expected in zip(relations, EXPECTED["pipelines"][name], strict=True):
        assert (relation.sense, relation.connective) == (expected["sense"], expected["connective"])
        assert relation.scores == pytest.approx(expected["scores"], abs=0.03)
