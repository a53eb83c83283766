import re
from html.parser import HTMLParser

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_idrr import Annotation, InputError, render
from spacy_idrr.cli import app


class Parsed(HTMLParser):
    """The page's tags, its text, and the same text with each marker in braces."""

    def __init__(self, page):
        super().__init__()
        self.tags, self.open, self.text, self.marked = set(), [], "", ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.open.append(dict(attrs).get("class"))
        self.marked += "{" * self.at_marker()

    def handle_endtag(self, tag):
        self.marked += "}" * self.at_marker()
        self.open.pop()

    def at_marker(self):
        return "idrr-text" in self.open and self.open[-1] == "idrr-relation"

    def handle_data(self, data):
        if "idrr-text" in self.open:
            self.marked += data
            self.text += "" if "idrr-relation" in self.open else data


def test_the_relation_stands_between_its_sentences(tiny_nlp):
    doc = tiny_nlp("It rained\nall day. We stayed in.\n\nThe end.")
    (rel,) = doc._.discourse_relation
    marker = f"{{{rel.label} ({rel.connective}) {rel.score:.0%}}}"
    assert Parsed(render(doc)).marked == f"It rained all day. {marker}We stayed in.\n\nThe end."


def test_shading_follows_the_explanation(tiny_nlp):
    doc = tiny_nlp("It rained all day. We stayed in.")
    explanation = tiny_nlp.get_pipe("implicit_relation").explain(doc._.discourse_relation[0])
    weights = [weight for _, weight in explanation.arg1 + explanation.arg2]
    shades = re.findall(r'--as[12]:(\d\.\d+)"', render(doc, tiny_nlp))
    assert list(map(float, shades)) == pytest.approx([w / max(weights) for w in weights], abs=0.006)


@given(
    st.lists(st.sampled_from(["<script>", "</div>", "&amp;", '"', "$x$", " ", "He ate. ", "Ok"]), max_size=9)
)
def test_text_stays_text(tiny_nlp, pieces):
    text = "".join(pieces)
    parsed = Parsed(render([tiny_nlp(text)], tiny_nlp, titles=[text]))
    assert parsed.text.split() == text.split()
    assert "script" not in parsed.tags


def test_gold_relations_need_no_model():
    doc = spacy.blank("en")("We left <u> it rained.")
    doc._.discourse_relation = [Annotation("Explicit", ((0, 7),), ((12, 22),), ("Contingency",), ("<u>",))]
    assert Parsed(render(doc)).marked == "We left <u> {Contingency <u>}it rained."


def test_the_page_stands_alone_and_jupyter_gets_its_body(tiny_nlp):
    page = render(tiny_nlp("He ate. He went to bed."), tiny_nlp)
    assert page.startswith("<!DOCTYPE html>") and not re.search(r"src=|href=|url\(|@import", page)
    assert Parsed(page._repr_html_()).tags == {"style", "div", "p", "span", "i", "b", "br"}


def test_the_command_shows_the_first_documents_and_reports_bad_ones(tiny_path, tmp_path, caplog):
    (tmp_path / "in.csv").write_text("id,text\na,He ate. He left.\nb,\nc,Café shut.\nd,Unseen.\n", "utf-8")
    output = tmp_path / "page.html"
    arguments = [
        "view",
        str(tmp_path / "in.csv"),
        "-o",
        str(output),
        "--model",
        str(tiny_path),
        "--limit",
        "2",
    ]
    assert CliRunner().invoke(app, arguments).exit_code == 1
    assert Parsed(output.read_text("utf-8")).text == "He ate. He left.Café shut."
    assert "line 3" in caplog.text and "--limit" in caplog.text
    with pytest.raises(InputError, match="--overwrite"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
