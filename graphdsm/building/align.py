"""``align``: learn a shared space of texts and pictures, add it to a network, and record how."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphdsm._runtime.workers import Workers, connect
from graphdsm.building.aligned_layers import add_pairs, add_pictures_alone
from graphdsm.building.sources.base import skipped
from graphdsm.core.nodes import Node
from graphdsm.errors import InputError
from graphdsm.features.pictures import PictureEncoder, PictureFeatures
from graphdsm.features.text.tower import RECOMMENDED
from graphdsm.loaders import Pictures
from graphdsm.retrieval.index import DOCUMENTS, ENCODER, ILLUSTRATIONS, LOOKALIKES, MODEL, PICTURES
from graphdsm.retrieval.model import Aligner
from graphdsm.retrieval.pairs import Documents, Images, Pairs
from graphdsm.retrieval.recipe import recipe
from graphdsm.retrieval.spelling import node_spelling, search_spelling
from graphdsm.retrieval.towers import TowerAligner
from graphdsm.retrieval.translation import TRANSLATION
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import nodes_of
from graphdsm.store.recording import inputs_of, model_name, record
from graphdsm.store.thumbnails import add_thumbnails

LAYERS = (PICTURES, DOCUMENTS, ILLUSTRATIONS, TRANSLATION, LOOKALIKES)


def align(
    network: BaseNetwork,
    documents: Documents | None,
    images: Images,
    *,
    image_encoder: str,
    text_encoder: str | None,
    method: str | None,
    kernel: str,
    topics: int,
    preset: str | None,
    min_count: int | None,
    n: int,
    force: bool,
    scheduler: Any,
) -> None:
    """Learn a shared space from documents and their pictures, and add it to a network in memory."""
    if min(n, 1 if min_count is None else min_count) < 1:
        raise InputError("n and min_count must be at least 1.")
    own_features = isinstance(images, tuple)
    encoder, aligner, settings = recipe(image_encoder, text_encoder, method, kernel, topics, preset, own_features)
    if documents is None and not isinstance(aligner, TowerAligner):
        raise InputError(
            "Without --documents, align needs --images and a model that reads texts too, and no method for classes. "
            f"Give --documents, or --image-encoder {RECOMMENDED}."
        )
    net = BaseNetwork(network.store)
    earlier = _remove_alignment(net, force)
    net.revise(spelling=node_spelling(net))
    with connect(scheduler) as workers:
        if documents is None:
            assert isinstance(aligner, TowerAligner)
            pictures = _every_picture(images, encoder, workers)
            add_pictures_alone(net, aligner, pictures, earlier, n, workers)
            report: dict[str, Any] = {"pictures": len(pictures.names), "image_encoder": model_name(image_encoder)}
            left_out = pictures.skipped
        else:
            spelling = search_spelling(net.manifest.spelling)
            pairs = Pairs.read(documents, images, encoder, workers=workers, spelling=spelling)
            pictures = _every_picture(images, encoder, workers) if isinstance(aligner, TowerAligner) else pairs.pictures
            words = add_pairs(net, aligner, pairs, pictures, earlier, min_count, n, workers)
            report = {"documents": len(pairs.documents), "pictures": len(pictures.names), "words": words}
            report |= {name: model_name(value) for name, value in settings.items()}
            report |= {"image_encoder": "none"} if own_features else {}
            left_out = pairs.skipped | (pictures.skipped if isinstance(aligner, TowerAligner) else {})
    if isinstance(aligner, TowerAligner) and documents is not None:
        report["gains on the untrained model in"] = "/".join(aligner.weights_) or "no language"
    net.attach(MODEL, aligner.to_bundle())
    net.attach(ENCODER, {} if own_features else encoder.to_bundle())
    replaced = [node.name for node in earlier if node.kind == "image"]
    add_thumbnails(net, dict(zip(pictures.names, pictures.thumbnails)), removing=replaced)
    net.revise(report={**net.manifest.report, "alignment": report | skipped(left_out)})
    inputs = inputs_of(
        net.manifest.recipe, {"documents": documents, "image_features" if own_features else "images": images}
    )
    options: dict[str, Any] = {
        "image_encoder": image_encoder,
        "text_encoder": text_encoder,
        "method": method,
        "kernel": kernel,
    }
    options |= {"topics": topics, "preset": preset, "min_count": min_count, "n": n, "force": force}
    record(net, "align", {"alignment": _method(aligner, report)}, inputs=inputs, options=options, used=settings)
    network.store = net.store


def _remove_alignment(net: BaseNetwork, force: bool) -> set[Node]:
    """Remove an earlier alignment's layers, and give the nodes that they had."""
    if (taken := [layer for layer in LAYERS if layer in net.layers]) and not force:
        raise InputError(f"The network has a layer {taken[0]!r} already. Replace the earlier alignment with --force.")
    earlier = nodes_of(net.store, taken)
    for layer in taken:
        net.remove_layer(layer)
    return earlier


def _every_picture(images: Images, encoder: PictureEncoder, workers: Workers) -> PictureFeatures:
    """A text tower finds a picture whether it has a document or not."""
    assert not isinstance(images, tuple)
    with Pictures(images) as pictures:
        return encoder.fit_transform(pictures, sorted(pictures.names), workers)


def _method(aligner: Aligner, report: Mapping[str, Any]) -> str:
    """For a methods section."""
    if "documents" not in report:
        return "{pictures:,} pictures were placed in the picture-and-text space of {image_encoder}.".format_map(report)
    learned = "the method {method} (text features: {text_encoder}; picture features: {image_encoder})"
    if isinstance(aligner, TowerAligner):
        added = f", to which {learned} adds in {', '.join(aligner.weights_)}" if aligner.weights_ else ", untrained"
        learned = "both towers of {image_encoder}" + added
    sentence = "{documents:,} documents and {pictures:,} pictures were aligned in a shared space by " + learned + "."
    return sentence.format_map(report)
