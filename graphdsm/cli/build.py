"""Commands that make layers."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import click

import graphdsm
from graphdsm.cli.common import COUNT, json_option, net_argument, options
from graphdsm.cli.words import show_info
from graphdsm.loaders import TEXT_FORMATS
from graphdsm.store.folder import scratch
from graphdsm.store.saving import added_layers, creating
from graphdsm.store.sentences import check_replaceable


class _SeveralTexts(click.Command):
    """Lets --text take several files, as a shell's wildcard gives them. If that leaves no NET, the last is NET."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        last = None
        for arg in args:
            if spread[-2:-1] == ["--text"] and not arg.startswith("-"):
                last = len(spread)
                spread.append("--text")
            spread.append(arg)
        try:
            return super().parse_args(ctx, list(spread))
        except click.MissingParameter:
            if last is None:
                raise
            return super().parse_args(ctx, spread[:last] + spread[last + 1 :])


def _named(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = dict(item.partition("=")[::2] for item in given)
    if len(pairs) < len(given) or not all(pairs.values()):
        raise click.BadParameter(f"write {option.metavar}, and name each layer once.")
    return pairs


_source_options = options(
    click.option(
        "--text", multiple=True, metavar="FILE...", help="Text, tables or annotated corpora: files or folders."
    ),
    click.option("--column", multiple=True, metavar="NAME", help="A table's column of text, by name or number."),
    click.option("--encoding", metavar="NAME", help="That of the text, tags and word lists.  [default: utf-8]"),
    click.option("--text-format", type=click.Choice(TEXT_FORMATS), help="[default: told from each file's content]"),
    click.option("--lines", type=click.Choice(["join", "keep"]), help="Run on over line ends?  [default: if wrapped]"),
    click.option("--images", metavar="DIR|ZIP|TAR", help="Pictures or videos. SigLIP or CLIP needs no --tags."),
    click.option(
        "--tags", metavar="FILE|DIR", help="A table or JSON of tags or captions; a folder of classes or caption files."
    ),
    click.option(
        "--vectors", multiple=True, callback=_named, metavar="LAYER=FILE", help="word2vec, GloVe or .vec vectors."
    ),
    click.option("--sounds", metavar="DIR|ZIP|TAR", help="WAV, FLAC, Ogg, MP3 or M4A files."),
    click.option("--sound-tags", metavar="FILE|DIR", help="The sounds' tags, in any form that --tags takes."),
    click.option(
        "--edges",
        multiple=True,
        callback=_named,
        metavar="LAYER=FILE",
        help="Association norms, fluency lists, Pajek or GraphML.",
    ),
    click.option("--lexicon", metavar="FILE", help="Keep only these words or phrases, however rare."),
    click.option("--stopwords", metavar="FILE|LANG", help="Leave out these words, or a language's function words."),
    click.option(
        "--phrases", metavar="auto|none|FILE", help="Find phrases in the text, or not; or list more.  [default: auto]"
    ),
    click.option(
        "--by", metavar="COLUMN", help="A layer for each slice: party, year/50, year=1790-1900,1950- or folder."
    ),
    click.option("--properties", metavar="FILE", help="A table of words and their norms, to put on the nodes."),
    click.option("--min-count", type=COUNT, help="Drop rarer corpus words.  [default: grows with the corpus]"),
    click.option("--lang", metavar="LANG", help="The language of the text and the tags.  [default: en]"),
    click.option("-n", type=COUNT, help="Neighbours to store for each word and layer.  [default: 150]"),
    click.option(
        "--preset", type=click.Choice(["paper"]), help="The first paper's method; only words that all sources know."
    ),
    click.option(
        "--image-encoder", metavar="sift|MODEL", help="MODEL is a Hugging Face name or a folder.  [default: sift]"
    ),
    click.option("--sound-encoder", metavar="mfcc|MODEL", help="As --image-encoder, for sounds.  [default: mfcc]"),
    click.option("--text-encoder", metavar="MODEL", help="Add the layer `pretrained` from this model."),
    click.option(
        "--modality",
        "modalities",
        multiple=True,
        callback=_named,
        metavar="LAYER=NAME",
        help="The modality of a layer of --vectors or --edges.  [default: text, association]",
    ),
    click.option("--keep-case", is_flag=True, help="Tell Apple from apple, as a build from vectors alone does."),
    click.option("--forms", is_flag=True, help="Tell dogs from dog, as a build from vectors alone does."),
    click.option(
        "--sentences/--no-sentences",
        default=None,
        help="Keep the text's sentences for `why`, in NET.sentences.  [default: sentences]",
    ),
    click.option(
        "--pos", multiple=True, metavar="TAG,...", help="Keep only these parts of speech of an annotated corpus."
    ),
    click.option("--window", type=COUNT, help="The context layer's reach on each side.  [default: 1]"),
    click.option(
        "--weighting",
        type=click.Choice(["binary", "count", "ppmi"]),
        help="The context layer's entries.  [default: binary]",
    ),
    click.option(
        "--latent-window", type=COUNT, help="The latent layer's reach.  [default: shrinks as the corpus grows]"
    ),
    click.option("--dimensions", type=COUNT, help="The latent layer's size.  [default: grows with the corpus]"),
    click.option(
        "--neighbor-search",
        type=click.Choice(["auto", "exact", "approximate"]),
        help="How dense vectors' neighbours are found.  [default: auto, exact up to 300,000 words]",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)


def _as_arguments(location: str, given: dict[str, Any]) -> dict[str, Any]:
    """The options as ``Network.add`` takes them. On the command line, text is always a file."""
    files = {
        option: {layer: Path(file).expanduser() for layer, file in given[option].items()}
        for option in ("vectors", "edges")
    }
    text = [Path(file) for file in given["text"]]
    if text and given["sentences"] is not False:
        check_replaceable(location)
    return given | files | {"text": text, "pos": ",".join(given["pos"]) or None, "scratch": scratch(location)}


@click.command(cls=_SeveralTexts)
@net_argument
@_source_options
@click.option("--force", is_flag=True, help="Replace the network in NET.")
@json_option
def build(location: str, force: bool, as_json: bool, **given: Any) -> None:
    """Build a network from text, pictures and vectors.

    \b
      graphdsm build cars.dsm --text corpus.txt --images photos/ --tags tags.tsv
      graphdsm build glove.dsm --vectors glove=glove.6B.300d.txt

    Any mix of the sources will do. Each gives layers of its own, and the default layer fuses them.
    """
    with creating(location, force) as save:
        if added := added_layers(location):  # Said at once, while there is time to stop.
            warnings.warn(
                f"This build discards the layers that were added to {location}: {', '.join(added)}.", stacklevel=1
            )
        net = graphdsm.build(**_as_arguments(location, given))
        save(net.store)
    with graphdsm.open(location) as saved:
        show_info(saved, as_json)


@click.command(cls=_SeveralTexts)
@net_argument
@_source_options
@json_option
def add(location: str, as_json: bool, **given: Any) -> None:
    """Add more text, pictures or vectors to a network.

    \b
      graphdsm add cars.dsm --text more.txt
      graphdsm add cars.dsm --vectors glove=glove.6B.300d.txt

    The result is what one build from all the sources would give, except that no word is dropped. More text or
    pictures need the earlier files again, where they were. A setting that is left out stays as it was.
    """
    with graphdsm.editing(location) as net:
        net.add(**_as_arguments(location, given))
    with graphdsm.open(location) as saved:
        show_info(saved, as_json)


@click.command()
@net_argument
@click.argument("layers", nargs=-1, required=True, metavar="LAYER LAYER...")
@click.option(
    "--how",
    type=click.Choice(["union", "intersection", "add", "weighted", "multiply"]),
    required=True,
    help="By ranks (union, intersection) or by standardised scores.",
)
@click.option("--name", metavar="LAYER", help="The new layer's name.  [default: the scheme's]")
@click.option("-n", type=COUNT, help="Neighbours to store.  [default: as the deepest of the layers]")
@click.option("--force", is_flag=True, help="Replace a layer of that name.")
@json_option
def fuse(location: str, as_json: bool, **given: Any) -> None:
    """Add a layer that fuses several others."""
    with graphdsm.editing(location) as net:
        net.fuse(**given)
    show_info(net, as_json, report=False)
