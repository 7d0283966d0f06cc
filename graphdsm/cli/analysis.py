"""Commands that analyse a network's structure."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import click

import graphdsm
from graphdsm.cli.common import (
    COUNT,
    NATURAL,
    cell,
    lang_option,
    layer_option,
    net_argument,
    note,
    options,
    seed_option,
    show,
    show_json,
    show_record,
    table_options,
)
from graphdsm.cli.explore import quoted

_SHARE = click.FloatRange(0, 1)
_MEASURES = ["pagerank", "degree", "strength", "betweenness", "closeness", "density", "mean_similarity"]

_n_option = click.option("-n", type=COUNT, default=10, help="The size of a neighbourhood.")
_top_option = click.option("--top", type=COUNT, help="How many rows.  [default: 20 in a table, all in JSON]")
_write_option = click.option("--write", is_flag=True, help="Set the results as node properties in Neo4j.")


def _leiden_options(resolution: float) -> Any:
    return options(
        click.option("--resolution", type=float, default=resolution, help="Higher gives more and smaller groups."),
        click.option("--runs", type=COUNT, default=5, help="How many seeds to try, and to measure stability by."),
        seed_option,
    )


def _layers_option(default: str) -> Any:
    return click.option("--layer", "layers", multiple=True, metavar="LAYER", help=f"Repeatable.  [default: {default}]")


def _edges_option(*views: str) -> Any:
    text = "Undirected edges join words of which either (union) or each (mutual) lists the other."
    return click.option("--edges", type=click.Choice(views), default=views[0], help=text)


def _members(found: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {"word": word, "community": x["id"], "label": x["label"]} for x in found["communities"] for word in x["members"]
    ]


def _rows(top: int | None, as_json: bool) -> int | None:
    return top or (None if as_json else 20)


@click.command()
@net_argument
@_layers_option("all")
@_n_option
@click.option("--samples", type=COUNT, default=512, help="How many nodes paths start from.")
@seed_option
@table_options(lambda found: [{"layer": name} | figures for name, figures in found["layers"].items()])
def stats(location: str, as_json: bool, **options: Any) -> None:
    """Show degrees, hubs, clustering and small-worldness.

    Small-worldness (sigma) is given against a random graph and against a nearest-neighbour graph of noise. Noise
    itself beats the random graph, so only the second figure is evidence of structure.
    """
    with graphdsm.open(location) as net:
        found = net.stats(**options)
    if as_json:
        show_json(found)
        return
    columns = {layer: _flat(figures) for layer, figures in found["layers"].items()}
    rows = dict.fromkeys(row for column in sorted(columns.values(), key=len, reverse=True) for row in column)
    show({f"n = {found['n']}": row} | {layer: column.get(row) for layer, column in columns.items()} for row in rows)
    click.echo("\nHubs, with the number of nodes that list them")
    show_record({layer: figures.get("hubs") for layer, figures in found["layers"].items()})
    if found["overlap"]:
        click.echo("\nEdges that two layers share, among the nodes that both know")
        show(found["overlap"])


def _flat(figures: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in figures.items():
        if name != "hubs":
            parts = {f"{name}: {key}": x for key, x in value.items()} if isinstance(value, dict) else {name: value}
            flat |= {key.replace("_", " "): part for key, part in parts.items()}
    return flat


@click.command()
@net_argument
@layer_option
@_n_option
@_edges_option("union", "mutual")
@_leiden_options(1.0)
@_top_option
@_write_option
@table_options(_members)
def communities(location: str, top: int | None, as_json: bool, **options: Any) -> None:
    """Find groups of closely linked words.

    Stability, from 0 to 1, is how far other seeds find the same groups. --write sets `community` and
    `community_label` on the nodes of the loaded network.
    """
    with graphdsm.open(location) as net:
        found = net.communities(**options)
    summary = {"layer": found.layer, "modularity": found.modularity, "stability": found.stability}
    listed = found.communities[: _rows(top, as_json)]
    if as_json:
        show_json(summary | {"communities": [community._asdict() for community in listed]})
    else:
        show_record(summary | {"communities": len(found.communities)})
        click.echo()
        show({"id": x.id, "size": x.size, "stability": x.stability, "typical members": x.members[:8]} for x in listed)
    if options["write"]:
        note("Set community and community_label in Neo4j. Try `graphdsm cypher community word=WORD`.")


@click.command()
@net_argument
@layer_option
@_n_option
@click.option(
    "--measure",
    "measures",
    type=click.Choice(_MEASURES),
    multiple=True,
    default=_MEASURES[:3],
    help="Repeatable; the first orders the rows.",
)
@_edges_option("directed", "union", "mutual")
@click.option("--samples", type=COUNT, help="How many nodes paths start from.  [default: all, in a small network]")
@seed_option
@_top_option
@_write_option
@table_options()
def centrality(location: str, top: int | None, as_json: bool, **options: Any) -> None:
    """Rank words by how central they are.

    --write sets each measure as a property of all the nodes of the loaded network.
    """
    with graphdsm.open(location) as net:
        rows = net.centrality(**options)[: _rows(top, as_json)]
    show(rows if as_json else ({key: row[key] for key in row if key != "node"} for row in rows), as_json)
    if options["write"]:
        note(f"Set {', '.join(options['measures'])} in Neo4j.")


@click.command()
@net_argument
@click.argument("word")
@click.option("--layer", metavar="LAYER", help="Where edges among neighbours come from.  [default: the default layer]")
@click.option("--select", metavar="LAYER", help="Where neighbours come from.  [default: --layer if given, else cooc]")
@click.option("-n", type=COUNT, help="How many neighbours to group.  [default: 200; fewer in a small network]")
@_leiden_options(0.5)
@lang_option
@table_options()
def senses(location: str, as_json: bool, **options: Any) -> None:
    """Find a word's meanings among its neighbours, with a sentence for each."""
    with graphdsm.open(location) as net:
        found = net.senses(**options)
    if as_json:
        show_json([sense._asdict() | {"sentence": sense.sentence} for sense in found])
        return
    show({"share": x.share, "stability": x.stability, "typical words": x.words[:10]} for x in found)
    for sense in found:
        if sense.sentence:
            click.echo(f"\n{cell(sense.label)}\n{quoted(sense.sentence)}")


