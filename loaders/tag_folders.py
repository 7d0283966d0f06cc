"""Tags as data sets ship them without a table: a caption file beside each picture, or a folder for each class."""

from __future__ import annotations

import re
from collections.abc import Collection

from .archives import Archive
from .errors import InputError
from .streams import lines, suffix

_CAPTION_SUFFIXES = (".txt", ".caption", ".tags")
_NOT_A_CLASS = re.compile(
    r"(train(ing)?|test(ing)?|val(id(ation)?)?|dev|images?|imgs?|pic(ture)?s|photos|data(set)?|audio|clips|fold|part)"
    r"[ _-]?(set|\d*)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^n?\d+[._-](?=[^\W\d])")  # 001.Black_footed_Albatross, n02085620-Chihuahua


def captions_beside(archive: Archive, suffixes: Collection[str], encoding: str | None) -> dict[str, list[str]]:
    """The lines of ``a.txt`` or ``a.jpg.txt`` for ``a.jpg``. The folder may also hold the captions alone."""
    captions = {name.rpartition(".")[0]: name for name in archive.sizes if name.lower().endswith(_CAPTION_SUFFIXES)}
    if media := [name for name in archive.sizes if suffix(name) in suffixes]:
        beside = {name: captions.get(name) or captions.get(name.rpartition(".")[0]) for name in media}
        captions = {name: caption for name, caption in beside.items() if caption}
    tags = {}
    for name, caption in captions.items():
        with archive.open_stream(caption, encoding) as stream:
            tags[name] = [text for _, line in lines(stream) if (text := line.strip())]
    # Files of numbers alone hold boxes, as YOLO's do.
    return tags if any(re.search(r"[^\W\d]", text) for texts in tags.values() for text in texts) else {}


def classes_by_folder(archive: Archive, suffixes: Collection[str]) -> dict[str, list[str]]:
    """The name of the nearest folder above each picture that is not called "train", "images" or the like."""
    tags = {}
    for name in archive.sizes:
        folders = [folder for folder in name.split("/")[:-1] if not _NOT_A_CLASS.fullmatch(folder)]
        if folders and suffix(name) in suffixes:
            tags[name] = [_NUMBERING.sub("", folders[-1])]
    if len({texts[0] for texts in tags.values()}) < 2:
        raise InputError(
            f"{archive.path} holds no tags. Put the files in a folder for each class, or a .txt beside each, "
            "or give a table of their names and tags."
        )
    return tags
