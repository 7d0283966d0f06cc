"""Files -> features -> a network."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm._runtime.workers import Workers, connect
from graphdsm.building.fuse import add_fusion
from graphdsm.building.sources import (
    EncoderSource,
    PictureSource,
    Source,
    Tags,
    Texts,
    TextSource,
    Vectors,
    VectorSource,
)
from graphdsm.core.manifest import check_layer_name
from graphdsm.core.nodes import Node
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.corpus import Tokenizer
from graphdsm.features.text.layers import WEIGHTINGS, TextSettings
from graphdsm.loaders import Pictures, language_code, read_words
from graphdsm.neighbors.search import top_n
from graphdsm.store.base import BaseNetwork

Words = Location | Iterable[str]

FUSED = "fused"


def build(
    net: BaseNetwork,
    text: Texts | None,
    images: Location | None,
    tags: Tags | None,
    vectors: Mapping[str, Vectors] | None,
    *,
    lexicon: Words | None,
    stopwords: Words | None,
    min_count: int | None,
    lang: str,
    n: int,
    preset: str | None,
    image_encoder: str,
    text_encoder: str | None,
    modalities: Mapping[str, str] | None,
    keep_case: bool,
    window: int,
    weighting: str,
    dimensions: int | None,
    scheduler: Any,
    scratch: Location | None,
) -> None:
    """Build a network in memory from any mix of text, tagged pictures and word vectors."""
    vectors, modalities = vectors or {}, modalities or {}
    _check_inputs(text, images, tags, vectors, modalities, text_encoder)
    _check_settings(lang, preset, weighting, n=n, min_count=min_count, window=window, dimensions=dimensions)
    lang, spelling = language_code(lang), Spelling(lower=bool(text or images) and not keep_case)
    listed, stopped = (_words(words, spelling, lang) for words in (lexicon, stopwords))
    tokenizer = Tokenizer(lang, not keep_case).with_phrases(sorted(listed))
    with ExitStack() as stack:
        workers = stack.enter_context(connect(scheduler))
        sources: dict[str, Source] = {}
        for layer, given in vectors.items():
            modality = modalities.get(layer, "visual" if layer == "visual" else "text")
            sources[f"vectors {layer}"] = VectorSource(layer, modality, given, spelling, lang)
        if images is not None and tags is not None:
            pictures = stack.enter_context(Pictures(images))
            sources["pictures"] = PictureSource(pictures, tags, tokenizer, image_encoder, preset == "paper")
        encoder = {"text encoder": EncoderSource(text_encoder)} if text_encoder else {}
        frequency: dict[str, int] = {}
        if text:
            if scratch is not None:
                Path(scratch).mkdir(exist_ok=True)
            spool = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="graphdsm-", dir=scratch)))
            settings = TextSettings(window, weighting, dimensions)
            source = TextSource(text, tokenizer, min_count, listed, settings, spool, workers)
            sources = {"text": source, **sources}
            frequency = dict(zip(source.corpus.words, source.corpus.counts.tolist()))
        known = [set(source.words) for source in sources.values()]
        if not spelling.lower:
            listed, stopped = (_in_any_case(given, set.union(*known)) for given in (listed, stopped))
        words = set.intersection(*known) if preset == "paper" else set.union(*known)
        words = (words if lexicon is None else listed if encoder and not preset else words & listed) - stopped
        if not words:
            raise InputError("No word is left for the network. Check the lexicon, the stop words and the preset.")
        net.revise(lang=lang, spelling=spelling)
        net.add_nodes({Node("word", word, lang): {"frequency": frequency.get(word, 0)} for word in words})
        sources |= encoder
        _add_layers(net, sources.values(), n, workers)
    absent = sorted(listed - words - stopped)
    kept = {"kept": len(words), "stopped": len(set.union(*known) & stopped), "absent": len(absent)}
    report = {name: source.report for name, source in sources.items()}
    net.revise(report=report | {"words": kept | {"absent_examples": absent[:20], "preset": preset}})


def _add_layers(net: BaseNetwork, sources: Iterable[Source], n: int, workers: Workers) -> None:
    """Each source's layers, then the default one: their fusion, or the only one there is."""
    trusted = {}
    for layer, modality, space, trust in (features for source in sources for features in source.features(net, workers)):
        net.add_layer(layer, modality, n, top_n(space, n, workers=workers, label=f"Neighbours in {layer}"), space)
        if len(space.ids) and np.any(trust):
            trusted[layer] = trust
    if len(trusted) > 1:
        add_fusion(net, list(trusted), "stouffer", FUSED, n, trust=list(trusted.values()), workers=workers)
    net.revise(default_layer=FUSED if len(trusted) > 1 else next(iter(trusted), net.layers[0]))


def _words(given: Words | None, spelling: Spelling, lang: str) -> set[str]:
    words = read_words(given) if isinstance(given, str | os.PathLike) else () if given is None else given
    return {spelling(" ".join(word.split()), lang) for word in words}


def _in_any_case(given: set[str], known: set[str]) -> set[str]:
    """The given words, with each unknown one replaced by the known ones that differ from it only in case."""
    unknown = {word.lower() for word in given - known}
    found = {word for word in known if word.lower() in unknown}
    replaced = {word.lower() for word in found}
    return {word for word in given if word in known or word.lower() not in replaced} | found


def _check_inputs(
    text: Any, images: Any, tags: Any, vectors: Any, modalities: Mapping[str, str], text_encoder: str | None
) -> None:
    if (images is None) != (tags is None):
        raise InputError("Pictures need both --images and --tags.")
    if not isinstance(vectors, Mapping):
        raise InputError('Name each set of vectors, as in vectors={"glove": "glove.txt"}.')
    if not text and images is None and not vectors:
        raise InputError("There is nothing to build from. Give --text, --images with --tags, or --vectors.")
    taken = [FUSED, *["cooc", "context", "latent"] * bool(text), *["pretrained"] * bool(text_encoder)]
    for layer in vectors:
        check_layer_name(layer)
        if layer in taken or (layer == "visual" and images is not None):
            raise InputError(f"The build makes a layer {layer!r} itself. Give the vectors another name.")
    if unknown := modalities.keys() - vectors.keys():
        raise InputError(f"{min(unknown)!r} is given a modality but is not one of the sets of vectors.")


def _check_settings(lang: str, preset: str | None, weighting: str, **counts: int | None) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", lang):
        raise InputError(f"{lang!r} is not a language code. Give one such as en or pt-br.")
    if preset not in (None, "paper"):
        raise InputError(f"There is no preset {preset!r}. The only one is 'paper'.")
    if weighting not in WEIGHTINGS:
        raise InputError(f"There is no weighting {weighting!r}. Choose from: {', '.join(WEIGHTINGS)}.")
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}.")
