"""`graphdsm db` and `graphdsm cypher`."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from typing import Any

import click

from graphdsm.cli.common import (
    COUNT,
    cell,
    import_database,
    json_option,
    net_argument,
    note,
    options,
    show,
    show_json,
    show_record,
    table_options,
)
from graphdsm.cypher import shipped_queries

uri_option = click.option("--uri", metavar="URI", help="The server.  [default: NEO4J_URI, else the local server]")
force_option = click.option("--force", is_flag=True, help="Discard your edits to the network's nodes and edges.")
load_options = options(
    click.option("--replace", is_flag=True, help="Replace the network that the database holds."),
    force_option,
    click.option("--keep-edits", is_flag=True, help="Carry your edits over even if NET looks like another network."),
    click.option("--layer", "layers", metavar="LAYER", multiple=True, help="Load only this layer; may be repeated."),
    click.option("-n", type=COUNT, help="Load only this many neighbours a word."),
)
_NOT_RUNNING = {
    "stopped": "The local server is not running. Start it with `graphdsm db start NET`.",
    "starting": "The local server is starting.",
    "not answering": "The local server does not answer. Run `graphdsm db stop`, then `graphdsm db start`.",
}


@click.group()
def db() -> None:
    """Run the local Neo4j, or load into any other.

    Credentials come from NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE, else from the local server.
    """
    import_database()


@db.command()
@click.argument("location", metavar="[NET]", required=False)
@load_options
@json_option
def start(location: str | None, as_json: bool, **load: Any) -> None:
    """Serve NET from a local Neo4j, and print a link to its Browser.

    The first run downloads Neo4j Community (137 MB). Each network keeps its own database, and what you do there
    is carried over to its next build. Without NET, the database that ran last is served as it stands.
    """
    from graphdsm import database

    served = database.start(location, **load)
    if as_json:
        show_json({"running": True, "uri": served.uri, "browser": served.link, "carried": served.carried})
    else:
        show_served(served)


def show_served(served: Any) -> None:
    """Print the link. The password appears on a terminal only, so that it stays out of logs."""
    _note_carried(served.carried)
    password = served.password if sys.stdout.isatty() else "shown by `graphdsm db env`"
    click.echo(f"Neo4j is running at {served.uri}. Open Browser here, log in, and press the play button:\n")
    click.echo(f"{served.link}\n")
    show_record({"user": "neo4j", "password": password})
    click.echo("\nStop it with `graphdsm db stop`.")


def _note_carried(carried: Sequence[str]) -> None:
    if carried:
        note("\n  ".join(["Carried over to the new build:", *map(cell, carried)]))


@db.command()
def stop() -> None:
    """Stop the local server. Its data stay."""
    from graphdsm import database

    note("Stopped." if database.stop() else "The local server is not running.")


@db.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether the local server is running, and where."""
    from graphdsm import database

    found = database.status()
    if as_json or found["running"]:
        show_record(found, as_json)
    else:
        click.echo(_NOT_RUNNING[found["state"]])


@db.command()
@json_option
def env(as_json: bool) -> None:
    """Print the local server's NEO4J_ variables, password included.

    For other programs in a POSIX shell: eval "$(graphdsm db env)"
    """
    from graphdsm import database

    variables = database.environment()
    if as_json:
        show_json(variables)
    else:
        click.echo("\n".join(f"export {name}={shlex.quote(value)}" for name, value in variables.items()))


@db.command()
@net_argument
@uri_option
@load_options
@json_option
def load(location: str, uri: str | None, as_json: bool, **load: Any) -> None:
    """Load NET into a running Neo4j, 5.26 or later.

    Readers see the old network or the new one, never a part. Nodes that graphdsm did not make are left alone, and
    your edits to an earlier build of NET are carried over.
    """
    from graphdsm import database

    manifest = database.to_neo4j(location, uri, **load)
    _note_carried(manifest.carried)
    layers = manifest.layers.values()
    show([{"layer": x.name, "modality": x.modality, "depth": x.depth, "edges": x.edges} for x in layers], as_json)


@db.command()
@click.argument("layer", required=False)
@uri_option
@click.option("--remove", is_flag=True, help="Take the vectors and their index away again.")
def vectors(layer: str | None, uri: str | None, remove: bool) -> None:
    """Give Cypher a loaded LAYER's vectors, with a vector index.

    The queries `cosine` and `nearest` use them, and so can neo4j-graphrag. Later loads keep them up to date.
    """
    from graphdsm import database

    index = database.index_vectors(layer, uri, remove=remove)
    note(f"Removed the index {index}." if remove else f"The index {index} is ready. Try `graphdsm cypher nearest`.")


@db.command()
@uri_option
@force_option
def drop(uri: str | None, force: bool) -> None:
    """Remove the network from a database. Nodes that graphdsm did not make stay."""
    from graphdsm import database

    note("Dropped the network." if database.drop(uri, force=force) else "The database holds no network.")


@db.command()
@net_argument
@click.argument("folder", default=".")
@click.option("--force", is_flag=True, help="Replace the files if they exist.")
def style(location: str, folder: str, force: bool) -> None:
    """Write NET's style and favourite queries for Browser.

    The two files go in FOLDER, by default the current one. The local server needs neither.
    """
    from graphdsm import database

    click.echo("\n".join(map(str, database.browser_files(location, folder, force))))
    note('Drop both files into Browser\'s window, and turn off "Connect result nodes" in its settings.')


@click.command()
@click.argument("query", required=False)
@click.argument("assignments", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--print", "printing", is_flag=True, help="Print the query, ready to paste into Browser.")
@uri_option
@table_options()
def cypher(query: str | None, assignments: tuple[str, ...], printing: bool, uri: str | None, as_json: bool) -> None:
    """List, run or print the shipped Cypher queries.

    \b
      graphdsm cypher
      graphdsm cypher intersection word=dog first=latent second=visual n=10
      graphdsm cypher ego word=bank --print

    A parameter that is left out gets a value that suits the loaded network.
    """
    queries = shipped_queries().values()
    if query is None:
        if printing:
            click.echo("\n\n".join(f"{q.inlined({})};" for q in queries if not q.writes))
        else:
            show([{"query": q.name, "title": q.title, "parameters": list(q.examples)} for q in queries], as_json)
        return
    import_database()
    from graphdsm import database
    from graphdsm.database.queries import find_query

    parameters = dict(_parsed(assignment, find_query(query).examples) for assignment in assignments)
    if printing:
        click.echo(database.query_text(query, uri, **parameters))
    else:
        show(database.run_query(query, uri, **parameters), as_json)


def _parsed(assignment: str, examples: dict[str, Any]) -> tuple[str, Any]:
    """A value has the type of its example, so the word 1984 stays a word."""
    key, equals, text = assignment.partition("=")
    if not equals:
        raise click.UsageError(f"Write parameters as KEY=VALUE, such as word={assignment}.")
    if isinstance(examples.get(key), list):
        return key, text.split(",")
    return key, int(text) if isinstance(examples.get(key), int) and text.isdecimal() else text
