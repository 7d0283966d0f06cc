"""One recurrent decoder for all languages, and beam search over it. Needs torch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from graphdsm.models.vocabulary import END, UNKNOWN

HEADS = 4
_PICTURE_DROPOUT = 0.5
_SUMMARY_WEIGHT = 0.3

_ATTRIBUTES = {
    "centre": "feature_mean",
    "scale": "feature_scale",
    "words": "word_vectors",
    "biases": "word_biases",
    "languages": "language_vectors",
    "places": "position_vectors",
    "whole": "picture_projection",
    "regions": "region_projection",
    "keys": "key_projection",
    "lstm": "lstm",
    "query": "query_projection",
    "mix": "mixing_layer",
    "out": "output_projection",
    "norm": "output_norm",
}
"""Each part's name in users' files, which never changes, and the decoder's attribute that holds it."""


@dataclass(frozen=True)
class DecoderShape:
    """A decoder's sizes. A picture is one row: ``whole`` numbers, then ``regions`` times ``region`` numbers."""

    words: Sequence[int]
    whole: int
    regions: int
    region: int
    width: int
    hidden: int

    def to_json(self) -> dict[str, Any]:
        return {
            "words": list(self.words),
            "whole": self.whole,
            "regions": self.regions,
            "region": self.region,
            "width": self.width,
            "hidden": self.hidden,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> DecoderShape:
        return cls(
            words=saved["words"],
            whole=saved["whole"],
            regions=saved["regions"],
            region=saved["region"],
            width=saved["width"],
            hidden=saved["hidden"],
        )


def picture_rows(vectors: np.ndarray, regions: np.ndarray | None) -> Tensor:
    """Each picture's features as the one row that a decoder reads."""
    parts = [vectors] if regions is None else [vectors, regions.reshape(len(regions), -1)]
    return torch.from_numpy(np.concatenate(parts, axis=1, dtype=np.float16))


class Decoder(nn.Module):
    """An LSTM that reads words and the whole picture, then attends to the picture's regions to choose a word.

    Attention follows the LSTM instead of feeding it, so that a training batch passes through each layer in one call.
    A language has its own word vectors, which also score its output; everything else is shared.
    """

    def __init__(self, shape: DecoderShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, self.dropout = shape, dropout
        width, hidden, features = shape.width, shape.hidden, shape.whole + shape.regions * shape.region
        self.feature_mean = nn.Buffer(torch.zeros(features))
        self.feature_scale = nn.Buffer(torch.ones(features))
        self.word_vectors = nn.ParameterList(torch.randn(count, width) / width**0.5 for count in shape.words)
        self.word_biases = nn.ParameterList(torch.zeros(count) for count in shape.words)
        self.language_vectors = nn.Parameter(torch.zeros(len(shape.words), width))
        self.position_vectors = nn.Parameter(torch.zeros(1 + shape.regions, width))
        self.picture_projection = nn.Linear(shape.whole, width)
        self.region_projection = nn.Linear(shape.region, width) if shape.regions else None
        self.key_projection = nn.Linear(width, width)
        self.lstm = nn.LSTM(width, hidden, batch_first=True)
        self.query_projection = nn.Linear(hidden, width)
        self.mixing_layer = nn.Linear(hidden + width, hidden)
        self.output_projection = nn.Linear(hidden, width)
        self.output_norm = nn.LayerNorm(width)

    def encode_pictures(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """What decoding needs of each picture: its summary, and its regions' keys and values."""
        pictures = (pictures - self.feature_mean) * self.feature_scale
        summary = views = self.picture_projection(self._drop(pictures[:, None, : self.shape.whole], _PICTURE_DROPOUT))
        if self.region_projection is not None:
            regions = pictures[:, self.shape.whole :].unflatten(1, (self.shape.regions, -1))
            views = torch.cat([summary, self.region_projection(self._drop(regions, _PICTURE_DROPOUT))], 1)
        values = F.gelu(views + self.position_vectors)
        return summary * _SUMMARY_WEIGHT, _split_heads(self.key_projection(values)), _split_heads(values)

    def read_words(
        self, lang: int, tokens: Tensor, summary: Tensor, state: tuple[Tensor, Tensor] | None = None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """The LSTM's outputs after each token, and its last state."""
        words = F.embedding(tokens, self.word_vectors[lang])
        words = F.layer_norm(words, words.shape[-1:])
        return self.lstm(self._drop(words, self.dropout) + summary + self.language_vectors[lang], state)

    def predict(self, lang: int, outputs: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        """The logits of the word that follows each of the LSTM's outputs."""
        outputs = self._drop(outputs, self.dropout)
        attention = (_split_heads(self.query_projection(outputs)) @ keys.mT * keys.shape[-1] ** -0.5).softmax(-1)
        seen = (attention @ values).transpose(1, 2).flatten(2)
        mixed = self._drop(F.gelu(self.mixing_layer(torch.cat([outputs.to(seen.dtype), seen], -1))), self.dropout)
        predicted = self.output_norm(self.output_projection(mixed))
        return F.linear(predicted, self.word_vectors[lang], self.word_biases[lang])

    def forward(self, lang: int, pictures: Tensor, tokens: Tensor) -> Tensor:
        summary, keys, values = self.encode_pictures(pictures)
        return self.predict(lang, self.read_words(lang, tokens, summary)[0], keys, values)

    def saved_weights(self) -> dict[str, Tensor]:
        """A copy of the weights on the CPU, under their names in a file."""
        saved_names = {attribute: name for name, attribute in _ATTRIBUTES.items()}
        return {key: value.to("cpu", copy=True) for key, value in _renamed(self.state_dict(), saved_names).items()}

    def load_weights(self, saved: Mapping[str, Tensor], assign: bool = False) -> None:
        """The inverse of ``saved_weights``. ``assign`` takes the tensors themselves instead of copying them."""
        self.load_state_dict(_renamed(saved, _ATTRIBUTES), assign=assign)

    def _drop(self, rows: Tensor, rate: float) -> Tensor:
        """Dropout with one mask a caption (Gal and Ghahramani 2016): a mask a word is slow to draw on a CPU."""
        return rows * F.dropout(torch.ones_like(rows[:, :1]), rate) if self.training else rows


def _renamed(weights: Mapping[str, Tensor], names: Mapping[str, str]) -> dict[str, Tensor]:
    """The weights, with the first part of each dotted key replaced."""
    renamed = {}
    for key, value in weights.items():
        part, dot, rest = key.partition(".")
        renamed[names[part] + dot + rest] = value
    return renamed


def _split_heads(rows: Tensor) -> Tensor:
    return rows.unflatten(-1, (HEADS, -1)).transpose(1, 2)


@torch.inference_mode()
def beam_search(
    decoder: Decoder, lang: int, pictures: Tensor, beam: int, longest: int, length_power: float = 0.7
) -> list[list[tuple[list[int], float]]]:
    """Each picture's ``beam`` best captions, best first, as tokens and score.

    The score is the log probability over ``length ** length_power``. No caption is empty, holds the unknown word or
    says the same three words twice.
    """
    device, count = decoder.feature_mean.device, len(pictures)
    summary, keys, values = decoder.eval().encode_pictures(pictures.to(device))
    found: list[list[tuple[list[int], float]]] = [[] for _ in range(count)]
    unfinished = torch.arange(count, device=device)
    # One row a hypothesis, picture by picture. At first each picture has one.
    tokens = torch.full((count, 1), END, device=device)
    totals, lengths = torch.zeros(2, count, 1, device=device)
    ended = torch.zeros(count, dtype=torch.bool, device=device)
    state = None
    for step in range(longest):
        count, width = len(unfinished), len(tokens) // len(unfinished)
        summaries = summary[unfinished].repeat_interleave(width, 0)
        outputs, state = decoder.read_words(lang, tokens[:, -1:], summaries, state)
        logits = decoder.predict(lang, outputs.view(count, width, -1), keys[unfinished], values[unfinished])
        logs = _allowed(logits.log_softmax(-1).flatten(0, 1), tokens, ended)
        logs, words = logs.topk(min(beam, logs.shape[1]))
        totals, lengths = totals + logs, lengths + ~ended[:, None]
        scores, best = (totals / lengths**length_power).view(count, -1).topk(min(beam, width * logs.shape[1]))
        parents = best // logs.shape[1] + width * torch.arange(count, device=device)[:, None]
        totals, words = (table.view(count, -1).gather(1, best) for table in (totals, words))
        tokens, ended = torch.cat([tokens[parents], words[..., None]], 2), (words == END) | totals.isinf()
        done = ended.all(1) | (step == longest - 1)
        for picture, rows, ranked in zip(*(table[done].tolist() for table in (unfinished, tokens, scores))):
            captions = ([token for token in row if token != END] for row in rows)
            found[picture] = [(caption, score) for caption, score in zip(captions, ranked) if score > -np.inf]
        if done.all():
            break
        unfinished, parents = unfinished[~done], parents[~done].flatten()
        tokens, totals, ended = tokens[~done].flatten(0, 1), totals[~done].view(-1, 1), ended[~done].flatten()
        lengths, state = lengths[parents], (state[0][:, parents], state[1][:, parents])
    return found


def _allowed(logs: Tensor, tokens: Tensor, ended: Tensor) -> Tensor:
    """The log probabilities with what may not follow the tokens ruled out. An ended caption stays as it is."""
    logs[:, UNKNOWN] = -torch.inf
    if tokens.shape[1] == 1:
        logs[:, END] = -torch.inf
    last_pair_recurs = (tokens[:, :-2] == tokens[:, -2:-1]) & (tokens[:, 1:-1] == tokens[:, -1:])
    rows, places = last_pair_recurs.nonzero(as_tuple=True)
    logs[rows, tokens[rows, places + 2]] = -torch.inf
    logs[ended] = -torch.inf
    logs[ended, END] = 0
    return logs
