"""Run pretrained models over pictures and texts."""

from __future__ import annotations

import math
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image

from graphdsm._runtime.checkpoints import Checkpoint, find_checkpoint
from graphdsm._runtime.devices import best_device, has_native_bfloat16
from graphdsm._runtime.progress import progress
from graphdsm.errors import InputError, require

RECIPE = 1
"""Part of the cache's name: raise it with any change to what ``encode_pictures`` returns."""

GRID = 4
LARGEST_SIDE = 224
SMALLEST_SIDE = 112
BATCH_PIXELS = 8 * 224 * 224
BATCH_TOKENS = 2048

_IMAGENET: dict[str, Any] = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_SYMMETRIC: dict[str, Any] = {"image_mean": 0.5, "image_std": 0.5}

_loading = threading.Lock()


def encode_texts(texts: Sequence[str], model: str) -> np.ndarray:
    """One unit vector a text: the mean of the model's token vectors. Long texts are cut to the model's limit."""
    torch = require("torch", "neural")
    tokenizer, network, limit = _text_model(find_checkpoint(model))
    vectors = np.zeros((len(texts), network.config.hidden_size), np.float32)
    if not len(texts):
        return vectors
    tokens = tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]
    batches = _same_size_batches([(len(ids),) for ids in tokens], BATCH_TOKENS)
    with torch.inference_mode():
        for rows in progress(batches, "Encoding texts"):
            if tokens[rows[0]]:
                ids = torch.tensor([tokens[row] for row in rows], device=network.device)
                mean = network(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state.float().mean(1)
                vectors[rows] = torch.nn.functional.normalize(mean).cpu().numpy()
    return vectors


def encode_pictures(
    model: str, fingerprint: str, pictures: list[list[np.ndarray]]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each picture's global vector and grid of region vectors; for a video, the mean over its frames."""
    with _loading:
        network = _picture_model(model, fingerprint)
    frames = [network.resize(frame) for picture in pictures for frame in picture]
    encoded: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    for rows in _same_size_batches([frame.shape[:2] for frame in frames], BATCH_PIXELS):
        encoded.update(zip(rows, zip(*network.encode(np.stack([frames[row] for row in rows])))))
    in_order = (encoded[row] for row in range(len(frames)))
    grouped = (zip(*[next(in_order) for _ in picture]) for picture in pictures)
    return [(np.mean(vectors, axis=0), np.mean(regions, axis=0).astype(np.float16)) for vectors, regions in grouped]


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Stop torch from splitting each operation over the cores, while several threads run the model."""
    torch = require("torch", "neural")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@dataclass(frozen=True)
class _PictureModel:
    network: Any
    mean: np.ndarray
    std: np.ndarray
    step: int | None
    """Sides are multiples of this; None if the model takes only the size that it was trained on."""
    pooled: bool
    """Whether training shaped a pooled output of the model's own."""

    def resize(self, frame: np.ndarray) -> np.ndarray:
        """The whole frame, uncropped, at a size that the model takes."""
        if self.step is None:
            height, width = np.broadcast_to(self.network.config.image_size, 2)
        else:
            side = math.sqrt(frame.shape[0] * frame.shape[1])
            stretch = np.clip(frame.shape[0] / side, 0.5, 2)
            side = np.clip(side, SMALLEST_SIDE, LARGEST_SIDE)
            height, width = (round(length / self.step) * self.step for length in (side * stretch, side / stretch))
        return np.asarray(Image.fromarray(frame).resize((int(width), int(height)), Image.Resampling.BICUBIC))

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        torch = require("torch", "neural")
        pixels = torch.from_numpy((frames - self.mean) / self.std).permute(0, 3, 1, 2)
        with torch.inference_mode():
            output = self.network(pixel_values=pixels.to(self.network.device, self.network.dtype))
            grid = output.last_hidden_state.float()
            parts = []
            if grid.ndim == 3:
                square = [math.isqrt(grid.shape[1])] * 2
                rows, columns = [side // self.step for side in frames.shape[1:3]] if self.step else square
                parts = [grid[:, 0]] if grid.shape[1] > rows * columns else []
                grid = grid[:, -rows * columns :].transpose(1, 2).unflatten(2, (rows, columns))
            vectors = output.pooler_output.float() if self.pooled else torch.cat([*parts, grid.mean((2, 3))], 1)
            regions = torch.nn.functional.adaptive_avg_pool2d(grid.cpu(), GRID).flatten(2).transpose(1, 2)
            return vectors.cpu().numpy(), regions.numpy()


@lru_cache(maxsize=1)
def _picture_model(model: str, fingerprint: str) -> _PictureModel:
    checkpoint = find_checkpoint(model)
    if checkpoint.fingerprint() != fingerprint:
        raise InputError(f"The model {model} is not the same on every worker. Give each one the same files.")
    network = checkpoint.model()
    pooled = hasattr(network, "vision_model")
    network = network.vision_model if pooled else network
    kind = network.config.model_type
    step = network.config.patch_size if kind.startswith("dinov") else 32 if kind in ("resnet", "convnext") else None
    if network.main_input_name != "pixel_values" or not (step or hasattr(network.config, "image_size")):
        raise InputError(f"{model} is not a picture encoder. Choose one such as facebook/dinov2-small.")
    settings = (_IMAGENET if step else _SYMMETRIC) | checkpoint.settings("preprocessor_config.json")
    mean, std = (255 * np.array(settings[key], np.float32) for key in ("image_mean", "image_std"))
    return _PictureModel(_placed(network), mean, std, step, pooled)


@lru_cache(maxsize=1)
def _text_model(checkpoint: Checkpoint) -> tuple[Any, Any, int]:
    network = checkpoint.model()
    if network.main_input_name != "input_ids" or hasattr(network, "vision_model"):
        raise InputError(
            f"{checkpoint.name} is not a text encoder. Choose one such as sentence-transformers/all-MiniLM-L6-v2."
        )
    network = network.get_encoder() if network.config.is_encoder_decoder else network
    tokenizer = checkpoint.load("AutoTokenizer")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"The model {checkpoint.name} has no vocabulary. Save its tokenizer in the same folder.")
    limit = checkpoint.settings("sentence_bert_config.json").get("max_seq_length", 512)
    limit = min(limit, tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", limit))
    return tokenizer, _placed(network), limit


def _placed(network: Any) -> Any:
    torch = require("torch", "neural")
    device = best_device()
    return network.to(device, torch.bfloat16 if device == "cpu" and has_native_bfloat16() else torch.float32)


def _same_size_batches(shapes: Sequence[tuple[int, ...]], budget: int) -> list[list[int]]:
    """Positions grouped by shape, so that nothing is padded, with about ``budget`` elements a group."""
    groups = defaultdict(list)
    for position, shape in enumerate(shapes):
        groups[shape].append(position)
    batches = []
    for shape, positions in groups.items():
        size = max(1, budget // max(1, math.prod(shape)))
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return batches
