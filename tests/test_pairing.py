import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_idrr.pairing import adjacent_sentences, sentences_by_paragraph
from spacy_idrr.text import normalize

NLP = spacy.blank("en")
PARAGRAPHS = [
    [
        "The U.S. office opened in Jan. 2019 with a staff of 3.5 people on average.",
        "Dr. Okafor didn't like the building, which stood on the edge of Lake Erie - a windy place.",
        '"Is it always this cold?" she asked.',
        "Nobody in Ohio knew.",
    ],
    ["They moved in 2021.", "The new rooms cost less (about 12 dollars a foot).", "Everyone was glad."],
]
CLEAN = "\n\n".join(" ".join(sentences) for sentences in PARAGRAPHS)


def split(text, nlp=NLP):
    found = sentences_by_paragraph(nlp(text))
    return [[normalize(text[start:end]) for start, end in sentences] for sentences in found]


def pairs(text):
    return [tuple(normalize(text[a:b]) for a, b in pair) for pair in adjacent_sentences(NLP(text))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n\n", " \n \t\n\n"),
        CLEAN.replace("\n\n", "\u2029"),
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace(" ", "  "),
        CLEAN.replace('"Is', "“Is").replace('?"', "?”").replace("'", "’"),
        "\n\n".join("\n".join(sentences) for sentences in PARAGRAPHS),
        "\n".join(textwrap.fill(part, 60, initial_indent="    ") for part in CLEAN.split("\n\n")),
        f"\n\n  {CLEAN}  \n",
        textwrap.indent("\n\n".join(textwrap.fill(part, 40) for part in CLEAN.split("\n\n")), "> "),
    ],
)
def test_text_as_people_save_it_gives_the_clean_sentences(text):
    assert split(text) == PARAGRAPHS


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hard_wrapping_at_any_width_changes_nothing(newline):
    for width in range(20, 121):
        text = "\n\n".join(textwrap.fill(part, width) for part in CLEAN.split("\n\n"))
        assert split(text.replace("\n", newline)) == PARAGRAPHS, width


@pytest.mark.parametrize(
    "other",
    [
        "# Why we left. A note",
        "Results",
        "A short history\n=======",
        "1. Introduction",
        "Bring these:\n- Fresh eggs.\n- Some milk.\n* Bread.\n",
        "1. Open it.\n2. Close it.\n",
        "| It is. | It was. |\n|---|---|",
        "```\nRun this. Run that.\n\nStop. Go.\n```",
        "~~~",
        "What we did",
        "Things that we all need to do before Friday night\n1. Buy the milk\n2. Call the bank\n",
        "● First thing.\n●Second thing.\n\uf0b7 Third thing.\n",
        "A. First point.\nB. Second point.\nii. Third point.\n",
        "> Can you come on Friday?",
        "> ```\n> Run this. Run that.\n> ```",
        "<!-- Check this. And that. -->",
        "It is. | It was. | It will be.\n--- | --- | ---",
    ],
)
def test_headings_lists_tables_and_code_make_no_pairs(other):
    assert pairs(f"{other}\nIt rained all day long. We stayed in.") == [
        ("It rained all day long.", "We stayed in.")
    ]


def test_sentences_inside_a_list_item_are_paired():
    text = "- It rained all\n  day. We stayed in.\n- She left."
    assert pairs(text) == [("It rained all day.", "We stayed in.")]


@pytest.mark.parametrize(
    "sentences",
    [
        ["I loved it! 😀", "We went again."],
        ["See https://example.org/a.B?c=1 for more.", "It costs 2.50, e.g. in Paris."],
        ['"Stop!" John said.', '"It is late.', 'Go home."', "She left."],
        ['He is 6" taller.', "It shows.", 'She grew 5" too.'],
        ["J. K. Smith came at 5 p.m. on Monday.", "(It was cold.)", "The boys' dog ran."],
        ['She asked, "Are you sure?"', "He said nothing.", '"Why?" I wondered.'],
        ["Nobody likes it.[1]", "It causes stress.[2][3]", "Teachers know this."],
        ["No.", "It was ok.", "It is No. 5 for me.", "i disagree."],
        ["i was tired.", "i went to bed."],
        ["**It rained.**", "We stayed in"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences):
    assert split(" ".join(sentences)) == [sentences]


@pytest.mark.parametrize("text", ["", " \n", "Hello", "It rained.", "It rained.\n\nWe left.", "... !!! ???"])
def test_too_little_text_has_no_pairs(text):
    assert pairs(text) == []


def test_the_hosts_boundaries_are_used_inside_paragraphs():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer", config={"punct_chars": [";"]})
    assert split("One. Two; three\n\nfour; five", nlp) == [["One. Two;", "three"], ["four;", "five"]]


@given(st.text(alphabet="aB é😀.!?\"'()\n\r\t-#1>`\ufeff", max_size=80))
def test_pairs_are_ordered_trimmed_and_inside_the_text(text):
    for (a, b), (c, d) in adjacent_sentences(NLP(text)):
        assert 0 <= a < b <= c < d <= len(text)
        assert text[a:b] == text[a:b].strip() and "\n\n" not in text[a:d]


def test_a_paragraph_on_one_line_needs_no_final_stop():
    assert len(split(CLEAN.replace("knew.\n\n", "knew\n"))) == 2


def test_inline_code_opens_no_fence():
    assert pairs("```x``` is one. It is short.\n\n```\nRun. Stop.\n```") == [
        ("```x``` is one.", "It is short.")
    ]


def test_one_given_boundary_leaves_the_rest_to_be_found():
    def nlp(text):
        doc = NLP(text)
        doc[3].is_sent_start = True
        return doc

    assert split("It rained; we left. He ate.", nlp) == [["It rained;", "we left.", "He ate."]]


def test_the_sentencizers_opening_quote_goes_with_its_sentence():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    assert split('It rained. "We left," he said.', nlp) == [["It rained.", '"We left," he said.']]
