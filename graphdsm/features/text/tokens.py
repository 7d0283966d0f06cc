"""The one tokeniser: words and sentence ends, in any script."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from graphdsm.core.spelling import DOTTED_I

END = "\n"
"""The token that ends a sentence."""
PAUSE = ","
"""The token for punctuation inside a sentence, which a phrase does not span."""

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
_TITLES = "mr|mrs|ms|dr|prof|st|mt|jr|sr|sra|mme|mlle|vs|cf|ca|approx|vol|pp|bzw|nr|vgl"
_ABBREVIATION = rf"(^|[\s\p{{Ps}}\p{{Pi}}\x22])((?:\p{{L}}{{1,2}}\.)+\p{{L}}|\p{{Lu}}|(?i:{_TITLES}))\."
_ORDINAL = r"(^|\s)(\d\d?)\."
_END = r"[.!?…]+[\p{Pe}\p{Pf}\p{Pi}\x22']*(?:\s|$)|[\p{Sentence_Terminal}--[.!?]]|[\u2028\u2029\x85]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_ELIDING = ("fr", "it", "ca", "oc", "tr")
_DOTTED_ORDINALS = ("de", "cs", "sk", "da", "no", "nb", "fi", "hu", "pl", "sl", "hr", "tr")


def tokenize(texts: Sequence[str], lang: str = "en") -> list[list[str]]:
    """The words of each text, in NFC and lower case.

    >>> tokenize(["The dog's well-fed. Isn't it?"])
    [['the', 'dog', 'well', 'fed', "isn't", 'it']]
    """
    marks = pl.element().is_in([END, PAUSE])
    return tokens(pl.Series(texts, dtype=pl.String), lang).list.filter(~marks).to_list()


def tokens(texts: pl.Series, lang: str, lower: bool = True) -> pl.Series:
    """A list for each text, of words, ``END`` and ``PAUSE``. No rule looks across white space."""
    code = lang.lower().split("-")[0]
    texts = _segmented(texts.str.normalize("NFC").str.replace_many(["’", "\xad", "\ufeff"], ["'", "", ""]), code)
    texts = texts.str.replace_all(_ABBREVIATION, "$1$2 ")
    if code in _DOTTED_ORDINALS:
        texts = texts.str.replace_all(_ORDINAL, "$1$2 ")
    texts = texts.str.replace_all(_END, END).str.replace_all(r"[,;:|()\[\]、，；]", PAUSE)
    if code == "en":
        texts = texts.str.replace_all(r"([\p{L}\p{M}\p{N}])'[sS]\b", "$1")
    if lower:
        texts = texts.str.replace_all("I", "ı", literal=True) if code in DOTTED_I else texts
        texts = texts.str.to_lowercase().str.replace_all("i\u0307", "i", literal=True).str.normalize("NFC")
    joiners = r"_·׳״\u200c\u200d" + ("" if code in _ELIDING else "'")
    return texts.str.extract_all(rf"{_LETTERS}(?:[{joiners}]+[\p{{L}}\p{{M}}\p{{N}}]+)*|[\n,]")


def _segmented(texts: pl.Series, lang: str) -> pl.Series:
    """Put spaces between the words of scripts that have none, by ICU's dictionaries."""
    unspaced = texts.str.contains(_UNSPACED).arg_true()
    if not len(unspaced):
        return texts
    from icu4py.breakers import WordBreaker

    return texts.clone().scatter(unspaced, [" ".join(WordBreaker(text, lang)) for text in texts.gather(unspaced)])
