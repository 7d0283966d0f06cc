"""Pretrained models of sound, such as CLAP, AST, Whisper and wav2vec 2.0."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from graphdsm._runtime.checkpoints import Checkpoint, same_checkpoint
from graphdsm._runtime.devices import best_device
from graphdsm.errors import InputError, require

WINDOW_SECONDS = 10
MOST_WINDOWS = 3

_loading = threading.Lock()


def sampling_rate(checkpoint: Checkpoint) -> int:
    """The rate that a model listens at."""
    settings = checkpoint.settings("processor_config.json").get("feature_extractor")
    if rate := (settings or checkpoint.settings("preprocessor_config.json")).get("sampling_rate"):
        return int(rate)
    raise InputError(f"{checkpoint.name} is not a model of sound. Choose one such as openai/whisper-tiny.")


def encode_sounds(model: str, fingerprint: str, sounds: list[np.ndarray]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each sound's vector, and the empty regions that the cache takes with it."""
    with _loading:
        backbone = _load_backbone(model, fingerprint)
    return [(backbone.encode(samples), np.empty(0)) for samples in sounds]


@dataclass(frozen=True)
class Backbone:
    extractor: Any
    network: Any

    def encode(self, samples: np.ndarray) -> np.ndarray:
        """The mean over the loudest three stretches of ten seconds. Each is encoded alone, so none is padded."""
        rate = self.extractor.sampling_rate
        windows = np.array_split(samples, -(-len(samples) // (WINDOW_SECONDS * rate)))
        loudest = sorted(windows, key=lambda window: -float(window @ window))[:MOST_WINDOWS]
        at_least_half_a_second = [np.pad(window, (0, max(rate // 2 - len(window), 0))) for window in loudest]
        with require("torch", "neural").inference_mode():
            return np.mean([self._pooled(window).float().cpu().numpy() for window in at_least_half_a_second], axis=0)

    def _pooled(self, window: np.ndarray) -> Any:
        inputs = self.extractor(window, sampling_rate=self.extractor.sampling_rate, return_tensors="pt")
        inputs = inputs.to(self.network.device)
        match self.network.config.model_type:
            case "clap":
                pooled = self.network.audio_model(**inputs).pooler_output
                return self.network.audio_projection(pooled)[0]
            case "whisper":  # It always takes 30 seconds, of which only the first frames hold the sound.
                frames = self.network.encoder(inputs["input_features"]).last_hidden_state[0]
                return frames[: len(frames) * len(window) // self.extractor.n_samples].mean(dim=0)
        output = self.network(**inputs, output_hidden_states=True)
        if getattr(output, "pooler_output", None) is not None:
            return output.pooler_output[0]
        # A speech model's last layers keep little but the phonemes, so all layers count.
        return sum(layer[0].mean(dim=0) for layer in output.hidden_states) / len(output.hidden_states)


@lru_cache(maxsize=1)
def _load_backbone(model: str, fingerprint: str) -> Backbone:
    checkpoint = same_checkpoint(model, fingerprint)
    # The vector that stands for masked frames serves only training, and many checkpoints leave it out.
    keys = {"mask_time_prob", "mask_feature_prob"} & checkpoint.settings("config.json").keys()
    masking: dict[str, Any] = dict.fromkeys(keys, 0.0)
    return Backbone(checkpoint.load("AutoFeatureExtractor"), checkpoint.model(**masking).to(best_device()))
