import json
from dataclasses import replace

import numpy as np
import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example
from thinc.api import Adam

from spacy_idrr import Annotation, InputError, Relation
from spacy_idrr.outcomes import Outcome, Outcomes, make_gold
from spacy_idrr.senses import LabelSet, canonical_sense
from spacy_idrr.training.loss import class_weights


@pytest.fixture
def pipe(tiny_nlp):
    return tiny_nlp.get_pipe("implicit_relation")


def test_it_overfits_senses_and_connectives(pipe, pairs):
    relations = pipe.classify([pair[:2] for pair in pairs])
    assert [(rel.arg1.text, rel.arg2.text, rel.sense, rel.connective) for rel in relations] == pairs
    assert all(
        rel.score == max(rel.scores.values()) and tuple(rel.scores) == pipe.labels for rel in relations
    )


def test_cause_and_effect_follow_the_direction_of_the_sense(pipe, pairs):
    result, reason, contrast = pipe.classify([pair[:2] for pair in pairs[:3]])
    assert (result.cause.text, result.effect.text) == ("It rained all day.", "We stayed in.")
    assert (reason.cause.text, reason.effect.text) == ("It is cold.", "I need a coat.")
    assert contrast.cause is contrast.effect is None
    assert json.loads(json.dumps(reason.to_dict()))["cause"] == "It is cold."


def test_classify_keeps_spans_in_their_doc_and_leaves_it_alone(pipe, tiny_nlp):
    doc = tiny_nlp.make_doc("We stayed in. It rained all day.")
    (relation,) = pipe.classify([(doc[4:], doc[:4])])
    assert (relation.arg1, relation.sense) == (doc[4:], "Contingency.Cause.Result")
    assert doc.user_data == {}
    assert pipe.classify([]) == []


@pytest.mark.parametrize(
    "bad", [("It rained.", "We left."), [("It rained.", " ")], [("One",)], [("a", None)]]
)
def test_classify_names_a_bad_pair(pipe, bad):
    with pytest.raises(InputError, match="Pair 0"):
        pipe.classify(bad)


@pytest.mark.parametrize("text", ["", "Hello", "It rained all day."])
def test_too_little_text_has_no_relations(tiny_nlp, text):
    assert tiny_nlp(text)._.discourse_relation == ()


@pytest.mark.parametrize("host", [None, "sentencizer"])
def test_the_hosts_annotations_are_left_alone(tiny_nlp, host):
    nlp = spacy.blank("en")
    if host:
        nlp.add_pipe(host)
    text = "It rained all day. We stayed in."
    before = nlp(text).to_bytes(exclude=["user_data"])
    nlp.add_pipe("implicit_relation", source=tiny_nlp)
    assert nlp(text).to_bytes(exclude=["user_data"]) == before
    assert [rel.label for rel in nlp(text)._.discourse_relation] == ["Contingency"]


def test_an_untrained_component_says_so(tiny_config):
    nlp = spacy.blank("en")
    nlp.add_pipe("implicit_relation", config=tiny_config)
    with pytest.raises(ValueError, match="E109"):
        nlp("It rained. We left.")
    with pytest.raises(InputError, match="no Implicit relations.*store_user_data"):
        nlp.initialize()


@pytest.mark.parametrize("config", [{"weights": "best"}, {"label_set": "five"}, {"types": ["implied"]}])
def test_an_unknown_setting_lists_the_choices(config):
    with pytest.raises(InputError, match="Choose from"):
        spacy.blank("en").add_pipe("implicit_relation", config=config)


def test_gold_labels_change_no_prediction(pipe, tiny_nlp, make_examples, pairs, monkeypatch):
    monkeypatch.setattr(pipe, "scorer", lambda golds, predictions, task: predictions)
    wrong = [(arg1, arg2, "Expansion.Disjunction", "or") for arg1, arg2, _, _ in pairs]
    assert pipe.score(make_examples(tiny_nlp, wrong)) == [sense for _, _, sense, _ in pairs]


def test_evaluate_scores_the_gold_pairs(tiny_nlp, make_examples, pairs):
    examples = make_examples(tiny_nlp, [*pairs[:3], (*pairs[3][:2], *pairs[0][2:])])
    assert tiny_nlp.evaluate(examples)["rel_acc"] == 0.75


def test_training_scores_credit_a_finer_prediction(tiny_nlp, make_examples, pairs):
    coarse = [(arg1, arg2, sense.split(".")[0], "") for arg1, arg2, sense, _ in pairs]
    assert tiny_nlp.evaluate(make_examples(tiny_nlp, coarse))["rel_acc"] == 1


def test_a_label_that_the_model_lacks_is_an_error(train, tiny_config, make_examples, pairs):
    nlp = train(tiny_config, pairs[:4], steps=0)
    with pytest.raises(InputError, match="no label 'Expansion'"):
        nlp.update(make_examples(nlp))


