"""Neo4j's offline importer: several times as fast as Bolt, but only into an empty, stopped database."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm._runtime.progress import progress
from graphdsm.core.nodes import label
from graphdsm.database.bolt import element_ids, write_rows
from graphdsm.database.connection import Database
from graphdsm.database.payload import Payload
from graphdsm.database.server.process import BRIEF, Server, last_complaint
from graphdsm.errors import DatabaseError

FEWEST_EDGES = 200_000
"""Below this, Bolt has finished before the importer has started."""
FEWEST_EDGES_TO_OPTIMISE = 3_000_000

_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}
_SEPARATOR = "\x1f"
"""Between the items of a list."""


def worthwhile(payload: Payload) -> bool:
    """Whether the load is large, and its edges fit the four columns of their CSV files."""
    return payload.edge_count >= FEWEST_EDGES and not payload.attributes


@contextmanager
def importing(server: Server, data: str, load: str, payload: Payload) -> Iterator[Callable[[], None]]:
    """Begin a data folder with the labelled nodes and the edges, and yield the function that waits for it."""
    folder, log = server.data(data) / "import", server.log.with_name("import.log")
    folder.mkdir(parents=True)
    server.configure(data)
    # Paths are relative to the server's folder, because the importer reads them as comma-separated patterns.
    files = [
        f"{option}{path.relative_to(server.folder).as_posix()}" for option, path in _write_tables(folder, load, payload)
    ]
    options = [
        "--id-type=actual",
        "--bad-tolerance=0",
        "--max-off-heap-memory=1G",
        "--multiline-fields-format=v2",
        f"--multiline-fields=networks/{data}/import/nodes.csv",
        f"--array-delimiter=U+{ord(_SEPARATOR):04X}",
        "--read-buffer-size=16m",
        "--report-file=logs/import.report",
    ]
    flags = [BRIEF] if payload.edge_count < FEWEST_EDGES_TO_OPTIMISE else []
    command = [*flags, "org.neo4j.cli.AdminTool", "database", "import", "full", "neo4j", *options, *files]

    def wait() -> None:
        with progress(None, f"Importing {payload.edge_count:,} edges", bar_format="{desc}: {elapsed}") as bar:
            while process.poll() is None:
                bar.update()
                time.sleep(0.05)
        if process.returncode:
            raise DatabaseError(
                f"Neo4j's importer failed: {last_complaint(log)} Check the free disk space, and see {log}."
            )
        shutil.rmtree(folder)

    with server.java(command, log) as process:
        yield wait


def write_other_properties(db: Database, load: str, payload: Payload) -> None:
    """Set, over Bolt, the nodes' properties that no typed column of a CSV file can hold."""
    if left := {key: column for key, column in payload.nodes.columns.items() if not _column_type(key, column)}:
        rows = [[element, {key: left[key][id] for key in left}] for id, element in element_ids(db, load).items()]
        write_rows(db, "MATCH (n) WHERE elementId(n) = row[0] SET n += row[1]", rows)


def _write_tables(folder: Path, load: str, payload: Payload) -> Iterator[tuple[str, Path]]:
    """Write each CSV file, and yield the importer's option for it."""
    import polars as pl

    nodes, order, path = payload.nodes, payload.storage_order, folder / "nodes.csv"
    labels = {kind: f"{label(kind)}{_SEPARATOR}GraphDSM" for kind in set(nodes.kinds)}
    columns: dict[str, Any] = {
        ":LABEL": [labels[kind] for kind in nodes.kinds],
        "_id:int": range(len(nodes)),
        "name": nodes.names,
        "lang": [lang or None for lang in nodes.langs],
        "_load": [load] * len(nodes),
    }
    for key, column in nodes.columns.items():
        if kind := _column_type(key, column):
            columns[f"{key}:{kind}"] = [x and _SEPARATOR.join(x) for x in column] if kind == "string[]" else column
    table = pl.DataFrame({key: pl.Series(values) for key, values in columns.items()})
    table[order].with_row_index(":ID").write_csv(path, quote_style="non_numeric")
    yield "--nodes=", path
    places = np.argsort(order).astype(np.int32)
    for i, (layer, edges) in enumerate(payload.edges.items()):
        ends = {":START_ID": places[edges.source], ":END_ID": places[edges.target]}
        table, path = pl.DataFrame(ends | {"weight:float": edges.weight, "rank:int": edges.rank}), folder / f"{i}.csv"
        table = table.sort(":START_ID", maintain_order=True)  # In the nodes' order, which Browser's first look shows.
        table.with_columns(modality=pl.lit(payload.manifest.layers[layer].modality)).write_csv(path)
        yield f"--relationships={layer.upper()}=", path


def _column_type(key: str, column: list[Any]) -> str | None:
    values = [value for value in column if value is not None]
    types = set(map(type, values)) or {str}
    if len(types) > 1 or not key.isidentifier():
        return None
    if types == {list}:
        plain = all(isinstance(item, str) and item.isprintable() and item for value in values for item in value)
        return "string[]" if plain and all(values) else None
    return _TYPES.get(types.pop())
