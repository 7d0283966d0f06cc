"""Commands that ask a network about its words."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import graphdsm
from graphdsm._runtime.paths import is_uri
from graphdsm.cli.common import (
    COUNT,
    cell,
    json_option,
    lang_option,
    layer_option,
    net_argument,
    note,
    options,
    show,
    show_json,
    table_options,
)
from graphdsm.core.report import report_lines

similarity_options = options(
    click.option(
        "--metric",
        type=click.Choice(["direct", "max", "correlation", "sum", "walk"]),
        default="direct",
        help="The words' own score, or a measure of their neighbourhoods.",
    ),
    click.option("--select", metavar="LAYER", help="Where neighbours come from.  [default: --score]"),
    click.option("--score", metavar="LAYER", help="Where scores come from.  [default: the default layer]"),
    click.option("-n", type=COUNT, help="The size of a neighbourhood.  [default: up to 100; 20 for walk]"),
)


def show_info(net: graphdsm.Network, as_json: bool, report: bool = True) -> None:
    info, file = net.info(), net.sentences_file
    private = file and f"Sentences: {file.name}, beside the folder, holds the corpus's text. Share it only if you may."
    if as_json:
        show_json(info)
        if report and private:
            note(cell(private))
        return
    counts = ", ".join(f"{count:,} {kind}s" for kind, count in reversed(info["nodes"].items()))
    click.echo(f"{counts} ({', '.join(info['languages']) or 'no language'}); default layer: {info['default_layer']}\n")
    show(
        {"layer": x.name, "modality": x.modality, "n": x.depth, "edges": x.edges, "fuses": x.parts or ""}
        for x in net.manifest.layers.values()
    )
    if report and (lines := list(report_lines(net.manifest.report))):
        lines += [private] if private else []
        click.echo("\n" + "\n".join(map(cell, lines)))


@click.command()
@net_argument
@json_option
def info(location: str, as_json: bool) -> None:
    """Show the layers, what was read and skipped, and how the network was made."""
    with graphdsm.open(location) as net:
        show_info(net, as_json)
        recipe = net.manifest.recipe
    if recipe.steps and not as_json:
        click.echo("\nFor a methods section:\n\n" + click.wrap_text(cell(recipe.paragraph()), 100, "  ", "  "))
        click.echo("\nTo make it again, in the folder that holds it:\n")
        name = "NET" if is_uri(location) else Path(location).expanduser().resolve().name
        click.echo("\n".join(f"  {cell(command)}" for command in recipe.commands(name)))


@click.command()
@net_argument
@click.argument("words", nargs=-1, metavar="WORD...")
@layer_option
@click.option("-n", type=COUNT, default=10, help="How many neighbours.")
@click.option("--among", metavar="FILE", help="Rank only the words of this list. With no WORD, do so for each of them.")
@click.option(
    "--resamples", type=COUNT, help="Draw the documents again so often, such as 100, for each one's stability."
)
@lang_option
@table_options()
def neighbors(location: str, words: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """List the nearest neighbours of a word, or of many."""
    if not words and not options["among"]:
        raise click.UsageError("Give a word.")
    asked = words[0] if len(words) == 1 else words or graphdsm.loaders.read_words(options["among"])
    with graphdsm.open(location) as net:
        found = net.neighbors(asked, **options)
    left_out = {"of": len(words) == 1, "stability": options["resamples"] is None}
    show(({key: value for key, value in row._asdict().items() if not left_out.get(key)} for row in found), as_json)


@click.command()
@net_argument
@click.argument("a", required=False)
@click.argument("b", required=False)
@click.option("--pairs", metavar="FILE", help="Give this table back with a score for each row's two words.")
@click.option("--matrix", metavar="FILE", help="Score every pair of the words in this list.")
@similarity_options
@click.option("--lang", "--langs", metavar="LANG[,LANG]", help="The words' language, or one for each.")
@click.option("--explain", is_flag=True, help="Also list the neighbours behind the score.")
@table_options(lambda found: found.get("neighbors", found) if isinstance(found, dict) else found)
def similarity(
    location: str, pairs: str | None, matrix: str | None, explain: bool, as_json: bool, **options: Any
) -> None:
    """Score how alike two words are, or all the pairs of a table or a list."""
    with graphdsm.open(location) as net:
        value = net.similarity(pairs=pairs, matrix=matrix, **options)
        if isinstance(value, list):
            show(value, as_json)
            return
        evidence = net.explain(**options) if explain else []
    if as_json:
        show_json({"similarity": value} | ({"neighbors": [row._asdict() for row in evidence]} if explain else {}))
        return
    if explain:
        names = ["neighbour of", "word", "rank", f"S({options['a']}, word)", f"S(word, {options['b']})"]
        show(dict(zip(names, row)) for row in evidence)
        click.echo(f"\n{options['metric']}: ", nl=False)
    click.echo(f"{value:.6f}")


@click.command()
@net_argument
@click.argument("word")
@click.option("--layer", "layers", multiple=True, metavar="LAYER", help="Repeatable.  [default: one of each modality]")
@click.option("--zone", "ranks", multiple=True, metavar="FIRST-LAST", help="Ranks to show.  [default: 1-10, 40-50]")
@lang_option
@table_options()
def zones(location: str, word: str, layers: Any, ranks: tuple[str, ...], lang: str | None, as_json: bool) -> None:
    """Compare a word's neighbours across modalities."""
    try:
        bounds = [(int(first), int(last)) for first, last in (zone.split("-") for zone in ranks or ("1-10", "40-50"))]
    except ValueError:
        raise click.BadParameter("write two ranks, such as 40-50.", param_hint="--zone") from None
    with graphdsm.open(location) as net:
        found = net.zones(word, layers or None, bounds, lang)
    if as_json:
        show(found, as_json)
        return
    rows: dict[tuple[str, int], dict[str, Any]] = {}
    for entry in found:
        row = rows.setdefault((entry.zone, entry.rank), {"zone": entry.zone, "rank": entry.rank})
        row.setdefault(entry.layer, []).append(f"{entry.word} *" if entry.shared else entry.word)
    show(sorted(rows.values(), key=lambda row: row["rank"]))
    click.echo("\n* shown in another layer too")