def test_an_explicit_connective_is_chosen_only_where_it_stands(tiny_config, make_examples, pairs):
    nlp = spacy.blank("en")
    nlp.add_pipe("implicit_relation", config={**tiny_config, "types": ["Implicit", "Explicit", "NoRel"]})
    explicit = [("We tried hard.", "But we lost.", "Comparison.Contrast", "but")]
    unrelated = nlp.make_doc("I like figs. She left.")
    unrelated._.discourse_relation = [Annotation("NoRel", ((0, 12),), ((13, 22),))]
    examples = [*make_examples(nlp), *make_examples(nlp, explicit, "Explicit")]
    examples.append(Example(nlp.make_doc(unrelated.text), unrelated))
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01))
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    texts = ["We tried hard. But we lost.", "We tried hard. We lost.", unrelated.text]
    found = [nlp(text)._.discourse_relation[0] for text in texts]
    assert [(rel.type, rel.label, rel.connective_spans) for rel in found] == [
        ("Explicit", "Comparison", ((15, 18),)),
        ("Implicit", "Comparison", ()),
        ("NoRel", "NoRel", ()),
    ]
    assert nlp.get_pipe("implicit_relation").classify([("I like figs.", "She left.")])[0].sense


def test_averaged_weights_are_used_and_put_back(train, tiny_config, make_examples):
    nlp = train(tiny_config, steps=0)
    optimizer = Adam(0.01, use_averages=True)
    for _ in range(5):
        nlp.update(make_examples(nlp), sgd=optimizer)

    def scores():
        return nlp("He ate. She left.")._.discourse_relation[0].scores

    before = scores()
    with nlp.use_params(optimizer.averages):
        assert scores() != before
    assert scores() == before


def test_explain_weighs_every_token(pipe, tiny_nlp):
    (relation,) = tiny_nlp("It  rained\nall day. We didn’t stay in.")._.discourse_relation
    explanation = pipe.explain(relation)
    assert [token for token, _ in explanation.arg1 + explanation.arg2] == [*relation.arg1, *relation.arg2]
    assert sum(weight for _, weight in explanation.arg1 + explanation.arg2) == pytest.approx(1)
    assert all((weight == 0) == token.is_space for token, weight in explanation.arg1)


def test_a_discontinuous_argument_reads_as_its_parts(tiny_nlp):
    doc = tiny_nlp.make_doc("It rained, he said, all day. We left.")
    relation = Relation("Implicit", ((0, 9), (20, 27)), ((29, 36),), ("Temporal",), doc=doc)
    assert (relation.arg1.text, relation.to_dict()["arg1"]) == (
        "It rained, he said, all day",
        "It rained all day",
    )
    assert replace(relation, type="EntRel", senses=()).label == "EntRel"


def test_the_sense_lies_under_the_likeliest_label():
    senses = ["Contingency.Cause.Reason", "Contingency.Cause.Result", "Temporal.Synchronous"]
    outcomes = Outcomes([("Implicit", sense, None) for sense in senses], [1, 1, 1])
    (prediction,) = outcomes.decode(torch.tensor([[0.25, 0.35, 0.4]]).numpy())
    assert prediction.outcome == Outcome("Implicit", "Contingency.Cause.Result")
    assert prediction.scores == pytest.approx({"Contingency": 0.6, "Temporal": 0.4})


def test_class_weights_give_each_class_the_same_total():
    golds = [make_gold("Implicit", [sense]) for sense in "AAAB"]
    assert class_weights(Outcomes.collect(golds, detailed=False)) == pytest.approx({"A": 4 / 6, "B": 2})


@pytest.mark.parametrize(
    ("task", "type", "classes"),
    [
        (LabelSet("top"), "Implicit", ("Expansion", "Contingency")),
        (LabelSet("second"), "Implicit", ("Expansion.List", "Contingency.Pragmatic cause")),
        (LabelSet("pdtb3-14"), "Implicit", ()),
        (LabelSet("conll-15"), "Implicit", ("Expansion.Conjunction", "Contingency.Cause.Reason")),
        (LabelSet("Contingency-vs-other"), "Implicit", ("Contingency",)),
        (LabelSet("Temporal-vs-other"), "Implicit", ("Other",)),
        (LabelSet("top"), "Explicit", ()),
        (LabelSet("top"), "EntRel", ()),
        (LabelSet("top", ("EntRel",)), "EntRel", ("EntRel",)),
        (LabelSet("top", entrel_as_expansion=True), "EntRel", ("Expansion",)),
    ],
)
def test_label_sets(task, type, classes):
    assert task.classes(type, ["Expansion.List", "Contingency.Pragmatic cause.Justification"]) == classes


def test_known_misspellings_are_read_and_others_are_not():
    assert canonical_sense("Cmparison.Concession ") == "Comparison.Concession"
    assert canonical_sense("expansion.exception.arg2-as-except") == "Expansion.Exception.Arg2-as-excpt"
    assert canonical_sense("Expansion.Elaboration") is None


@given(st.lists(st.floats(0.001, 1), min_size=3, max_size=3, unique=True), st.floats(0.5, 3))
def test_calibration_changes_no_label_and_keeps_it_on_top(weights, temperature):
    items, row = [("Implicit", name, None) for name in "ABC"], np.array([weights]) / sum(weights)
    ((outcome, scores),) = Outcomes(items, [90, 9, 1], temperature).decode(row)
    assert outcome.sense == "ABC"[row.argmax()]
    assert scores[outcome.sense] == max(scores.values())
    assert sum(scores.values()) == pytest.approx(1, abs=1e-5)
