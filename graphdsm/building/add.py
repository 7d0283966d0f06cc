"""The one way in which sources enter a network. A build adds them to an empty one."""

from __future__ import annotations

import tempfile
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm._runtime.garbage import no_collection
from graphdsm._runtime.paths import Location, is_path
from graphdsm._runtime.workers import connect
from graphdsm.building.default_layer import FUSED, add_default_layer, stored_trust
from graphdsm.building.fuse import add_fusion, dependent_layers
from graphdsm.building.history import History
from graphdsm.building.request import INPUTS, READING, BuildSettings, Request
from graphdsm.building.sources import SOURCES, Build, Source
from graphdsm.building.sources.given_text import as_text
from graphdsm.building.vocabulary import (
    WordLists,
    choose_words,
    is_language,
    is_phrase_rule,
    set_words,
    warn_if_unrelated,
)
from graphdsm.core.manifest import check_layer_name
from graphdsm.core.nodes import Node
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.neighbors.approximate import Recall, layer_edges
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import nodes_of
from graphdsm.store.recording import inputs_of, record
from graphdsm.store.word_names import WordNames


def add(network: BaseNetwork, given: Request, scheduler: Any, scratch: Location | None) -> None:
    """Add sources, and make again whatever depends on them. If this fails, the network is as it was."""
    given = replace(given, text=as_text(given.text))
    _check(network, given)
    options, files = _options_and_files(given)
    history = History(network, inputs_of(network.manifest.recipe, files))
    settings, lists = history.settings(given), WordLists.of(network, given)

    # Text decides what the words are. Tags do too, in a network that has only vectors.
    renaming = given.text is not None or (bool(given.given(["images", "sounds"])) and not _has_running_words(history))
    renaming |= _asks_for_sentences(network, given) or "by" in given.settings
    reading = {kind: requests for kind in SOURCES if (requests := kind.to_read(given, history, renaming))}
    remade = [layer for kind, requests in reading.items() for layer in kind.replaced_layers(requests, network)]
    net, trust = BaseNetwork(network.store), stored_trust(network)
    fusions = dependent_layers(net, [*remade, FUSED])
    for layer in [*reversed([fusion.name for fusion in fusions]), FUSED, *remade]:
        net.remove_layer(layer)
    if not net.layers and (renaming or not network.layers):
        _choose_spelling(net, settings, given, renaming)

    with ExitStack() as stack:
        workers = stack.enter_context(connect(scheduler))
        rules = _reading_rules(net, lists, renaming, renaming or _has_running_words(history))
        build = Build(network, settings, *rules, _scratch(stack, scratch), workers, stack)
        sources = [kind(requests, build) for kind, requests in reading.items()]
        with no_collection():
            words_report = _add_words(net, sources, build, renaming)
        trust = {layer: values for layer, values in trust.items() if layer in net.layers}
        trust |= _add_layers(net, sources, build)
        _sort_layers(net, history, given)
        _report(net, sources, words_report)
        method = add_default_layer(net, trust, settings, workers)
    for fusion in fusions:
        add_fusion(net, fusion.parts, fusion.settings["how"], fusion.name, fusion.depth)
    lists.keep(net)
    if net.manifest.sentences and not settings.sentences:
        net.revise(sentences="")
    methods = {key: sentences for source in sources for key, sentences in source.methods.items()}
    methods |= {FUSED: method} if method else {}
    methods["neighbours"] = f"Each word is linked to its {settings.n} nearest neighbours in each of these layers."
    methods["neighbours"] += _report_recall(net)
    used = asdict(settings) | {"pos": list(settings.pos)}
    used |= {name: value for source in sources for name, value in source.used.items()}
    used["layers"] = net.layers
    record(net, "add" if network.layers else "build", methods, inputs=history.new, options=options, used=used)
    net.revise(identity=net.manifest.identity or net.manifest.build)
    network.store = net.store


def _check(net: BaseNetwork, given: Request) -> None:
    for kind in SOURCES:
        kind.check(given)
    has_source = any(kind.is_given(given) for kind in SOURCES if net.layers or kind.options)
    if not has_source and not _asks_for_sentences(net, given):
        raise InputError(
            "There is nothing to build from. Give --text, --images with --tags, or another source: see --help."
        )
    if FUSED in net.layers and net.manifest.layer(FUSED).settings.get("how") != "stouffer":
        raise InputError(f"The network has a layer {FUSED!r} of your own, and needs that name for its default layer.")
    made = {FUSED, *(layer for kind in SOURCES if kind.own_layers for layer in kind.layer_names(given))}
    for layer in (layer for kind in SOURCES if not kind.own_layers for layer in kind.layer_names(given)):
        check_layer_name(layer)
        if layer in made or layer in net.layers:
            raise InputError(f"The network gets or has a layer {layer!r} already. Give this one another name.")
        made.add(layer)


def _asks_for_sentences(net: BaseNetwork, given: Request) -> bool:
    """With no source, ``sentences`` reads the recorded text again to make its sentences file."""
    inputs = (x for step in net.manifest.recipe.steps for x in step.inputs)
    return bool(given.settings.get("sentences")) and any(x.option == "text" for x in inputs)


def _options_and_files(given: Request) -> tuple[dict[str, Any], dict[str, Any]]:
    """For the recipe. A language's stop words and a rule for phrases are options, not files."""
    options, files = {**given.given(READING), **given.settings}, given.given(INPUTS)
    for name, is_option in (("stopwords", is_language), ("phrases", is_phrase_rule)):
        if is_option(files.get(name)):
            options[name] = files.pop(name)
    return options, files


def _has_running_words(history: History) -> bool:
    return any(map(history.has, ("text", "images", "sounds")))


