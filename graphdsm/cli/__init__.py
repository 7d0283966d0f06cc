"""The command line: arguments and printing only.

A command is any click command at the top of a module that ``TASKS`` lists. Every run imports all those modules, so
each imports its heavy libraries inside its commands.
"""

from __future__ import annotations

import io
import sys
import warnings
from types import ModuleType
from typing import Any

import click

import graphdsm
from graphdsm.cli import (
    analysis,
    build,
    captioning,
    compare,
    database,
    demo,
    evaluate,
    explore,
    export,
    modalities,
    retrieval,
    words,
)
from graphdsm.errors import GraphDSMError

TASKS = {
    "Make a network": [demo, build],
    "Ask about words": [words, compare, evaluate, modalities],
    "Analyse the graph": [analysis],
    "Explore and export": [explore, database, export],
    "Link languages and pictures": [retrieval, captioning],
}
"""The headings of --help, each with the modules whose commands stand under it."""


def commands_of(module: ModuleType) -> list[click.Command]:
    """The commands that a module defines, in its order, without their subcommands."""
    found = [value for value in vars(module).values() if isinstance(value, click.Command)]
    nested = [inner for group in found if isinstance(group, click.Group) for inner in group.commands.values()]
    return [command for command in found if command.callback.__module__ == module.__name__ and command not in nested]


class _Root(click.Group):
    """Lists the commands by task, and turns our errors into one line."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            _allow_any_script(stream)
        return super().main(*args, **kwargs)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, modules in TASKS.items():
            commands = [command for module in modules for command in commands_of(module)]
            with formatter.section(task):
                formatter.write_dl([(f"{x.name:<{width}}", x.get_short_help_str(limit=200)) for x in commands])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(cmd_name, self.commands, 1):
                ctx.fail(f"There is no command {cmd_name!r}. Did you mean {close[0]!r}?")
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: print(f"Warning: {message}", file=sys.stderr)  # type: ignore[assignment]
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GraphDSMError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException("Out of memory. Lower -n, raise --min-count or give a --lexicon.") from error


def _allow_any_script(stream: Any) -> None:
    """Write files and pipes in UTF-8, whatever the system's code page. A terminal keeps its own, with escapes."""
    if isinstance(stream, io.TextIOWrapper) and stream.encoding.lower() != "utf-8":
        stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


@click.group(
    cls=_Root,
    commands=[command for modules in TASKS.values() for module in modules for command in commands_of(module)],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(graphdsm.__version__)
def main() -> None:
    """Turn text and tagged pictures into a semantic network for Neo4j and networkx.

    NET is a network's folder or, for commands that only read, a Neo4j URI. Start with `graphdsm demo`.
    """
