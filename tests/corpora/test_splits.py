import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_idrr.corpora import Document
from spacy_idrr.corpora.splits import split_documents
from spacy_idrr.errors import InputError

WSJ = [Document(str(section), "", [], meta={"section": f"{section:02}"}) for section in range(25)]


def numbers(parts):
    return [sorted(int(document.id) for document in documents) for documents in parts.values()]


@pytest.mark.parametrize(
    ("name", "train", "dev", "test"),
    [
        ("ji", range(2, 21), [0, 1], [21, 22]),
        ("lin", range(2, 22), [22], [23]),
        ("conll", range(2, 22), [22], [23]),
        ("patterson", range(2, 23), [0, 1], [23, 24]),
        ("fold-0", range(2, 23), [0, 1], [23, 24]),
        ("fold-1", range(4, 25), [2, 3], [0, 1]),
    ],
)
def test_named_splits_take_their_sections(name, train, dev, test):
    assert numbers(split_documents(WSJ, name)) == [list(train), dev, test]


def test_the_folds_test_every_section_but_22_once():
    tested = [n for k in range(12) for n in numbers(split_documents(WSJ, f"fold-{k}"))[2]]
    assert sorted(tested) == [n for n in range(25) if n != 22]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(3, 25), st.integers())
def test_a_random_split_uses_each_document_once_whatever_their_order(count, seed):
    parts = numbers(split_documents(WSJ[:count], "random", seed=seed))
    assert len(parts) == 3
    assert sorted(sum(parts, [])) == list(range(count))
    assert parts == numbers(split_documents(WSJ[:count][::-1], "random", seed=seed))


def test_the_seed_changes_a_random_split():
    assert split_documents(WSJ, "random", seed=0) != split_documents(WSJ, "random", seed=1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ji", "leaves train and test empty.*00, 01"),
        ("random", "at least three documents"),
        ("gum", "splits.md"),
        ("source", "file and folder names"),
        ("jj", "Unknown split"),
    ],
)
def test_an_empty_part_is_an_error(name, message):
    with pytest.raises(InputError, match=message):
        split_documents(WSJ[:2], name)
