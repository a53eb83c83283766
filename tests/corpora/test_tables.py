import csv
import gzip
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_idrr.errors import InputError
from spacy_idrr.tables import parse_table, read_table

COLUMNS = ("id", "text")


def parse(content, format, **options):
    rows = parse_table(io.StringIO(content, newline=""), "file", format, COLUMNS, **options)
    return [(row.line, row.get("id"), row.get("text")) for row in rows]


cells = st.text('a é,;"\t\n', max_size=6).map(lambda text: text + "z")


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(cells, cells), max_size=4), st.sampled_from(",;"))
def test_what_a_csv_writer_wrote_is_read_back(rows, separator):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([COLUMNS, *rows])
    assert [row[1:] for row in parse(file.getvalue(), "csv")] == rows


def test_titles_blank_rows_and_repeated_headers_are_passed_over():
    content = "\ufeffMy export\r\n\r\n ID ;Text;\r\n1;a, b;\r\n;;\r\n ID ;Text;\r\n2;c\r\n"
    assert parse(content, "csv") == [(4, "1", "a, b"), (7, "2", "c")]


def test_quotation_marks_in_unquoted_tsv_do_not_merge_rows():
    content = 'id\ttext\n1\t"No," he said.\n2\t"It opens\n3\tand closes."\n"4\tx"\n'
    assert [row[2] for row in parse(content, "tsv")] == ['"No," he said.', '"It opens', 'and closes."', 'x"']


def test_quoted_tsv_cells_may_hold_line_ends_and_tabs():
    assert parse('id\ttext\n1\t"a\nb"\n2\t"c\t""d"""\n', "tsv") == [(2, "1", "a\nb"), (4, "2", 'c\t"d"')]


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("csv", 'id,text\n1,"open\n2,b\n'),
        ("csv", "id,text\n1,a,b\n2,b\n"),
        ("tsv", "id\ttext\n1\n2\tb\n"),
        ("jsonl", '\n{"id": \n{"ID": "2", "text": "b"}\n'),
        ("jsonl", '\n{"id": 1}\n{"id": "2", "text": "b"}\n'),
        ("jsonl", '\n[1]\n{"id": "2", "text": "b"}\n'),
    ],
)
def test_a_bad_row_stops_the_reading_unless_the_caller_takes_it(format, content):
    with pytest.raises(InputError, match="file, line 2: "):
        parse(content, format)
    errors = []
    assert parse(content, format, on_bad_row=errors.append) == [(3, "2", "b")]
    assert len(errors) == 1


def test_gzip_and_large_cells(tmp_path):
    path = tmp_path / "a.CSV.gz"
    path.write_bytes(gzip.compress(b"id,text\n1," + b"a" * 200_000))
    assert [len(row.get("text")) for row in read_table(path, COLUMNS)] == [200_000]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"id,body\n", "no column named text"),
        ("a.csv", b"id,text,Text\n", "more than one column named text"),
        ("a.csv", b"id,text\n1,caf\xe9\n", "--encoding"),
        ("a.csv.gz", gzip.compress(b"id,text\n1,a\n", mtime=0)[:-9], "cannot be read"),
        ("a.xlsx", b"", "expected a .csv"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_table(tmp_path / name, COLUMNS))
