"""Success and precision plots, a row for each protocol."""

from pathlib import Path

from matplotlib.figure import Figure

from edge_tools.tracking.scores import DISTANCES_PX, OVERLAPS, PRECISION_PX, Score


def draw(totals: dict[str, dict[str, Score]], title: str, path: Path) -> None:
    figure = Figure(figsize=(10, 0.4 + 4 * len(totals)), layout="constrained")
    figure.suptitle(title, parse_math=False)
    rows = figure.subplots(len(totals), 2, squeeze=False)
    for (success, precision), (protocol, scores) in zip(rows, totals.items(), strict=True):
        colours = {method: f"C{index}" for index, method in enumerate(scores)}
        for axes, figure_name in [(success, "auc"), (precision, "precision")]:
            for method, score in sorted(scores.items(), key=lambda item: -item[1].figures()[figure_name]):
                curve = (OVERLAPS, score.success) if axes is success else (DISTANCES_PX, score.precision)
                axes.plot(*curve, color=colours[method], label=f"{score.figures()[figure_name]:.3f}  {method}")
            axes.set(ylim=(0, 1), ylabel="Share of frames")
            axes.grid(alpha=0.3)
        success.set(title=f"Success, {protocol.upper()}", xlabel="Overlap above", xlim=(0, 1))
        success.legend(title="Area under the curve", loc="best", alignment="left")
        precision.set(title=f"Precision, {protocol.upper()}", xlabel="Centre within (px)", xlim=(0, DISTANCES_PX[-1]))
        precision.legend(title=f"At {PRECISION_PX} px", loc="best", alignment="left")
    figure.savefig(path, dpi=110)
