"""Run a pretrained vision model over pictures: one vector for the whole, and a grid of region vectors."""

from __future__ import annotations

import math
import threading
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from PIL import Image

from graphdsm._runtime.checkpoints import Checkpoint, same_checkpoint
from graphdsm._runtime.devices import on_best_device, same_size_batches
from graphdsm.errors import InputError, require

FIRST_RECIPE = 1
"""Leaves out CLIP's projection, and lets ViT-MAE hide random patches. Stored vectors were made so, and need it."""
RECIPE = 2
"""The recipe of new encoders. A change to what ``encode_pictures`` returns needs a new number, and keeps the old."""

GRID = 4
LARGEST_SIDE = 224
SMALLEST_SIDE = 112
BATCH_PIXELS = 8 * 224 * 224
CONVOLUTION_STRIDE = 32

_IMAGENET: dict[str, Any] = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_SYMMETRIC: dict[str, Any] = {"image_mean": 0.5, "image_std": 0.5}

_loading = threading.Lock()


def encode_pictures(
    model: str, fingerprint: str, recipe: int, pictures: list[list[np.ndarray]]
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each picture's global vector and grid of region vectors; for a video, the mean over its frames."""
    with _loading:
        backbone = _load_backbone(model, fingerprint, recipe)
    frames = [backbone.resize(frame) for picture in pictures for frame in picture]
    vectors: dict[int, np.ndarray] = {}
    regions: dict[int, np.ndarray] = {}
    for rows in same_size_batches([frame.shape[:2] for frame in frames], BATCH_PIXELS):
        batch_vectors, batch_regions = backbone.encode(np.stack([frames[row] for row in rows]))
        vectors.update(zip(rows, batch_vectors))
        regions.update(zip(rows, batch_regions))
    encoded = []
    for start, stop in pairwise(accumulate(map(len, pictures), initial=0)):
        vector = np.mean([vectors[row] for row in range(start, stop)], axis=0)
        grid = np.mean([regions[row] for row in range(start, stop)], axis=0)
        encoded.append((vector, grid.astype(np.float16)))
    return encoded


@dataclass(frozen=True)
class Backbone:
    """A vision network, with what it needs of its input and how its output becomes vectors."""

    network: Any
    mean: np.ndarray
    std: np.ndarray
    size: tuple[int, int] | None = None
    """The height and width that the network was trained on, if it takes no other."""
    stride: int | None = None
    """Otherwise, sides are multiples of this."""
    pooled: bool = False
    """Whether training shaped a pooled output of the network's own."""
    projection: Any = None
    """The layer that takes the pooled output into the space that CLIP shares with texts."""
    channels_last: bool = False
    patch_order: Any = None
    """ViT-MAE shuffles the patches by sorting noise. A rising sequence in its place keeps them in order."""

    def resize(self, frame: np.ndarray) -> np.ndarray:
        """The whole frame, uncropped, at a size that the network takes."""
        if self.stride:
            side = math.sqrt(frame.shape[0] * frame.shape[1])
            stretch = np.clip(frame.shape[0] / side, 0.5, 2)
            side = np.clip(side, SMALLEST_SIDE, LARGEST_SIDE)
            height, width = (round(length / self.stride) * self.stride for length in (side * stretch, side / stretch))
        else:
            assert self.size
            height, width = self.size
        return np.asarray(Image.fromarray(frame).resize((int(width), int(height)), Image.Resampling.BICUBIC))

    def encode(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The global vectors and the region vectors of frames of one size."""
        torch = require("torch", "neural")
        pixels = torch.from_numpy((frames - self.mean) / self.std).permute(0, 3, 1, 2)
        inputs = {"pixel_values": pixels.to(self.network.device, self.network.dtype)}
        if self.patch_order is not None:
            inputs["noise"] = self.patch_order.expand(len(frames), -1)
        with torch.inference_mode():
            output = self.network(**inputs)
            class_token, feature_map = self._split(output.last_hidden_state.float(), *frames.shape[1:3])
            if self.pooled and output.pooler_output is not None:
                vectors = output.pooler_output if self.projection is None else self.projection(output.pooler_output)
            else:
                mean_patch = feature_map.mean((2, 3))
                vectors = mean_patch if class_token is None else torch.cat([class_token, mean_patch], dim=1)
            regions = torch.nn.functional.adaptive_avg_pool2d(feature_map.cpu(), GRID).flatten(2).transpose(1, 2)
            return vectors.float().cpu().numpy(), regions.numpy()

    def _split(self, hidden: Any, height: int, width: int) -> tuple[Any, Any]:
        """The class token if there is one, and the features as frames x channels x rows x columns."""
        if hidden.ndim == 4:
            return None, hidden.permute(0, 3, 1, 2) if self.channels_last else hidden
        if self.stride:
            rows, columns = height // self.stride, width // self.stride
        else:
            rows = columns = math.isqrt(hidden.shape[1])
        class_token = hidden[:, 0] if hidden.shape[1] > rows * columns else None
        return class_token, hidden[:, -rows * columns :].transpose(1, 2).unflatten(2, (rows, columns))


@lru_cache(maxsize=1)
def _load_backbone(model: str, fingerprint: str, recipe: int) -> Backbone:
    checkpoint = same_checkpoint(model, fingerprint)
    if "pretrained_cfg" in checkpoint.settings("config.json"):
        return _timm_backbone(checkpoint)
    return _transformers_backbone(checkpoint, recipe)


def _transformers_backbone(checkpoint: Checkpoint, recipe: int) -> Backbone:
    torch = require("torch", "neural")
    first_recipe = recipe == FIRST_RECIPE
    architectures = checkpoint.settings("config.json").get("architectures")
    # AutoModel would drop the projection of a picture tower that was saved alone.
    lone_tower = architectures == ["CLIPVisionModelWithProjection"] and not first_recipe
    whole = checkpoint.model("CLIPVisionModelWithProjection" if lone_tower else "AutoModel")
    network = getattr(whole, "vision_model", whole)
    config = network.config
    stride = _stride(config)
    if network.main_input_name != "pixel_values" or not (stride or hasattr(config, "image_size")):
        raise InputError(f"{checkpoint.name} is not a picture encoder. Choose one such as facebook/dinov2-small.")
    network = on_best_device(network)
    size = None if stride else tuple(np.broadcast_to(config.image_size, 2))
    settings = (_IMAGENET if stride else _SYMMETRIC) | checkpoint.settings("preprocessor_config.json")
    mean, std = _in_pixel_levels(settings["image_mean"]), _in_pixel_levels(settings["image_std"])
    pooled, projection, patch_order = hasattr(whole, "vision_model"), None, None
    if not first_recipe:
        pooled = pooled or config.model_type.endswith("_vision_model")
        if hasattr(whole, "visual_projection"):
            projection = on_best_device(whole.visual_projection)
        if config.model_type == "vit_mae":
            config.mask_ratio = 0.0
            patch_order = torch.arange(network.embeddings.patch_embeddings.num_patches, device=network.device)
    return Backbone(network, mean, std, size, stride, pooled, projection, patch_order=patch_order)


def _timm_backbone(checkpoint: Checkpoint) -> Backbone:
    timm = require("timm", "neural")
    config = checkpoint.settings("config.json")
    # timm saves the size of the classifier among the arguments, and transformers sets it too.
    arguments = {name: value for name, value in (config.get("model_args") or {}).items() if name != "num_classes"}
    # timm would follow either of these to weights elsewhere, which may be pickled.
    if not timm.is_model(str(config.get("architecture"))) or "checkpoint_path" in arguments:
        raise InputError(f"{checkpoint.name} is not a model that this timm builds by itself. Upgrade timm.")
    network, trained = on_best_device(checkpoint.model(model_args=arguments)), config["pretrained_cfg"]
    return Backbone(
        network,
        mean=_in_pixel_levels(trained["mean"]),
        std=_in_pixel_levels(trained["std"]),
        size=tuple(trained["input_size"][1:]),
        pooled=True,
        channels_last=getattr(network.timm_model, "output_fmt", None) == "NHWC",
    )


def _stride(config: Any) -> int | None:
    """How many pixels a side one cell of the feature map covers, for the networks that take pictures of any size."""
    if config.model_type.startswith("dinov"):
        return config.patch_size
    return CONVOLUTION_STRIDE if config.model_type in ("resnet", "convnext") else None


def _in_pixel_levels(shares: Any) -> np.ndarray:
    return 255 * np.array(shares, np.float32)
