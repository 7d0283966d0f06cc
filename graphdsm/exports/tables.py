"""Edge lists: TSV and Parquet."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from graphdsm.exports.selection import Selection
from graphdsm.exports.spreadsheet import inert


def write_tsv(selection: Selection, path: Path) -> None:
    modalities = {layer.modality: inert(layer.modality) for layer in selection.layers}
    with path.open("wb") as file:
        for place, frame in enumerate(selection.frames([inert(key) for key in selection.keys])):
            frame = frame.with_columns(pl.col("modality").replace(modalities))
            file.write(frame.write_csv(separator="\t", include_header=not place).encode())


def write_parquet(selection: Selection, path: Path) -> None:
    """Polars cannot append to a file, so blocks go to files of their own and are streamed from there into one."""
    parts = []
    try:
        for place, frame in enumerate(selection.frames(selection.keys)):
            parts.append(path.with_name(f"{place}.part"))
            frame.write_parquet(parts[-1], compression="lz4", statistics=False)
        pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)
    except pl.exceptions.ComputeError as error:  # Polars reports a full disk so.
        raise OSError(str(error).rpartition("IO error: ")[2]) from error
