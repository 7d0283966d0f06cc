"""The user's own word vectors: a layer for each set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphdsm._runtime.paths import is_path
from graphdsm.building.request import Request, Vectors
from graphdsm.building.sources.base import Layer, Source, skipped, word_ids
from graphdsm.core.rows import is_frame
from graphdsm.errors import InputError
from graphdsm.loaders import read_vectors, vector_words
from graphdsm.spaces import Cosine
from graphdsm.spaces.cosine import usable
from graphdsm.store.base import BaseNetwork


class VectorSource(Source):
    options = ("vectors",)

    @classmethod
    def check(cls, request: Request) -> None:
        if request.vectors is not None and not isinstance(request.vectors, Mapping):
            raise InputError('Name each set of vectors, as in vectors={"glove": "glove.txt"}.')
        if unknown := (request.modalities or {}).keys() - {*(request.vectors or ()), *(request.edges or ())}:
            raise InputError(f"{min(unknown)!r} is given a modality but is not one of the sets of vectors or edges.")

    def read(self, requests: Sequence[Request]) -> None:
        self.sets: dict[str, tuple[str, dict[str, int], np.ndarray]] = {}
        for request in requests:
            for layer, given in (request.vectors or {}).items():
                modality = (request.modalities or {}).get(layer, "visual" if layer == "visual" else "text")
                self.sets[layer] = (modality, *self._read_set(layer, given))
        self.vocabularies = [set(rows) for _, rows, _ in self.sets.values()]

    def _read_set(self, layer: str, given: Vectors) -> tuple[dict[str, int], np.ndarray]:
        """Each word's row, and the matrix."""
        keys, matrix, reasons = read_vectors(given) if is_path(given) else _arrays(given)
        forms = self._forms(keys, np.flatnonzero(usable(matrix)).tolist(), reasons)
        rows: dict[str, int] = {}
        for form, word in zip(forms, self.build.names.meet(dict.fromkeys(forms, 1))):
            if form == word or word not in rows:
                rows[word] = forms[form]
        report = {"words": len(rows), "dimensions": matrix.shape[1], "forms of those": len(forms) - len(rows)}
        self.reports[f"vectors {layer}"] = {key: count for key, count in report.items() if count} | skipped(reasons)
        self.methods[f"vectors {layer}"] = (
            f"The layer {layer} is the cosine of given vectors of {matrix.shape[1]:,} dimensions, "
            f"for {len(rows):,} words."
        )
        return rows, matrix

    def _forms(self, keys: list[str], rows: list[int], reasons: dict[str, str]) -> dict[str, int]:
        """Each form's row. Of several keys for one form, the plain one is kept, or else the first."""
        spelling, lang = self.build.tokenizer.spelling, self.build.tokenizer.lang
        words: Sequence[str | None] = vector_words(keys, lang) if spelling.unify else keys
        forms: dict[str, int] = {}
        for row in rows:
            if (word := words[row]) is None:
                reasons[keys[row]] = f"it is not of the language {lang!r}; --lang chooses"
                continue
            form, lost = spelling(word, lang) or word, row
            if form in forms and not spelling.lower:
                form = spelling(keys[row], lang)  # "bank_VERB" after "bank_NOUN" keeps its tag.
            if forms.setdefault(form, row) != row:
                if word == form != words[forms[form]]:
                    forms[form], lost = row, forms[form]
                reasons[keys[lost]] = _why_lost(keys[lost], keys[forms[form]])
        return forms

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        for layer in list(self.sets):
            modality, rows, matrix = self.sets.pop(layer)
            ids = np.full(len(matrix), -1, np.int32)
            ids[list(rows.values())] = word_ids(net, list(rows))
            space = Cosine(ids, matrix)
            del matrix
            yield Layer(layer, modality, space)


def _why_lost(lost: str, kept: str) -> str:
    if lost == kept:
        return "it is repeated"
    cure = "; --keep-case tells letter cases apart" if lost.lower() == kept.lower() else ""
    return f"it is the same word as {kept!r}{cure}"


def _arrays(given: Any) -> tuple[list[str], np.ndarray, dict[str, str]]:
    try:
        words, matrix = _frame_vectors(given) if is_frame(given) else given
        words, matrix = [str(word) for word in words], np.asarray(matrix)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Give vectors as a file's path, or as a pair of words and a dense array of numbers."
        ) from error
    if matrix.ndim != 2 or len(matrix) != len(words):
        raise InputError(f"There are {len(words)} words but the array has shape {matrix.shape}. Give one row a word.")
    return words, matrix, {words[row]: "the vector is zero or not finite" for row in np.flatnonzero(~usable(matrix))}


def _frame_vectors(frame: Any) -> tuple[Any, Any]:
    """The words are the first column or, if that has numbers, pandas' index."""
    first = frame[frame.columns[0]]
    if all(isinstance(word, str) for word in first):
        return first, frame[list(frame.columns[1:])].to_numpy()
    if not all(isinstance(word, str) for word in getattr(frame, "index", [0])):
        raise InputError("A frame of vectors needs the words as its first column or its index.")
    return frame.index, frame.to_numpy()
