"""Tagged pictures, which give the layer ``visual``."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from graphdsm.building.recording import is_path, model_name
from graphdsm.building.request import Request
from graphdsm.building.sources.base import Layer, Source, skipped, trust_by_evidence, word_ids
from graphdsm.core.rows import is_frame, rows_of
from graphdsm.errors import InputError
from graphdsm.loaders import Pictures, read_tags
from graphdsm.spaces import Cosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS, VISUAL_ENCODER, links_bundle
from graphdsm.store.thumbnails import add_thumbnails

if TYPE_CHECKING:
    from graphdsm.features.pictures import PictureEncoder

LOOK_BYTES = 512


class PictureSource(Source):
    """Reads the tags at once, and only later the pictures that a word of the network tags."""

    options = ("images", "tags")
    own_layers = ("visual",)
    encoder: PictureEncoder

    @classmethod
    def check(cls, request: Request) -> None:
        if (request.images is None) != (request.tags is None):
            raise InputError("Pictures need both --images and --tags.")

    def read(self, requests: Sequence[Request]) -> None:
        from graphdsm.features.pictures import picture_encoder, restore_encoder

        build, names = self.build, self.build.names
        self.fitted = VISUAL_ENCODER in build.earlier.manifest.attachments and "visual" in build.earlier.layers
        if self.fitted and "image_encoder" not in requests[-1].settings:
            self.encoder = restore_encoder(build.earlier.store.attachment(VISUAL_ENCODER))
        else:
            self.fitted, self.encoder = False, picture_encoder(build.settings.image_encoder, build.settings.paper)
        self.pictures = _Collections()
        self.missing: dict[str, str] = {}
        tagged: dict[str, set[str]] = {}
        for request in requests:
            for name, forms in self._tagged(request):
                tagged.setdefault(name, set()).update(forms)
        counts = Counter(form for forms in tagged.values() for form in sorted(forms))
        self.words = sorted(set(names.meet(counts)))
        self.vocabularies = [set(self.words)]
        self.tagged = {name: {names[form] for form in forms} for name, forms in tagged.items()}

    def _tagged(self, request: Request) -> list[tuple[str, list[str]]]:
        """Each of one call's tagged pictures, with the forms in its tags."""
        build = self.build
        assert request.images is not None
        place = Path(request.images).expanduser().resolve()
        if place not in self.pictures.opened:
            self.pictures.add(place, build.stack.enter_context(Pictures(request.images)))
        table = _tag_table(request.tags, build.tokenizer.lang, request.encoding)
        texts = ["\n".join([text] if isinstance(text, str) else text) for text in table.values()]
        phrases = sorted(x for x in (*build.names.words, *build.names.word_of) if " " in x)
        found = []
        for name, forms in zip(table, build.tokenizer.with_phrases(phrases).lists(texts)):
            if (member := self.pictures.find(place, name)) is None:
                self.missing[name] = "it is in the tags but not among the pictures"
            else:
                found.append((member, forms))
        if not found:
            example = f" The tags name {next(iter(table))!r}." if table else ""
            raise InputError(f"None of the tagged pictures is among the pictures given.{example} Check the names.")
        return found

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        ids = word_ids(net, self.words)
        words = [word for word, id in zip(self.words, ids) if id >= 0]
        row = {word: i for i, word in enumerate(words)}
        names = sorted(name for name, tags in self.tagged.items() if not row.keys().isdisjoint(tags))
        if not names:
            raise InputError("No word of the network tags a picture. Check the tags, the lexicon and the stop words.")
        encode = self.encoder.transform if self.fitted else self.encoder.fit_transform
        found = encode(self.pictures, names, self.build.workers)
        pairs = [(row[word], i) for i, name in enumerate(found.names) for word in self.tagged[name] if word in row]
        rows, columns = np.array(sorted(pairs), np.int32).T
        links = csr_array((np.ones(len(pairs), np.float32), (rows, columns)), shape=(len(words), len(found.names)))
        # Each picture goes in as a word of its own too, to show later what it adds to a score.
        singly = eye_array(len(found.names), dtype=np.float32, format="csr")
        vectors, looks = np.split(self.encoder.word_vectors(found.vectors, vstack([links, singly])), [len(words)])
        bundle = links_bundle(words, net.manifest.lang, found.names, _typicality(links, found.vectors))
        net.attach(LINKS, {**bundle, "looks": _compact(looks)})
        net.attach(VISUAL_ENCODER, self.encoder.to_bundle())
        add_thumbnails(net, dict(zip(found.names, found.thumbnails)))
        self._describe(found, untagged=len(self.pictures) - len(names), words=len(words))
        space, counts = Cosine(ids[ids >= 0], vectors), np.zeros(len(net.nodes))
        counts[ids[ids >= 0]] = np.diff(links.indptr)
        yield Layer("visual", "visual", space, trust_by_evidence(0.85, counts[space.ids], 3))

    def _describe(self, found: Any, untagged: int, words: int) -> None:
        settings = self.build.settings
        model = model_name(settings.image_encoder)
        self.reports["pictures"] = {
            "found": len(self.pictures),
            "encoder": model,
            "words": len(self.words),
            "read": len(found.names),
            "untagged": untagged,
            "featureless": len(found.featureless),
            **skipped(found.skipped | self.missing),
        }
        sift = "a bag of SIFT visual words" if settings.paper else "Fisher vectors of dense SIFT and colour"
        self.methods["pictures"] = (
            f"The layer visual scores {words:,} words by the cosine of the pictures that they tag: "
            f"{len(found.names):,} pictures, described by {sift if model.lower() == 'sift' else model}."
        )


