"""A trained captioner and its folder. Needs torch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import safetensors
import safetensors.torch
import torch

from graphdsm._runtime.devices import best_device
from graphdsm._runtime.paths import Location
from graphdsm._runtime.progress import progress
from graphdsm.captioning.gallery import Gallery
from graphdsm.core.bundle import Bundle
from graphdsm.errors import InputError, StorageError
from graphdsm.features.pictures import PictureEncoder, PictureFeatures, restore_encoder
from graphdsm.models.captioner import Decoder, DecoderShape, beam_search, picture_rows
from graphdsm.models.vocabulary import Vocabulary
from graphdsm.store import folder as folders

_BEAMS_AT_ONCE = 320


@dataclass(frozen=True)
class Captioner:
    """An encoder, a decoder and, for each language, a vocabulary and the gallery of training pictures."""

    encoder: PictureEncoder
    decoder: Decoder
    vocabularies: dict[str, Vocabulary]
    galleries: dict[str, Gallery]

    @classmethod
    def open(cls, path: Location) -> Captioner:
        header, bundles = folders.read_folder(path, folders.CAPTIONER)
        if "shape" not in header:
            raise InputError(f"The training of {path} was interrupted. Run the same train-captioner command again.")
        try:
            with torch.device("meta"):
                decoder = Decoder(DecoderShape.from_json(header["shape"]))
            decoder.load_weights(unpack(bundles["decoder"]["weights.safetensors"]), assign=True)
            parts = {lang: bundles[f"language.{lang}"] for lang in header["languages"]}
            vectors = bundles["pictures"]["vectors"]
            return cls(
                restore_encoder(bundles["encoder"], regions=decoder.shape.regions > 0),
                decoder.to(best_device()),
                {lang: Vocabulary.from_json(part["vocabulary"]) for lang, part in parts.items()},
                {lang: Gallery(vectors, part["words"], part["shares"]) for lang, part in parts.items()},
            )
        except (KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
            raise StorageError(f"{path} is not a captioner that this release can read. Train it again.") from error

    def contents(self) -> tuple[dict[str, Any], dict[str, Bundle]]:
        """The folder's header and bundles."""
        bundles: dict[str, Bundle] = {
            "encoder": self.encoder.to_bundle(),
            "decoder": {"weights.safetensors": pack(self.decoder.saved_weights())},
        }
        for lang, gallery in self.galleries.items():
            vocabulary = self.vocabularies[lang].to_json()
            bundles[f"language.{lang}"] = {"vocabulary": vocabulary, "words": gallery.words, "shares": gallery.shares}
            bundles["pictures"] = {"vectors": gallery.vectors}
        return {"languages": list(self.vocabularies), "shape": self.decoder.shape.to_json()}, bundles

    def candidates(self, features: PictureFeatures, lang: str, beam: int) -> list[list[tuple[list[str], float]]]:
        """Each picture's beam: captions as words with their scores, best first."""
        number, vocabulary = list(self.vocabularies).index(lang), self.vocabularies[lang]
        batches = picture_rows(features.vectors, features.regions).split(max(_BEAMS_AT_ONCE // beam, 1))
        return [
            [(vocabulary.decode(tokens), score) for tokens, score in found]
            for batch in progress(batches, "Captions")
            for found in beam_search(self.decoder, number, batch, beam, vocabulary.longest)
        ]


def pack(tensors: Mapping[str, torch.Tensor]) -> bytes:
    """Tensors as the content of a safetensors file."""
    return safetensors.torch.save({name: value.to("cpu", copy=True) for name, value in tensors.items()})


def unpack(content: bytes) -> dict[str, torch.Tensor]:
    return safetensors.torch.load(content)
