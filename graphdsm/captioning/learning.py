"""From documents and pictures to a captioner's folder, with a checkpoint after every epoch."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.captioning.gallery import Gallery
from graphdsm.core.bundle import Bundle, digest
from graphdsm.core.nodes import Node
from graphdsm.errors import InputError, StorageError, require
from graphdsm.features.pictures import PictureEncoder, picture_encoder
from graphdsm.features.pictures.backbones import FIRST_RECIPE
from graphdsm.features.pictures.pretrained import PretrainedEncoder
from graphdsm.features.text.documents import rows_by_language
from graphdsm.features.text.multilingual import MARGIN, Parallel, as_parallel, learn_word_space
from graphdsm.loaders import Document
from graphdsm.models.vocabulary import LONGEST, Vocabulary
from graphdsm.retrieval.pairs import Documents, Pairs, as_documents
from graphdsm.store import folder as folders

if TYPE_CHECKING:
    from graphdsm.models.training import Examples, Settings


def train_captioner(
    model: Location,
    documents: Documents,
    validation: Documents,
    images: Location,
    parallel: Parallel | None = None,
    image_encoder: str = "google/siglip-base-patch16-224",
    force: bool = False,
    report: Callable[[str], None] = lambda message: None,
    **settings: Any,
) -> dict[str, Any]:
    """Train one captioner for all the documents' languages. The same call resumes an interrupted run.

    Args:
        model: The folder to save it in.
        documents: The training captions: a file, a frame, or rows of image, lang and text.
        validation: Captions of other pictures, which say when to stop.
        images: A folder, zip or tar with the pictures and videos of both.
        parallel: Translations, which improve the first word vectors: a file, a frame, or rows by language code.
        image_encoder: A pretrained model's Hugging Face name or folder, or "sift", which needs no download.
        force: Replace a finished model. It stays usable until the new one is complete.
        report: Is called with a line of text after each epoch.
        **settings: Any of ``width`` (of a word vector, 256), ``hidden`` (the LSTM's units, 512), ``dropout`` (0.3),
            ``epochs`` (at most, 10), ``patience`` (epochs with no gain, 2), ``batch_size`` (96), ``learning_rate``
            (0.002), ``weight_decay`` (0.1), ``smoothing`` (of the labels, 0.1) and ``seed`` (0).

    Returns:
        The record of the run: "captions" (how many in each language), "device", "epochs", "best_epoch" and
        "validation_loss".

    Raises:
        InputError: The captions have fewer than two readable pictures, no validation caption is in their languages,
            or the folder holds an interrupted run with other data or settings.
        StorageError: The folder holds a finished model and ``force`` is not given, or it cannot be written.
        GraphDSMError: torch is not installed.

    Examples:
        >>> import tempfile
        >>> from PIL import Image
        >>> folder = tempfile.TemporaryDirectory()
        >>> colours = ["red", "green", "blue", "yellow", "black", "orange"]
        >>> for colour in colours:
        ...     Image.new("RGB", (32, 32), colour).save(f"{folder.name}/{colour}.png")
        >>> documents = [(f"{colour}.png", "en", f"A {colour} square.") for colour in colours]
        >>> model, small = f"{folder.name}/model", {"width": 16, "hidden": 16, "epochs": 1}
        >>> record = train_captioner(model, documents[:4], documents[4:], folder.name, image_encoder="sift", **small)
        >>> record["captions"], record["epochs"]
        ({'en': 4}, 1)
        >>> [description.lang for description in graphdsm.describe(model, f"{folder.name}/red.png")]
        ['en']
        >>> folder.cleanup()
    """
    require("torch", "neural")
    require("safetensors", "neural")
    from graphdsm.captioning.model import Captioner, pack, unpack
    from graphdsm.models.training import Settings, Training

    chosen = Settings(**settings)
    with folders.writing(model, folders.CAPTIONER, force or "checkpoint" in _contents(model)[0]) as save:
        header, bundles = _contents(model)
        rows, splits = as_parallel(parallel), (as_documents(documents), as_documents(validation))
        run = digest([json.dumps([splits, rows, image_encoder, asdict(chosen)]).encode()])
        resuming = header.get("checkpoint", {}).get("run") == run
        if "checkpoint" in header and not resuming and not force:
            raise InputError(
                f"{model} holds an interrupted training with other data or settings. "
                "Repeat that command to resume it, or start afresh with --force."
            )
        encoder = picture_encoder(image_encoder, regions=image_encoder.lower() != "sift")
        if resuming and isinstance(encoder, PretrainedEncoder):
            encoder.recipe = header["checkpoint"].get("recipe", FIRST_RECIPE)
        train, held_out = _read(*splits, images, encoder)
        languages = {lang: train.texts[places] for lang, places in _languages(train).items()}
        vocabularies = {lang: Vocabulary.learn(texts.raw, texts.tokens) for lang, texts in languages.items()}
        # A checkpoint holds the word vectors already.
        vectors = _word_vectors(vocabularies, [] if resuming else rows, [] if resuming else train.documents, chosen)
        training = Training(_examples(train, vocabularies), _examples(held_out, vocabularies), vectors, chosen)
        if resuming:
            state, best = (unpack(bundles["checkpoint"][f"{part}.safetensors"]) for part in ("state", "best"))
            training.resume(state, best, header["checkpoint"]["losses"])
            report(f"Resuming after epoch {len(training.losses)}.")
        while not training.finished:
            training.run_epoch()
            checkpoint = {"state.safetensors": pack(training.state()), "best.safetensors": pack(training.best)}
            so_far = {"run": run, "losses": training.losses, "recipe": getattr(encoder, "recipe", None)}
            save(header | {"checkpoint": so_far}, bundles | {"checkpoint": checkpoint})
            report(f"Epoch {len(training.losses)}: validation loss {training.losses[-1]:.3f}")

        training.decoder.load_weights(training.best)
        header, bundles = Captioner(encoder, training.decoder, vocabularies, _galleries(train)).contents()
        record = {
            "captions": {lang: len(texts) for lang, texts in languages.items()},
            "device": training.device,
            "epochs": len(training.losses),
            "best_epoch": int(np.argmin(training.losses)) + 1,
            "validation_loss": min(training.losses),
        }
        save(header | {"settings": asdict(chosen), "losses": training.losses, "record": record}, bundles)
        return record


def _contents(model: Location) -> tuple[dict[str, Any], dict[str, Bundle]]:
    """What the folder holds so far. A damaged one counts as empty: ``force`` decides whether it is replaced."""
    with suppress(StorageError):
        header, bundles = folders.read_folder(model, folders.CAPTIONER)
        return header, {name: dict(bundle) for name, bundle in bundles.items()}
    return {}, {}


def _read(
    documents: list[Document], validation: list[Document], images: Location, encoder: PictureEncoder
) -> tuple[Pairs, Pairs]:
    """The training and validation captions that have words and a readable picture."""
    train, held_out = Pairs.read(documents, images, encoder), Pairs.read(validation, images, encoder, fit=False)
    if len(train.pictures.names) < 2:
        raise InputError("A captioner cannot learn from fewer than two pictures. Good captions need thousands.")
    if set(train.texts.langs).isdisjoint(held_out.texts.langs):
        raise InputError(f"The validation file has no caption in {', '.join(_languages(train))}. Add some.")
    if skipped := [*train.skipped.items(), *held_out.skipped.items()]:
        warnings.warn(f"Left out {len(skipped):,} captions, such as {': '.join(skipped[0])}", stacklevel=3)
    if shared := set(train.pictures.names).intersection(held_out.pictures.names):
        problem = f"{len(shared):,} validation pictures are training pictures too"
        warnings.warn(f"{problem}, so training cannot tell when to stop.", stacklevel=3)
    if cut := sum(len(words) > LONGEST for words in train.texts.tokens):
        warnings.warn(f"Captions are cut to {LONGEST} words; {cut:,} had more.", stacklevel=3)
    return train, held_out


def _languages(pairs: Pairs) -> dict[str, list[int]]:
    """Where each language's captions are, in the order in which the languages first occur."""
    return dict(sorted(rows_by_language(pairs.texts.langs).items(), key=lambda item: item[1][0]))


def _examples(pairs: Pairs, vocabularies: Mapping[str, Vocabulary]) -> Examples:
    from graphdsm.models.training import Captions, Examples

    languages, captions = _languages(pairs), []
    for lang, vocabulary in vocabularies.items():
        rows = languages.get(lang, [])
        tokens = [vocabulary.encode(words[:LONGEST]) for words in pairs.texts[rows].tokens]
        captions.append(Captions(pairs.owners[rows], tokens))
    return Examples(pairs.pictures.vectors, pairs.pictures.regions, captions)


def _galleries(pairs: Pairs) -> dict[str, Gallery]:
    vectors, languages = pairs.pictures.vectors.astype(np.float16), _languages(pairs).items()
    return {lang: Gallery.of(vectors, pairs.owners[rows], pairs.texts[rows].tokens) for lang, rows in languages}


def _word_vectors(
    vocabularies: Mapping[str, Vocabulary],
    parallel: Sequence[Mapping[str, str]],
    documents: Sequence[Document],
    settings: Settings,
) -> list[np.ndarray]:
    """Each vocabulary's vectors in the multilingual space; zeros for a word that no aligned text holds.

    Captions of one picture get the full margin, which draws together the words that describe the same things.
    """
    known = {}
    with suppress(InputError):  # One caption a picture, in one language, aligns nothing.
        space = learn_word_space(parallel, documents, settings.width, settings.seed, MARGIN)
        known = dict(zip(space.words, space.vectors))
    zeros = np.zeros(settings.width, np.float32)
    return [
        np.stack([known.get(Node("word", word, lang), zeros) for word in vocabulary.words])
        for lang, vocabulary in vocabularies.items()
    ]
