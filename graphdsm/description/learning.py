"""From documents and pictures to a captioner's folder, with a checkpoint after every epoch."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from graphdsm import storage
from graphdsm.bundle import Bundle, digest
from graphdsm.description.texts import Documents, documents_of, rows_of, words_of
from graphdsm.description.word_space import Parallel, learn_word_space
from graphdsm.errors import InputError, StorageError, require
from graphdsm.loaders import Document, Pictures, read_parallel
from graphdsm.models.vocabulary import Vocabulary
from graphdsm.network import Location
from graphdsm.nodes import Node

if TYPE_CHECKING:
    from graphdsm.models.training import Captions, Settings

KIND = "captioner"
LONGEST = 60
"""The most words of a text that training reads."""


@dataclass(frozen=True)
class _Language:
    """One language's captions in a split: texts, their words and their pictures' rows in the features."""

    texts: list[str]
    words: list[list[str]]
    pictures: np.ndarray

    def encoded(self, vocabulary: Vocabulary) -> Captions:
        from graphdsm.models.training import Captions

        return Captions(self.pictures, [vocabulary.encode(words) for words in self.words])


def train_captioner(
    model: Location,
    documents: Documents,
    validation: Documents,
    images: Location,
    parallel: Parallel | None = None,
    image_encoder: str = "facebook/dinov2-small",
    force: bool = False,
    report: Callable[[str], None] = lambda message: None,
    **settings: Any,
) -> dict[str, Any]:
    """Train one captioner for all the documents' languages, save it in the folder ``model``, and give its record.

    The same call resumes an interrupted run. ``force`` replaces a finished model, which stays usable until the new one
    is complete. ``report`` receives a line for each epoch. ``settings`` are those of ``models.training.Settings``.
    """
    require("torch", "neural")
    tensors = require("safetensors.torch", "neural")
    from graphdsm.description.gallery import Gallery
    from graphdsm.description.model import Captioner, pack
    from graphdsm.features.pictures import picture_encoder
    from graphdsm.models.training import Settings, Training

    chosen = Settings(**settings)
    with storage.writing(model, KIND, force or "checkpoint" in _contents(model)[0]) as save:
        header, bundles = _contents(model)
        rows = rows_of(parallel, read_parallel)
        with Pictures(images) as pictures:
            splits = [_illustrated(documents_of(source), pictures) for source in (documents, validation)]
            run = digest([json.dumps([splits, rows, image_encoder, asdict(chosen)]).encode()])
            resuming = header.get("checkpoint", {}).get("run") == run
            if "checkpoint" in header and not resuming and not force:
                raise InputError(
                    f"{model} holds an interrupted training with other data or settings. "
                    "Repeat that command to resume it, or start afresh with --force."
                )
            _check_splits(*splits)
            encoder = picture_encoder(image_encoder, regions=image_encoder.lower() != "sift")
            features = encoder.fit_transform(pictures, sorted({d.image for split in splits for d in split}))
        for reason in features.skipped.values():
            warnings.warn(f"Skipped a picture: {reason}", stacklevel=2)
        train, held_out = (_by_language(split, features.names) for split in splits)
        if not train.keys() & held_out.keys():
            raise InputError("No language has both training and validation captions with a readable picture. Add some.")
        vocabularies = {lang: Vocabulary.learn(part.texts, part.words) for lang, part in train.items()}
        nothing = _Language([], [], np.empty(0, int))
        training = Training(
            features.vectors,
            features.regions,
            [train[lang].encoded(vocabulary) for lang, vocabulary in vocabularies.items()],
            [held_out.get(lang, nothing).encoded(vocabulary) for lang, vocabulary in vocabularies.items()],
            _word_vectors(vocabularies, *(([], []) if resuming else (rows, splits[0])), chosen),
            chosen,
        )
        if resuming:
            state, best = (tensors.load(bundles["checkpoint"][f"{part}.safetensors"]) for part in ("state", "best"))
            training.resume(state, best, header["checkpoint"]["losses"])
            report(f"Resuming after epoch {len(training.losses)}.")
        while not training.finished:
            training.run_epoch()
            checkpoint = {"state.safetensors": pack(training.state()), "best.safetensors": pack(training.best)}
            save(header | {"checkpoint": {"run": run, "losses": training.losses}}, bundles | {"checkpoint": checkpoint})
            report(f"Epoch {len(training.losses)}: validation loss {training.losses[-1]:.3f}")

        training.decoder.load_state_dict(training.best)
        vectors = features.vectors.astype(np.float16)
        galleries = {lang: Gallery.of(vectors, part.pictures, part.words) for lang, part in train.items()}
        header, bundles = Captioner(encoder, training.decoder, vocabularies, galleries).contents()
        record = {
            "captions": {lang: len(part.texts) for lang, part in train.items()},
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
        header, bundles = storage.read_folder(model, KIND)
        return header, {name: dict(bundle) for name, bundle in bundles.items()}
    return {}, {}


def _illustrated(documents: list[Document], pictures: Pictures) -> list[Document]:
    """The documents whose pictures are there, under the names that the collection gives them."""
    members = {name: pictures.find(name) for name in {document.image for document in documents}}
    found = [document._replace(image=member) for document in documents if (member := members[document.image])]
    if len(found) < len(documents):
        example = next(document.image for document in documents if not members[document.image])
        lacking = (
            f"{pictures.path} lacks the pictures of {len(documents) - len(found):,} documents, such as {example!r}"
        )
        if not found:
            raise InputError(f"{lacking}. Check --images and the image column.")
        warnings.warn(f"{lacking}. They are left out.", stacklevel=3)
    return found


def _check_splits(train: list[Document], validation: list[Document]) -> None:
    pictures, languages = {d.image for d in train}, {d.lang for d in train}
    if len(pictures) < 2:
        raise InputError("A captioner cannot learn from fewer than two pictures. Good captions need thousands.")
    if not languages & {d.lang for d in validation}:
        raise InputError(f"The validation file has no caption in {', '.join(sorted(languages))}. Add some.")
    if shared := pictures & {d.image for d in validation}:
        warnings.warn(
            f"{len(shared):,} validation pictures are training pictures too, so training cannot tell when to stop.",
            stacklevel=3,
        )


def _by_language(documents: list[Document], names: Sequence[str]) -> dict[str, _Language]:
    """The captions that have words and a readable picture."""
    rows = {name: row for row, name in enumerate(names)}
    captions = words_of([d.text for d in documents], [d.lang for d in documents])
    if cut := sum(len(words) > LONGEST for words in captions):
        warnings.warn(f"Only the first {LONGEST} words of {cut:,} long texts are used.", stacklevel=4)
    languages: dict[str, list[tuple[str, list[str], int]]] = {}
    for document, words in zip(documents, captions):
        if words and document.image in rows:
            languages.setdefault(document.lang, []).append((document.text, words[:LONGEST], rows[document.image]))
    columns = {lang: list(zip(*kept)) for lang, kept in languages.items()}
    return {lang: _Language(list(texts), list(words), np.array(ids)) for lang, (texts, words, ids) in columns.items()}


def _word_vectors(
    vocabularies: Mapping[str, Vocabulary],
    parallel: Sequence[Mapping[str, str]],
    documents: Sequence[Document],
    settings: Settings,
) -> list[np.ndarray]:
    """Each vocabulary's vectors in the multilingual space; zeros for a word that no aligned text holds."""
    known = {}
    with suppress(InputError):  # One caption a picture, in one language, aligns nothing.
        space = learn_word_space(parallel, documents, settings.width, settings.seed)
        known = dict(zip(space.words, space.vectors))
    zeros = np.zeros(settings.width, np.float32)
    return [
        np.stack([known.get(Node("word", word, lang), zeros) for word in vocabulary.words])
        for lang, vocabulary in vocabularies.items()
    ]
