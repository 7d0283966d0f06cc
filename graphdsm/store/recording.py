"""Write a step into a network's recipe, with its inputs' checksums."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from graphdsm._runtime.paths import is_path
from graphdsm.core.recipe import Input, Recipe, Step
from graphdsm.loaders import corpus_files
from graphdsm.store.base import BaseNetwork

ON_BY_DEFAULT = ("sentences",)
"""The switches for which False is a choice to record."""


def checksum(path: Path, option: str) -> str | None:
    """A file's SHA-256, or that of a folder's list of names and sums. None for a pipe, or for nothing."""
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    if not path.is_dir():
        return None
    files = map(Path, corpus_files(path)) if option == "text" else _visible_files(path)
    lines = sorted(f"{file.relative_to(path).as_posix()} {checksum(file, option)}\n" for file in files)
    return hashlib.sha256(os.fsencode("".join(lines))).hexdigest()


def _visible_files(folder: Path) -> Iterable[Path]:
    """Without hidden files, and without a network that lies among its own inputs."""
    for root, folders, files in os.walk(folder):
        folders[:] = [x for x in folders if x[0] != "." and not Path(root, x, "graphdsm-data").exists()]
        yield from (Path(root, name) for name in files if name[0] != "." and not name.endswith(".sentences"))


def inputs_of(recipe: Recipe, given: Mapping[str, Any]) -> tuple[Input, ...]:
    """The inputs among a step's options. Each is a path, a list of ``Path``, a path for each layer, or data."""
    inputs = []
    for option, value in given.items():
        if option in ("vectors", "edges"):
            inputs += [_input(recipe, option, item, layer) for layer, item in value.items()]
        elif isinstance(value, list) and value and all(isinstance(item, Path) for item in value):
            inputs += [_input(recipe, option, item) for item in value]
        elif value is not None:
            inputs.append(_input(recipe, option, value))
    return tuple(inputs)


def _input(recipe: Recipe, option: str, value: Any, layer: str = "") -> Input:
    sha256 = checksum(Path(value).expanduser(), option) if is_path(value) else None
    return Input(option, layer, recipe.relative(value) if sha256 else None, sha256)


def is_local_model(option: str, value: Any) -> bool:
    return option.endswith("_encoder") and is_path(value) and Path(value).expanduser().is_dir()


def model_name(model: str) -> str:
    """A model's name without the path to its folder."""
    return Path(model).expanduser().resolve().name if Path(model).expanduser().is_dir() else str(model)


def record(
    net: BaseNetwork,
    command: str,
    methods: Mapping[str, str],
    *,
    arguments: Sequence[str] = (),
    inputs: Sequence[Input] = (),
    options: Mapping[str, Any],
    used: Mapping[str, Any] | None = None,
) -> None:
    """Add a step. Options that are None or False were not given, and a model in a folder counts as an input."""
    recipe = net.manifest.recipe
    models = {option: value for option, value in options.items() if is_local_model(option, value)}
    given = {key: value for key, value in options.items() if value is not None}
    given = {key: value for key, value in given.items() if value is not False or key in ON_BY_DEFAULT}
    given = {key: value for key, value in given.items() if key not in models}
    used = {**options, **(used or {})}
    used = {key: model_name(value) if is_local_model(key, value) else value for key, value in used.items()}
    inputs = (*inputs, *inputs_of(recipe, models))
    # As they will be once stored: with lists for tuples, and with plain numbers for numpy's.
    given, used = json.loads(json.dumps([given, used], default=lambda value: value.item()))
    step = Step(command, metadata.version("graphdsm"), tuple(arguments), inputs, given, used)
    net.revise(recipe=recipe.with_step(step, methods))
