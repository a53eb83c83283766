import gzip
import json

import numpy as np
import pytest
import spacy
from gensim.models import KeyedVectors
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_idrr import InputError
from spacy_idrr.cli import app
from spacy_idrr.papers.vectors import load_vectors
from spacy_idrr.papers.word2vec import train_vectors

WORDS, MATRIX = ["Rain", "café", "rain"], np.array([[1, 2], [3, 4], [5, 6]], dtype=np.float32)


@pytest.mark.parametrize("name", ["v.bin", "v.bin.gz", "v.txt", "v.kv", "pipeline", "package/inner"])
def test_every_source_gives_a_word_its_commonest_spellings_vector(tmp_path, name):
    keyed = KeyedVectors(2)
    keyed.add_vectors(WORDS, MATRIX)
    if name == "v.kv":
        keyed.save(str(tmp_path / name))
    elif "." in name:
        keyed.save_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    else:
        nlp = spacy.blank("en")
        for word, vector in zip(WORDS, MATRIX, strict=True):
            nlp.vocab.set_vector(word, vector)
        (tmp_path / name).mkdir(parents=True)
        nlp.to_disk(tmp_path / name)
    rows, matrix = load_vectors(str(tmp_path / name.split("/")[0]))
    assert {word: matrix[row].tolist() for word, row in rows.items()} == {"rain": [1, 2], "café": [3, 4]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a word2vec"),
        (b"5 2\nrain 1 2\n", "damaged"),
        (b"\x80\x04", "damaged"),
        (b"1 2\na nan 1\n", "finite"),
    ],
)
def test_a_bad_file_of_vectors_is_named(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(InputError, match=f"v.txt.*{message}"):
        load_vectors(str(tmp_path / "v.txt"))


@pytest.mark.parametrize(
    ("source", "message"), [("nowhere/v.bin", "is not a file"), ("blank:en", "no table")]
)
def test_a_source_without_vectors_is_named(source, message):
    with pytest.raises(InputError, match=f"{source}.*{message}"):
        load_vectors(source)


def test_the_command_reads_text_tables_and_docbins(tmp_path):
    (tmp_path / "a.txt").write_text("Owls hunt.\n\nOwls don’t.", encoding="utf-8")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(json.dumps({"text": "Mice hide."}).encode()))
    (tmp_path / "notes.md").write_text("unread")
    DocBin(docs=[spacy.blank("en")("Moths fly")]).to_disk(tmp_path / "c.spacy")
    out = tmp_path / "out" / "vectors.bin"
    assert CliRunner().invoke(app, ["vectors", str(tmp_path), str(out), "--min-count", "1"]).exit_code == 0
    vectors = load_vectors(str(out))
    assert set(vectors.rows) == {"owls", "hunt", ".", "do", "n't", "mice", "hide", "moths", "fly"}
    assert vectors.width == 128


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.md", "holds no .txt"), ("a.txt", "No word occurs 5"), ("a.jsonl", "no field named text")],
)
def test_unusable_text_is_an_error_and_writes_nothing(tmp_path, name, message):
    (tmp_path / name).write_text('{"body": "Owls hunt."}')
    with pytest.raises(InputError, match=message):
        train_vectors(tmp_path, tmp_path / "v.bin")
    assert [path.name for path in tmp_path.iterdir()] == [name]
