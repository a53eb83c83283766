import re

import pytest

from spacy_idrr.corpora import read_corpus
from spacy_idrr.corpora.conllu import read_conllu
from spacy_idrr.errors import InputError

PDTB2 = ["pdtb2 blocks", "pdtb2 pipe", "pdtb2 csv"]
WITH_RAW_TEXT = [f"{layout} +raw" for layout in PDTB2] + ["pdtb3", "conll16"]
ALL = [*WITH_RAW_TEXT, *PDTB2, "pdtb3 gum", "disrpt", "pairs jsonl", "pairs csv", "pairs tsv"]
ANNOTATIONS = "gold/21/*"
SENSE = "Contingency.Cause.Result"


def words(text, spans):
    return " ".join(text[start:end] for start, end in spans).split()


@pytest.mark.parametrize("layout", ALL)
def test_every_format_gives_the_same_relations(render, gold, text, layout):
    corpus = read_corpus(*render(layout))
    (document,) = corpus.documents
    assert corpus.tally.read == corpus.tally.kept
    for found, expected in zip(document.relations, gold, strict=True):
        assert (found.type, found.senses) == (expected.type, expected.senses)
        assert words(document.text, found.arg1_spans) == words(text, expected.arg1)
        assert words(document.text, found.arg2_spans) == words(text, expected.arg2)
        if layout == "conll16":
            assert found.connectives[:1] == expected.connectives[:1]
        elif layout != "disrpt":
            assert found.connectives == expected.connectives
        if layout in WITH_RAW_TEXT:
            assert document.text == text
            assert (found.arg1_spans, found.arg2_spans) == (expected.arg1, expected.arg2)
            assert found.connective_spans == expected.connective


@pytest.mark.parametrize("inner", ["", "rst/gdtb/pdtb"])
def test_gum_regains_spacing_sentences_and_paragraphs(render, text, inner):
    folder, format = render("pdtb3 gum")
    (document,) = read_corpus(folder / inner, format).documents
    assert document.text == text.removeprefix(".START").strip()
    assert [document.text[start : start + 3] for start in document.sentence_starts][:3] == [
        "The",
        "Its",
        "Bec",
    ]
    assert document.meta == {"genre": "news", "split": "dev", "section": "00"}


def test_fused_words_keep_their_written_form(tmp_path):
    tokens = [
        ("1-2", "don't"),
        ("1", "do"),
        ("2", "n't"),
        ("2.1", "x"),
        ("3-4", "du"),
        ("3", "de"),
        ("4", "le"),
    ]
    (tmp_path / "a.conllu").write_text("".join("\t".join([*token, *"________"]) + "\n" for token in tokens))
    (found,) = read_conllu(tmp_path / "a.conllu")
    assert [found.text[start:end] for start, end in found.offsets] == ["do", "n't", "du", "du"]
    assert found.text == "don't du"


def test_pdtb2_without_raw_text_keeps_the_order_of_the_text(render):
    (document,) = read_corpus(*render("pdtb2 pipe")).documents
    assert document.text.split("\n\n")[1] == "Because bread ran out the queue went home"
    assert document.meta == {"section": "21", "text": "excerpts"}


def test_disrpt_reads_tok_files_and_ignores_dir(render, edit):
    folder, format = render("disrpt")
    (expected,) = read_corpus(folder, format).documents
    edit(folder, "*.rels", "1<2", "1>2")
    tokens = folder / "eng.pdtb.x_dev.conllu"
    tokens.rename(tokens.with_suffix(".tok"))
    (document,) = read_corpus(folder, format).documents
    assert (document.relations, document.sentence_starts) == (expected.relations, None)


def test_ted_mdb_counts_a_bom_and_crlf_as_one_character_and_joins_the_repeated_talk(tmp_path):
    for folder in ("raw", "ann"):
        (tmp_path / folder).mkdir()
    for name, sense, verdict in (
        ("_inter", SENSE, ""),
        ("_intra", "Temporal", ""),
        ("", "Expansion", "Rejected"),
    ):
        fields = {0: "Implicit", 7: "NONE", 8: sense, 14: "1..5", 20: "7..11", 27: verdict}
        row = "|".join(fields.get(index, "") for index in range(41))
        (tmp_path / f"raw/talk{name}.txt").write_bytes("\ufeffRain.\r\nMud!.".encode())
        (tmp_path / f"ann/talk{name}.txt").write_bytes(f"\ufeff{row}\r\n".encode())
    corpus = read_corpus(tmp_path, "pdtb3")
    (document,) = corpus.documents
    (relation,) = document.relations
    assert words(document.text, relation.arg1_spans + relation.arg2_spans) == ["Rain", "Mud!"]
    assert (document.id, relation.senses, relation.connectives) == ("talk", (SENSE, "Temporal"), ())
    assert corpus.tally.dropped == {"rejected by the annotators": 1}


