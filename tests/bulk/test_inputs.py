import gzip

import pytest

from spacy_idrr import InputError
from spacy_idrr.bulk import Corpus
from spacy_idrr.bulk.inputs import Reader, Record

TEXT = "Café shut.\nWe left."


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, data):
    with open(name, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return name


@pytest.mark.parametrize(
    ("name", "data", "options"),
    [
        ("a.txt", "\ufeffCafé shut.\r\nWe left.", {}),
        ("a.TXT.gz", gzip.compress(TEXT.encode()), {}),
        ("a.txt", TEXT.encode("utf-16"), {"encoding": "utf-16"}),
        ("a.csv", '\ufeffOur essays\r\n\r\nID;Text\r\n1;"Café shut.\r\nWe left."\r\n;\r\n', {}),
        ("a.jsonl", '\n{"Body": "Café shut.\\nWe left."}\r\n', {"text_column": "body"}),
        ("a.json", '{"text": "Café shut.\\nWe left."}', {"format": "jsonl"}),
    ],
)
def test_files_as_people_save_them_give_the_same_text(name, data, options):
    assert [record.text for record in Reader(Corpus([save(name, data)], **options))] == [TEXT]


def test_a_folder_gives_each_readable_file_once_in_order(tmp_path, caplog):
    (tmp_path / "in/b").mkdir(parents=True)
    for name in ("in/b/z.txt", "in/a.md", "in/.hidden.txt", "in/photo.png"):
        save(name, "Hi.")
    save("in/c.csv", "text,folder\nOne.,mine\nTwo.,\n")
    assert list(Reader(Corpus(["in", "in/a.md"]), ["folder"])) == [
        Record("in/a.md", "Hi.", {"folder": "in"}),
        Record("in/b/z.txt", "Hi.", {"folder": "in/b"}),
        Record("in/c.csv:1", "One.", {"folder": "mine"}),
        Record("in/c.csv:2", "Two.", {"folder": "in"}),
    ]
    assert "photo.png" in caplog.text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Cut', "not valid JSON"),
        ('{"body": "Hi."}', "no field named text"),
        ('{"text": " "}', "there is no text"),
        ('{"text": null}', "there is no text"),
        ('{"text": ["Hi."]}', "the text should be a string"),
        ('{"text": "\\ud83d"}', "a \\u escape"),
        ('{"text": "Far, far too long."}', "the text is over 10 characters"),
    ],
)
def test_a_bad_record_is_reported_and_the_others_are_read(line, cause, caplog):
    save("a.jsonl", f'{{"id": 0, "text": "One."}}\n{line}\n{{"text": "Three."}}')
    reader = Reader(Corpus(["a.jsonl"], max_length=10))
    assert [record.id for record in reader] == ["0", "a.jsonl:3"]
    assert reader.skipped == 1
    assert f"a.jsonl, line 2: {cause}" in caplog.text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", TEXT.encode("cp1252"), "--encoding"),
        ("a.txt", "Hi.".encode("utf-16-le"), "--encoding"),
        ("a.txt", "Hi.\n" * 20, "--max-length"),
        ("a.txt", '{"text": "Hi."}', "--input-format"),
        ("a.docx", "PK", "cannot read .docx"),
        ("a.csv", "body\nHi.", "no column named text"),
    ],
)
def test_a_bad_file_is_reported_and_the_others_are_read(name, data, cause, caplog):
    reader = Reader(Corpus([save(name, data), save("b.txt", "Hi.")], max_length=50))
    assert [record.id for record in reader] == ["b.txt"]
    assert name in caplog.text and cause in caplog.text


def test_a_misspelt_column_leaves_no_usable_documents(caplog):
    with pytest.raises(InputError, match="no usable documents"):
        list(Reader(Corpus([save("a.csv", "text,grade\nHi.,A")]), ["graed"]))
    assert "no column named graed" in caplog.text


def test_repeated_ids_and_missing_values_are_mentioned_once(caplog):
    assert len(list(Reader(Corpus([save("a.jsonl", '{"id": 1, "text": "Hi."}\n' * 3)]), ["grade"]))) == 3
    assert [caplog.text.count(words) for words in ("'1' repeats", "no value for 'grade'")] == [1, 1]
