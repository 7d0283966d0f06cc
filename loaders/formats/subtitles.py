"""Subtitles: SubRip, WebVTT, SubViewer, SubStation Alpha and MicroDVD."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from ..chunks import Piece
from ..markup import without_markup
from .file import BLANK_LINE, CorpusFile

_TIME = r"(?:\d+:)?\d+:\d+(?:[,.:]\d+)?"
_TIMING = rf"[ \t]*(?:{_TIME}[ ]*-->[ ]*{_TIME}.*|\d+:\d\d:\d\d\.\d+,\d+:\d\d:\d\d\.\d+[ \t]*$)"
_CUE = re.compile(
    rf"""
    ^{_TIMING}(?P<below>(?:\n(?!(?:\d+[ \t]*\n)?{_TIMING}).+)*)  # Up to an empty line or the next cue
    | ^(?:Dialogue:(?:[^,\n]*,){{9}} | \{{\d+\}}\{{\d+\}}) (?P<beside>.*)
    """,
    re.VERBOSE | re.MULTILINE,
)
_STYLE_OR_SOUND = re.compile(r"<[^<>\n]*>|\{[^{}\n]*\}|\[[^\[\]\n]*\]")
_ENDED = re.compile(r"""[.!?…。！？।؟♪)]["'”’»]*$""")
_DASHES = ("-", "–", "—")


def matches(file: CorpusFile) -> bool:
    if file.top and file.top[0].startswith(("WEBVTT", "[Script Info]")):
        return True
    if not any(_CUE.match(line) for line in file.top[:5]):
        return False
    cues = sum(bool(_CUE.match(line)) for line in file.top)
    return 8 * cues >= len(file.top)


def read(file: CorpusFile) -> Iterator[Piece]:
    """A sentence goes on from one cue to the next, if the subtitles have full stops to say where it ends."""
    file.how = "subtitles"
    rolling = "</c>" in file.sample  # Automatic captions show each line in several cues.
    sample = _cues(file.sample, rolling)
    punctuated = 4 * sum(bool(_ENDED.search(cue[-8:])) for cue in sample) >= len(sample)
    join = punctuated if file.join_lines is None else file.join_lines
    held = ""
    for _, block in file.blocks_ending_at(BLANK_LINE):
        parts = []
        for cue in _cues(block.decode(), rolling):
            goes_on = join and not _ENDED.search(held[-8:]) and not cue.startswith(_DASHES)
            parts.append(held + (" " if goes_on else "\n") if held else "")
            held = cue
        text, _, held = ("".join(parts) + held).rpartition("\n")
        yield _piece(text)
    yield _piece(held)


def _piece(text: str) -> Piece:
    return Piece(without_markup(f"{text}\n".encode()) if text else b"")


def _cues(block: str, rolling: bool) -> list[str]:
    """What is said in each cue, on one line."""
    cues = []
    for cue in _CUE.finditer(block):
        text = cue["below"] or re.sub(r"\\[Nnh]|\|", " ", cue["beside"] or "")
        text = _STYLE_OR_SOUND.sub("", text.replace("[br]", " "))
        cues += text.split("\n") if rolling else [text]
    cues = [text for cue in cues if (text := " ".join(cue.split()))]
    return [cue for cue, _ in groupby(cues)] if rolling else cues
