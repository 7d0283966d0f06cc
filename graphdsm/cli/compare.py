"""The command that compares slices of a corpus, or two layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import graphdsm
from graphdsm.cli.common import (
    COUNT,
    cell,
    net_argument,
    note,
    seed_option,
    show,
    show_json,
    show_record,
    table_options,
)
from graphdsm.cli.explore import quoted

if TYPE_CHECKING:
    from graphdsm.analysis.comparing.word import WordChange

WORDS_SHOWN = 30


def _rows(found: Any) -> Any:
    if isinstance(found, list):
        return found
    return [{"neighbor": word, "is": fate} for fate in ("lost", "kept", "gained") for word in found[fate]]


@click.command()
@net_argument
@click.argument("a", metavar="SLICE")
@click.argument("b", metavar="SLICE")
@click.argument("word", required=False)
@click.option("-n", type=COUNT, help="How many words.  [default: 30 in a table, else all; 10 neighbours of a WORD]")
@seed_option
@table_options(_rows)
def compare(location: str, a: str, b: str, word: str | None, n: int | None, seed: int, as_json: bool) -> None:
    """Show how words differ between two slices of the corpus.

    \b
      graphdsm build speeches.dsm --text speeches.csv --by year=1790-1900,1950-
      graphdsm compare speeches.dsm 1790-1900 1950-
      graphdsm compare speeches.dsm 1790-1900 1950- arsenal

    A change is significant if shuffling whole documents rarely gives one as large. Two layers in place of the slices,
    such as latent and visual, are compared by their neighbours, with no test.
    """
    with graphdsm.open(location) as net:
        if word is not None:
            change = net.compare(a, b, word, n)
            if as_json:
                show_json(change)
            else:
                _show_word(change)
            return
        found = net.compare(a, b, seed=seed)
    if as_json:
        show(found[:n], as_json)
        return
    tested = found[0].significant is not None
    show(
        {"word": row.word, "change": row.change}
        | ({"significant": "yes" if row.significant else "no", "q": row.q} if tested else {})
        | {f"in {a}": row.frequency_a, f"in {b}": row.frequency_b}
        for row in found[: n or WORDS_SHOWN]
    )
    if tested:
        significant = sum(bool(row.significant) for row in found)
        note(f"\n{significant:,} of {len(found):,} tested words differ significantly, with 5% false discoveries.")


def _show_word(change: WordChange) -> None:
    first, second = change["sides"]
    show_record(
        {
            f"only in {first['name']}": change["lost"],
            "in both": change["kept"],
            f"only in {second['name']}": change["gained"],
        }
    )
    for side in change["sides"]:
        if side["sentences"]:
            click.echo(f"\n{cell(side['name'])}: {side['frequency']:,} uses")
            click.echo("\n".join(map(quoted, side["sentences"])))
    if change["course"]:
        click.echo()
        show({key.replace("_", " "): value for key, value in stage.items()} for stage in change["course"])
    if change["note"]:
        note(change["note"])
