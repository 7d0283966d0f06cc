"""How a network spells its words. Its corpus, tags, word lists, vectors' keys and queries all pass through this."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

DOTTED_I = ("tr", "az")
"""Languages in which the lower case of I is dotless."""

STRESS_MARK = "([аеиоуыэюяіїєАЕИОУЫЭЮЯІЇЄ])\u0301"
"""Dictionaries and encyclopaedias mark the stressed vowel of a Cyrillic word."""

_JOINING_UNDERSCORE = re.compile(r"(?<=[^\s_])_(?=[^\s_])")
# Letters and digits for which Unicode has a plain equivalent. NFKC as a whole would also turn "Acme™" into "AcmeTM".
_PRESENTATION_FORMS = [
    (0x00B5, 0x00B5), (0x0132, 0x0133), (0x017F, 0x017F), (0x01C4, 0x01CC), (0x0587, 0x0587),  # µ, ĳ, ſ, ǆ, և
    (0x2F00, 0x2FD5),  # Kangxi radicals, which PDFs have for Chinese characters
    (0xFB00, 0xFDF9), (0xFE80, 0xFEFC),  # Ligatures, and the joined shapes of Arabic letters
    (0xFF10, 0xFF19), (0xFF21, 0xFF3A), (0xFF41, 0xFF5A), (0xFF66, 0xFF9F),  # Full and half widths
    (0x1D400, 0x1D7FF),  # Bold and italic letters
]  # fmt: skip
_INVISIBLE = [(0xAD, 0xAD), (0x200E, 0x200F), (0x2060, 0x2060), (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF)]
_ARABIC_MARKS = [(0x0610, 0x061A), (0x0640, 0x0640), (0x064B, 0x0652), (0x0670, 0x0670), (0x06D6, 0x06DC)]
_HEBREW_MARKS = [(0x0591, 0x05BD), (0x05BF, 0x05BF), (0x05C1, 0x05C2), (0x05C4, 0x05C5), (0x05C7, 0x05C7)]
_VARIANTS = {"’": "'", "ʼ": "'", "＇": "'", "\u2010": "-", "\u2011": "-", "œ": "oe", "Œ": "Oe"}
_VARIANTS |= dict.fromkeys("أإٱ", "ا")
_ARABIC = {"ک": "ك", "ی": "ي", "آ": "ا"}
_PERSIAN = {"ك": "ک", "ي": "ی", "ى": "ی"}
_AE = {"æ": "ae", "Æ": "Ae"}
_VARIANTS_IN: dict[str, dict[str, str]] = {
    **dict.fromkeys(["fa", "ur", "ckb"], _PERSIAN),
    **{code: {} for code in ("ps", "sd", "ug")},  # These tell the letters apart.
    **dict.fromkeys(["en", "fr", "la"], _ARABIC | _AE),
    "ro": {"ş": "ș", "ţ": "ț", "Ş": "Ș", "Ţ": "Ț"},
    "ru": {"ё": "е", "Ё": "Е"},
}


@dataclass(frozen=True)
class Spelling:
    """A network keeps the rule that it was built with. The defaults are the rule of format version 1.

    Attributes:
        form: A Unicode normal form, or None to change nothing at all.
        lower: Lower case, with plain apostrophes.
        unify: Ligatures, widths, optional marks and variant letters make no second word, ``_`` between two words is
            a space, and a link is no word.
        numbers: "1,000" and "3.14" are one word each.
    """

    form: str | None = "NFC"
    lower: bool = True
    unify: bool = False
    numbers: bool = False

    def __call__(self, text: str, lang: str = "") -> str:
        if self.form is None:
            return text
        if self.unify:
            text = with_spaces(text if text.isascii() else _unified(text, lang))
        if self.lower:
            if lang[:2] in DOTTED_I and len(lang.split("-")[0]) == 2:
                text = unicodedata.normalize("NFC", text).replace("I", "ı")
            text = text.lower().replace("i\u0307", "i").replace("’", "'")
        return unicodedata.normalize(self.form, text)  # type: ignore[arg-type]


def with_spaces(word: str) -> str:
    """Tools that split at spaces write "ice cream" as "ice_cream"."""
    return _JOINING_UNDERSCORE.sub(" ", word) if "_" in word else word


@cache
def plain_letters(lang: str) -> dict[int, str]:
    """What stands for each character that ``unify`` replaces in the language, by its code point."""
    code = lang.lower().partition("-")[0]
    optional = _INVISIBLE + _ARABIC_MARKS + ([] if code == "yi" else _HEBREW_MARKS)
    table = dict.fromkeys(_code_points(optional), "")
    table |= {ord(variant): plain for variant, plain in (_VARIANTS | _VARIANTS_IN.get(code, _ARABIC)).items()}
    shaped = {point: unicodedata.normalize("NFKC", chr(point)) for point in _code_points(_PRESENTATION_FORMS)}
    return table | {point: plain.translate(table).strip() for point, plain in shaped.items() if plain != chr(point)}


def _unified(text: str, lang: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).translate(plain_letters(lang)).split())
    return re.sub(STRESS_MARK, r"\1", text) if "\u0301" in text else text


def _code_points(ranges: list[tuple[int, int]]) -> list[int]:
    return [point for first, last in ranges for point in range(first, last + 1)]
