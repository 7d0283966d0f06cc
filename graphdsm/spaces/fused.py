"""Global fusion: one score from the row-standardised scores of several spaces."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.workers import LOCAL, Workers
from graphdsm.spaces.base import Rows, Space
from graphdsm.spaces.favouring import Favouring

Standardiser = tuple[np.ndarray, np.ndarray]
"""For each row of a space, the scale and shift with which z = S * scale - shift."""

_STEEPEST = 0.13
"""No change in z moves the weight that ``_squash`` gives by more than so many times as much."""


class _Term(NamedTuple):
    """One part's share of a block of scores."""

    rows: np.ndarray
    runs: np.ndarray
    """The start and the stop of each run of columns that the part knows."""
    scores: np.ndarray
    """For those rows and columns of the block."""
    targets: np.ndarray
    """The statistics of all the block's targets."""


class Fused(Space):
    """With z(a, b) = (S(a, b) - mean of a's row) / its standard deviation, in each part:

    - ``add``: the sum of z.
    - ``weighted``: the mean of z, weighted by the coefficient of variation of a's row.
    - ``multiply``: the product of max(z, 0).
    - ``stouffer``: sum(w z) / sqrt(sum(w^2)) over the parts that know both words, mapped monotonically into (0, 1].
      Here z is the mean of z(a, b) and z(b, a), and w the product of the two words' ``trust`` in the part. A plain
      mean would let words that one part lacks crowd out those on which all parts agree.

    ``standardisers`` replace the rows' means and deviations. With the tables ``salience`` and ``word_class``, lists
    are ranked as ``Favouring`` says. Given ``sources``, only their rows are standardised, and so only they may be
    asked for scores; ``stouffer`` needs all rows.
    """

    kind = "fused"

    def __init__(
        self,
        parts: Sequence[Space],
        how: str,
        trust: Sequence[Any] | None = None,
        workers: Workers = LOCAL,
        standardisers: Sequence[Standardiser] | None = None,
        sources: np.ndarray | None = None,
    ) -> None:
        ids = reduce(np.union1d, (part.ids for part in parts))
        statistics = np.zeros((3, len(ids), len(parts)), np.float32)
        scale, shift, weight = statistics
        for k, part in enumerate(parts):
            rows = np.searchsorted(ids, part.ids)
            moments = partial(_moments, part, sources, workers)
            scale[rows, k], shift[rows, k] = standardisers[k] if standardisers else standardiser(moments())
            weight[rows, k] = 1 if trust is None else trust[k]
            if how == "weighted":
                mean, deviation = moments(floor=0).T
                weight[rows, k] = _ratio(deviation, mean) + 1e-12
        if how == "weighted":
            weight /= weight.sum(axis=1, keepdims=True)
        self._hold(ids, {"scale": scale, "shift": shift, "weight": weight}, {"how": how}, parts)

    def with_tables(self, **tables: np.ndarray) -> Fused:
        return self.restore(self.ids, {**self.tables, **tables}, self.settings, self.parts)

    @property
    def for_lists(self) -> Space:
        if "salience" not in self.tables:
            return self
        return Favouring(self, self.tables["salience"], self.tables["word_class"])

    def with_part(self, k: int, part: Space | None, given: Standardiser | None = None) -> Fused:
        """The same fusion with the k-th part left out, or replaced by another space over the same nodes."""
        tables, parts = {key: np.array(table) for key, table in self.tables.items()}, list(self.parts)
        if part is None:
            tables["weight"][:, k] = 0
        else:
            rows, parts[k] = self.locate(part.ids), part
            tables["scale"][rows, k], tables["shift"][rows, k] = given or standardiser(part.moments())
        return self.restore(self.ids, tables, self.settings, parts)

    def terms(self, a: int, b: int) -> np.ndarray:
        """For each part, the z of two nodes and its term in their sum or product; NaN if it does not know both."""
        pair = np.array([a, b], np.int32)
        scale, shift, weight = self._statistics.take(self.locate(pair), axis=2).transpose(1, 2, 0)
        scores = np.array([part.scores(pair[:1], pair[None, 1:]).item() for part in self.parts])
        z, how = scores * scale - shift, self.settings["how"]
        if how == "stouffer":
            z, weights = z.mean(axis=0), weight.prod(axis=0)
            return np.column_stack([z, z * weights / max(np.linalg.norm(weights), 1e-30)])
        return np.column_stack([z[0], np.maximum(z[0], 0) if how == "multiply" else z[0] * weight[0]])

    @cached_property
    def tolerance(self) -> float:  # type: ignore[override]
        if not any(part.tolerance for part in self.parts):
            return 0.0
        scale = np.asarray(self.tables["scale"]).max(axis=0, initial=0)
        errors = scale * [part.tolerance + 2e-7 for part in self.parts]
        if self.settings["how"] == "stouffer":
            return float(_STEEPEST * errors.sum() + 2e-7)
        largest = 2 * scale + 1
        return float((errors * largest.prod() / largest).sum() if self.settings["how"] == "multiply" else errors.sum())

    @cached_property
    def _statistics(self) -> np.ndarray:
        """Scale, shift and weight, by part and row; the last row, of zeros, stands for an unknown node."""
        stacked = np.stack([self.tables[key].T for key in ("scale", "shift", "weight")], axis=1)
        return np.ascontiguousarray(np.pad(stacked, [(0, 0), (0, 0), (0, 1)]))

    def _scores(self, sources: np.ndarray, lists: np.ndarray) -> np.ndarray:
        ids = np.append(self.ids, np.int32(-1))
        rows, runs = np.arange(len(sources)), _runs(np.ones(lists.shape[1], bool))
        terms = (
            _Term(rows, runs, np.nan_to_num(part.scores(ids[sources], ids[lists])), statistics.take(lists, axis=1))
            for part, statistics in zip(self.parts, self._statistics)
        )
        scores, mass = self._combine(sources, lists.shape[1], terms)
        if self.settings["how"] == "stouffer":
            scores[sources[:, None] == lists] = 1
            scores[mass == 0] = np.nan
        scores[(sources < 0)[:, None] | (lists < 0)] = np.nan
        return scores

    def rows(self, targets: np.ndarray) -> Rows:
        known = [part.locate(targets) >= 0 for part in self.parts]
        rows = [part.rows(targets[columns]) for part, columns in zip(self.parts, known)]
        statistics = self._statistics.take(self.locate(targets)[None], axis=2)
        return partial(self._rows, rows, list(map(_runs, known)), statistics)

    def _rows(self, rows: list[Rows], runs: list[np.ndarray], statistics: np.ndarray, sources: np.ndarray) -> Any:
        width = statistics.shape[-1]

        def terms() -> Iterator[_Term]:
            for k, part in enumerate(self.parts):
                filled = np.flatnonzero(part.locate(sources) >= 0)
                yield _Term(filled, runs[k], rows[k](sources[filled]), statistics[k])

        return self._combine(self.locate(sources), width, terms())[0]

    def _combine(self, sources: np.ndarray, width: int, terms: Iterable[_Term]) -> tuple[np.ndarray, np.ndarray]:
        how = self.settings["how"]
        total = np.full((len(sources), width), how == "multiply", np.float32)
        mass = np.zeros_like(total)
        for statistics, term in zip(self._statistics, terms):
            own = statistics.take(sources[term.rows], axis=1)
            _add_term(total, mass, *term, own, how == "stouffer", how == "multiply")
        if how == "stouffer":
            _squash(total.ravel(), mass.ravel())
        elif how == "multiply":
            total[mass < len(self.parts)] = 0
        return total, mass


