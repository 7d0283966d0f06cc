"""The shipped Cypher queries: one statement a file, titled in its first comment, with example parameters."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

__all__ = ["Query", "literal", "shipped_queries"]

_EXAMPLE = re.compile(r"^// :param (\w+) => (.+)\n", re.MULTILINE)
_OPTIONAL = re.compile(r"( WHERE | AND )\(\$(\w+) IS NULL OR ([^()]+)\)$", re.MULTILINE)
# Besides the backslash and control characters: & and # would cut a Browser link short.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f-\x9f\u2028\u2029&#]")


@dataclass(frozen=True)
class Query:
    """A query file."""

    name: str
    text: str

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].removeprefix("// ")

    @property
    def examples(self) -> dict[str, Any]:
        """Each parameter with an example value."""
        return {name: json.loads(value) for name, value in _EXAMPLE.findall(self.text)}

    @property
    def writes(self) -> bool:
        return self.name.startswith("write_")

    def inlined(self, values: Mapping[str, Any]) -> str:
        """The query ready to paste: each parameter replaced by its value, or its example, as an escaped literal."""
        values = {**self.examples, **values}
        text = _OPTIONAL.sub(lambda x: "" if values[x[2]] is None else x[1] + x[3], _EXAMPLE.sub("", self.text))
        return re.sub(r"\$(\w+)", lambda found: literal(values[found[1]]), text).strip()


@cache
def shipped_queries() -> dict[str, Query]:
    """Every query by name, in alphabetical order."""
    files = sorted(Path(__file__).parent.glob("*.cypher"))
    return {file.stem: Query(file.stem, file.read_text(encoding="utf-8")) for file in files}


def literal(value: Any, quote: str = "'") -> str:
    """A value as Cypher writes it. Text stays text, whatever it holds."""
    if isinstance(value, str):
        return quote + _UNSAFE.sub(lambda unsafe: _escape(unsafe[0]), value).replace(quote, "\\" + quote) + quote
    if isinstance(value, list | tuple):
        return "[" + ", ".join(literal(item, quote) for item in value) + "]"
    return json.dumps(value)


def _escape(character: str) -> str:
    return {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}.get(character, f"\\u{ord(character):04x}")
