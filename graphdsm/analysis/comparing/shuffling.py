"""Whether a word's use differs between two slices by more than shuffling whole documents gives.

Words come in bursts, so a unit is a whole document, and counts by the root of its uses of the word. The statistic is
the squared distance between the slices' mean contexts, taken only across units (Chen and Qin 2010) and divided by its
own standard error. So it is alike for rare and frequent words, and a change of frequency alone does not raise it.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from graphdsm._runtime.workers import LOCAL
from graphdsm.features.text.usage import GroupedText

SHUFFLES = 100
FALSE_DISCOVERIES = 0.05
MARGIN = 3
"""Words are ranked by their difference less so many standard errors."""
_WORDS_A_STEP = 64


class Differences(NamedTuple):
    change: np.ndarray
    """A cautious estimate of how much of each word's use differs; below 0 if chance explains it."""
    p: np.ndarray
    q: np.ndarray
    """The false discovery rate at which each would be called significant (Benjamini and Hochberg 1995)."""


def differences(text: GroupedText, in_first: np.ndarray, words: np.ndarray, seed: int) -> Differences:
    """Test the words. The groups of ``text`` are the units, and ``in_first`` says which are of the first slice."""
    from scipy.stats import false_discovery_control

    random = np.random.default_rng(seed)
    splits = np.array([in_first, *(random.permutation(in_first) for _ in range(SHUFFLES))], np.float32)
    # Words that stand in about as many units are measured together.
    order = np.argsort((text.counts[words] > 0).sum(axis=1), kind="stable")
    pieces = np.array_split(words[order], len(words) // _WORDS_A_STEP + 1)
    found = list(LOCAL.map(partial(_measure, text, text.backgrounds(words), splits), pieces))
    statistics, error, strength = (np.concatenate(column)[np.argsort(order)] for column in zip(*found))

    mean, deviation = statistics[:, 1:].mean(axis=1), np.maximum(statistics[:, 1:].std(axis=1), 1e-6)
    z = (statistics - mean[:, None]) / deviation[:, None]
    # All words' shuffles together reach far smaller p-values than each word's own.
    by_chance = np.sort(z[:, 1:], axis=None)
    p = (len(by_chance) - np.searchsorted(by_chance, z[:, 0]) + 1) / (len(by_chance) + 1)
    error = error * deviation
    difference = z[:, 0] * error
    whole = 2 * strength + np.maximum(difference, 0) / 2 + np.median(strength)
    return Differences((difference - MARGIN * error) / np.maximum(whole, 1e-12), p, false_discovery_control(p))


def _measure(
    text: GroupedText, backgrounds: np.ndarray, splits: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's statistic in each split, its error in the real one, and its mean context's squared length."""
    usage = text.usage(words)
    most = (usage.counts > 0).sum(axis=1).max()
    units = np.argsort(usage.counts == 0, axis=1, kind="stable")[:, :most]
    counts = np.take_along_axis(usage.counts, units, axis=1).astype(np.float32)
    contexts = usage.sums[np.arange(len(words))[:, None], units] / np.maximum(counts, 1)[..., None]
    weights = np.sqrt(counts)
    total = weights.sum(axis=1)
    centre, residuals = _centred(contexts, weights)
    # What a whole document shares, such as its period's style, is no part of one word's use. It is taken away only as
    # far as the word follows it, or a word that stood still would seem to have moved.
    shared = _centred(backgrounds[units], weights)[1]
    following = np.einsum("wuk,wuk->w", residuals, shared) / (np.einsum("wuk,wuk->w", shared, shared) + 1e-12)
    residuals -= following.clip(0, 1)[:, None, None] * shared
    products = residuals @ residuals.transpose(0, 2, 1)
    noise = np.trace(products, axis1=1, axis2=2) / total**2
    products[:, np.arange(most), np.arange(most)] = 0

    in_first = splits.T[units].transpose(0, 2, 1)
    first = in_first @ weights[..., None]
    contrast = in_first / np.maximum(first, 1) - (1 - in_first) / np.maximum(total[:, None, None] - first, 1)
    distance = np.einsum("wsu,wsu->ws", contrast @ products, contrast)
    squares = np.square(contrast)
    error = np.sqrt(2 * np.einsum("wsu,wsu->ws", squares @ np.square(products), squares)) + 1e-12
    return distance / error, error[:, 0], np.maximum(np.square(centre).sum(axis=1) - noise, 0)


def _centred(vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's weighted mean over its units, and each unit's weighted distance from that."""
    centre = (weights[:, None] @ vectors) / weights.sum(axis=1)[:, None, None]
    return centre[:, 0], (vectors - centre) * weights[..., None]
