import csv
import gzip
import json

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from spacy.tokens import DocBin

from spacy_idrr import InputError
from spacy_idrr.bulk import Selection, labelling
from spacy_idrr.bulk.outputs import escape_formula, unescape_formula


def read_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def test_rows_are_the_pipelines_relations_in_order(command, source, essays, tiny_nlp):
    rows = read_jsonl(command("predict", source, "--keep", "grade").stdout)
    docs = tiny_nlp.pipe(essay["text"] for essay in essays)
    expected = [
        {"doc_id": essay["id"], "grade": essay["grade"], **relation.to_dict()}
        for essay, doc in zip(essays, docs, strict=True)
        for relation in doc._.discourse_relation
    ]
    assert len(rows) == 36
    for row, wanted in zip(rows, expected, strict=True):
        for name, value in wanted.items():
            assert row[name] == (pytest.approx(value, abs=1e-3) if name.startswith("score") else value)


def test_every_format_holds_the_same_relations(predict, tmp_path):
    for name in ("out.jsonl", "out.csv.gz", "out.parquet", "out.spacy"):
        predict(name, keep=["grade"], selection=Selection(["temporal", "Expansion"]))
    rows = read_jsonl((tmp_path / "out.jsonl").read_text())
    flat = [{**{f"score_{name}": score for name, score in row.pop("scores").items()}, **row} for row in rows]
    flat = [{name: json.dumps(v) if isinstance(v, list) else v for name, v in row.items()} for row in flat]
    assert {row["label"] for row in rows} == {"Temporal", "Expansion"}
    assert parquet.read_table(tmp_path / "out.parquet").to_pylist() == flat
    with gzip.open(tmp_path / "out.csv.gz", "rt", newline="") as file:
        assert list(csv.DictReader(file)) == [
            {k: "" if v is None else str(v) for k, v in r.items()} for r in flat
        ]
    docs = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert [
        (doc.user_data["idrr_meta"]["id"], r.score) for doc in docs for r in doc._.discourse_relation
    ] == [(row["doc_id"], row["score"]) for row in rows]


def test_filters_give_cause_and_effect(command, source):
    rows = read_jsonl(command("predict", source).stdout)
    causal = [row for row in rows if row["label"] == "Contingency"]
    best = max(causal, key=lambda row: row["score"])
    result = command("predict", source, "--label", "contingency", "--min-score", best["score"])
    assert len(causal) > 1 and best["cause"] and best["effect"]
    assert read_jsonl(result.stdout) == [row for row in causal if row["score"] == best["score"]]


def test_standard_input_gives_a_table_without_terminal_codes(command):
    result = command("predict", "--format", "table", input="It rained all day.\x1b[2J Ugh. We stayed in.")
    assert "2 We stayed in." in result.stdout and "\x1b" not in result.stdout
    assert result.exit_code == 0


def test_a_bad_record_fails_the_run_but_not_the_others(command, caplog):
    result = command("predict", "--input-format", "jsonl", input='{oops\n{"text": "He ate. He left."}')
    assert (result.exit_code, len(read_jsonl(result.stdout))) == (1, 1)
    assert "stdin, line 1" in caplog.text


def test_no_cell_is_a_formula_and_kept_columns_replace_none(predict, source, write_jsonl, tmp_path):
    write_jsonl(source, [{"id": "@me", "Label": "-1.5", "text": "=SUM(A1) is wrong. We fixed it."}])
    predict("out.csv", keep=["Label"])
    (row,) = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["doc_id"], row["arg1"], row["input_Label"]) == ("'@me", "'=SUM(A1) is wrong.", "-1.5")


@given(st.text("'=+-@ \t1a.", max_size=5))
def test_escaping_can_be_undone(text):
    assert unescape_formula(escape_formula(text)) == text
    assert not escape_formula(text).lstrip().startswith(("=", "@"))


def test_nothing_is_overwritten_unasked(predict, tmp_path):
    (tmp_path / "out.csv").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        predict("out.csv")
    assert (tmp_path / "out.csv").read_text() == "mine"
    with pytest.raises(InputError, match="also an input"):
        predict("essays.jsonl", overwrite=True)
    predict("out.csv", overwrite=True)
    assert (tmp_path / "out.csv").read_text().startswith("doc_id,")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("out.xlsx", {}, "should end in"),
        ("out.csv", {"selection": Selection(["Cause"])}, "no label 'Cause'"),
        ("out.csv", {"selection": Selection(min_score=80)}, "from 0 to 1"),
        ("out.csv", {"keep": ["grade", "Grade"]}, "twice"),
        ("out.csv", {"n_process": 0}, "--n-process"),
        ("essays.jsonl/out.csv", {}, "Cannot write"),
    ],
)
def test_a_bad_option_leaves_nothing_behind(predict, source, tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        predict(name, **options)
    assert list(tmp_path.iterdir()) == [source]


def test_the_vocabulary_stops_growing(predict, source, write_jsonl, tiny_path, tmp_path, monkeypatch):
    write_jsonl(source, [{"text": f"We saw zorb{i}. It was blick{i}."} for i in range(20)])
    vocab = labelling._load(labelling.describe(str(tiny_path), -1)[0]).vocab
    with monkeypatch.context() as patch:
        patch.setattr(labelling, "_LARGEST_VOCAB", 0)
        predict("zoned.jsonl")
    assert "zorb3" not in vocab
    predict("plain.jsonl")
    assert "zorb3" in vocab
    assert (tmp_path / "zoned.jsonl").read_bytes() == (tmp_path / "plain.jsonl").read_bytes()
