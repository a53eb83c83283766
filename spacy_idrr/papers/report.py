"""The papers' tables, in Markdown, from the results of runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean, stdev
from typing import Any

from ..senses import CLASSES
from . import published
from .features import GROUPS
from .tasks import CONLL, FOUR_WAY, ONE_AGAINST_ALL, TASKS, WITH_ENTREL

Result = dict[str, Any]
MAJORITY, SVM = "majority", "svm"
NAMES = {
    MAJORITY: "Majority class",
    SVM: "SVM",
    "scnn": "SCNN",
    "s_inatt": "S-InAtt",
    "c_inatt": "C-InAtt",
    "outatt": "OutAtt",
    "s_fullatt": "S-FullAtt",
    "c_fullatt": "C-FullAtt",
    "ca": "CA",
    "csa": "CSA",
}
_TITLES = {
    FOUR_WAY: "Four-way classification: test F1 by class, accuracy and macro-F1",
    ONE_AGAINST_ALL: "One against all: test F1",
    WITH_ENTREL: "One against all, with EntRel as Expansion: test F1",
    CONLL: "CoNLL-2016 non-explicit senses: F1",
}


def write_report(results: Sequence[Result], counts: Mapping[str, Counter[str]], corpus: str) -> str:
    blocks = [
        f"# Results on {corpus or 'the corpus'}",
        "Scores are percentages: the mean ± the standard deviation where there are several seeds.",
        "## Implicit relations",
        *_counts(counts, published.COUNTS if corpus == "pdtb2" else {}),
    ]
    for group, tasks in TASKS.items():
        if ours := [result for result in results if result["task"] in [task.name for task in tasks]]:
            blocks += [
                f"## {_TITLES[group]}",
                _scores(group, ours, published.SCORES.get(corpus, {}).get(group, {})),
            ]
    if used := next((result["groups"] for result in results if "groups" in result), None):
        unused = ", ".join(group for group in GROUPS if group not in used) or "none"
        blocks += ["## The SVM's features", f"Used: {', '.join(used)}. Left out: {unused}."]
    return "\n\n".join(blocks) + "\n"


def _counts(counts: Mapping[str, Counter[str]], theirs: Mapping[str, tuple[int, ...]]) -> Iterator[str]:
    ours = {part: tuple(counts[part][name] for name in CLASSES) for part in counts}
    rows = []
    for part, numbers in ours.items():
        rows.append([part, *map(str, numbers)])
        if part in theirs:
            rows.append([f"{part}, published", *map(str, theirs[part])])
    yield _table(["Part", *CLASSES], rows)
    if differing := [part for part in theirs if theirs[part] != ours.get(part)]:
        yield f"The counts differ from Zhang et al.'s Table 2 in: {', '.join(differing)}. Use --split ji."
    elif theirs:
        yield "The counts equal those of Zhang et al.'s Table 2."


def _scores(group: str, results: Sequence[Result], theirs: Mapping[str, tuple[float, ...]]) -> str:
    rows = []
    for model in dict.fromkeys(result["model"] for result in results):
        own = [result for result in results if result["model"] == model]
        columns = _columns(group, own)
        always = model == MAJORITY and group in (ONE_AGAINST_ALL, WITH_ENTREL)
        name = "Always positive" if always else NAMES.get(model, model)
        rows.append([name, str(len({result["seed"] for result in own})), *map(_cell, columns.values())])
        if model in theirs:
            rows.append([f"{name}, published", "", *map(str, theirs[model])])
    return _table(["Model", "Seeds", *columns], rows)


def _columns(group: str, results: Sequence[Result]) -> dict[str, list[float]]:
    scores = [result["scores"] for result in results]
    if group == CONLL:
        return {part: [s[part]["conll_f"] for s in scores if part in s] for part in ("dev", "test", "blind")}
    if group == FOUR_WAY:
        tests = [s["test"] for s in scores]
        return {
            **{name: [test["rel_per_type"].get(name, {"f": 0.0})["f"] for test in tests] for name in CLASSES},
            "Accuracy": [test["rel_acc"] for test in tests],
            "Macro-F1": [test["rel_macro_f"] for test in tests],
        }
    return {
        str(task.label_set.positive): [
            r["scores"]["test"][task.metric] for r in results if r["task"] == task.name
        ]
        for task in TASKS[group]
    }


def _cell(values: Sequence[float]) -> str:
    spread = f" ± {100 * stdev(values):.1f}" if len(values) > 1 else ""
    return f"{100 * mean(values):.1f}{spread}" if values else ""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
