"""The text tower of a picture-and-text model, which puts texts where its picture tower puts pictures."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from graphdsm._runtime.checkpoints import find_checkpoint, lasting_name
from graphdsm._runtime.devices import on_best_device
from graphdsm._runtime.workers import LOCAL
from graphdsm.errors import require
from graphdsm.features.cache import open_cache, unchanged_fingerprint
from graphdsm.features.scanning import Scanner
from graphdsm.models.base import unit

RECOMMENDED = "google/siglip-base-patch16-224"
TWO_TOWERS = ("siglip", "clip")
FEWEST_CACHED = 64
"""Fewer texts than this are quick to encode, and are likely to be queries, which should leave no trace on disk."""

_VOCABULARIES = ("tokenizer.json", "spiece.model", "tokenizer.model", "vocab.json")
_loading = threading.Lock()


def has_text_tower(image_encoder: str) -> bool:
    """Whether a picture encoder is a SigLIP or CLIP model with both its towers and its tokenizer."""
    if image_encoder.lower() == "sift":
        return False
    checkpoint = find_checkpoint(image_encoder)
    has_tokenizer = any((checkpoint.folder / file).exists() for file in _VOCABULARIES)
    return has_tokenizer and checkpoint.settings("config.json").get("model_type") in TWO_TOWERS


@dataclass(frozen=True)
class TextTower:
    """A model's name or absolute path, and the checksum that its files must have."""

    model: str
    fingerprint: str

    @classmethod
    def of(cls, model: str) -> TextTower:
        return cls(lasting_name(model), find_checkpoint(model).fingerprint())

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each of one or more texts. Long ones are cut to the model's limit."""
        if len(texts) < FEWEST_CACHED:
            return unit(self._encode(list(texts)))
        scanner = Scanner(decode=_decoded, describe=partial(_described, self), preview=_no_preview)
        with open_cache("texts", self.fingerprint) as cache:
            cache.fill(_TextsAsFiles(), list(dict.fromkeys(texts)), scanner, LOCAL, {})
            return unit(np.array([cache[text].vector for text in texts]))

    def _encode(self, texts: list[str]) -> np.ndarray:
        torch = require("torch", "neural")
        # One thread at a time may use a tokenizer. Both kinds of model were trained on lower case.
        with _loading:
            tower = _load_tower(self.model, self.fingerprint)
            plain = [text.encode(errors="replace").decode().lower() for text in texts]
            ids = tower.tokenizer(plain, padding=tower.padding, truncation=True, max_length=tower.length)["input_ids"]
        with torch.inference_mode():
            pooled = tower.network(input_ids=torch.tensor(ids, device=tower.network.device)).pooler_output
            return tower.projection(pooled).float().cpu().numpy()


@dataclass(frozen=True)
class _Tower:
    tokenizer: Any
    network: Any
    projection: Any
    length: int
    padding: str
    """SigLIP reads its vector off the last of a fixed number of tokens. CLIP never looks beyond a text's end."""


@lru_cache(maxsize=1)
def _load_tower(model: str, fingerprint: str) -> _Tower:
    torch = require("torch", "neural")
    unchanged_fingerprint(model, fingerprint, "pictures")
    checkpoint = find_checkpoint(model)
    whole = checkpoint.model()
    # SigLIP's own tokenizer class needs sentencepiece, and tokenizer.json does not.
    is_siglip, has_json = whole.config.model_type == "siglip", (checkpoint.folder / "tokenizer.json").exists()
    return _Tower(
        checkpoint.load("PreTrainedTokenizerFast" if is_siglip and has_json else "AutoTokenizer"),
        on_best_device(whole.text_model),
        on_best_device(getattr(whole, "text_projection", torch.nn.Identity())),
        whole.config.text_config.max_position_embeddings,
        "max_length" if is_siglip else "longest",
    )


class _TextsAsFiles:
    """For the cache, a text is a file that is named by its content."""

    def read(self, name: str) -> bytes:
        return name.encode(errors="replace")


def _decoded(content: bytes, name: str) -> str:
    return content.decode()


def _described(tower: TextTower, texts: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(vector, np.zeros(0)) for vector in tower._encode(texts)]


def _no_preview(text: str) -> bytes:
    return b""
