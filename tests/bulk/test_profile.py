import csv

import pytest

from spacy_idrr import InputError
from spacy_idrr.bulk import Corpus, Selection, Workers, profile_corpus
from spacy_idrr.bulk.plot import plot_shares
from spacy_idrr.bulk.profile import summarize
from spacy_idrr.bulk.tally import Tally


def tally(*pairs, group="g"):
    result = Tally("doc", group)
    for pair in pairs:
        result.add(*pair)
    return result


def test_shares_sum_probabilities_and_keep_kinds_apart():
    one = tally(
        ("Implicit", {"Temporal": 0.6, "Expansion": 0.3, "NoRel": 0.1}),
        ("Explicit", {"Temporal": 0.9, "Expansion": 0.1, "NoRel": 0.0}),
        ("NoRel", {"Temporal": 0.0, "Expansion": 0.3, "NoRel": 0.7}),
    )
    documents, groups = summarize([one, tally(("Implicit", {"Expansion": 1.0})), tally()], 100, 0)
    assert [row["Implicit_Temporal"] for row in documents] == [0.2, 0.0, None]
    assert {(row["documents"], row["pairs"]) for row in groups} == {(3, 4)}
    assert {(row["kind"], row["label"]): (row["share"], row["share_of_kind"]) for row in groups} == {
        ("Implicit", "All"): (0.55, 1.0),
        ("Implicit", "Expansion"): (0.4, 0.727273),
        ("Implicit", "Temporal"): (0.15, 0.272727),
        ("Explicit", "All"): (0.25, 1.0),
        ("Explicit", "Expansion"): (0.025, 0.1),
        ("Explicit", "Temporal"): (0.225, 0.9),
        ("Unrelated", "All"): (0.2, 1.0),
        ("Unrelated", "NoRel"): (0.2, 1.0),
    }


def test_intervals_resample_documents_rather_than_pairs():
    tallies = [tally(*[("Implicit", {label: 1.0})] * 25) for label in ("Temporal", "Expansion") * 50]
    lone = tally(("Implicit", {"Temporal": 1.0}), group="lone")
    rows = {(row["group"], row["label"]): row for row in summarize([*tallies, lone], 2000, 0)[1]}
    # The binomial interval of 50 in 100.
    assert (rows["g", "Temporal"]["low"], rows["g", "Temporal"]["high"]) == pytest.approx(
        (0.4, 0.6), abs=0.015
    )
    assert rows["lone", "Temporal"]["low"] is None


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.tsv.gz", "out.parquet"])
def test_predictions_give_the_profile_of_their_texts(
    name, predict, source, essays, write_jsonl, tiny_path, tmp_path
):
    write_jsonl(source, [{"id": "=twin", "text": e["text"], "type": f"-{e['grade']}"} for e in essays])
    predict(name, keep=["type"], keep_empty=True)
    direct = profile_corpus(Corpus([source]), by="type", workers=Workers(tiny_path, chunk_size=200))
    assert len(direct.documents) == 24
    assert profile_corpus(Corpus([tmp_path / name]), by="type") == direct


def test_incomplete_predictions_are_not_profiled_silently(predict, tmp_path, caplog):
    predict("some.csv", selection=Selection(["Expansion"]))
    with pytest.raises(InputError, match="without --label"):
        profile_corpus(Corpus([tmp_path / "some.csv"]))
    predict("out.csv")
    profile_corpus(Corpus([tmp_path / "out.csv"]))
    assert "no row for 6 or more documents" in caplog.text
    with pytest.raises(InputError, match="--keep grade"):
        profile_corpus(Corpus([tmp_path / "out.csv"]), by="grade")
    with pytest.raises(InputError, match="Give one kind"):
        profile_corpus(Corpus([tmp_path]))


def test_the_command_writes_tables_and_a_plot_once(command, source, tmp_path):
    arguments = ("profile", source, "--by", "grade", "-o", tmp_path / "profile")
    assert "A (documents: 8; pairs: 12)" in command(*arguments).stdout
    assert len(list(csv.DictReader((tmp_path / "profile/documents.csv").read_text().splitlines()))) == 24
    assert (tmp_path / "profile/groups.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="--overwrite"):
        command(*arguments)


def test_the_plot_names_the_largest_groups_as_written():
    tallies = [tally(*[("Implicit", {"Temporal": 1.0})] * n, group=f"_${n}^$") for n in range(1, 13)]
    figure = plot_shares(summarize(tallies, 0, 0)[1])
    figure.draw_without_rendering()
    assert {text.get_text() for text in figure.legends[0].get_texts()} == {f"_${n}^$" for n in range(3, 13)}
