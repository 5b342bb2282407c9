"""The paper's three curves, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from edge.errors import InputError
from edge.files import replacing

PANELS = (
    ("ROC: higher is better", "false_positive_rate", "False positive rate", "hit_rate", "Events caught"),
    (
        "AMOC: lower is earlier",
        "false_positive_rate",
        "False positive rate",
        "nttod",
        "Share seen when it fires (NTtoD)",
    ),
    ("Finding the start, at 10% false positives", "share_seen", "Share of the event seen", "f1", "F1 of the segment"),
)


def plot_curves(path: Path, results: Sequence[Mapping[str, Any]]) -> None:
    if not results:
        raise InputError("there are no curves to plot without both events and quiet stretches")
    figure = Figure((12, 4), dpi=110, layout="constrained")
    for axes, (title, x, x_label, y, y_label) in zip(figure.subplots(1, 3), PANELS, strict=True):
        style = "default" if y == "f1" else "steps-post"
        lines = [axes.plot(one["curves"][x], one["curves"][y], drawstyle=style, clip_on=False)[0] for one in results]
        axes.set(title=title, xlabel=x_label, ylabel=y_label, xlim=(0, 1), ylim=(0, 1))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    names = [f"{one['name']} (ROC area {one['roc_area']:.3f})" for one in results]
    for text in figure.axes[0].legend(lines, names, loc="lower right").get_texts():
        text.set_parse_math(False)  # a name may hold dollar signs
    with replacing(path) as scratch:
        figure.savefig(scratch)
