"""Find and load pretrained models, from safetensors alone and without running their authors' code."""

from __future__ import annotations

import errno
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import xxhash

from graphdsm._runtime.devices import best_device
from graphdsm.errors import InputError, StorageError, require

_WEIGHTS = "model*.safetensors"
_SETTINGS = ["*.json", "vocab.txt", "merges.txt", "*.model"]
_WEIGHTLESS_MODULES = (".Pooling", ".Normalize", ".Dropout")


@dataclass(frozen=True)
class Checkpoint:
    """A model's name, as the user gave it, and the folder that holds its files."""

    name: str
    folder: Path

    @property
    def short_name(self) -> str:
        """The repository's or the folder's own name. A hub's cache keeps it two levels above the files."""
        return self.folder.parents[1].name if self._is_snapshot else self.folder.name

    @property
    def _is_snapshot(self) -> bool:
        return self.folder.parent.name == "snapshots"

    def settings(self, file: str) -> Any:
        """One of the model's JSON files; empty if it has no such file."""
        path = self.folder / file
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON. Download the model again.") from error

    def modules(self) -> list[tuple[str, str]]:
        """The class and subfolder of each step of a sentence-transformers model; none for any other model."""
        try:
            return [(str(module["type"]), str(module["path"])) for module in self.settings("modules.json")]
        except (KeyError, TypeError) as error:
            raise InputError(f"The modules.json of {self.name} is damaged. Download the model again.") from error

    def module_files(self) -> list[Path]:
        """The settings and weights of the steps after the transformer. A hub's model gets those that it lacks."""
        files = [self.folder / "modules.json"]
        for kind, subfolder in self.modules():
            if not kind.startswith("sentence_transformers."):
                raise InputError(f"The model {self.name} needs custom code, {kind}. Choose another model.")
            if not subfolder:
                continue
            files += (self.folder / subfolder).glob("config.json")
            if not kind.endswith(_WEIGHTLESS_MODULES):
                files.append(self._module_weights(subfolder))
        return files

    def _module_weights(self, subfolder: str) -> Path:
        weights = self.folder / subfolder / "model.safetensors"
        if not weights.exists() and self._is_snapshot and not Path(self.name).expanduser().is_dir():
            with _fetching(self.name) as hub:
                pattern = f"{subfolder}/{weights.name}"
                hub.snapshot_download(self.name, revision=self.folder.name, allow_patterns=[pattern])
        if not weights.exists():
            raise _needs_safetensors(self.name, f"{subfolder}/{weights.name}")
        return weights

    def fingerprint(self, more: Iterable[Path] = ()) -> str:
        """A checksum of the transformer's weights and settings, and of any more files. Stored encoders hold it."""
        paths = (*sorted([*self.folder.glob(_WEIGHTS), *self.folder.glob("*config.json")]), *more)
        return _checksum(
            paths, tuple((stat.st_size, stat.st_ctime_ns, stat.st_mtime_ns) for stat in map(Path.stat, paths))
        )

    def load(self, kind: str, **options: Any) -> Any:
        """What the ``transformers`` class of that name reads from the folder."""
        with self._loading() as transformers:
            return getattr(transformers, kind).from_pretrained(self.folder, trust_remote_code=False, **options)

    def model(self, kind: str = "AutoModel", **overrides: Any) -> Any:
        """The network, by default without its task head, in float32 on the CPU. ``overrides`` replace settings."""
        torch = require("torch", "neural")
        model, report = self.load(
            kind, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **overrides
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"The model {self.name} lacks weights such as {missing[0]}. Choose a complete model.")
        # Not frozen: torch copies frozen weights once for each token in SigLIP's pooling, a third of its time.
        return model.eval()

    def sentence_model(self) -> Any:
        """The ``SentenceTransformer`` with all its modules, in float32 on the best device."""
        torch, library = require("torch", "neural"), require("sentence_transformers", "neural")
        self.module_files()  # Without a module's safetensors, the library would turn to pickled weights.
        with self._loading():
            return library.SentenceTransformer(
                str(self.folder),
                device=best_device(),
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"use_safetensors": True, "dtype": torch.float32},
            )

    @contextmanager
    def _loading(self) -> Iterator[Any]:
        transformers = require("transformers", "neural")
        try:
            with _quiet(transformers.logging):
                yield transformers
        except Exception as error:  # transformers, tokenizers and safetensors share no narrower base
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise InputError(
                f"The model {self.name} cannot be loaded ({cause}). "
                "Download it again, or choose one that transformers reads without custom code."
            ) from error


@lru_cache(maxsize=16)
def _checksum(paths: tuple[Path, ...], versions: tuple[tuple[int, ...], ...]) -> str:
    """The files' sizes and times are part of the key, so a query reads the weights again only if they have changed."""
    digest = xxhash.xxh3_64()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def find_checkpoint(name: str) -> Checkpoint:
    """A local folder, or a Hugging Face model, which is downloaded the first time."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name)
    if not any(folder.glob(_WEIGHTS)) or not (folder / "config.json").exists():
        raise _needs_safetensors(name, "both config.json and model.safetensors")
    return Checkpoint(name, folder.resolve())


def same_checkpoint(name: str, fingerprint: str) -> Checkpoint:
    """The model as a worker finds it, which must have the checksum that its client found."""
    checkpoint = find_checkpoint(name)
    if checkpoint.fingerprint() != fingerprint:
        raise InputError(f"The model {name} is not the same on every worker. Give each one the same files.")
    return checkpoint


def lasting_name(name: str) -> str:
    """A model's name in a form that holds in any working directory."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def _needs_safetensors(name: str, files: str) -> InputError:
    return InputError(
        f"The model {name} needs {files}. Other weight formats can run code and are not read: "
        "choose another model, or convert this one with its save_pretrained method."
    )


def _download(name: str) -> Path:
    with _fetching(name) as hub:
        weights = hub.try_to_load_from_cache(name, "model.safetensors")
        if isinstance(weights, str) and _has_input_settings(Checkpoint(name, Path(weights).parent)):
            return Path(weights).parent
        # The weights come last, so a copy that has them is whole and needs no connection.
        hub.snapshot_download(name, allow_patterns=_SETTINGS)
        return Path(hub.snapshot_download(name, allow_patterns=[_WEIGHTS]))


def _has_input_settings(copy: Checkpoint) -> bool:
    """Another program may have fetched the weights alone. timm keeps a model's input settings in config.json."""
    return any(copy.folder.glob("*_config.json")) or "pretrained_cfg" in copy.settings("config.json")


@contextmanager
def _fetching(name: str) -> Iterator[Any]:
    hub = require("huggingface_hub", "neural")
    try:
        yield hub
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
