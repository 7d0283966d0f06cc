"""The text encoder that uses a pretrained model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from graphdsm._runtime.batches import batches
from graphdsm._runtime.checkpoints import Checkpoint, find_checkpoint, lasting_name
from graphdsm._runtime.devices import on_best_device, same_size_batches
from graphdsm._runtime.progress import progress
from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError, require

MEAN_OF_TOKENS = 1
"""The recipe for a bare transformer, and that of every encoder which was stored without a recipe."""
OWN_MODULES = 2
"""The recipe for a model that lists its pooling and heads in modules.json, as sentence-transformers runs them."""

BATCH_TOKENS = 2048
_TEXTS_A_STEP = 1024
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?!.*instruct)", re.IGNORECASE)


@dataclass(frozen=True)
class TextEncoder:
    """A pretrained model, and the way in which its output becomes a text's vector. Make one with ``of``.

    Attributes:
        model: A Hugging Face name, or a folder's absolute path.
        fingerprint: The checksum of the model's files, or None if it was not recorded.
        recipe: ``MEAN_OF_TOKENS`` or ``OWN_MODULES``.
        prefix: What is put before every text.

    Examples:
        >>> encoder = TextEncoder.of("sentence-transformers/all-MiniLM-L6-v2")
        >>> dog, puppy, tax = TextEncoder.from_bundle(encoder.to_bundle()).transform(["dog", "puppy", "tax"])
        >>> bool(dog @ puppy > dog @ tax)
        True
    """

    model: str
    fingerprint: str | None
    recipe: int
    prefix: str

    def __post_init__(self) -> None:
        if self.recipe not in (MEAN_OF_TOKENS, OWN_MODULES):
            raise StorageError(f"The texts were encoded by an unknown recipe, {self.recipe}. Upgrade graphdsm.")

    @classmethod
    def of(cls, model: str) -> Self:
        """The encoder that uses a model as its authors meant, tied to the files that the model has now.

        Args:
            model: A Hugging Face name, which is downloaded the first time, or a folder.

        Raises:
            InputError: The model cannot be found, lacks safetensors weights, or needs code of its own.
        """
        checkpoint = find_checkpoint(model)
        recipe = OWN_MODULES if checkpoint.modules() else MEAN_OF_TOKENS
        return cls(lasting_name(model), _fingerprint(checkpoint, recipe), recipe, _prefix(checkpoint))

    def transform(self, texts: Sequence[str]) -> np.ndarray:
        """Encode texts. Long ones are cut to the model's limit.

        Args:
            texts: Words, sentences or paragraphs.

        Returns:
            A float32 row of length 1 for each text.

        Raises:
            InputError: The model is no text encoder, or its files have changed since ``of``.
        """
        checkpoint = find_checkpoint(self.model)
        fingerprint = _fingerprint(checkpoint, self.recipe)
        if self.fingerprint not in (None, fingerprint):
            raise InputError(
                f"The model {self.model} has changed since the stored texts were encoded with it. "
                "Put back its earlier files, or make the network again."
            )
        if self.recipe == OWN_MODULES:
            return _through_modules(_sentence_model(checkpoint, fingerprint), texts, self.prefix)
        return _mean_of_tokens(_token_model(checkpoint, fingerprint), [self.prefix + text for text in texts])

    def to_bundle(self) -> Bundle:
        """Everything that ``from_bundle`` needs: the model's name, checksum and recipe, not its weights."""
        return {"model": self.model, "fingerprint": self.fingerprint, "recipe": self.recipe, "prefix": self.prefix}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The encoder that ``to_bundle`` saved.

        Args:
            bundle: It needs only "model". With no "recipe", the vectors are token means with no prefix.

        Raises:
            StorageError: The recipe is that of a newer release.
        """
        recipe = bundle.get("recipe", MEAN_OF_TOKENS)
        return cls(bundle["model"], bundle.get("fingerprint"), recipe, bundle.get("prefix", ""))


def _fingerprint(checkpoint: Checkpoint, recipe: int) -> str:
    return checkpoint.fingerprint(checkpoint.module_files() if recipe == OWN_MODULES else ())


def _prefix(checkpoint: Checkpoint) -> str:
    """The prefix for texts that are compared with each other."""
    settings = checkpoint.settings("config_sentence_transformers.json")
    prompts = settings.get("prompts") or {}
    if default := settings.get("default_prompt_name"):
        return prompts.get(default) or ""
    # A model that marks both sides of a search has seen no bare text. One that marks only queries has.
    if prompts.get("query") and (prompts.get("document") or prompts.get("passage")):
        return prompts["query"]
    # The E5 models ask for their prefix in their model cards alone.
    return "query: " if _E5.search(checkpoint.short_name) else ""


def _through_modules(model: Any, texts: Sequence[str], prefix: str) -> np.ndarray:
    def encode(some: Sequence[str]) -> np.ndarray:
        return model.encode(list(some), prompt=prefix, normalize_embeddings=True, show_progress_bar=False)

    if not len(texts):
        return encode([""])[:0]
    return np.vstack([encode(some) for some in progress(batches(texts, _TEXTS_A_STEP), "Encoding texts")])


@dataclass(frozen=True)
class _TokenModel:
    tokenizer: Any
    network: Any
    max_tokens: int


def _mean_of_tokens(model: _TokenModel, texts: list[str]) -> np.ndarray:
    torch = require("torch", "neural")
    vectors = np.zeros((len(texts), model.network.config.hidden_size), np.float32)
    if not texts:
        return vectors
    tokens = model.tokenizer(texts, truncation=True, max_length=model.max_tokens)["input_ids"]
    same_length = same_size_batches([(len(ids),) for ids in tokens], BATCH_TOKENS)
    with torch.inference_mode():
        for rows in progress(same_length, "Encoding texts"):
            if tokens[rows[0]]:
                ids = torch.tensor([tokens[row] for row in rows], device=model.network.device)
                hidden = model.network(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
                vectors[rows] = torch.nn.functional.normalize(hidden.float().mean(1)).cpu().numpy()
    return vectors


@lru_cache(maxsize=1)
def _token_model(checkpoint: Checkpoint, fingerprint: str) -> _TokenModel:
    """The fingerprint is part of the key, so that files which have changed are loaded again."""
    tokenizer, network = _checked_parts(checkpoint)
    limit = checkpoint.settings("sentence_bert_config.json").get("max_seq_length", 512)
    limit = min(limit, tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", limit))
    return _TokenModel(tokenizer, on_best_device(network), limit)


@lru_cache(maxsize=1)
def _sentence_model(checkpoint: Checkpoint, fingerprint: str) -> Any:
    _checked_parts(checkpoint)  # sentence-transformers would make up missing weights, or a missing vocabulary.
    return checkpoint.sentence_model()


def _checked_parts(checkpoint: Checkpoint) -> tuple[Any, Any]:
    """The tokenizer and the transformer of a model that is a whole text encoder."""
    network = checkpoint.model()
    if network.main_input_name != "input_ids" or hasattr(network, "vision_model"):
        raise InputError(
            f"{checkpoint.name} is not a text encoder. Choose one such as sentence-transformers/all-MiniLM-L6-v2."
        )
    tokenizer = checkpoint.load("AutoTokenizer")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise InputError(f"The model {checkpoint.name} has no vocabulary. Save its tokenizer in the same folder.")
    return tokenizer, network.get_encoder() if network.config.is_encoder_decoder else network
