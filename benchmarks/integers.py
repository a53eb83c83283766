"""What integer arithmetic costs in accuracy: the same weights in int8 and in fp32, on implicit pairs.

python benchmarks/integers.py corpus/gdtb/dev.spacy default
"""

import sys

from spacy_idrr.evaluation import evaluate_corpus
from spacy_idrr.loading import load_pipeline, relation_pipe
from spacy_idrr.models.layers import Dense


def main(corpus, model):
    nlp = load_pipeline(model)
    labels = []
    for name in ("int8", "fp32"):
        for layer in relation_pipe(nlp).network.modules():
            if isinstance(layer, Dense):
                layer.exact = name == "fp32"
        report = evaluate_corpus(nlp, corpus)
        labels.append([item.predicted.label for item in report.items])
        confusion, error = report.confusion(), report.to_dict()["calibration_error"]
        print(
            f"{name}: accuracy {confusion.accuracy:.1%}, macro-F1 {confusion.macro_f1:.1%}, ECE {error:.3f}"
        )
    print(f"{sum(a != b for a, b in zip(*labels, strict=True))} of {len(labels[0])} labels differ")


if __name__ == "__main__":
    main(*sys.argv[1:])
