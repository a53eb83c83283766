import json
import random

import pytest
from typer.testing import CliRunner

from spacy_idrr.bulk import Corpus, Workers, predict_corpus
from spacy_idrr.cli import app


@pytest.fixture(scope="session")
def essays(pairs):
    """Twenty-four documents of one to four sentences."""
    sentences = [sentence for pair in pairs for sentence in pair[:2]]
    choose = random.Random(0).sample
    return [
        {"id": f"e{i}", "grade": "ABC"[i % 3], "text": " ".join(choose(sentences, 1 + i % 4))}
        for i in range(24)
    ]


@pytest.fixture(scope="session")
def write_jsonl():
    def write(path, records):
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def source(essays, write_jsonl, tmp_path):
    return write_jsonl(tmp_path / "essays.jsonl", essays)


@pytest.fixture
def predict(source, tiny_path, tmp_path):
    """Labels the essays, in several chunks, into a file of this name. Returns the summary."""

    def run(name, *, model=tiny_path, n_process=1, scheduler=None, chunk_size=200, **options):
        workers = Workers(model, n_process=n_process, scheduler=scheduler, chunk_size=chunk_size)
        return predict_corpus(Corpus([source]), tmp_path / name, workers=workers, **options)

    return run


@pytest.fixture
def command(tiny_path):
    def run(*arguments, input=None):
        arguments = [*map(str, arguments), "--model", str(tiny_path)]
        return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False)

    return run
