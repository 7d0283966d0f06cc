"""The cells of tables that are not text: Parquet through polars, and workbooks through fastexcel."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from . import limits
from .archives import Archive
from .errors import InputError
from .streams import Stream

if TYPE_CHECKING:
    import polars as pl

_BATCH_ROWS = 20_000
_ZIP = b"PK\x03\x04"
_USED_RANGE = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')


def is_parquet(stream: Stream) -> bool:
    return stream.peek(5) == b"PAR1\x15"


def is_workbook(stream: Stream) -> bool:
    """Whether the file is packed as .xlsx, .xlsb, .ods or .xls are. NumPy's .npz is a zip file too."""
    return stream.peek(4) in (_ZIP, b"\xd0\xcf\x11\xe0") and b".npy" not in stream.peek(256)


def is_binary_table(stream: Stream) -> bool:
    return is_parquet(stream) or is_workbook(stream)


def parquet_frames(stream: Stream) -> Iterator[pl.DataFrame]:
    """The rows in batches. Flat columns are text, and columns of bytes are left out."""
    import polars as pl

    with _on_disk(stream) as path:
        try:
            table = pl.scan_parquet(path, glob=False, hive_partitioning=False).drop(pl.selectors.binary())
            flat = [name for name, dtype in table.collect_schema().items() if not dtype.is_nested()]
            table = table.with_columns(pl.selectors.by_name(flat).cast(pl.String).fill_null(""))
            yield from table.collect_batches(chunk_size=_BATCH_ROWS)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{stream.name} is damaged or cut off ({reason}). Write or download it again.") from error


def workbook_sheets(stream: Stream) -> Iterator[tuple[str, list[tuple[str, ...]]]]:
    """Each visible sheet's name, and its rows as text."""
    import fastexcel
    import polars as pl

    zipped = stream.peek(4) == _ZIP
    with _on_disk(stream) as path:
        if zipped:
            _check_size(path, stream.name)
        try:
            workbook = fastexcel.read_excel(path.read_bytes())
            for name in workbook.sheet_names:
                sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                if sheet.visible == "visible":
                    yield name, pl.DataFrame(sheet).fill_null("").rows()
        except BaseException as error:
            # Some damage makes the Rust parser panic, with an exception that cannot be imported.
            if not isinstance(error, fastexcel.FastExcelError) and type(error).__name__ != "PanicException":
                raise
            raise InputError(
                f"{stream.name} is a zip archive or an Office file, but no workbook that can be read. "
                "Unpack it, or save it as .xlsx, CSV or plain text."
            ) from error


def _check_size(path: Path, name: str) -> None:
    """Opening the archive checks how far it expands."""
    try:
        with closing(Archive(path)) as archive:
            for member in archive.sizes:
                if member.startswith("xl/worksheets/"):
                    with archive.open(member) as file:
                        _check_used_range(file.read(4096), name)
    except InputError as error:
        raise InputError(str(error).replace(str(path), name)) from error


def _check_used_range(head: bytes, name: str) -> None:
    if used := _USED_RANGE.search(head):
        columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(used[1])))
        if columns * int(used[2]) > limits.SHEET_CELLS:
            raise InputError(
                f"{name} has a sheet that reaches cell {(used[1] + used[2]).decode()}, past the limit of "
                f"{limits.SHEET_CELLS:,} cells. Delete the stray cells, or save it as CSV."
            )


@contextmanager
def _on_disk(stream: Stream) -> Iterator[Path]:
    """Both formats are read from their end, so a compressed file or an archive's member is copied out."""
    if not stream.compressed and (path := Path(stream.name).expanduser()).is_file():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "table")).open("wb") as file:
            file.writelines(iter(lambda: stream.read(limits.MB), b""))
        yield path