class _Collections:
    """The pictures of several folders or archives as one. A name that is taken gets its collection's number."""

    def __init__(self) -> None:
        self.opened: dict[Path, Pictures] = {}
        self._names: dict[tuple[Path, str], str] = {}
        self._members: dict[str, tuple[Pictures, str]] = {}

    def __len__(self) -> int:
        return len(self._members)

    def add(self, place: Path, pictures: Pictures) -> None:
        self.opened[place] = pictures
        for member in pictures.names:
            name = member
            while name in self._members:
                name = f"{len(self.opened)}/{name}"
            self._names[place, member], self._members[name] = name, (pictures, member)

    def find(self, place: Path, tagged: str) -> str | None:
        member = self.opened[place].find(tagged)
        return member and self._names[place, member]

    def read(self, name: str) -> bytes:
        pictures, member = self._members[name]
        return pictures.read(member)


def _tag_table(given: Any, lang: str, encoding: str | None) -> Mapping[str, str | Sequence[str]]:
    """Each picture's tags, from a file, a dict, or rows or a frame of a picture and its tags."""
    if is_path(given):
        return read_tags(given, lang, encoding=encoding or "utf-8")
    if isinstance(given, Mapping):
        return given
    table: dict[str, list[str]] = {}
    if is_frame(given) and len(given.columns) != 2:
        raise InputError("A frame of tags needs two columns: the picture's name, then its tags or caption.")
    for name, tags in rows_of(given):
        table.setdefault(str(name), []).extend([] if tags is None else [tags] if isinstance(tags, str) else tags)
    return table


def _compact(vectors: np.ndarray) -> np.ndarray:
    """Vectors with nearly the same angles and relative lengths, in at most 512 bytes each."""
    if vectors.shape[1] > LOOK_BYTES:
        from sklearn.utils.extmath import randomized_svd

        vectors = (
            vectors @ randomized_svd(vectors[:: 1 + len(vectors) // 4000], LOOK_BYTES, n_iter=1, random_state=0)[2].T
        )
    return np.round(vectors * (127 / max(np.abs(vectors).max(), 1e-12))).astype(np.int8)


def _typicality(links: Any, vectors: np.ndarray) -> Any:
    """Links that weigh more where the picture is like the word's other pictures and has few other tags."""
    from graphdsm.models.base import unit

    units = unit(vectors - vectors.mean(axis=0))
    weighted = csr_array(links / np.sqrt(links.sum(axis=0)), dtype=np.float32)
    for word in range(links.shape[0]):
        entries = slice(*weighted.indptr[word : word + 2])
        if len(own := units[weighted.indices[entries]]):
            centre = own.mean(axis=0)
            weighted.data[entries] *= 1.01 + own @ centre / max(np.linalg.norm(centre), 1e-12)
    return weighted