def _moments(space: Space, sources: np.ndarray | None, workers: Workers, floor: float = -np.inf) -> np.ndarray:
    """A row for each of the space's nodes, with zeros for those that are not among the sources."""
    if sources is None:
        return space.moments(workers, floor)
    moments, known = np.zeros((len(space.ids), 2)), np.intersect1d(space.ids, sources)
    moments[space.locate(known)] = space.moments_of(known, space.ids, workers, floor)
    return moments


def standardiser(moments: np.ndarray) -> Standardiser:
    mean, deviation = moments.T
    return _ratio(1.0, deviation), _ratio(mean, deviation)


def _ratio(top: Any, bottom: np.ndarray) -> np.ndarray:
    """A constant row says nothing, so its z is 0."""
    return np.where(bottom > 1e-6, top / np.maximum(bottom, 1e-6), 0)


def _runs(known: np.ndarray) -> np.ndarray:
    """The start and the stop of each run of True."""
    return np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2).astype(np.uint64)


@compiled(steps=lambda total, *_: 10 * total.size)
def _add_term(
    total: np.ndarray,
    mass: np.ndarray,
    rows: np.ndarray,
    runs: np.ndarray,
    scores: np.ndarray,
    targets: np.ndarray,
    sources: np.ndarray,
    both_ways: bool,
    multiply: bool,
) -> None:
    half, zero = np.float32(0.5), np.float32(0)
    for i, row in enumerate(rows):
        scale, shift, weight = sources[0, i], sources[1, i], sources[2, i]
        own = i if targets.shape[1] > 1 else 0
        scales, shifts, weights = targets[0, own], targets[1, own], targets[2, own]
        s, t, m, done = scores[i], total[row], mass[row], np.uint64(0)
        for run in range(len(runs)):
            first, length = runs[run, 0], runs[run, 1] - runs[run, 0]
            for step in range(length):
                score, j = s[done + step], first + step
                z = score * scale - shift
                w = weight if weights[j] > 0 else zero
                if both_ways:
                    z = half * (z + (score * scales[j] - shifts[j]))
                    w = weight * weights[j]
                t[j] = t[j] * max(z, zero) if multiply else t[j] + w * z
                m[j] += w * w
            done += length


@compiled(steps=lambda total, _: 10 * total.size, error_model="numpy")
def _squash(total: np.ndarray, mass: np.ndarray) -> None:
    """With z = total / sqrt(mass), p = z + sqrt(z^2 + 1) is positive and rises with z; the weight is p / (p + 8)."""
    one, eight = np.float32(1), np.float32(8)
    for j in range(len(total)):
        z = total[j] / np.sqrt(mass[j])
        root = abs(z) + np.sqrt(z * z + one)
        total[j] = (root if z > 0 else one) / (root + eight if z > 0 else one + eight * root) if mass[j] > 0 else 0