def _choose_spelling(net: BaseNetwork, settings: BuildSettings, given: Request, running_words: bool) -> None:
    """Vectors alone keep their letter case, and arrays alone keep their keys as they are. Norms come in capitals."""
    only_arrays = not running_words and given.vectors is not None and not any(map(is_path, given.vectors.values()))
    spelling = Spelling(
        lower=(running_words or given.edges is not None) and not settings.keep_case,
        unify=not only_arrays or given.edges is not None,
        numbers=not settings.paper,
    )
    net.revise(lang=settings.lang, spelling=spelling, lemmas=running_words and not (settings.forms or settings.paper))


def _reading_rules(
    net: BaseNetwork, lists: WordLists, renaming: bool, running_words: bool
) -> tuple[WordLists, Tokenizer, WordNames]:
    """When words are named anew, only those that a remaining layer uses keep their names for sure."""
    manifest = net.manifest
    lists = lists.spelled(manifest.spelling, manifest.lang)
    tokenizer = Tokenizer(manifest.lang, manifest.spelling)
    if running_words and manifest.spelling.unify:
        lists = lists.as_in_text(tokenizer)
        tokenizer = tokenizer.with_phrases([*lists.stopwords, *lists.listed])
    else:
        tokenizer = tokenizer.with_phrases(lists.listed)
    if not renaming:
        return lists, tokenizer, WordNames.of(net.nodes, manifest.lang, manifest.lemmas)
    names = WordNames(manifest.lang, manifest.lemmas)
    names.learn((x.name for x in nodes_of(net.store, net.layers) if x == Node("word", x.name, manifest.lang)), {})
    return lists, tokenizer, names


def _scratch(stack: ExitStack, folder: Location | None) -> Path:
    if folder is not None:
        Path(folder).mkdir(exist_ok=True)
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="graphdsm-", dir=folder)))


def _add_words(net: BaseNetwork, sources: Sequence[Source], build: Build, renaming: bool) -> dict[str, Any]:
    """Make nodes of the sources' words. An earlier word stays, if only as a form of its lemma."""
    lang, spelling, names = net.manifest.lang, net.manifest.spelling, build.names
    earlier = {net.nodes.names[id] for id in net.nodes.ids("word", lang).tolist()}
    known = [words for source in sources for words in source.vocabularies]
    warn_if_unrelated([*known, set() if renaming else earlier])
    if build.settings.paper and earlier and not renaming:
        known.append(earlier)
    words, report = choose_words(known, build.lists, names, build.settings, any_case=not spelling.lower)
    if not words and not earlier:
        raise InputError("No word is left for the network. Check the lexicon, the stop words and the preset.")
    if renaming:
        named = {word: word if word in names.words else names[spelling(word, lang)] for word in earlier}
        if gone := [Node("word", word, lang) for word, name in named.items() if name != word]:
            net.add_nodes({}, removing=gone)
        earlier = set(named.values())
    counts = dict(zip(build.text.corpus.words, build.text.corpus.counts.tolist())) if build.text else None
    set_words(net, words | earlier, names, counts)
    if not renaming and (before := net.manifest.report.get("words")):
        report = {key: before[key] for key in report}
        report["absent_examples"] = [word for word in report["absent_examples"] if word not in words]
        report["absent"] = min(report["absent"], len(set(build.lists.lexicon or ()) - words - earlier))
    return {"kept": len(words | earlier), **report, "preset": build.settings.preset}


def _add_layers(net: BaseNetwork, sources: Sequence[Source], build: Build) -> dict[str, np.ndarray]:
    """Add each source's layers, and give the trust of those that have any."""
    trusted, n = {}, build.settings.n
    for name, modality, space, trust, edges, settings in (layer for source in sources for layer in source.layers(net)):
        depth = n if edges is None else int(edges.rank.max(initial=1))
        if edges is None:
            assert space is not None
            edges, recall = layer_edges(
                space, n, build.settings.neighbor_search, build.workers, f"Neighbours in {name}"
            )
            settings = {**(settings or {}), **recall}
        net.add_layer(name, modality, depth, edges, space, settings=settings)
        if space is not None and len(space.ids) and np.any(trust):
            trusted[name] = np.full(len(space.ids), trust, np.float32)
    return trusted


def _sort_layers(net: BaseNetwork, history: History, given: Request) -> None:
    """The sources' layers come first, in the order that one build would give them."""
    by_name = [kind for kind in SOURCES if kind.options and not kind.own_layers]
    named = {kind: [*history.layers_of(kind.options[0]), *kind.layer_names(given)] for kind in by_name}
    taken = {layer for layers in named.values() for layer in layers}
    order = [x for kind in SOURCES for x in named.get(kind, [own for own in kind.own_layers if own not in taken])]
    layers = net.manifest.layers
    net.revise(layers={name: layers[name] for name in [*order, *layers] if name in layers})


def _report_recall(net: BaseNetwork) -> str:
    """Put the recall of each approximate layer in the report. Gives a sentence on the method, if there is any."""
    layers = [layer for layer in net.layer_infos() if "recall" in layer.settings]
    found = {layer.name: {key: layer.settings[key] for key in Recall.__annotations__} for layer in layers}
    report = {name: part for name, part in net.manifest.report.items() if name != "neighbours"}
    net.revise(report=report | ({"neighbours": found} if found else {}))
    recalls = ", ".join(f"{part['recall']:.1%} in {name}" for name, part in found.items())
    return f" They were found with an inverted file; on a sample of words, its recall was {recalls}." if found else ""


def _report(net: BaseNetwork, sources: Collection[Source], words: Mapping[str, Any]) -> None:
    report = {name: part for name, part in net.manifest.report.items() if name != "words"}
    for source in sources:
        report |= source.reports
    net.revise(report=report | {"words": words})
