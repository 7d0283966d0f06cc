"""The commands about people's associations and about sounds."""

from __future__ import annotations

from dataclasses import asdict

import click

import graphdsm
from graphdsm.cli.common import COUNT, json_option, lang_option, net_argument, show, show_json


@click.command("evaluate-norms")
@net_argument
@click.argument("norms")
@click.option("--layer", "layers", multiple=True, metavar="LAYER", help="A layer to measure.  [default: all]")
@click.option("-n", type=COUNT, default=10, help="The length of a list.")
@lang_option
@click.option("--encoding", metavar="NAME", help="That of NORMS.  [default: utf-8]")
@json_option
def evaluate_norms(
    location: str, norms: str, layers: tuple[str, ...], n: int, lang: str | None, encoding: str | None, as_json: bool
) -> None:
    """Measure how well lists foresee people's associations.

    NORMS is any file that `build --edges` reads. `associates` is the share of a cue's list that someone gave,
    `strength` the share of people's responses that the list holds, and `first` whether it has the strongest.
    """
    with graphdsm.open(location) as net:
        result = net.evaluate_norms(norms, layers, n, lang, encoding)
    if as_json:
        show_json(asdict(result))
    else:
        click.echo(f"{result.covered:,} of {result.cues:,} cues have a list in every layer. Intervals are 95%.\n")
        show(result.rows)


@click.command("sounds-like")
@net_argument
@click.argument("sound", metavar="FILE")
@click.option("-n", type=COUNT, default=10, help="How many words.")
@json_option
def sounds_like(location: str, sound: str, n: int, as_json: bool) -> None:
    """List the words that a recording sounds like.

    NET must have been built with --sounds and --sound-tags.
    """
    with graphdsm.open(location) as net:
        show(net.sounds_like(sound, n), as_json)
