import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from spacy_idrr.evaluation.statistics import interval, paired_test
from spacy_idrr.metrics import NO_ANSWER, Confusion, accuracy, calibration_error

labels = st.sampled_from("ABCD")


@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=40))
def test_single_sense_scores_agree_with_scikit_learn(pairs):
    gold, predicted = zip(*pairs, strict=True)
    confusion = Confusion.of([[name] for name in gold], predicted)
    assert confusion.accuracy == pytest.approx(reference.accuracy_score(gold, predicted))
    assert confusion.macro_f1 == pytest.approx(reference.f1_score(gold, predicted, average="macro"))
    expected = np.array(reference.precision_recall_fscore_support(gold, predicted, zero_division=0)[:3]).T
    assert np.array([list(scores.values()) for scores in confusion.per_class.values()]) == pytest.approx(
        expected
    )


def test_a_match_with_any_sense_is_credited_to_it_and_a_miss_is_charged_to_the_first():
    confusion = Confusion.of([["A", "B"], ["A", "B"]], ["B", "C"])
    assert confusion.counts.tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


def test_no_answer_lowers_recall_and_is_not_a_class():
    confusion = Confusion.of([["A"], ["A"]], ["A", NO_ANSWER])
    assert confusion.per_class == {"A": {"p": 1, "r": 0.5, "f": pytest.approx(2 / 3)}}
    assert (confusion.accuracy, confusion.macro_f1) == pytest.approx((0.5, 2 / 3))


def test_calibration_error_weighs_each_bin_by_its_items():
    assert calibration_error([0.75] * 4 + [1.0], [True, True, True, False, False]) == pytest.approx(0.2)


def documents(right, wrong):
    return np.array([[[a, b], [0, 0]] for a, b in zip(right, wrong, strict=True)], dtype=float)


def test_intervals_resample_documents_and_not_items():
    assert interval(documents([50] * 4, [50] * 4), accuracy) == (0.5, 0.5)
    assert interval(documents([100, 100, 0, 0], [0, 0, 100, 100]), accuracy) == (0, 1)


def test_the_paired_test_gives_the_exact_sign_test_on_equal_documents():
    better, worse = documents([2] * 4, [0] * 4), documents([1] * 4, [1] * 4)
    assert paired_test(better, worse, accuracy) == pytest.approx((0.5, 2 / 16), abs=0.02)
    assert paired_test(better, better, accuracy) == (0, 1)
