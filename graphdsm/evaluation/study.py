"""The paper's Table 2, its fusion experiments and its significance test."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from scipy.special import stdtr

from graphdsm._runtime.paths import Location
from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL
from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap, estimate
from graphdsm.evaluation.control import random_control
from graphdsm.evaluation.grid import Grid, Method
from graphdsm.evaluation.ratings import Ratings, check_coverage, rated_pairs
from graphdsm.similarity.metrics import direct
from graphdsm.similarity.pairs import Langs, pair_ids
from graphdsm.store.base import BaseNetwork, reads

SIZES = (10, 50, 100, 150)


ByMethod = Callable[[Method], np.ndarray]


@dataclass(frozen=True)
class Study:
    """Every method's figures on the same pairs: those that all of the layers can score."""

    pairs: int
    covered: int
    rows: list[dict[str, Any]]
    """metric, select, score and n; pearson and spearman with their intervals; and, against ``baseline``, the ``p``
    of the paper's paired t-test on the scores and the ``gain`` in Pearson r with its paired bootstrap interval."""
    fuses: list[str]
    """The layers that the selections ``(add)``, ``(union)`` and so on fuse; the first gives their scores."""
    curves: dict[str, dict[int, float]]
    """Pearson r of R_n against n, for each fusion and for each of those layers but the first alone."""
    control: list[dict[str, Any]] = field(default_factory=list)
    """Direct scores with the real pictures or sounds, with random vectors in their place, and with none."""

    def plot(self, path: Location | None = None, force: bool = False) -> Any:
        """The paper's Figure 1 as a matplotlib figure, saved to ``path`` if given. Only ``force`` replaces a file."""
        from graphdsm.evaluation.figure import fusion_figure, save_figure

        if not self.fuses:
            raise InputError("The figure compares ways to fuse layers, and this study has only one.")
        baseline = next(row["pearson"] for row in self.rows if row["score"] == self.fuses[0])
        figure = fusion_figure(self.curves, self.fuses[0], self.fuses[1:], baseline)
        if path is not None:
            save_figure(figure, path, force)
        return figure


@reads
def study(
    net: BaseNetwork,
    ratings: Ratings,
    layers: Sequence[str] | None,
    sizes: Sequence[int] | None,
    langs: Langs,
    control: bool,
) -> Study:
    """Run the paper's study: direct scores, M_n and R_n for every select and score layer, and the five fusions."""
    pairs, rated = rated_pairs(ratings)
    a, b = pair_ids(net.store, pairs, langs)
    chosen = net.layer_infos(layers) if layers else [x for x in net.layer_infos() if x.space] or net.layer_infos()
    spaces = {layer.name: net.space(layer.name) for layer in chosen}
    scored = {name: ~np.isnan(direct(space, a, b)) for name, space in spaces.items()}
    chosen = [layer for layer in chosen if layers or scored[layer.name].any()] or chosen
    covered = np.all([scored[layer.name] for layer in chosen], axis=0)
    check_coverage(int(covered.sum()), len(pairs))
    a, b, bootstrap = a[covered], b[covered], Bootstrap(rated[covered])
    depth = min((layer.depth for layer in chosen if not layer.has_given_edges), default=SIZES[-1])
    sizes = sorted(set(sizes or [n for n in SIZES if n <= depth] or [depth]))
    if not 1 <= sizes[0] <= sizes[-1] <= depth:
        raise InputError(f"n must lie between 1 and {depth}, the depth that the layers store.")
    checks = random_control(net, a, b, bootstrap) if control else []

    grid = Grid(net.store, chosen, spaces, a, b, sizes[-1])
    baselines, pearson = grid.baselines(sizes), cache(lambda method: bootstrap.pearson(grid.values(method)))
    found = LOCAL.map(lambda method: _row(method, baselines[method], grid.values, pearson, bootstrap), baselines)
    rows = list(progress(found, "Study", len(baselines)))
    return Study(len(pairs), len(a), rows, grid.fuses, _curves(grid, sizes, pearson), checks)


def _curves(grid: Grid, sizes: Sequence[int], pearson: ByMethod) -> dict[str, dict[int, float]]:
    steps = sorted({*sizes, *np.linspace(0, sizes[-1], 16).round().astype(int).tolist()} - {0, 1})

    def curve(select: str) -> dict[int, float]:
        points = {n: float(pearson(Method("correlation", select, grid.fuses[0], n))[0]) for n in steps}
        return {n: r for n, r in points.items() if not np.isnan(r)}

    selections = [*grid.fusions, *grid.fuses[1:]]
    return dict(zip(selections, list(LOCAL.map(curve, selections))))


def _row(
    method: Method, baseline: Method | None, values: ByMethod, pearson: ByMethod, bootstrap: Bootstrap
) -> dict[str, Any]:
    spearman = bootstrap.spearman(values(method))
    row = method._asdict() | estimate("pearson", pearson(method)) | estimate("spearman", spearman)
    if baseline is None:
        return row
    gain = pearson(method) - pearson(baseline)
    p = paired_t_test(values(method), values(baseline))
    return row | {"baseline": str(baseline), "p": p} | estimate("gain", gain)


def paired_t_test(first: np.ndarray, second: np.ndarray) -> float:
    """The two-sided p that paired values have the same mean."""
    differences = first - second
    if not np.ptp(differences):  # With no spread there is no t: the values are the same, or certainly differ.
        return 0.0 if differences.any() else 1.0
    t = differences.mean() / differences.std(ddof=1) * np.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))
