"""Find and load pretrained models, from safetensors alone and without running their authors' code."""

from __future__ import annotations

import errno
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xxhash

from graphdsm.errors import InputError, StorageError, require

_WEIGHTS = "model*.safetensors"
_SETTINGS = ["*.json", "vocab.txt", "merges.txt", "*.model"]


@dataclass(frozen=True)
class Checkpoint:
    """A model's name, as the user gave it, and the folder that holds its files."""

    name: str
    folder: Path

    def settings(self, file: str) -> dict[str, Any]:
        """One of the model's JSON files; empty if it has no such file."""
        path = self.folder / file
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON. Download the model again.") from error

    def fingerprint(self) -> str:
        """A checksum of the weights and of the settings that act on pictures."""
        digest = xxhash.xxh3_64()
        for path in sorted([*self.folder.glob(_WEIGHTS), *self.folder.glob("*config.json")]):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    def load(self, kind: str, **options: Any) -> Any:
        """What the ``transformers`` class of that name reads from the folder."""
        transformers = require("transformers", "neural")
        try:
            with _quiet(transformers.logging):
                return getattr(transformers, kind).from_pretrained(self.folder, trust_remote_code=False, **options)
        except Exception as error:  # transformers, tokenizers and safetensors share no narrower base
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise InputError(
                f"The model {self.name} cannot be loaded ({cause}). "
                "Download it again, or choose one that transformers reads without custom code."
            ) from error

    def model(self) -> Any:
        """The network without its task head, in float32 on the CPU."""
        torch = require("torch", "neural")
        model, report = self.load("AutoModel", use_safetensors=True, dtype=torch.float32, output_loading_info=True)
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"The model {self.name} lacks weights such as {missing[0]}. Choose a complete model.")
        return model.eval().requires_grad_(False)


def find_checkpoint(name: str) -> Checkpoint:
    """A local folder, or a Hugging Face model, which is downloaded the first time."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name)
    if not any(folder.glob(_WEIGHTS)) or not (folder / "config.json").exists():
        raise InputError(
            f"The model {name} needs both config.json and model.safetensors. Other weight formats can run code and "
            "are not read: choose another model, or convert this one with its save_pretrained method."
        )
    return Checkpoint(name, folder.resolve())


def lasting_name(name: str) -> str:
    """A model's name in a form that holds in any working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def _download(name: str) -> Path:
    """The weights come last, so a copy that has them is whole and needs no connection."""
    hub = require("huggingface_hub", "neural")
    try:
        weights = hub.try_to_load_from_cache(name, "model.safetensors")
        if isinstance(weights, str) and any(Path(weights).parent.glob("*_config.json")):
            return Path(weights).parent
        hub.snapshot_download(name, allow_patterns=_SETTINGS)
        return Path(hub.snapshot_download(name, allow_patterns=[_WEIGHTS]))
    except Exception as error:  # the hub's errors and its HTTP client's share no narrower base
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise StorageError(f"The model {name} cannot be saved: {error}. Set HF_HOME to another folder.") from error
        raise InputError(
            f"{name} is not a folder, and no Hugging Face model of that name could be fetched. Check your connection "
            "and the name, which looks like facebook/dinov2-small or sentence-transformers/all-MiniLM-L6-v2."
        ) from error


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Silence the load report on unused task heads, and its progress bar."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
