"""Neo4j's offline importer: several times as fast as Bolt, but only into an empty, stopped database."""

from __future__ import annotations

import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphdsm._runtime.progress import progress
from graphdsm.database.payload import Payload
from graphdsm.database.schema import LABELS
from graphdsm.database.server.process import Server, last_complaint
from graphdsm.errors import DatabaseError

FEWEST_EDGES = 200_000
"""Below this, Bolt has finished before the importer has started."""

_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}


def worthwhile(payload: Payload) -> bool:
    """Whether the load is large, and its nodes' properties fit the typed columns of a CSV file."""
    return payload.edge_count >= FEWEST_EDGES and all(
        key.isidentifier() and _column_type(column) for key, column in payload.nodes.columns.items()
    )


def import_graph(server: Server, data: str, load: str, payload: Payload) -> None:
    """Make a new data folder that holds the nodes, with their public labels, and the edges."""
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
        "--read-buffer-size=16m",
        "--report-file=logs/import.report",
    ]
    process = server.java(["org.neo4j.cli.AdminTool", "database", "import", "full", "neo4j", *options, *files], log)
    try:
        with progress(None, f"Importing {payload.edge_count:,} edges", bar_format="{desc}: {elapsed}") as bar:
            while process.poll() is None:
                bar.update()
                time.sleep(0.05)
    finally:
        process.kill()
        process.wait()
        shutil.rmtree(folder)
    if process.returncode:
        raise DatabaseError(f"Neo4j's importer failed: {last_complaint(log)} Check the free disk space, and see {log}.")


def _write_tables(folder: Path, load: str, payload: Payload) -> Iterator[tuple[str, Path]]:
    """Write each CSV file, and yield the importer's option for it."""
    import polars as pl

    nodes, path = payload.nodes, folder / "nodes.csv"
    columns = {
        ":ID": range(len(nodes)),
        ":LABEL": [f"{LABELS[kind]};GraphDSM" for kind in nodes.kinds],
        "_id:int": range(len(nodes)),
        "name": nodes.names,
        **{f"{key}:{_column_type(column)}": column for key, column in nodes.columns.items()},
        "lang": [lang or None for lang in nodes.langs],
        "_load": [load] * len(nodes),
    }
    pl.DataFrame({key: pl.Series(values) for key, values in columns.items()}).write_csv(path, quote_style="non_numeric")
    yield "--nodes=", path
    for i, (layer, edges) in enumerate(payload.edges.items()):
        table = pl.DataFrame(dict(zip((":START_ID", ":END_ID", "weight:float", "rank:int"), edges.columns)))
        path = folder / f"edges{i}.csv"
        table.with_columns(modality=pl.lit(payload.manifest.layers[layer].modality)).write_csv(path)
        yield f"--relationships={layer.upper()}=", path


def _column_type(column: list[Any]) -> str | None:
    types = {type(value) for value in column if value is not None} or {str}
    return _TYPES.get(types.pop()) if len(types) == 1 else None
