"""The one tokeniser: words and sentence ends, in any script."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Sequence

import polars as pl

from graphdsm.core.spelling import DOTTED_I, STRESS_MARK, Spelling, plain_letters, with_spaces

END = "\n"
"""The token that ends a sentence."""
PAUSE = ","
"""The token for punctuation inside a sentence, which a phrase does not span."""

_FIRST_RULE = Spelling()
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
_TITLES = "mr|mrs|ms|dr|prof|st|mt|jr|sr|sra|mme|mlle|vs|cf|ca|approx|vol|pp|bzw|nr|vgl"
_ABBREVIATION = rf"(^|[\s\p{{Ps}}\p{{Pi}}\x22])((?:\p{{L}}{{1,2}}\.)+\p{{L}}|\p{{Lu}}|(?i:{_TITLES}))\."
_ORDINAL = r"(^|\s)(\d\d?)\."
_NUMBER = r"\d+(?:[.,]\d+)+[\p{L}\p{M}\p{N}]*"
_PAUSES = r"[;:|()\[\]、，；]"
_END = r"[.!?…]+[\p{Pe}\p{Pf}\p{Pi}\x22']*(?:\s|$)|[\p{Sentence_Terminal}--[.!?]]|[\u2028\u2029\x85]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_ADDRESS = rf"[^\s<>\x22，。、；）{_UNSPACED}]"
LINK = (
    rf"(?:(?i:https?://|ftp://|(?-u:\b)www\.)|(?:[a-z0-9-]+\.)+(?:com?|org|net|edu|gov|ly|io|me|be|gl|de|uk)/)"
    rf"(?:{_ADDRESS}*[{_ADDRESS}--[.,!?)\]'’”]])?|[A-Za-z0-9._+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]+"
)
_FRENCH_ELISION = r"(?i)(^|[^\p{L}\p{M}])([cdjlmnst]|(?:jus|lors|puis|quoi)?qu)'"
_SIGN_AT_EDGE = re.compile(r"[.#@$+][^\W_].*|.*[^\W_][+#*%]+")
_ELIDING = ("fr", "it", "ca", "oc", "tr")
_DOTTED_ORDINALS = ("de", "cs", "sk", "da", "no", "nb", "fi", "hu", "pl", "sl", "hr", "tr")


def tokenize(texts: Sequence[str], lang: str = "en", spelling: Spelling = _FIRST_RULE) -> list[list[str]]:
    """The words of each text.

    >>> tokenize(["The dog's well-fed. Isn't it?"])
    [['the', 'dog', 'well', 'fed', "isn't", 'it']]
    >>> tokenize(["1,000 ﬁsh at https://example.org"], "en", Spelling(unify=True, numbers=True))
    [['1,000', 'fish', 'at']]
    """
    marks = pl.element().is_in([END, PAUSE])
    words = tokens(pl.Series(texts, dtype=pl.String), lang, spelling).list.filter(~marks).to_list()
    return [list(map(with_spaces, own)) for own in words] if spelling.unify else words


def tokens(texts: pl.Series, lang: str, spelling: Spelling, literals: Collection[str] = ()) -> pl.Series:
    """A list for each text, of words, ``END`` and ``PAUSE``. No rule looks across white space, and no word has any.

    ``literals`` are words such as "c++" that keep their signs.
    """
    code = lang.lower().split("-")[0]
    texts = texts.str.normalize("NFC")
    if spelling.unify:
        texts = _unified(texts, code)
    texts = _segmented(texts.str.replace_many(["’", "\xad", "\ufeff"], ["'", "", ""]), code)
    texts = _with_marks(texts, code, spelling)
    if code == "en":
        texts = texts.str.replace_all(r"([\p{L}\p{M}\p{N}])'[sS]\b", "$1")
    elides = code in _ELIDING
    if code == "fr" and spelling.unify:  # "l'eau" is two words, and "aujourd'hui" is one.
        texts, elides = texts.str.replace_all(_FRENCH_ELISION, "$1$2 ").str.replace_all(_FRENCH_ELISION, "$1$2 "), False
    if spelling.lower:
        texts = texts.str.replace_all("I", "ı", literal=True) if code in DOTTED_I else texts
        texts = texts.str.to_lowercase().str.replace_all("i\u0307", "i", literal=True).str.normalize("NFC")
    joiners = r"_·׳״\u200c\u200d" + ("" if elides else "'")
    patterns = [_literal(word) for word in sorted(literals, key=len, reverse=True)]
    if spelling.numbers:
        patterns.append(_NUMBER)
    patterns += [rf"{_LETTERS}(?:[{joiners}]+[\p{{L}}\p{{M}}\p{{N}}]+)*", r"[\n,]"]
    return texts.str.extract_all("|".join(patterns))


def is_literal(word: str) -> bool:
    """Whether a listed word has signs that matter, and that the tokeniser would drop: "c++", ".net" or an emoji."""
    if re.search(_PAUSES, word) or "," in word:
        return False
    return bool(_SIGN_AT_EDGE.fullmatch(word)) or unicodedata.category(word[0]) == "So"


def _literal(word: str) -> str:
    before = r"(?-u:\B)" if word[0] in ".#@$+" else ""
    after = r"(?-u:\b)" if word[-1].isascii() and word[-1].isalnum() else ""
    return before + pl.escape_regex(word) + after


def _unified(texts: pl.Series, lang: str) -> pl.Series:
    """What ``Spelling`` does to one word under ``unify``, but for the underscores; and a link becomes a pause."""
    table = {chr(point): plain for point, plain in plain_letters(lang).items()}
    not_ascii = (texts.str.len_bytes() > texts.str.len_chars()).arg_true()
    plain = texts.gather(not_ascii).str.replace_many(table).str.replace_all(STRESS_MARK, "$1").str.normalize("NFC")
    texts = texts.clone().scatter(not_ascii, plain) if len(plain) else texts
    return texts.str.replace_all(LINK, f" {PAUSE} ")


def _with_marks(texts: pl.Series, lang: str, spelling: Spelling) -> pl.Series:
    """Turn punctuation into ``END`` and ``PAUSE``. The full stop of an abbreviation or an ordinal is neither."""
    texts = texts.str.replace_all(_ABBREVIATION, "$1$2 ")
    if lang in _DOTTED_ORDINALS:
        texts = texts.str.replace_all(_ORDINAL + (r"(\D|$)" if spelling.numbers else "()"), "$1$2 $3")
    return texts.str.replace_all(_END, END).str.replace_all(_PAUSES, f" {PAUSE}")


def _segmented(texts: pl.Series, lang: str) -> pl.Series:
    """Put spaces between the words of scripts that have none, by ICU's dictionaries."""
    unspaced = texts.str.contains(_UNSPACED).arg_true()
    if not len(unspaced):
        return texts
    from icu4py.breakers import WordBreaker

    return texts.clone().scatter(unspaced, [" ".join(WordBreaker(text, lang)) for text in texts.gather(unspaced)])
