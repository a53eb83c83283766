"""A report as text, and its confusion matrix as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..metrics import Confusion


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ((row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])) for row in rows)
    return "\n".join("  ".join(line) for line in lines)


def _percent(value: float) -> str:
    return f"{100 * value:.1f}"


def _with_interval(scores: Mapping[str, Any], name: str) -> str:
    bounds = scores[f"{name}_interval"]
    return _percent(scores[name]) + (f" [{', '.join(map(_percent, bounds))}]" if bounds else "")


def _scores(title: str, groups: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [
        (name, str(scores["items"]), _with_interval(scores, "accuracy"), _with_interval(scores, "macro_f1"))
        for name, scores in groups.items()
    ]
    return _table([(title, "Items", "Accuracy [95%]", "Macro-F1 [95%]"), *rows]) if rows else ""


def _prf(scores: Mapping[str, float]) -> str:
    return "P {}, R {}, F1 {}".format(*map(_percent, scores.values()))


def as_text(results: Mapping[str, Any]) -> str:
    """`results` is `Report.to_dict()`, to which a `comparison` and `conll` may have been added."""
    majority, classes = results["majority"], results["confusion"]["classes"]
    notes = [
        f"Always {majority['class']}: accuracy {_percent(majority['accuracy'])}, "
        f"macro-F1 {_percent(majority['macro_f1'])}"
    ]
    if results["calibration_error"] is not None:
        notes.append(f"Expected calibration error: {results['calibration_error']:.3f}")
    if "pairs_found" in results:
        notes.append(
            f"Pairs found: {results['pairs_found']}, {results['pairs_with_gold']} with a gold relation. "
            f"Items with no pair, counted as wrong: {results['items_without_pair']}"
        )
    if results.get("explicit"):
        notes.append(f"Explicit against non-explicit, on those pairs: {_prf(results['explicit'])}")
    if "conll" in results:
        notes.append(f"CoNLL-2016 non-explicit: {_prf(results['conll'])}")
    for name, test in results.get("comparison", {}).items():
        notes.append(
            f"Against the other model, {name}: {100 * test['difference']:+.1f} (p = {test['p']:.3f})"
        )
    by_class = [(name, *map(_percent, scores.values())) for name, scores in results["classes"].items()]
    matrix = [
        (f"{i + 1} {name}", *map(str, row))
        for i, (name, row) in enumerate(zip(classes, results["confusion"]["counts"], strict=True))
    ]
    sections = (
        f"Protocol: {results['protocol']}",
        _scores("Labels, rule", results["levels"]),
        "\n".join(notes),
        _table([("Class", "P", "R", "F1"), *by_class]),
        _scores("Position", results["positions"]),
        _scores("Genre", results["genres"]),
        _table(
            [
                (
                    "Gold \\ predicted",
                    *(str(i + 1) for i in range(len(classes))),
                    *results["confusion"]["columns"][len(classes) :],
                ),
                *matrix,
            ]
        ),
    )
    return "\n\n".join(filter(None, sections))


def plot_confusion(confusion: Confusion, path: Path) -> None:
    """Cells hold counts, and are shaded by their share of the gold class."""
    from matplotlib.figure import Figure

    size = len(confusion.classes)
    figure = Figure(figsize=(4 + 0.45 * size, 3.5 + 0.45 * size), layout="constrained")
    axes = figure.subplots()
    shares = confusion.counts / confusion.counts.sum(axis=1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*confusion.counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, f"{confusion.counts[row, column]:.0f}", ha="center", va="center", color=colour)
    axes.set_xticks(
        range(len(confusion.columns)), confusion.columns, rotation=40, ha="right", parse_math=False
    )
    axes.set_yticks(range(size), confusion.classes, parse_math=False)
    axes.set(xlabel="Predicted", ylabel="Gold")
    figure.savefig(path, dpi=150)
