"""The plot of a profile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .outputs import printable
from .rows import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "os^DvPX*<>"


def plot_shares(rows: Sequence[Row]) -> "Figure":
    """A panel for each kind. Groups differ in marker as well as colour, so only the largest ten are drawn."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    sizes = {row["group"]: row["pairs"] for row in rows if row["pairs"]}
    groups = sorted(sorted(sizes, key=sizes.__getitem__, reverse=True)[: len(_MARKERS)])
    labels: dict[str, list[str]] = {}
    for kind, label in dict.fromkeys((row["kind"], row["label"]) for row in rows):
        labels.setdefault(kind, []).append(label)
    heights = [len(names) for names in labels.values()]
    figure = Figure((8, 1.5 + sum(heights) * (0.25 + 0.09 * len(groups))), dpi=150, layout="constrained")
    panels = figure.subplots(len(labels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    handles = {}
    for panel, (kind, names) in zip(panels, labels.items(), strict=True):
        for row in rows:
            if row["kind"] == kind and row["group"] in groups:
                i = groups.index(row["group"])
                y = names.index(row["label"]) + 0.8 * ((i + 0.5) / len(groups) - 0.5)
                (handles[i],) = panel.plot(row["share"], y, _MARKERS[i], color=f"C{i}", clip_on=False)
                if row["low"] is not None:
                    panel.hlines(y, row["low"], row["high"], color=f"C{i}")
        panel.set_yticks(range(len(names)), names)
        panel.set_yticks([y + 0.5 for y in range(len(names) - 1)], minor=True)
        panel.tick_params(axis="y", which="both", length=0)
        panel.grid(axis="y", which="minor", color="0.85")
        panel.set_ylim(len(names) - 0.5, -0.5)
        panel.set_title(kind, loc="left")
    panels[-1].set_xlim(left=0)
    panels[-1].xaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].set_xlabel("Share of all pairs, with 95% bootstrap interval")
    title = f"The {len(groups)} largest of {len(sizes):,} groups" if len(sizes) > len(groups) else None
    names = [printable(groups[i])[-40:] for i in handles]
    for text in figure.legend(handles.values(), names, loc="outside right upper", title=title).get_texts():
        text.set_parse_math(False)
    return figure
