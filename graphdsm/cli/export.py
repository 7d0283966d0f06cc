"""The command that writes a network for other tools."""

from __future__ import annotations

from typing import Any

import click

import graphdsm
from graphdsm.cli.common import COUNT, NATURAL, json_option, lang_option, net_argument, note, show_json


@click.command()
@net_argument
@click.argument("path", metavar="FILE")
@click.option(
    "--layer", "layers", multiple=True, metavar="LAYER", help="Repeatable.  [default: all; for a figure, the default]"
)
@click.option(
    "-n", type=COUNT, help="The size of a neighbourhood.  [default: all that is stored; 8 for a page; 12 for a figure]"
)
@click.option("--word", "words", multiple=True, metavar="WORD", help="Only the part around this word. Repeatable.")
@click.option("--radius", type=NATURAL, default=1, help="How many steps from --word to go.")
@lang_option
@click.option("--compare", nargs=2, metavar="SLICE SLICE", help="Draw the most changed words, or --word in both.")
@click.option("--sentences", is_flag=True, help="Put some of the corpus's sentences into an .html page, as evidence.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def export(location: str, as_json: bool, **options: Any) -> None:
    """Write a network for Gephi, a table, a web page or print.

    \b
    The format follows FILE's ending:
      .graphml .gexf   for Gephi
      .tsv .parquet    an edge list
      .html            an interactive page of a word's neighbourhood, which needs no connection
      .svg .pdf .png   a figure of a --word, of a comparison, or else of the network's themes
      .vec .bin        one layer's vectors, in word2vec's formats
    """
    with graphdsm.open(location) as net:
        written = net.export(**options)
    if as_json:
        show_json(written._asdict())
    else:
        edges = f" and {written.edges:,} edges" if written.edges else ""
        note(f"Wrote {written.nodes:,} nodes{edges} to {written.path}.")
