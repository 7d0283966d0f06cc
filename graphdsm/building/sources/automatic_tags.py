"""Pictures with no tags, which a picture-and-text model tags with the network's own words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.sources.text import PROPER_NAMES
from graphdsm.core.nodes import CONTENT
from graphdsm.errors import InputError
from graphdsm.features.text.function_words import word_classes
from graphdsm.store.base import BaseNetwork

MOST_WORDS = 5000
"""The text tower reads a word in about a quarter of the time that a picture takes."""
MOST_TAGS = 10
STANDING_OUT = 2.5
"""By how many standard deviations over all words a tag must fit its picture."""
_PRIOR_PICTURES = 10
_BLOCK = 2048


def check_taggable(given: Request, history: History) -> None:
    """Refuse, before any long work, if there is no model to tag with, or no word."""
    from graphdsm.features.text.tower import RECOMMENDED, has_text_tower

    if not has_text_tower(history.settings(given).image_encoder):
        raise InputError(
            f"Pictures need both --images and --tags, or else a model that can tag them: --image-encoder {RECOMMENDED}."
        )
    if not history.net.nodes.languages and not given.given(["text", "vectors", "edges", "sounds"]):
        raise InputError(
            "Pictures with no tags need words to be linked to. Give --text too, or make the pictures "
            "searchable with `graphdsm align`."
        )


def automatic_tags(pictures: np.ndarray, words: Sequence[str], model: str) -> list[set[str]]:
    """For each picture's vector under the model, those of the words that fit it."""
    from graphdsm.features.text.tower import TextTower

    fitting = fitting_words(pictures, TextTower.of(model).transform(words))
    return [{words[row] for row in rows} for rows in fitting]


def words_to_try(net: BaseNetwork) -> list[str]:
    """The corpus's commonest content words, names last. With no corpus, the network's first words."""
    lang, nodes = net.manifest.lang, net.nodes
    ids = nodes.ids("word", lang)
    ids = ids[word_classes([nodes.names[id] for id in ids], lang) == CONTENT]
    if not len(ids):
        raise InputError("The network has no content word to tag pictures with. Check the text and the lexicon.")
    if (counted := nodes.frequencies(ids) > 0).any():
        ids = ids[counted]
    names = net.store.attachment(PROPER_NAMES)["words"] if PROPER_NAMES in net.manifest.attachments else []
    order = np.lexsort([-nodes.frequencies(ids), np.isin(ids, nodes.find_words(names, lang))])
    return [nodes.names[id] for id in ids[order[:MOST_WORDS]]]


def fitting_words(pictures: np.ndarray, words: np.ndarray) -> Iterator[np.ndarray]:
    """For each picture, the rows of its best word and of the next ones that stand out.

    A word's fit is its cosine with the picture, less its mean cosine with all the pictures, so that "photo" does not
    tag them all. Of few pictures, only a part of that mean is taken.
    """
    from graphdsm.models.base import unit

    units = unit(pictures)
    units -= units.sum(axis=0) / (len(units) + _PRIOR_PICTURES)
    for block in np.array_split(units, len(units) // _BLOCK + 1):
        for fits in block @ words.T:
            best = np.argsort(-fits, stable=True)[:MOST_TAGS]
            yield best[fits[best] >= min(fits.mean() + STANDING_OUT * fits.std(), fits[best[0]])]
