"""How well a recipe retrieves held-out pairs."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from graphdsm._runtime.progress import progress
from graphdsm.errors import InputError
from graphdsm.features.text.documents import rows_by_language
from graphdsm.models.ranking import random_measures, ranking_measures
from graphdsm.retrieval.model import Aligner
from graphdsm.retrieval.pairs import Documents, Images, Pairs, as_images
from graphdsm.retrieval.recipe import recipe
from graphdsm.retrieval.spelling import NEW_SPELLING
from graphdsm.retrieval.towers import TowerAligner


def evaluate_search(
    documents: Documents,
    images: Images,
    test: Documents | None = None,
    folds: int = 10,
    at: Sequence[int] = (1, 5, 10),
    *,
    image_encoder: str = "sift",
    text_encoder: str | None = None,
    method: str | None = None,
    kernel: str = "auto",
    topics: int = 100,
    preset: str | None = None,
) -> list[dict[str, Any]]:
    """Align as ``align`` would, and measure retrieval on pairs that the model has not seen.

    A picture is relevant to its own documents or, where all documents have labels, to those of its class.

    Args:
        documents: A file, or rows of image, lang, text and, optionally, name and label.
        images: A folder, zip or tar of pictures and videos, or a pair of their names and your own feature rows.
        test: Documents of other pictures to measure on. By default each fold in turn.
        folds: Without ``test``, into how many groups the pictures are split, each with all their documents.
        at: The values of k for recall.
        image_encoder: "sift", or a pretrained model's Hugging Face name or folder.
        text_encoder: "tfidf" (the default), "topics", or a pretrained multilingual model.
        method: "contrastive" (the default), "kcca", "c2sur" or, for labelled documents, "supervised".
        kernel: For all but the contrastive method: "auto", "linear", "rbf", "chi2" or "intersection".
        topics: How many topics the "topics" encoder has.
        preset: "paper" for the second paper's recipe: topics, SIFT histograms and C2SUR.

    Returns:
        A row for each language, each direction, and each ranking: the model's, the untrained one's if the encoder
        has a text tower, and a random one's expectation. It holds MAP over the full ranking, MRR, and the share of
        queries with a relevant item among the first k.

    Raises:
        InputError: The inputs cannot be read or matched, an option is not valid, there are too few pictures for the
            folds, or a test picture is a training picture too.

    Examples:
        >>> row = graphdsm.evaluate_search(*graphdsm.demo.toy_documents(), folds=2)[0]
        >>> row["lang"], row["direction"], row["ranking"], row["recall@10"]
        ('de', 'text to picture', 'model', 1.0)
    """
    own_features = isinstance(images := as_images(images), tuple)
    encoder, aligner, _ = recipe(image_encoder, text_encoder, method, kernel, topics, preset, own_features)
    pairs = Pairs.read(documents, images, encoder, spelling=NEW_SPELLING)
    held_out = None if test is None else Pairs.read(test, images, encoder, fit=False, spelling=NEW_SPELLING)
    if skipped := pairs.skipped | (held_out.skipped if held_out else {}):
        name, reason = next(iter(skipped.items()))
        warnings.warn(f"Left out {len(skipped):,} documents. The first is {name!r}: {reason}", stacklevel=2)
    if held_out and (seen := set(pairs.pictures.names) & set(held_out.pictures.names)):
        raise InputError(
            f"{len(seen):,} test pictures, such as {min(seen)!r}, are training pictures too, which would flatter "
            "the result. Split the documents by picture."
        )
    splits = [(pairs, held_out)] if held_out else progress(_folds(pairs, folds), "Folds", folds)
    measured = defaultdict(list)
    for train, unseen in splits:
        for key, queries, measures in _measure(clone(aligner).fit(train), unseen, at):
            measured[key].append((queries, measures))
    if not measured:
        raise InputError("No test document is in a language of the training documents. Check the `lang` column.")
    if missed := set((held_out or pairs).texts.langs) - {lang for lang, _, _ in measured}:
        warnings.warn(f"Not measured, for lack of training documents: {', '.join(sorted(missed))}.", stacklevel=2)
    rows = []
    for key, parts in sorted(measured.items(), key=lambda item: item[0][0]):
        counts = [queries for queries, _ in parts]
        means = {name: float(np.average([part[name] for _, part in parts], weights=counts)) for name in parts[0][1]}
        rows.append({**dict(zip(("lang", "direction", "ranking"), key)), "queries": sum(counts), **means})
    return rows


def _folds(pairs: Pairs, count: int) -> Iterator[tuple[Pairs, Pairs]]:
    pictures = len(pairs.pictures.names)
    if not 2 <= count <= pictures // 2:
        raise InputError(
            f"{pictures:,} pictures cannot be split into {count} folds. "
            "Use at least 2 folds, with at least 2 pictures in each."
        )
    folds = np.random.default_rng(0).permutation(pictures)[pairs.owners] % count
    for fold in range(count):
        yield pairs[np.flatnonzero(folds != fold)], pairs[np.flatnonzero(folds == fold)]


def _measure(aligner: Aligner, test: Pairs, at: Sequence[int]) -> Iterator[tuple[tuple[str, str, str], int, Any]]:
    models = {"model": aligner}
    if isinstance(aligner, TowerAligner):
        models["untrained"] = clone(aligner).untrained(aligner.width_)
    pictures = {name: model.transform_pictures(test.pictures.vectors) for name, model in models.items()}
    text_classes, picture_classes = test.owners, np.arange(len(test.pictures.names))
    if test.labels is not None:
        text_classes = np.unique(np.array(test.labels), return_inverse=True)[1]
        picture_classes = text_classes[np.unique(test.owners, return_index=True)[1]]
    for lang, rows in rows_by_language(test.texts.langs).items():
        if lang not in aligner.words_:
            continue
        sides = {name: (model.transform_texts(test.texts[rows]), pictures[name]) for name, model in models.items()}
        for direction, order in (("text to picture", 1), ("picture to text", -1)):
            asked, kinds = (text_classes[rows], picture_classes)[::order]
            if count := int(np.isin(asked, kinds).sum()):
                for name, vectors in sides.items():
                    queries, items = vectors[::order]
                    yield (lang, direction, name), count, ranking_measures(queries, items, asked, kinds, at)
                yield (lang, direction, "random"), count, random_measures(asked, kinds, at)
