"""Words that carry grammar and not meaning, and symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
import stop_words

from graphdsm.core.nodes import CONTENT, FUNCTION_WORD, SYMBOL

_ENGLISH = """
a about above across after afterwards again against all almost along already also although always am among amongst an
and another any anybody anyhow anyone anything anyway anywhere are aren't around as at be because been before behind
being below beneath beside besides between beyond both but by can can't cannot could couldn't did didn't do does doesn't
doing don't done down during each eight either eleven else elsewhere enough etc even ever every everybody everyone
everything everywhere except few fifteen fifty five for forty four from further had hadn't has hasn't have haven't
having he he'd he'll hence her here hereafter hereby herein heretofore herewith hers herself him himself his how however
hundred i i'd i'll i'm i've if in indeed into is isn't it it'll its itself just latter least less many may me meanwhile
might more moreover most mostly much must my myself namely neither never nevertheless next nine no nobody none nor not
nothing now nowhere of off often on once one only onto or other others otherwise ought our ours ourselves out over own
per perhaps quite rather same seven several shall she she'd she'll should shouldn't since six sixty so some somebody
somehow someone something sometimes somewhere still such ten than that the their theirs them themselves then thence
there thereafter thereby therefore therein thereof thereupon these they they'd they'll they're they've thirty this those
though thousand three through throughout thus till to together too toward towards twelve twenty two under unless until
unto up upon us very via was wasn't we we'd we'll we're we've well were weren't what whatever when whence whenever where
whereas whereby wherein wherever whether which while whilst who whoever whom whose why will with within without won't
would wouldn't yet you you'd you'll you're you've your yours yourself yourselves
"""
"""The published English lists hold nouns such as "fire", "system" and "computer"."""

_MORE_GERMAN = """
ab andre andrer beide dabei dafür dagegen daher dahin daran darauf daraus darin darüber davon dürfen eben etwa gar heran
herauf heraus herein herum hervor hinab hinauf hinaus hinein immer irgend je mögen neben nie schon seit sogar unserm
unsre unsrer vielleicht vorüber wider wohl zurück zwei drei vier
"""

_NUMBER = re.compile(r"[\d.,]+")


def function_words(lang: str) -> set[str]:
    """A language's function words in lower case; none if there is no list for it."""
    code = lang.partition("-")[0]
    if code == "en":
        return set(_ENGLISH.split())
    code = "nb" if code == "no" else code
    listed = set(stop_words.get_stop_words(code)) if code in stop_words.LANGUAGE_MAPPING else set()
    return listed | set(_MORE_GERMAN.split()) if code == "de" else listed


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def is_symbol(word: str) -> bool:
    """A bare number, or one letter of an alphabet that has capitals."""
    return is_number(word) or (len(word) == 1 and word.lower() != word.upper())


def word_classes(words: Iterable[str], lang: str) -> np.ndarray:
    grammar = function_words(lang)
    classes = [FUNCTION_WORD if word.lower() in grammar else SYMBOL if is_symbol(word) else CONTENT for word in words]
    return np.array(classes, np.uint8)
