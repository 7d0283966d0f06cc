"""Commands for the multilingual word space and for captions."""

from __future__ import annotations

from typing import Any

import click

import graphdsm
from graphdsm.cli.common import COUNT, json_option, net_argument, note, seed_option, show, show_record, table_options
from graphdsm.cli.words import show_info

parallel_option = click.option(
    "--parallel", metavar="FILE", help="Translations: a sentence a row, a column a language."
)


@click.command()
@net_argument
@parallel_option
@click.option("--documents", metavar="FILE", help="Rows of lang and text, aligned by their label or image.")
@click.option("-n", type=COUNT, default=50, help="How many neighbours to store.")
@click.option("--dimensions", type=click.IntRange(2, 4096), default=256, help="The length of a vector.")
@click.option("--min-count", type=COUNT, help="Drop rarer words.  [default: 1, or 2 from 200,000 tokens on]")
@seed_option
@click.option("--export", metavar="FILE", help="Write the vectors in word2vec's format: .vec, or .bin for binary.")
@click.option("--force", is_flag=True, help="Replace the network's word space, or the exported file.")
@json_option
def embed(location: str, export: str | None, as_json: bool, **options: Any) -> None:
    """Learn one word space for several languages.

    It becomes the layer `multilingual` of NET, which is created if need be. With --export alone, the space that NET
    already has is written out.
    """
    if options["parallel"] or options["documents"] or not export:
        with graphdsm.editing(location, create=True) as net:
            graphdsm.embed(network=net, **options)
    with graphdsm.open(location) as net:
        if export:
            net.export(export, "multilingual", force=options["force"])
        show_info(net, as_json)


@click.command()
@click.argument("model")
@click.option("--documents", metavar="FILE", required=True, help="Training captions: rows of image, lang and text.")
@click.option("--validation", metavar="FILE", required=True, help="Captions of other pictures; they say when to stop.")
@click.option("--images", metavar="DIR|ZIP|TAR", required=True, help="The pictures and videos of both files.")
@parallel_option
@click.option(
    "--image-encoder",
    metavar="MODEL",
    default="google/siglip-base-patch16-224",
    help="A Hugging Face name, a folder, or sift.",
)
@click.option("--epochs", type=COUNT, default=10, help="The most passes over the captions.")
@seed_option
@click.option("--force", is_flag=True, help="Replace the model that MODEL holds.")
@json_option
def train_captioner(as_json: bool, **options: Any) -> None:
    """Train one captioner for several languages.

    It is saved in the folder MODEL. After an interruption, the same command resumes from the last finished epoch.
    """
    show_record(graphdsm.train_captioner(report=note, **options), as_json)


@click.command()
@click.argument("source", metavar="MODEL|NET")
@click.argument("pictures", metavar="PICTURE...", nargs=-1, required=True)
@click.option("--lang", metavar="LANG", help="The captions' language.  [default: en, else the source's first]")
@click.option("--network", metavar="NET", help="Check captions against this network.")
@click.option("--knowledge", metavar="FILE", help="Also check them against triples: ConceptNet's CSV, or `wordnet`.")
@click.option("--verify/--no-verify", default=True, help="Re-rank by the checks, and show unsupported words.")
@click.option("--beam", type=click.IntRange(1, 100), default=5, help="How many candidates to weigh.")
@click.option("--write", is_flag=True, help="Add the captions to --network, or to NET, as documents.")
@table_options()
def describe(write: bool, as_json: bool, **options: Any) -> None:
    """Caption pictures and videos.

    A MODEL from train-captioner writes new captions. A NET from align needs no training and no torch: it gives the most
    central caption of the nearest pictures. A PICTURE may also be a folder or an archive.
    """
    rows = [row._asdict() for row in graphdsm.describe(write=write, **options)]
    hidden = () if as_json else ("lang", "score")
    show(
        ({key: value for key, value in row.items() if value is not None and key not in hidden} for row in rows), as_json
    )