@click.command()
@net_argument
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@_layers_option("the default layer")
@_n_option
@click.option("--retention", type=_SHARE, default=0.5, help="The share that a node keeps in each step.")
@click.option("--decay", type=_SHARE, default=0.0, help="The share that is lost in each step.")
@click.option("--suppress", type=click.FloatRange(min=0), default=0.0, help="Activation below this becomes 0.")
@click.option("--time", type=NATURAL, default=10, help="How many steps.")
@click.option(
    "--activation", "amounts", type=float, multiple=True, help="One for all words, or for each.  [default: 100]"
)
@_edges_option("directed", "union", "mutual")
@click.option("--weighted/--unweighted", default=True, help="Spread in proportion to weights, or evenly.")
@click.option("--history", is_flag=True, help="Show every step, not only the last.")
@_top_option
@lang_option
@table_options()
def activate(
    location: str, words: tuple[str, ...], amounts: tuple[float, ...], top: int | None, as_json: bool, **options: Any
) -> None:
    """Spread activation from words, as R's spreadr does."""
    if len(amounts) not in (0, 1, len(words)):
        raise click.UsageError(f"Give --activation once, or once for each of the {len(words)} words.")
    starts = dict(zip(words, cycle(amounts))) if amounts else words
    with graphdsm.open(location) as net:
        show(net.activate(starts, top=_rows(top, as_json), **options), as_json)


@click.command()
@net_argument
@click.argument("a")
@click.argument("b")
@_layers_option("the default layer")
@click.option("-n", type=COUNT, help="The size of a neighbourhood; less gives closer steps.  [default: all stored]")
@_edges_option("directed", "union", "mutual")
@lang_option
@table_options()
def path(location: str, as_json: bool, **options: Any) -> None:
    """Find the strongest chain from word A to word B.

    That is the chain with the least total distance, where an edge's distance is 1 / its weight.
    """
    with graphdsm.open(location) as net:
        show(net.path(**options), as_json)
