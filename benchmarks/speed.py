"""Pairs a second through each interface, beside the usual roberta-base recipe, in one run.

    python benchmarks/speed.py TEXT_FOLDER [--model NAME_OR_PATH]... [--gum FOLDER] [--gpu-id 0]

TEXT_FOLDER holds JSON Lines files with `id` and `text`. Only documents that the packaged weights were not
trained on are used. Each measurement has a process of its own, so that start-up and peak memory are true.
"""

import argparse
import gc
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

SHORT = "The river rose {} feet overnight. We moved the car."
BASE = "FacebookAI/roberta-base"


def timed(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def count(docs):
    return sum(len(doc._.discourse_relation) for doc in docs)


def roberta(inputs, gpu_id):
    """Forward passes only: as research code runs them, and sorted by length in int8."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    device = f"cuda:{gpu_id}" if gpu_id >= 0 else "cpu"
    tokenizer, model = AutoTokenizer.from_pretrained(BASE), AutoModel.from_pretrained(BASE).to(device).eval()

    @torch.inference_mode()
    def rate(model, pairs, **padding):
        groups = [pairs[i : i + 32] for i in range(0, len(pairs), 32)]
        batches = [
            tokenizer(
                *map(list, zip(*group, strict=True)),
                truncation=True,
                max_length=100,
                return_tensors="pt",
                **padding,
            )
            for group in groups
        ]
        model(**batches[0].to(device))
        return len(pairs) / timed(lambda: [model(**batch.to(device))[0][:, 0].cpu() for batch in batches])[0]

    pairs = inputs["pairs"]
    results = {"recipe, pairs/s": rate(model, pairs[:96], padding="max_length")}
    best = model.half() if gpu_id >= 0 else torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
    ordered = sorted(pairs[:256], key=lambda pair: len(tokenizer(*pair)["input_ids"]))
    results["sorted and int8 (fp16 on a GPU), pairs/s"] = rate(best, ordered, padding=True)
    results["tokens a pair"] = sum(len(tokenizer(*pair)["input_ids"]) for pair in pairs) / len(pairs)
    return results


def start(model, gpu_id):
    import spacy  # noqa: F401

    def first_text():
        from spacy_idrr.loading import load_pipeline

        nlp = load_pipeline(model, gpu_id)
        nlp(SHORT.format("two"))
        return nlp

    return timed(first_text)


def interfaces(inputs, gpu_id, model):
    seconds, nlp = start(model, gpu_id)
    from spacy.training import Example

    from spacy_idrr import Annotation
    from spacy_idrr.loading import relation_pipe

    pipe = relation_pipe(nlp)
    results = {"start-up, s": seconds}
    results["two sentences, ms"] = 1000 * median(
        timed(lambda n=n: nlp(SHORT.format(n)))[0] for n in range(21)
    )
    # Slow models get less text, so that each figure takes a few seconds.
    seconds, pairs = timed(lambda: count(nlp.pipe(inputs["texts"][-30:])))
    texts = inputs["texts"][: max(100, int(300 / seconds))]
    for name, action in {
        "nlp.pipe": lambda: count(nlp.pipe(texts)),
        "nlp(text)": lambda: count(map(nlp, texts[: len(texts) // 2])),
        "classify": lambda: len(pipe.classify(inputs["pairs"][: len(texts)])),
    }.items():
        seconds, pairs = timed(action)
        results[f"{name}, pairs/s"] = pairs / seconds
    results["peak memory, MB"] = peak_memory()
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "texts.jsonl"), Path(folder, "relations.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        seconds = command("predict", source, "-o", output, "--model", model, "--gpu-id", gpu_id)
        results["predict with start-up, pairs/s"] = len(output.read_text().splitlines()) / seconds

    def example(arg1, arg2):
        reference = nlp.make_doc(f"{arg1} {arg2}")
        spans = ((0, len(arg1)),), ((len(arg1) + 1, len(reference.text)),)
        reference._.discourse_relation = [Annotation("Implicit", *spans, ("Expansion",))]
        return Example(nlp.make_doc(reference.text), reference)

    batches = [[example(*pair) for pair in inputs["pairs"][i : i + 16]] for i in range(0, 64, 16)]
    optimizer = nlp.create_optimizer()
    steps = [timed(lambda batch=batch: nlp.update(batch, sgd=optimizer))[0] for batch in batches]
    results["training, pairs/s"] = 48 / sum(steps[1:])
    return results


def book(inputs, gpu_id, model):
    _, nlp = start(model, gpu_id)
    results = {}
    text = "\n\n".join(inputs["texts"])
    for length in (100_000, 1_000_000):
        seconds, pairs = timed(lambda length=length: count([nlp(text[:length])]))
        results[f"{len(text[:length]):,} characters, s"] = seconds
        results[f"{len(text[:length]):,} characters, pairs/s"] = pairs / seconds
    return {**results, "peak memory, MB": peak_memory()}


def epoch(inputs, gpu_id, model):
    """One pass over the corpus that a saved pipeline was trained on, read and batched as in `spacy train`."""
    _, nlp = start(model, gpu_id)
    from spacy.util import registry

    config = nlp.config.interpolate()
    made = registry.resolve({"corpus": config["corpora"]["train"], "batcher": config["training"]["batcher"]})
    optimizer = nlp.create_optimizer()
    batches = made["batcher"](made["corpus"](nlp))
    return {"epoch, s": timed(lambda: [nlp.update(batch, sgd=optimizer) for batch in batches])[0]}


def plugin(inputs, gpu_id):
    """spaCy imports every installed plugin when it makes its first pipeline."""
    import spacy.lang.en  # noqa: F401

    gc.collect()  # Or a collection of spaCy's own objects may fall inside the timing.
    return {"import, s": timed(lambda: __import__("spacy_idrr.component"))[0]}


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def command(*arguments):
    line = [sys.executable, "-m", "spacy_idrr", *map(str, arguments)]
    return timed(lambda: subprocess.run(line, check=True, capture_output=True))[0]


def gather(folder):
    """Paragraphs of every genre in random order, and their pairs."""
    import spacy

    from spacy_idrr.pairing import adjacent_sentences
    from spacy_idrr.recipe.data import is_held_out
    from spacy_idrr.tables import read_table

    rows = (row for path in sorted(folder.glob("*.jsonl*")) for row in read_table(path, ("id", "text")))
    texts = [text for row in rows if is_held_out(row.get("id")) for text in row.get("text").split("\n\n")]
    texts = [text for text in texts if len(text) < 3000]
    random.Random(0).shuffle(texts)
    nlp = spacy.blank("en")
    pairs = [[text[a:b] for a, b in pair] for text in texts[:2500] for pair in adjacent_sentences(nlp(text))]
    random.Random(0).shuffle(pairs)
    return {"texts": texts, "pairs": pairs}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("text", type=Path)
    parser.add_argument("--model", action="append", help="by default: default and accurate")
    parser.add_argument(
        "--book", action="append", help="models to run on one long text; by default the first"
    )
    parser.add_argument("--gum", type=Path, help="the GUM repository, to time `convert`")
    parser.add_argument("--gpu-id", type=int, default=-1)
    parser.add_argument("--case", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.case:
        name, *arguments = options.case
        print(json.dumps(globals()[name](json.load(sys.stdin), options.gpu_id, *arguments)))
        return
    inputs, models = json.dumps(gather(options.text)), options.model or ["default", "accurate"]
    cases = [["roberta"], ["plugin"], *(["interfaces", model] for model in models)]
    cases += [["epoch", model] for model in models if Path(model).is_dir()]
    recipe = None
    for case in [*cases, *(["book", model] for model in options.book or models[:1])]:
        line = [sys.executable, __file__, str(options.text), f"--gpu-id={options.gpu_id}", "--case", *case]
        results = json.loads(
            subprocess.run(line, input=inputs, text=True, stdout=subprocess.PIPE, check=True).stdout
        )
        recipe = recipe or results["recipe, pairs/s"]
        print(" ".join(case))
        for name, value in results.items():
            ratio = f"{value / recipe:8.1f} x" if name.endswith("pairs/s") and "training" not in name else ""
            print(f"  {name:42}{value:10.2f}{ratio}", flush=True)
    if options.gum:
        with tempfile.TemporaryDirectory() as folder:
            print(f"convert GDTB, s{command('convert', options.gum, folder, '--format=pdtb3'):39.2f}")


if __name__ == "__main__":
    main()
