"""The calls that make a network, or add to one that they are given."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from graphdsm.errors import InputError
from graphdsm.network.facade import Network

if TYPE_CHECKING:
    from graphdsm.features.text.multilingual import Parallel
    from graphdsm.retrieval.pairs import Documents, Images

P = ParamSpec("P")

_BUILD = """Build a network in memory from any mix of text, tagged pictures and word vectors.

{arguments}

Returns:
    The network. ``save`` writes it to a folder.

Raises:
    InputError: A file or a setting is wrong.

Examples:
    >>> net = graphdsm.build(["Dogs chase cats.", "A dog barks."])
    >>> net.nodes.names
    ['a', 'barks', 'cats', 'chase', 'dog']
"""


def _on_an_empty_network(add: Callable[Concatenate[Network, P], None]) -> Callable[P, Network]:
    """``build`` is ``add`` on a new network, so it has the same parameters, for editors and for ``help`` too."""

    def build(*args: P.args, **kwargs: P.kwargs) -> Network:
        net = Network()
        add(net, *args, **kwargs)
        return net

    _, *parameters = inspect.signature(add).parameters.values()
    arguments = re.search(r"Args:.*?(?=\n\n)", inspect.getdoc(add) or "", re.DOTALL)
    build.__signature__ = inspect.Signature(parameters, return_annotation="Network")  # type: ignore[attr-defined]
    build.__doc__ = _BUILD.format(arguments=arguments[0] if arguments else "")
    build.__qualname__ = "build"
    return build


build = _on_an_empty_network(Network.add)


def align(
    documents: Documents | None = None,
    images: Images | None = None,
    network: Network | None = None,
    *,
    image_encoder: str = "sift",
    text_encoder: str | None = None,
    method: str | None = None,
    kernel: str = "auto",
    topics: int = 100,
    preset: str | None = None,
    min_count: int | None = None,
    n: int = 20,
    force: bool = False,
    scheduler: Any = None,
) -> Network:
    """Learn a shared space from documents and their pictures, and add it to a network in memory.

    Args:
        documents: A file, or rows of image, lang, text and, optionally, name and label. With SigLIP or CLIP as
            ``image_encoder``, they are optional.
        images: A folder, zip or tar of pictures and videos, or a pair of their names and your own feature rows.
        network: The network to add to, which keeps its layers. By default a new one.
        image_encoder: "sift", or a pretrained model's Hugging Face name or folder. The best for search is
            "google/siglip-base-patch16-224", whose text tower is used too.
        text_encoder: "tfidf" (the default), "topics", or a pretrained multilingual model.
        method: "contrastive" (the default), "kcca", "c2sur" or, for labelled documents, "supervised".
        kernel: For all but the contrastive method: "auto", "linear", "rbf", "chi2" or "intersection".
        topics: How many topics the "topics" encoder has.
        preset: "paper" for the second paper's recipe: topics, SIFT histograms and C2SUR.
        min_count: How often a word must occur to become a node. The default grows with the documents.
        n: How many neighbours to store for each node in each layer.
        force: Replace an earlier alignment.
        scheduler: A Dask scheduler's address, or a ``Client``, for picture features and neighbours.

    Returns:
        The network, with its new layers and the model that ``search`` uses.

    Raises:
        InputError: The inputs cannot be read or matched, an option is not valid, or it is aligned already.

    Examples:
        >>> documents, images = graphdsm.demo.toy_documents()
        >>> graphdsm.align(documents, images).translate("horse", to="de")[0].word
        'pferd'
    """
    from graphdsm.building.align import align
    from graphdsm.retrieval.pairs import as_images

    if images is None:
        raise InputError("align needs pictures. Give them as images=.")
    net = network or Network()
    align(
        net,
        documents=documents,
        images=as_images(images),
        image_encoder=image_encoder,
        text_encoder=text_encoder,
        method=method,
        kernel=kernel,
        topics=topics,
        preset=preset,
        min_count=min_count,
        n=n,
        force=force,
        scheduler=scheduler,
    )
    return net


def embed(
    parallel: Parallel | None = None,
    documents: Documents | None = None,
    network: Network | None = None,
    n: int = 50,
    dimensions: int = 256,
    min_count: int | None = None,
    seed: int = 0,
    force: bool = False,
) -> Network:
    """Learn word vectors for several languages, and add them to a network in memory as the layer ``multilingual``.

    Args:
        parallel: Sentence-aligned text: a file, or rows that map each language to its sentence.
        documents: Documents as ``align`` takes them, linked by their labels and pictures. Give these, or
            ``parallel``, or both.
        network: The network to add to, which keeps its layers. By default a new one.
        n: How many neighbours to store for each word.
        dimensions: The vectors' size.
        min_count: How often a word must occur to become a node. By default 1, and 2 from 200,000 tokens on.
        seed: Fixes all that is random.
        force: Replace an earlier such layer.

    Returns:
        The network, with its new layer.

    Raises:
        InputError: There is nothing to learn from, it cannot be read, or the layer exists.

    Examples:
        >>> pairs = {"the dog": "der Hund", "a dog": "ein Hund", "the man": "der Mann", "a man": "ein Mann"}
        >>> net = graphdsm.embed([{"en": en, "de": de} for en, de in pairs.items()])
        >>> net.translate("dog", to="de")[0].word
        'hund'
    """
    from graphdsm.building.embed import embed

    net = network or Network()
    embed(
        net,
        parallel=parallel,
        documents=documents,
        n=n,
        dimensions=dimensions,
        min_count=min_count,
        seed=seed,
        force=force,
    )
    return net
