import pytest
import spacy
from spacy.training import Example

from spacy_idrr import InputError
from spacy_idrr.arguments import place_pair
from spacy_idrr.corpora.docbin import META
from spacy_idrr.papers.features import Resources, extractors
from spacy_idrr.papers.svm import FeatureTable


@pytest.fixture(scope="module")
def place():
    nlp = spacy.blank("en")
    return lambda *arguments: place_pair(arguments, 0, nlp.make_doc)


def features(pair, **resources):
    return {name: set(extract(pair)) for name, extract in extractors([pair], Resources(**resources)).items()}


def test_without_resources_only_the_word_groups_are_used(place):
    assert features(place("Owls hunt", "Run")) == {
        "bag of words": {"0 owls", "0 hunt", "1 run"},
        "word pairs": {"owls run", "hunt run"},
        "first-last": {"first 0 owls", "first 1 run", "first both owls run"}
        | {"last 0 hunt", "last 1 run", "last both hunt run"},
        "first3": {"0 owls hunt", "1 run"},
    }


def test_polarity_and_clusters_come_from_files(place, tmp_path):
    (tmp_path / "polarity").write_text(
        "type=strongsubj word1=good pos1=adj priorpolarity=positive\nsad negative\n"
    )
    (tmp_path / "brown").write_text("01\tgood\t9\n111\tGood\t2\n10\tSad\t4\n")
    found = features(place("not good", "sad sad"), polarity=tmp_path / "polarity", brown=tmp_path / "brown")
    assert found["polarity"] == {"0 negated 1", "1 negative 2", "negated negative"}
    assert found["Brown cluster pairs"] == {"01 10"}


@pytest.mark.parametrize("resource", ["polarity", "brown"])
def test_a_malformed_resource_is_named_with_its_line(place, tmp_path, resource):
    (tmp_path / "file").write_text("\nsomething else entirely\n")
    with pytest.raises(InputError, match="file, line 2"):
        features(place("a", "b"), **{resource: tmp_path / "file"})


def test_production_rules_are_the_nodes_inside_each_argument(place):
    pair = place("Owls hunt", "Mice")
    pair[0].doc.user_data[META] = {
        "token_offsets": [(0, 4), (5, 9), (10, 14), (15, 16)],
        "sentence_lengths": [3, 1],
        "parse_trees": ["( (S (S (NP (NNS Owls)) (VP (VBP hunt))) (NP (NNS Mice))) )", "(())"],
    }
    first = {"S NP VP", "NP NNS", "NNS Owls", "VP VBP", "VBP hunt"}
    expected = {f"0 {rule}" for rule in first} | {"1 NP NNS", "1 NNS Mice", "both NP NNS"}
    assert features(pair)["production rules"] == expected


def test_dependency_rules_come_from_a_pipelines_parser(place, tmp_path):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    parse = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "dobj"]}
    examples = [Example.from_dict(nlp.make_doc("Owls hunt mice"), parse)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    pair = place("Owls hunt mice", "Run")
    assert features(pair, parser=str(tmp_path))["dependency rules"] == {"0 hunt nsubj dobj"}
    with pytest.raises(InputError, match="no dependency parser"):
        features(pair, parser="blank:en")


def test_words_and_word_pairs_need_five_training_pairs(place):
    pairs = [place("rain", "mud") for _ in range(6)]
    table = FeatureTable(pairs, Resources())
    assert len(table.columns(pairs[:5])) - len(table.columns(pairs[:4])) == 3
