"""Save a network: its folder, and its sentences beside that."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from graphdsm._runtime.paths import Location, is_uri
from graphdsm.core.manifest import Manifest
from graphdsm.errors import InputError, StorageError
from graphdsm.store import folder
from graphdsm.store.changes import in_memory
from graphdsm.store.protocol import Store
from graphdsm.store.sentences import saved_beside


@contextmanager
def creating(path: Location, force: bool = False) -> Iterator[Callable[[Store], None]]:
    """Claim a folder before long work, and yield the function that saves a network's store there."""
    check_is_folder(path)
    with folder.writing(path, force=force) as write:
        yield partial(_save, path, write)


def check_is_folder(path: Location) -> None:
    if is_uri(path):
        raise InputError(
            "This changes a network's folder, not a database. Give the folder, then run `graphdsm db load`."
        )


def added_layers(path: Location) -> list[str]:
    """The layers that the network in a folder has gained since it was built."""
    if not (header := _header(path)):
        return []
    manifest = Manifest.from_json(header)
    # Format version 1 does not record its build's layers, but they end with the default one.
    layers, steps = list(manifest.layers), manifest.recipe.steps
    built = (
        steps[0].used.get("layers", ()) if steps else layers[: layers.index("fused") + 1 if "fused" in layers else 1]
    )
    return [layer for layer in layers if layer not in built and layer != "fused"]


def _save(path: Location, write: folder.Save, given: Store) -> None:
    store = in_memory(given)
    recipe = store.manifest.recipe.moved(Path(path).expanduser().resolve().parent)
    with saved_beside(path, store.sentences, store.manifest.sentences, _header(path).get("sentences", "")):
        write(replace(store.manifest, recipe=recipe).to_json(), store.bundles)


def _header(path: Location) -> dict[str, Any]:
    """The manifest of the network in a folder; empty if there is none that can be read."""
    try:
        return folder.read_folder(path)[0]
    except StorageError:
        return {}
