"""Caption pictures with a trained captioner or an aligned network, and verify the captions."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from graphdsm._runtime.paths import Location
from graphdsm.captioning.knowledge import read_knowledge
from graphdsm.captioning.proposals import Proposals, aligned_languages, nearest_captions, new_captions
from graphdsm.captioning.recording import CAPTIONS, add_captions
from graphdsm.captioning.verification import best_supported, widened
from graphdsm.database import open_network
from graphdsm.errors import InputError
from graphdsm.store import folder as folders
from graphdsm.store.base import BaseNetwork, editing_folder
from graphdsm.store.recording import inputs_of, record


class Description(NamedTuple):
    """A picture's caption. ``unsupported`` lists its doubtful words, and is None without verification."""

    image: str
    text: str
    lang: str
    score: float
    unsupported: list[str] | None


def describe(
    source: Location | BaseNetwork,
    pictures: Location | Iterable[Location],
    lang: str | None = None,
    network: Location | BaseNetwork | None = None,
    knowledge: Location | None = None,
    verify: bool = True,
    beam: int = 5,
    write: bool = False,
) -> list[Description]:
    """Caption pictures and videos, or folders and archives of them.

    Args:
        source: A captioner's folder, which writes new captions, or an aligned network, which gives the most central
            caption of the nearest pictures and needs no training.
        pictures: One path or several. A damaged picture is skipped with a warning.
        lang: The captions' language. By default English or the network's own, and else the source's first.
        network: Where each picture's neighbourhood is sought. By default among the source's own pictures.
        knowledge: A file of triples, a WordNet folder or "wordnet", against which captions are also checked.
        verify: Re-rank the candidates by their words' support, and list the unsupported words.
        beam: How many candidates to weigh for each picture.
        write: Add the captions to ``network``, or else to the source if that is a network.

    Returns:
        A ``Description`` for each readable picture: image, text, lang, score and unsupported.

    Raises:
        InputError: A path does not exist, no picture can be read, the source lacks ``lang``, or options conflict.
        StorageError: The source or the network cannot be read, or cannot be written.

    Examples:
        >>> import tempfile
        >>> from PIL import Image
        >>> folder = tempfile.TemporaryDirectory()
        >>> colours = ["red", "green", "blue", "yellow", "black", "orange"]
        >>> for colour in colours:
        ...     Image.new("RGB", (32, 32), colour).save(f"{folder.name}/{colour}.png")
        >>> documents = [(f"{colour}.png", "en", f"A {colour} square.") for colour in colours]
        >>> net = graphdsm.align(documents, folder.name)
        >>> describe(net, f"{folder.name}/blue.png")[0].text
        'A blue square.'
        >>> folder.cleanup()
    """
    paths = [pictures] if isinstance(pictures, str | os.PathLike) else list(pictures)
    trained = not isinstance(source, BaseNetwork) and folders.kind_of(source) == folders.CAPTIONER
    if beam < 1:
        raise InputError(f"The beam must be at least 1, not {beam}.")
    if knowledge is not None and not verify:
        raise InputError("--knowledge is used for verification. Leave out either it or --no-verify.")
    if write and trained and network is None:
        raise InputError("--write needs a network to write to. Name its folder with --network.")
    with ExitStack() as stack:

        def opened(location: Location | BaseNetwork, edit: bool) -> BaseNetwork:
            if isinstance(location, BaseNetwork):
                return location
            new = edit and network is not None
            return stack.enter_context(editing_folder(BaseNetwork(), location, new) if edit else open_network(location))

        other = None if network is None else opened(network, write)
        if trained:
            assert not isinstance(source, BaseNetwork)
            proposals = new_captions(source, paths, lang, beam)
        else:
            own = opened(source, write and other is None)
            proposals = nearest_captions(own, paths, lang, beam)
        seen = proposals.pictures
        for reason in seen.skipped.values():
            warnings.warn(f"Skipped a picture: {reason}", stacklevel=2)
        for name in seen.featureless:
            warnings.warn(f"The encoder finds nothing in {name}, so its caption is a guess.", stacklevel=2)
        if verify and other is not None:
            proposals = _with_neighbourhoods_in(other, proposals, paths)
        descriptions = _best_descriptions(proposals, verify, knowledge)
        if write:
            captions = {description.image: description.text for description in descriptions}
            add_captions(other or own, proposals.lang, captions, dict(zip(seen.names, seen.thumbnails)))
            is_file = knowledge is not None and Path(knowledge).expanduser().exists()
            files = {
                "source": None if other is None or other is source else source,
                "picture": list(map(Path, paths)),
                "knowledge": knowledge if is_file else None,
            }
            options = {"lang": proposals.lang, "knowledge": None if is_file else knowledge, "beam": beam}
            _record(other or own, files, options | {"no_verify": not verify, "write": True}, trained)
    return descriptions


def _record(net: BaseNetwork, files: dict[str, Any], options: dict[str, Any], trained: bool) -> None:
    how = "written by a trained captioner" if trained else "taken from the nearest pictures of an aligned network"
    method = {f"{CAPTIONS} {options['lang']}": f"The generated captions in {options['lang']} were {how}."}
    record(net, "describe", method, inputs=inputs_of(net.manifest.recipe, files), options=options)


def _with_neighbourhoods_in(net: BaseNetwork, proposals: Proposals, paths: Sequence[Location]) -> Proposals:
    """The same candidates, with the pictures' neighbourhoods in another network."""
    lang = proposals.lang
    if lang not in net.nodes.languages:
        if net.layers:
            warnings.warn(f"The network has nothing in {lang!r} to check the captions against.", stacklevel=3)
        return proposals
    if lang in aligned_languages(net):
        there = nearest_captions(net, paths, lang, 0)
        by_name = dict(zip(there.pictures.names, there.neighbourhoods))
        return proposals._replace(neighbourhoods=[by_name.get(name, {}) for name in proposals.pictures.names])
    wide = [widened(words, proposals.function_words, net, lang) for words in proposals.neighbourhoods]
    return proposals._replace(neighbourhoods=wide)


def _best_descriptions(proposals: Proposals, verify: bool, source: Location | None) -> list[Description]:
    knowledge = None
    if source is not None:
        words = {word for beam in proposals.candidates for candidate in beam for word in candidate.words}
        knowledge = read_knowledge(source, words.union(*proposals.neighbourhoods), proposals.lang)
    descriptions = []
    names = proposals.pictures.names
    for name, candidates, neighbourhood in zip(names, proposals.candidates, proposals.neighbourhoods):
        best, unsupported = candidates[0], None
        if verify:
            best, unsupported = best_supported(candidates, neighbourhood, proposals.function_words, knowledge)
        descriptions.append(Description(name, best.text, proposals.lang, best.score, unsupported))
    return descriptions
