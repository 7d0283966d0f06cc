"""Agreement with ratings, split by a property of the words, such as concreteness."""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap, estimate
from graphdsm.similarity.metrics import direct
from graphdsm.similarity.pairs import Comparison
from graphdsm.spaces import Fused
from graphdsm.store.given_tables import property_name
from graphdsm.store.protocol import read_space

FEWEST_PAIRS = 5
THIRDS = ("low", "middle", "high")


def by_property(
    comparison: Comparison, ids: np.ndarray, values: np.ndarray, rated: np.ndarray, by: str
) -> list[dict[str, Any]]:
    """A row for each group of scored pairs. Where the score has pictures in it, also its figure without them."""
    properties = comparison.store.properties(np.unique(ids))
    offered = sorted({name for own in properties.values() for name in own} - {"forms"})
    if (name := by if by in offered else property_name(by)) not in offered:
        raise InputError(f"The rated words have no property {by!r}. They have: {', '.join(offered)}.")
    pairs = [[properties.get(id, {}).get(name) for id in pair] for pair in ids.tolist()]
    blind = _without_pictures(comparison, ids)
    rows = []
    for group, members in _groups(pairs).items():
        if len(members) < FEWEST_PAIRS:
            continue
        bootstrap = Bootstrap(rated[members])
        row = {name: group, "pairs": len(members), **bootstrap.figures(values[members])}
        if blind is not None:
            without = bootstrap.spearman(np.nan_to_num(blind[members]))
            row["spearman_without_pictures"] = estimate("x", without)["x"]
            row |= estimate("gain", bootstrap.spearman(values[members]) - without)
        rows.append(row)
    return rows


def _groups(pairs: list[list[Any]]) -> dict[str, np.ndarray]:
    """Thirds by the mean of two numbers; or else a group for each value that both words have."""
    rows = np.array([row for row, pair in enumerate(pairs) if None not in pair], int)
    if len(rows) and all(isinstance(value, int | float) for row in rows for value in pairs[row]):
        means = np.array([pairs[row] for row in rows]).mean(axis=1)
        thirds = np.searchsorted(np.quantile(means, [1 / 3, 2 / 3]), means)
        own = {THIRDS[third]: thirds == third for third in np.unique(thirds)}
        return {f"{label}: {means[x].min():.3g} to {means[x].max():.3g}": rows[x] for label, x in own.items()}
    labels = np.array([str(a) if a == b else "(mixed)" for a, b in (pairs[row] for row in rows)])
    return {label: rows[labels == label] for label in np.unique(labels).tolist()}


def _without_pictures(comparison: Comparison, ids: np.ndarray) -> np.ndarray | None:
    score = comparison.score
    if comparison.metric != "direct" or "visual" not in score.parts or score.settings.get("how") != "stouffer":
        return None
    fused = read_space(comparison.store, score.name, np.unique(ids))
    assert isinstance(fused, Fused)
    return direct(fused.with_part(score.parts.index("visual"), None), ids[:, 0], ids[:, 1])
