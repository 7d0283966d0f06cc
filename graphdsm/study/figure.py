"""The paper's Figure 1."""

from __future__ import annotations

from collections.abc import Mapping

from matplotlib.figure import Figure

from graphdsm.errors import InputError
from graphdsm.fusing import GLOBAL_SCHEMES, LOCAL_SCHEMES
from graphdsm.network import Location


def fusion_figure(
    curves: Mapping[str, Mapping[int, float]], text: str, visual: str, baseline: float | None, path: Location | None
) -> Figure:
    """Correlation against n for global and for local fusion, beside no fusion and the direct score."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, title, schemes in zip(panels, ("(a) Global fusion", "(b) Local fusion"), (GLOBAL_SCHEMES, LOCAL_SCHEMES)):
        for how, marker in zip(schemes, "os^"):
            curve = curves[f"({how})"]
            axes.plot(list(curve), list(curve.values()), marker=marker, markersize=4, label=how)
        axes.plot(list(curves[visual]), list(curves[visual].values()), "k--", label=f"no fusion: {visual}")
        if baseline is not None:
            axes.axhline(baseline, color="grey", linestyle=":", label=f"direct {text}")
        axes.set(title=title, xlabel="Number of neighbours, n")
        axes.grid(alpha=0.3)
        axes.legend(loc="best")
    panels[0].set_ylabel("Pearson r with the ratings")
    figure.suptitle(f"$R_n$ with neighbours from {text} and {visual}, and scores from {text}")
    if path is not None:
        try:
            figure.savefig(path, dpi=150)
        except ValueError as error:
            raise InputError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.") from error
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
    return figure
