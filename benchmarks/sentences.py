"""Sentence boundaries inside paragraphs, against GUM's, by genre.

python benchmarks/sentences.py corpus/gdtb/test.spacy
"""

import sys
from collections import Counter

import spacy

from spacy_idrr.corpora.docbin import META, read_docs
from spacy_idrr.pairing import sentences_by_paragraph


def boundaries(doc):
    return {start for sentences in sentences_by_paragraph(doc) for start, _ in sentences[1:]}


def main(corpus):
    ours, sentencizer = spacy.blank("en"), spacy.blank("en")
    sentencizer.add_pipe("sentencizer")
    docs = list(read_docs(corpus, ours.vocab))
    for name, nlp in {"spacy-idrr": ours, "sentencizer": sentencizer}.items():
        tallies = {}
        for doc in docs:
            gold, found = boundaries(doc), boundaries(nlp(doc.text))
            for genre in ("all", doc.user_data[META]["genre"]):
                tallies.setdefault(genre, Counter()).update(
                    gold=len(gold), found=len(found), right=len(gold & found)
                )
        for genre, n in tallies.items():
            scores = (
                n["right"] / n["found"],
                n["right"] / n["gold"],
                2 * n["right"] / (n["gold"] + n["found"]),
            )
            print("{:12} {:13} P {:.1%}  R {:.1%}  F1 {:.1%}".format(name, genre, *scores))


if __name__ == "__main__":
    main(sys.argv[1])
