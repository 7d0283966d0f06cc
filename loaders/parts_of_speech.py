"""Telling tags for parts of speech from words, in the common tag sets."""

from __future__ import annotations

import re
from collections.abc import Sequence

# The commonest tags of Universal Dependencies, Penn, Brown, CLAWS, STTS, TreeTagger's French, and WordNet.
_COMMON = re.compile(
    r"(NOUN|VERB|ADJ[AD]?|ADV|DET|PRON|PROPN|ADP|AUX|PUNCT|NN[SP12]?S?|NP[S0]?|NE|V[BVHD][BDGINPZ0]?|V[VAM](FIN|INF|PP)"
    r"|JJ[RS]?|AJ0|DT|RB|PRP|AT0?|ART|APPR|NOM|VER|N|V)([-:$].*)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Z][^a-z]{0,15}|[A-Z]{2}.*|[A-Z]\w*[\d(].*")


def are_tags(values: Sequence[str]) -> bool:
    """Whether a good share are well-known tags, or else most are a few codes in capitals that recur."""
    if 3 * sum(bool(_COMMON.fullmatch(value)) for value in values) >= len(values) > 0:
        return True
    kinds = {value.partition("(")[0] for value in values}  # Dutch tags have features: N(soort,ev)
    codes = sum(bool(_CODE.fullmatch(value)) for value in values)
    return 5 <= len(kinds) <= len(values) / 3 and 3 * codes >= 2 * len(values)
