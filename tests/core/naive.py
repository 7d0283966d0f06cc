"""The formulas as the manual states them, with loops and whole matrices."""

import math

import numpy as np


def cosine(vectors):
    units = vectors / np.linalg.norm(vectors.astype(float), axis=1, keepdims=True)
    return units @ units.T


def cooccurrence(sentences, words):
    holding = [{i for i, sentence in enumerate(sentences) if word in sentence} for word in words]
    scores = np.eye(len(words))
    for a, first in enumerate(holding):
        for b, second in enumerate(holding):
            if a != b and first & second:
                low, high = sorted([math.log(len(first)), math.log(len(second))])
                distance = (high - math.log(len(first & second))) / (math.log(len(sentences)) - low)
                scores[a, b] = math.exp(-2 * distance)
    return scores


def contexts(sentences, words, window):
    every = sorted({word for sentence in sentences for word in sentence})
    counts = np.zeros((len(words), len(every)))
    for sentence in sentences:
        for i, word in enumerate(sentence):
            for j in range(max(i - window, 0), min(i + window + 1, len(sentence))):
                if j != i and word in words:
                    counts[words.index(word), every.index(sentence[j])] += 1
    return counts


def ppmi(counts):
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0).clip(1e-30))), 0)


def neighbours(scores, word, n=None):
    row = scores[word]
    return sorted((x for x in range(len(row)) if x != word and row[x] > 0), key=lambda x: (-row[x], x))[:n]


def others(scores):
    """A masked array without the diagonal and without unknown pairs."""
    return np.ma.masked_array(scores, np.eye(len(scores), dtype=bool) | np.isnan(scores))


def standardised(scores):
    rest = others(scores)
    return (scores - rest.mean(1).filled(np.nan)[:, None]) / rest.std(1).filled(np.nan)[:, None]


def global_fusion(how, text, visual):
    t, v = np.nan_to_num(standardised(text)), np.nan_to_num(standardised(visual))
    if how == "add":
        return t + v
    if how == "multiply":
        return t.clip(0) * v.clip(0)
    cv_t, cv_v = ((others(x.clip(0)).std(1) / others(x.clip(0)).mean(1)).filled(0) for x in (text, visual))
    share = (cv_t / (cv_t + cv_v))[:, None]
    return share * t + (1 - share) * v


def local_fusion(how, text, visual, word, n):
    """Pairs of a neighbour and its deciding rank."""
    t, v = ({x: rank for rank, x in enumerate(neighbours(scores, word), 1)} for scores in (text, visual))
    if how == "union":
        better = sorted((min(t.get(x, math.inf), v.get(x, math.inf)), x) for x in t | v)
        return [(x, rank) for rank, x in better if rank <= math.ceil(n / 2)]
    return [(x, rank) for rank, x in sorted((max(t[x], v[x]), x) for x in t if x in v)[:n]]


def metric(name, scores, near_a, near_b, a, b):
    near_a, near_b = ([x for x in near if not np.isnan(scores[a, x])] for near in (near_a, near_b))
    across = [scores[a, x] for x in near_b] + [scores[b, y] for y in near_a]
    if name == "max":
        return max(across, default=0)
    if name == "sum":
        return math.sqrt(sum(score**2 for score in across))
    sides = [(scores[a, near], scores[b, near]) for near in (near_a, near_b) if near]
    return max((np.corrcoef(x, y)[0, 1] if np.ptp(x) and np.ptp(y) else 0 for x, y in sides), default=0)
