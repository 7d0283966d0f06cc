"""The paper's Figure 1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure

from graphdsm._runtime.outputs import replacing
from graphdsm._runtime.paths import Location
from graphdsm.errors import InputError
from graphdsm.neighbors.fusion import GLOBAL_SCHEMES, LOCAL_SCHEMES


def fusion_figure(
    curves: Mapping[str, Mapping[int, float]], text: str, others: Sequence[str], baseline: float | None
) -> Figure:
    """Correlation against n for global and for local fusion, beside no fusion and the direct score."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, title, schemes in zip(panels, ("(a) Global fusion", "(b) Local fusion"), (GLOBAL_SCHEMES, LOCAL_SCHEMES)):
        for how, marker in zip(schemes, "os^"):
            curve = curves[f"({how})"]
            axes.plot(list(curve), list(curve.values()), marker=marker, markersize=4, label=how)
        for layer, style in zip(others, cycle(("k--", "k-.", "k-"))):
            axes.plot(list(curves[layer]), list(curves[layer].values()), style, label=f"no fusion: {layer}")
        if baseline is not None:
            axes.axhline(baseline, color="grey", linestyle=":", label=f"direct {text}")
        axes.set(title=title, xlabel="Number of neighbours, n")
        axes.grid(alpha=0.3)
        axes.legend(loc="best")
    panels[0].set_ylabel("Pearson r with the ratings")
    figure.suptitle(f"$R_n$ with neighbours from {' and '.join([text, *others])}, and scores from {text}")
    return figure


def save_figure(figure: Figure, path: Location, force: bool) -> None:
    kind = Path(path).suffix[1:].lower() or "png"
    if kind not in figure.canvas.get_supported_filetypes():
        raise InputError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.")
    with replacing(path, force) as draft:
        figure.savefig(draft, format=kind, dpi=150)
