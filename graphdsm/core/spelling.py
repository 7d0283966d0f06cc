"""How a network spells its words, so that queries can be treated alike."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

DOTTED_I = ("tr", "az")
"""Languages in which the lower case of I is dotless."""


@dataclass(frozen=True)
class Spelling:
    """A Unicode normal form and, optionally, lower case with plain apostrophes."""

    form: str | None = "NFC"
    lower: bool = True

    def __call__(self, text: str, lang: str = "") -> str:
        if self.form is None:
            return text
        if self.lower:
            if lang[:2] in DOTTED_I and len(lang.split("-")[0]) == 2:
                text = unicodedata.normalize("NFC", text).replace("I", "ı")
            text = text.lower().replace("i\u0307", "i").replace("’", "'")
        return unicodedata.normalize(self.form, text)  # type: ignore[arg-type]
