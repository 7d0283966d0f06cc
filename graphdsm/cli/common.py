"""Options and printing that the commands share."""

from __future__ import annotations

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from importlib import import_module
from typing import Any

import click

from graphdsm._runtime.paths import is_uri


class _Whole(click.IntRange):
    name = "integer"


_CSV_ROWS = "graphdsm.csv_rows"

COUNT = _Whole(min=1)
NATURAL = _Whole(min=0)


def import_database() -> None:
    """Neo4j's driver imports pandas wherever that is installed, which takes longer than most commands. None uses it."""
    if "pandas" not in sys.modules:
        sys.modules["pandas"] = None  # type: ignore[assignment]  # Python's mark for a module that is not there.
        try:
            import_module("graphdsm.database")
        finally:
            del sys.modules["pandas"]


def _location(context: click.Context, argument: click.Parameter, location: str) -> str:
    if is_uri(location):
        import_database()
    return location


net_argument = click.argument("location", metavar="NET", callback=_location)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
lang_option = click.option("--lang", metavar="LANG", help="The words' language.  [default: the network's own]")
seed_option = click.option("--seed", type=NATURAL, default=0, help="Fixes all that is random.")
layer_option = click.option("--layer", metavar="LAYER", help="The layer.  [default: the network's default layer]")


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several click options as one."""

    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def table_options(rows_of: Callable[[Any], Any] = lambda result: result) -> Callable[[Any], Any]:
    """--json and --csv, as the command's ``as_json``. ``rows_of`` gives the rows for CSV from the JSON result."""

    def apply(command: Callable[..., None]) -> Any:
        @wraps(command)
        def with_csv(*args: Any, as_json: bool, as_csv: bool, **kwargs: Any) -> None:
            if as_json and as_csv:
                raise click.UsageError("Choose either --json or --csv.")
            click.get_current_context().meta[_CSV_ROWS] = rows_of if as_csv else None
            command(*args, as_json=as_json or as_csv, **kwargs)

        csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV that is safe in a spreadsheet.")
        return json_option(csv_option(with_csv))

    return apply


def show(rows: Iterable[Any], as_json: bool = False) -> None:
    """Print dicts or named tuples as a JSON list or as a table."""
    records = [row._asdict() if hasattr(row, "_asdict") else dict(row) for row in rows]
    if as_json:
        show_json(records)
    elif records:
        click.echo(table(records))
    else:
        note("Nothing found.")


def show_record(record: Mapping[str, Any], as_json: bool = False) -> None:
    """Print one dict as a JSON object or as lines of name and value."""
    if as_json:
        show_json(record)
    else:
        width = max(map(len, record), default=0)
        click.echo("\n".join(f"{key.replace('_', ' '):<{width}}  {cell(value)}" for key, value in record.items()))


def show_json(data: Any) -> None:
    """Print a result for programs: as JSON or, with --csv, its rows as CSV."""
    context = click.get_current_context(silent=True)
    if rows_of := context and context.meta.get(_CSV_ROWS):
        from graphdsm.exports.spreadsheet import as_csv

        rows = rows_of(data)
        click.echo(as_csv([rows] if isinstance(rows, Mapping) else rows), nl=False)
    else:
        click.echo(json.dumps(data, ensure_ascii=False))


def note(message: str) -> None:
    """Tell the user something that is not the result."""
    click.echo(message, err=True)


def table(records: list[dict[str, Any]]) -> str:
    """Columns aligned for a terminal, numbers to the right."""
    columns = []
    for key in dict.fromkeys(key for record in records for key in record):
        values = [record.get(key) for record in records]
        numeric = all(value is None or isinstance(value, int | float) for value in values)
        cells = [cell(key), *map(cell, values)]
        width = max(map(_width, cells))
        pads = [" " * (width - _width(text)) for text in cells]
        columns.append([pad + text if numeric else text + pad for pad, text in zip(pads, cells)])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns))


def cell(value: Any) -> str:
    """A value on one line. Control characters are spelled out, so that a word cannot steer the terminal."""
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.1e}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    if isinstance(value, Mapping):
        return ", ".join(f"{cell(key)}: {cell(item)}" for key, item in value.items())
    text = "-" if value is None else str(value)
    return (
        text if text.isprintable() else "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    marks = ("Mn", "Me", "Cf")
    return sum(0 if unicodedata.category(c) in marks else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
