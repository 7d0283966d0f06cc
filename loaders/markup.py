"""HTML's tags and entities, which text from the web carries into every format."""

from __future__ import annotations

import html.entities
import re

_ENTITY = re.compile(rb"&(?:amp;){0,3}(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_TAG = re.compile(
    rb"""<(?:
        !--(?:(?!<!--).)*?-->
        | (script|style)\b(?:(?!<script|<style).)*?</\1>
        | (?:!doctype|\?xml)\s[^<>]*>
        | /?([a-z][\w:-]*+)(?:\s+[\w:-]+\s?=[^<>]*|\s*/?)>  # "a <b and c> d" has no tag
    )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_INSIDE_WORDS = re.compile(rb"a|b|i|u|em|strong|span|font|small|big|wbr", re.IGNORECASE)
_BETWEEN_SENTENCES = re.compile(rb"br|p|div|li|t[dhr]|h[1-6r]|title|blockquote|s|doc", re.IGNORECASE)


def without_markup(text: bytes) -> bytes:
    """Take HTML's tags out of text, and turn its entities into characters.

    Args:
        text: UTF-8.

    Returns:
        The text that a reader would see. A tag such as ``<br>`` or ``<p>`` ends a line.

    Examples:
        >>> without_markup(b"<b>Otters</b> &amp; herons<br>wait")
        b'Otters & herons\\nwait'
    """
    if b"&" in text:
        text = _ENTITY.sub(_character, text)
    return _TAG.sub(_gap, text) if b"<" in text else text


def attributes(tag: str) -> dict[str, str]:
    """The attributes of an opening tag."""
    return {name: html.unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(tag)}


def _character(entity: re.Match[bytes]) -> bytes:
    name = entity[1].decode()
    if name.startswith("#"):
        return html.unescape(f"&{name};").encode()
    return html.entities.html5.get(f"{name};", entity[0].decode()).encode()


def _gap(tag: re.Match[bytes]) -> bytes:
    name = tag[2] or b""
    return b"" if _INSIDE_WORDS.fullmatch(name) else b"\n" if _BETWEEN_SENTENCES.fullmatch(name) else b" "
