from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_idrr.corpora import Tally
from spacy_idrr.corpora.rows import Row, relations_from
from spacy_idrr.senses import SENSELESS_TYPES, TYPES

TEXT = "a b  c"
spans = st.lists(st.sampled_from([(0, 1), (1, 4), (3, 5), (5, 6)]), max_size=1).map(tuple)
labels = st.sampled_from(["Temporal", "expansion.conjunction", "Temporal.Odd", "NoRel", "Odd", ""])
senses = st.lists(st.tuples(labels, st.sampled_from(["", "_", "so"])), max_size=3)
rows = st.builds(Row, st.just("here"), st.sampled_from(TYPES), spans, spans, senses)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(rows, max_size=8))
def test_every_row_is_accounted_for_and_every_relation_is_whole(rows):
    tally = Tally()
    relations = relations_from(rows, TEXT, tally)
    assert len(rows) == tally.read == tally.kept + tally.dropped.total()
    assert len(relations) == tally.kept - sum(n for note, n in tally.notes.items() if "merged" in note)
    for relation in relations:
        assert bool(relation.senses) != (relation.type in SENSELESS_TYPES)
        assert len(relation.connectives) in (0, len(relation.senses))
        assert {TEXT[start:end] for start, end in relation.arg1_spans + relation.arg2_spans} <= set("abc")
