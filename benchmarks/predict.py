"""Compares `spacy-idrr predict` with `nlp.pipe` in speed, and with itself on a tenth of the input in memory.

    python benchmarks/predict.py FOLDER [--pairs 20000] [--model default] [--suffix .csv]

Makes three passes, each in a fresh process: `nlp.pipe`, `predict`, and `predict` on a tenth. Times include
loading the model, and leave out Python's imports. Needs Linux or macOS.
"""

import argparse
import json
import pickle
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly

from spacy_idrr.bulk import Corpus, Workers, predict_corpus
from spacy_idrr.bulk.inputs import Reader
from spacy_idrr.loading import load_pipeline
from spacy_idrr.pairing import adjacent_sentences

Pass = Callable[[Path, argparse.Namespace], int]


def write_samples(folder: Path, sizes: dict[Path, int]) -> None:
    """Fills each file with shuffled documents until it has its number of pairs."""
    texts = [record.text for record in Reader(Corpus([folder]))]
    random.Random(0).shuffle(texts)
    nlp, pairs = spacy.blank("en"), 0
    for text in texts:
        for path in (path for path, size in sizes.items() if pairs < size):
            with path.open("a") as file:
                file.write(json.dumps({"text": text}) + "\n")
        if (pairs := pairs + len(adjacent_sentences(nlp(text)))) >= max(sizes.values()):
            return
    sys.exit(f"{folder} has only {pairs:,} pairs.")


def pipe(source: Path, options: argparse.Namespace) -> int:
    with source.open() as lines:
        docs = load_pipeline(options.model).pipe(json.loads(line)["text"] for line in lines)
        return sum(len(doc._.discourse_relation) for doc in docs)


def predict(source: Path, options: argparse.Namespace) -> int:
    output = source.with_name(f"{source.stem}-out{options.suffix}")
    return predict_corpus(Corpus([source]), output, workers=Workers(options.model), progress=True).pairs


def timed(run: Pass, source: Path, options: argparse.Namespace) -> tuple[float, float]:
    start = time.perf_counter()
    pairs = run(source, options)
    rate = pairs / (time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{run.__name__:8}{pairs:8,} pairs{rate:8.1f} pairs/s{peak:7.0f} MiB", file=sys.stderr)
    return rate, peak


def in_fresh_process(function: Callable, *arguments: object) -> tuple[float, float]:
    """Not through multiprocessing, whose workers the component limits to one thread."""
    script = "import pickle, sys; f, a = pickle.load(sys.stdin.buffer); pickle.dump(f(*a), sys.stdout.buffer)"
    task = srsly.pickle_dumps((function, arguments))
    return pickle.loads(
        subprocess.run([sys.executable, "-c", script], input=task, stdout=subprocess.PIPE, check=True).stdout
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pairs", type=int, default=20_000)
    parser.add_argument("--model", default="default")
    parser.add_argument("--suffix", default=".csv")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        whole, tenth = Path(scratch, "whole.jsonl"), Path(scratch, "tenth.jsonl")
        # Not in this process, because on Linux a child starts with its parent's peak memory.
        in_fresh_process(write_samples, options.folder, {whole: options.pairs, tenth: options.pairs // 10})
        pipe_rate, _ = in_fresh_process(timed, pipe, whole, options)
        rate, peak = in_fresh_process(timed, predict, whole, options)
        _, small_peak = in_fresh_process(timed, predict, tenth, options)
    print(f"predict runs at {rate / pipe_rate:.1%} of nlp.pipe's rate (target: 90% or more).")
    print(f"Its peak memory is {peak / small_peak - 1:+.1%} against a tenth (target: +15% or less).")


if __name__ == "__main__":
    main()
