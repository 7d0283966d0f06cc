"""Weights for a sum of scores, chosen on held-out queries, and kept only if they clearly beat the first score alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

FEWEST_QUERIES = 10
STANDARD_ERRORS = 2.5
"""By how many standard errors the mean reciprocal rank must rise."""
_LOGITS = 50
"""About what a cosine is multiplied by to become a logit. It sets the scale of the weights and of their penalty."""
_LEAST_FIRST = 0.01


class Trial(NamedTuple):
    """Held-out queries: ``scores`` is kinds of score x queries x candidates, and ``own`` is each one's candidate."""

    scores: np.ndarray
    own: np.ndarray


def blend_weights(trials: Sequence[Trial]) -> np.ndarray | None:
    """The weights, the first being 1, under which a softmax best picks each query's own candidate.

    None if there are too few queries to tell, or if the sum ranks no better than the first score.
    """
    if sum(len(trial.own) for trial in trials) < FEWEST_QUERIES:
        return None
    first_alone = np.eye(len(trials[0].scores))[0]
    bounds = [(_LEAST_FIRST, None)] + [(0, None)] * (len(first_alone) - 1)
    weights = minimize(softmax_loss, first_alone, args=(trials,), jac=True, method="L-BFGS-B", bounds=bounds).x
    gains = _reciprocal_ranks(weights, trials) - _reciprocal_ranks(first_alone, trials)
    standard_error = gains.std(ddof=1) / np.sqrt(len(gains))
    return weights / weights[0] if gains.mean() > STANDARD_ERRORS * standard_error else None


def softmax_loss(weights: np.ndarray, trials: Sequence[Trial]) -> tuple[float, np.ndarray]:
    """The sum of -log P(own candidate | query), plus half the squared weights; and its gradient."""
    loss, gradient = float(weights @ weights / 2), weights.copy()
    for scores, own in trials:
        queries = np.arange(len(own))
        log_chances = log_softmax(_LOGITS * np.tensordot(weights, scores, 1), axis=1)
        slopes = np.exp(log_chances)
        slopes[queries, own] -= 1
        loss -= log_chances[queries, own].sum()
        gradient += _LOGITS * np.tensordot(scores, slopes, 2)
    return loss, gradient


def _reciprocal_ranks(weights: np.ndarray, trials: Sequence[Trial]) -> np.ndarray:
    ranks = []
    for scores, own in trials:
        total = np.tensordot(weights, scores, 1)
        ranks.append((total >= total[np.arange(len(own)), own, None]).sum(axis=1))
    return 1 / np.concatenate(ranks)
