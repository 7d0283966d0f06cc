"""The command line: arguments and printing only."""

from __future__ import annotations

import importlib
import sys
import warnings
from typing import Any

import click

from graphdsm.errors import GraphDSMError

_MODULES = {
    "demo": ["demo"],
    "build": ["build", "fuse"],
    "words": ["info", "neighbors", "similarity", "zones"],
    "evaluate": ["evaluate"],
    "database": ["db", "cypher"],
    "export": ["export"],
    "analysis": ["stats", "communities", "centrality", "senses", "activate", "path"],
    "retrieval": ["align", "search", "translate", "evaluate-search"],
    "captioning": ["embed", "train-captioner", "describe"],
}
_COMMANDS = {command: module for module, commands in _MODULES.items() for command in commands}


class _Root(click.Group):
    """Imports a command when it is asked for, and turns our errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            from difflib import get_close_matches

            if not ctx.resilient_parsing and (close := get_close_matches(cmd_name, _COMMANDS, 1)):
                ctx.fail(f"There is no command {cmd_name!r}. Did you mean {close[0]!r}?")
            return None
        return getattr(importlib.import_module(f"graphdsm.cli.{_COMMANDS[cmd_name]}"), cmd_name.replace("-", "_"))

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


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="graphdsm")
def main() -> None:
    """Turn text and tagged pictures into a semantic network for Neo4j and networkx.

    NET is a network's folder or, for commands that only read, a Neo4j URI. Start with `graphdsm demo`.
    """
