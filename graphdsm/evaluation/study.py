"""The paper's Table 2, its fusion experiments and its significance test."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtr

from graphdsm._runtime.paths import Location
from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo, one_of_each_modality
from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap, estimate
from graphdsm.evaluation.control import random_control
from graphdsm.evaluation.ratings import Ratings, check_coverage, rated_pairs
from graphdsm.neighbors.fusion import LOCAL_SCHEMES, SCHEMES
from graphdsm.neighbors.search import top_n
from graphdsm.similarity.metrics import direct, neighbourhood_similarity
from graphdsm.similarity.pairs import Langs, pair_ids
from graphdsm.spaces import Fused, Space
from graphdsm.store.base import BaseNetwork, reads

SIZES = (10, 50, 100, 150)


class Method(NamedTuple):
    metric: str
    select: str | None
    score: str
    n: int | None

    def __str__(self) -> str:
        return f"direct {self.score}" if self.select is None else f"{self.select} / {self.score}"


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

    words, names = np.union1d(a, b), [layer.name for layer in chosen]
    spaces = _for_words(spaces, chosen, words)
    modal = one_of_each_modality(chosen)
    fuses = [layer.name for layer in (modal if len(modal) > 1 else chosen[:2])]
    fuses, schemes = (fuses, {f"({how})": how for how in SCHEMES}) if len(fuses) > 1 else ([], {})
    lists = {x.name: (x, net.store.edges(x.name, words, x.max_rank(sizes[-1]))) for x in chosen}
    for name, how in schemes.items():
        edges = _fused_lists([spaces[layer] for layer in fuses], how, sizes[-1], words)
        lists[name] = LayerInfo(how, "", sizes[-1], len(edges), settings={"how": how}), edges
    values = _scorer(spaces, lists, a, b)

    baselines: dict[Method, Method | None] = {Method("direct", None, name, None): None for name in names}
    for select, score, metric, n in product([*names, *schemes], names, ("max", "correlation"), sizes):
        if select in names:
            baselines[Method(metric, select, score, n)] = Method("direct", None, score, None)
        elif score == fuses[0]:
            baselines[Method(metric, select, score, n)] = Method(metric, fuses[1], score, n)
    pearson = cache(lambda method: bootstrap.pearson(values(method)))
    found = LOCAL.map(lambda method: _row(method, baselines[method], values, pearson, bootstrap), baselines)
    rows = list(progress(found, "Study", len(baselines)))
    steps = sorted({*sizes, *np.linspace(0, sizes[-1], 16).round().astype(int).tolist()} - {0, 1})
    curves = {
        select: {n: float(pearson(Method("correlation", select, fuses[0], n))[0]) for n in steps}
        for select in [*schemes, *fuses[1:]]
    }
    curves = {select: {n: r for n, r in curve.items() if not np.isnan(r)} for select, curve in curves.items()}
    return Study(len(pairs), len(a), rows, fuses, curves, checks)


def _for_words(spaces: Mapping[str, Space], layers: Sequence[LayerInfo], words: np.ndarray) -> dict[str, Space]:
    """Only what the words' rows need. That is costly to prepare, so a fusion shares its parts with their layers."""
    prepared: dict[str, Space] = {}
    for layer in sorted(layers, key=lambda layer: not layer.parts):
        if layer.name not in prepared:
            prepared[layer.name] = space = spaces[layer.name].for_sources(words)
            prepared |= dict(zip(layer.parts, space.parts))
    return {layer.name: prepared[layer.name] for layer in layers}


def _fused_lists(spaces: Sequence[Space], how: str, n: int, words: np.ndarray) -> Edges:
    """The lists that ``fuse`` would give these words."""
    if how in LOCAL_SCHEMES:
        return LOCAL_SCHEMES[how](spaces, n, words)
    # A product is 0 for a word that one layer lacks, and such words would all tie for a list's last places.
    targets = reduce(np.intersect1d, [space.ids for space in spaces]) if how == "multiply" else None
    return top_n(Fused(spaces, how, sources=words), n, words, targets, label="Fused neighbours")


def _scorer(
    spaces: Mapping[str, Space], lists: Mapping[str, tuple[LayerInfo, Edges]], a: np.ndarray, b: np.ndarray
) -> ByMethod:
    """The function from a method to its value for each pair."""
    words = np.union1d(a, b)
    targets = np.union1d(words, np.concatenate([edges.target for _, edges in lists.values()]))
    tables = dict(zip(spaces, LOCAL.map(lambda space: _ScoreTable(space, words, targets), spaces.values())))

    @cache
    def values(method: Method) -> np.ndarray:
        if method.select is None:
            return direct(spaces[method.score], a, b)
        layer, edges = lists[method.select]
        near = edges[edges.rank <= layer.max_rank(method.n)]
        return neighbourhood_similarity(method.metric, tables[method.score], near, a, b)

    return values


class _ScoreTable:
    """The rated words' scores with all their neighbours, computed once for the hundreds of methods that read them."""

    def __init__(self, space: Space, words: np.ndarray, targets: np.ndarray) -> None:
        known = np.intersect1d(targets, space.ids)
        self.words, self.column = words, np.full(targets.max() + 2, -1, np.int32)
        self.column[known] = np.arange(len(known))
        self.table = np.full((len(words), len(known) + 1), np.nan, np.float32)
        self.table[:, :-1] = space.rows(known)(words)
        self.table[np.arange(len(words)), self.column[words]] = direct(space, words, words)

    def scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        # Column -1 of one row is the last of the row before: NaN, like every last column.
        starts = np.searchsorted(self.words, sources) * self.table.shape[1]
        return self.table.take(starts[:, None] + self.column.take(lists))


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
