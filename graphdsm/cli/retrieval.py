"""Commands that align texts with pictures, and search them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import graphdsm
from graphdsm._runtime.outputs import check_free, replacing
from graphdsm.cli.common import COUNT, json_option, lang_option, net_argument, options, show, show_json, table_options
from graphdsm.cli.words import show_info

_DOCUMENTS = "Rows of image, lang, text [, name, label]."
_recipe_options = options(
    click.option("--images", metavar="DIR|ZIP|TAR", help="The documents' pictures or videos."),
    click.option("--image-features", metavar="FILE", help="Instead of --images: your own named rows of features."),
    click.option(
        "--image-encoder",
        default="sift",
        metavar="sift|MODEL",
        help="The best is google/siglip-base-patch16-224.",
    ),
    click.option(
        "--text-encoder", metavar="tfidf|topics|MODEL", help="MODEL is a pretrained multilingual one.  [default: tfidf]"
    ),
    click.option(
        "--method",
        type=click.Choice(["contrastive", "kcca", "c2sur", "supervised"]),
        help="c2sur and supervised find items of the same class.  [default: contrastive]",
    ),
    click.option(
        "--kernel",
        type=click.Choice(["auto", "linear", "rbf", "chi2", "intersection"]),
        default="auto",
        help="For every method but contrastive.",
    ),
    click.option("--topics", type=click.IntRange(min=2), default=100, help="For --text-encoder topics."),
    click.option("--preset", type=click.Choice(["paper"]), help="Topics, SIFT histograms and c2sur."),
)


def _hits(found: list[Any]) -> list[dict[str, Any]]:
    """Several queries give a list for each."""
    if found and isinstance(found[0], list):
        return [{"query": number} | hit for number, hits in enumerate(found, 1) for hit in hits]
    return found


def _images(images: str | None, features: str | None) -> Any:
    from graphdsm.loaders import read_array

    if (images is None) == (features is None):
        raise click.UsageError("Give either --images or --image-features.")
    return images if features is None else read_array(features)


@click.command()
@net_argument
@click.option("--documents", metavar="FILE", help=f"{_DOCUMENTS} Optional with SigLIP or CLIP.")
@_recipe_options
@click.option("--min-count", type=COUNT, help="Rarer words get no node.  [default: grows with the documents]")
@click.option("-n", type=COUNT, default=20, help="Neighbours to store for each node and layer.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--force", is_flag=True, help="Replace an earlier alignment.")
@json_option
def align(location: str, images: str | None, image_features: str | None, as_json: bool, **given: Any) -> None:
    """Make pictures searchable, and learn from their documents.

    NET is made if it does not exist. Otherwise it keeps its layers, and gains documents, pictures and theirs.
    """
    pictures = _images(images, image_features)
    with graphdsm.editing(location, create=True) as net:
        graphdsm.align(images=pictures, network=net, **given)
    show_info(net, as_json)


@click.command()
@net_argument
@click.argument("text", required=False)
@click.option("--queries", metavar="FILE", help="Search for each line of this file.")
@click.option("--image", metavar="FILE", help="Search with this picture or video.")
@click.option("--lang", metavar="LANG", help="The text's language.  [default: the network's own]")
@click.option("--to", metavar="LANG", help="Find documents in this language.")
@click.option("--among", metavar="DIR|ZIP|TAR", help="Search these new pictures, not the network's.")
@click.option("--documents", metavar="FILE", help="Search these new documents, not the network's.")
@click.option("-n", type=COUNT, default=10, help="How many results a query.")
@click.option(
    "--sheet", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE.html", help="Also write a contact sheet."
)
@click.option("--force", is_flag=True, help="Replace the file of --sheet.")
@table_options(_hits)
def search(
    location: str,
    text: str | None,
    queries: str | None,
    image: str | None,
    sheet: Path | None,
    force: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Find pictures for a text, or documents for a picture.

    With --queries, --json gives a list that holds each line's list.
    """
    from graphdsm import retrieval
    from graphdsm.loaders import read_lines

    if [text, queries, image].count(None) != 2:
        raise click.UsageError("Give exactly one of TEXT, --queries and --image.")
    if sheet and sheet.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("The contact sheet is a web page. Give --sheet a name that ends in .html.")
    if sheet:
        check_free(sheet, force)
    asked = read_lines(queries) if queries is not None else [text or image or ""]
    with graphdsm.open(location) as net:
        found = [net.search(text, image, **given)] if queries is None else net.search_many(asked, **given)
        if sheet:
            page = retrieval.contact_sheet(net, dict(zip(asked, found)), given["among"], pictured=image is not None)
            with replacing(sheet, force) as draft:
                draft.write_text(page, encoding="utf-8", errors="replace")
    lists = [
        [{key: value for key, value in hit._asdict().items() if value is not None} for hit in hits] for hits in found
    ]
    if as_json:
        show_json(lists[0] if queries is None else lists)
    else:
        heads = [{} if queries is None else {"query": _brief(query)} for query in asked]
        show(head | _row(hit) for head, hits in zip(heads, lists) for hit in hits)


def _row(hit: dict[str, Any]) -> dict[str, Any]:
    return {"name": hit["name"], "score": hit["score"]} | ({"text": _brief(hit["text"])} if "text" in hit else {})


def _brief(text: str) -> str:
    return text if len(text) <= 100 else text[:99] + "…"


@click.command()
@net_argument
@click.argument("word")
@click.option("--to", required=True, metavar="LANG", help="The language to translate into.")
@lang_option
@click.option("--layer", metavar="LAYER", help="The layer.  [default: translation, or else multilingual]")
@click.option("-n", type=COUNT, default=10, help="How many words.")
@table_options()
def translate(location: str, as_json: bool, **given: Any) -> None:
    """List a word's counterparts in another language."""
    with graphdsm.open(location) as net:
        show(net.translate(**given), as_json)


@click.command()
@click.option("--documents", required=True, metavar="FILE", help=_DOCUMENTS)
@_recipe_options
@click.option("--test", metavar="FILE", help="Measure on these documents instead of cross-validating.")
@click.option("--folds", type=click.IntRange(min=2), default=10, help="For cross-validation.")
@click.option("--at", type=COUNT, multiple=True, default=(1, 5, 10), metavar="K", help="Report recall at K.")
@table_options()
def evaluate_search(images: str | None, image_features: str | None, as_json: bool, **given: Any) -> None:
    """Measure align's retrieval on held-out pairs.

    It gives MAP, MRR and recall, in both directions and for each language, beside a random ranking's and,
    with SigLIP or CLIP, the untrained model's.
    """
    show(graphdsm.evaluate_search(images=_images(images, image_features), **given), as_json)
