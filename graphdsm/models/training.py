"""Train the captioner's decoder, one resumable epoch at a time. Needs torch."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from graphdsm._runtime.devices import best_device, has_native_bfloat16
from graphdsm._runtime.progress import progress
from graphdsm.errors import InputError
from graphdsm.models.captioner import HEADS, Decoder, DecoderShape, picture_rows
from graphdsm.models.vocabulary import END, FIRST_WORD

Batch = tuple[int, Tensor, Tensor]
"""A language's number, the captions' pictures, and their padded target tokens."""

_PADDING = -100
_FEWEST_STEPS = 50
_USUAL_LENGTH = 12
"""Losses are divided by a constant, so that a word counts alike in a batch of short captions and of long ones."""


@dataclass(frozen=True)
class Settings:
    """How the decoder is shaped and trained. ``patience`` counts the epochs that may pass with no gain.

    The fields are keyword arguments of ``train_captioner``, which describes them.
    """

    width: int = 256
    hidden: int = 512
    dropout: float = 0.3
    epochs: int = 10
    patience: int = 2
    batch_size: int = 96
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    smoothing: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        if min(self.width, self.hidden, self.epochs, self.patience, self.batch_size) < 1 or self.width % HEADS:
            raise InputError(f"Sizes and epochs must be at least 1, and the width a multiple of {HEADS}.")


@dataclass(frozen=True)
class Captions:
    """One language's captions: each one's picture, as a row of the features, and its tokens."""

    pictures: np.ndarray
    tokens: Sequence[Sequence[int]]

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
        """Pictures and padded target tokens. Captions of like length go together, so little is padding."""
        lengths = np.array([len(caption) for caption in self.tokens])
        order = np.argsort(lengths + rng.random(len(lengths)))
        for rows in np.array_split(order, math.ceil(len(order) / size)) if len(order) else ():
            targets = np.full((len(rows), lengths[rows].max() + 1), _PADDING)
            for target, row in zip(targets, rows):
                target[: lengths[row] + 1] = [*self.tokens[row], END]
            yield torch.from_numpy(self.pictures[rows]), torch.from_numpy(targets)


class Examples:
    """Pictures' features, and their captions in each of the decoder's languages."""

    def __init__(self, vectors: np.ndarray, regions: np.ndarray | None, captions: Sequence[Captions]) -> None:
        self.features, self.captions = picture_rows(vectors, regions), captions
        region_count, region_width = (0, 0) if regions is None else regions.shape[1:]
        self.sizes = vectors.shape[1], region_count, region_width

    def batches(self, size: int, rng: np.random.Generator) -> list[Batch]:
        return [(lang, *batch) for lang, own in enumerate(self.captions) for batch in own.batches(size, rng)]


class Training:
    """A decoder, its optimiser and its record so far. Each epoch has its own seed, so a resumed run ends alike."""

    def __init__(
        self, train: Examples, validation: Examples, word_vectors: Sequence[np.ndarray], settings: Settings
    ) -> None:
        """``word_vectors`` has, for each language, a row for each word of its vocabulary; zeros if there is none."""
        self.train, self.validation, self.settings = train, validation, settings
        self.device = best_device()
        self.bfloat16 = self.device == "cpu" and has_native_bfloat16()
        torch.manual_seed(settings.seed)
        sizes = [FIRST_WORD + len(words) for words in word_vectors]
        whole, regions, region = train.sizes
        shape = DecoderShape(sizes, whole, regions, region, settings.width, settings.hidden)
        self.decoder = Decoder(shape, settings.dropout)
        self._initialise(word_vectors)
        parameters = list(self.decoder.to(self.device).parameters())
        groups = [
            {"params": [p for p in parameters if p.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [p for p in parameters if p.ndim == 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        self.losses: list[float] = []
        self.best = self.decoder.saved_weights()

    @property
    def finished(self) -> bool:
        since_best = len(self.losses) - 1 - int(np.argmin(self.losses)) if self.losses else 0
        return len(self.losses) >= self.settings.epochs or since_best >= self.settings.patience

    def run_epoch(self) -> None:
        """Train on every caption (several times, if they are few), then add the validation loss to ``losses``."""
        settings, epoch = self.settings, len(self.losses)
        rng = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        batches: list[Batch] = []
        while len(batches) < _FEWEST_STEPS:
            batches += self.train.batches(settings.batch_size, rng)
        self.decoder.train()
        label = f"Epoch {epoch + 1} of at most {settings.epochs}"
        for step, chosen in enumerate(progress(rng.permutation(len(batches)), label)):
            done = (epoch + (step + 0.5) / len(batches)) / settings.epochs
            for group in self.optimiser.param_groups:
                group["lr"] = settings.learning_rate * min(done / 0.03, 1 - done)
            self.optimiser.zero_grad()
            loss, _ = self._loss(self.train, batches[chosen], settings.smoothing)
            (loss / (_USUAL_LENGTH * settings.batch_size)).backward()
            torch.nn.utils.clip_grad_norm_(self.decoder.parameters(), 1.0)
            self.optimiser.step()
        self.decoder.eval()
        with torch.no_grad():
            batches = self.validation.batches(settings.batch_size, rng)
            losses, counts = zip(*(self._loss(self.validation, batch) for batch in batches))
        self.losses.append(float(sum(losses) / sum(counts)))
        if self.losses[-1] == min(self.losses):
            self.best = self.decoder.saved_weights()

    def state(self) -> dict[str, Tensor]:
        """Everything, beyond ``best`` and ``losses``, that :meth:`resume` needs."""
        state = {f"decoder/{name}": value for name, value in self.decoder.saved_weights().items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            state |= {f"{number}/{name}": value.cpu() for name, value in moments.items()}
        return state

    def resume(self, state: Mapping[str, Tensor], best: Mapping[str, Tensor], losses: Sequence[float]) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, value in state.items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = value
        self.decoder.load_weights(parts.pop("decoder"))
        moments = {int(number): part for number, part in parts.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        self.best, self.losses = dict(best), list(losses)

    @torch.no_grad()
    def _initialise(self, word_vectors: Sequence[np.ndarray]) -> None:
        """Standardise the features, and start each word from its vector and its frequency."""
        sample = self.train.features[:: len(self.train.features) // 4096 + 1].float()
        self.decoder.feature_mean[:] = sample.mean(0)
        for part in (slice(self.decoder.shape.whole), slice(self.decoder.shape.whole, None)):
            spread = (sample[:, part] - self.decoder.feature_mean[part]).square().mean().sqrt()
            self.decoder.feature_scale[part] = 1 / spread if spread > 0 else 1
        self.decoder.output_norm.weight.fill_(0.5)
        languages = zip(self.decoder.word_vectors, self.decoder.word_biases, word_vectors, self.train.captions)
        for words, bias, vectors, captions in languages:
            known = torch.from_numpy(vectors.any(axis=1))
            words[FIRST_WORD:][known] = torch.from_numpy(vectors)[known]
            tokens = torch.tensor([token for caption in captions.tokens for token in (*caption, END)])
            bias[:] = ((tokens.bincount(minlength=len(bias)) + 1) / len(tokens)).log()

    def _loss(self, examples: Examples, batch: Batch, smoothing: float = 0.0) -> tuple[Tensor, int]:
        """A batch's summed cross-entropy, and how many tokens it has."""
        lang, pictures, targets = batch
        words = int((targets != _PADDING).sum())
        targets = targets.to(self.device)
        inputs = F.pad(targets[:, :-1].clamp(min=END), (1, 0), value=END)
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
            logits = self.decoder(lang, examples.features[pictures].to(self.device), inputs)
            loss = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum", label_smoothing=smoothing)
        return loss, words