@pytest.mark.parametrize(
    ("written", "type", "senses"),
    [
        ("Cmparison.Concession ", "AltLex", ("Comparison.Concession",)),
        ("Contingency.Cause.Whim", "AltLex", ("Contingency.Cause",)),
        ("Hypophora", "Hypophora", ()),
    ],
)
def test_irregular_senses_are_read_as_what_they_mean(render, edit, written, type, senses):
    folder, format = render("pdtb3")
    edit(folder, ANNOTATIONS, SENSE, written)
    relation = read_corpus(folder, format).documents[0].relations[2]
    assert (relation.type, relation.senses) == (type, senses)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (SENSE, "Whim", "unknown sense 'Whim'"),
        (SENSE, "", "no sense"),
        ("|9..30|", "||", "an argument is empty"),
    ],
)
def test_a_dropped_row_is_counted_with_its_reason_and_line(render, edit, old, new, reason):
    folder, format = render("pdtb3")
    edit(folder, ANNOTATIONS, old, new)
    tally = read_corpus(folder, format).tally
    assert (tally.read, tally.kept, tally.dropped) == (5, 4, {reason: 1})
    assert re.search(rf"1 dropped: {reason} \(first at .*wsj_2101, line \d\)", str(tally))


@pytest.mark.parametrize(
    ("layout", "file", "old", "new", "message"),
    [
        ("pdtb3", ANNOTATIONS, "9..30", "9..5210", "wsj_2101, line 1: Arg1 ends at 5210, past the end"),
        ("pdtb3", ANNOTATIONS, "9..30", "9-30", "line 1: '9-30' is not a span list"),
        ("pdtb3", ANNOTATIONS, "EntRel", "Other", "line 4: unknown relation type 'Other'"),
        ("pdtb3", ANNOTATIONS, "EntRel|", "EntRel\n", "line 4: expected 34 fields"),
        ("pdtb3 gum", "dep/*", "oven", "stove", "other words than GDTB's raw text"),
        ("pdtb2 pipe", "21/*", "AltLex|", "AltLex||", "line 3: expected 48 fields"),
        ("pdtb2 pipe +raw", "raw/21/*", ".START", ".START" * 2, "does not have the quoted arguments"),
        ("pdtb2 blocks", "21/*", "____Arg2____", "", "line 2: expected a relation with"),
        ("pdtb2 blocks", "21/*", "9..30", "?", "line 2: expected a span list"),
        ("pdtb2 csv", "*.csv", '"21"', '"x"', "line 2: the section and file number"),
        ("conll16", "*/relations.json", "CharacterSpanList", "x", "line 1: expected a list of senses"),
        ("conll16", "*/relations.json", "\n{", "\n", "line 2: not valid JSON"),
        ("conll16", "*/relations.json", "wsj_2101", "wsj_0000", "line 1: the raw text .* is missing"),
        ("conll16", "*/parses.json", "words", "x", "is not a CoNLL parses file"),
        ("disrpt", "*.rels", "\t1-4\t", "\t1-400\t", "line 2: '1-400' is not a range"),
        ("disrpt", "*.rels", "\trel_type", "", "no rel_type column"),
        ("disrpt", "*.rels", "\t1<2", "", "line 2: expected 15 tab-separated fields"),
        ("disrpt", "*.conllu", "\tThe\t", "\t", "line 3: expected a CoNLL-U token"),
        ("pairs csv", "*.csv", "arg2", "second", "no column named arg2"),
        ("pairs jsonl", "*.jsonl", '"Its oven had failed"', "[1]", "line 1: arg2 should be text"),
    ],
)
def test_a_malformed_file_is_named_with_the_cause(render, edit, layout, file, old, new, message):
    folder, format = render(layout)
    edit(folder, file, old, new)
    with pytest.raises(InputError, match=message) as error:
        read_corpus(folder, format)
    assert str(folder) in str(error.value)


def test_underscored_text_is_an_error_when_nothing_is_left(render, text):
    folder, format = render("pdtb3")
    (folder / "raw/21/wsj_2101").write_text(re.sub(r"\S", "_", text))
    with pytest.raises(InputError, match="5 dropped: the text is underscores"):
        read_corpus(folder, format)


@pytest.mark.parametrize("encoding", ["utf-8", "no-such"])
def test_a_wrong_encoding_is_named(render, encoding):
    with pytest.raises(InputError, match=f"cannot be read as {encoding}"):
        read_corpus(*render("pdtb3"), encoding=encoding)


@pytest.mark.parametrize("format", ["pdtb2", "pdtb3", "conll16", "disrpt", "pairs"])
def test_a_missing_or_empty_folder_is_named(tmp_path, format):
    with pytest.raises(InputError, match="does not exist"):
        read_corpus(tmp_path / "missing", format)
    with pytest.raises(InputError, match=re.escape(str(tmp_path))):
        read_corpus(tmp_path, format)


def test_pairs_take_any_label_and_stand_alone_without_a_doc(tmp_path):
    labels = ["why", "contingency.cause", "EntRel", "\"['Temporal', 'why']\"", ""]
    (tmp_path / "own.csv").write_text("Arg 1,ARG2,Label\n" + "".join(f"A.,B.,{label}\n" for label in labels))
    corpus = read_corpus(tmp_path / "own.csv", "pairs")
    assert [(d.id, d.relations[0].type, d.relations[0].senses) for d in corpus.documents] == [
        ("own.csv:2", "Implicit", ("why",)),
        ("own.csv:3", "Implicit", ("Contingency.Cause",)),
        ("own.csv:4", "EntRel", ()),
        ("own.csv:5", "Implicit", ("Temporal", "why")),
    ]
    assert corpus.tally.dropped == {"no sense": 1}
