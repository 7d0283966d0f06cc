"""What is said of each picture: its tags or captions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .errors import InputError
from .pictures import PICTURE_SUFFIXES
from .streams import PathLike, suffix
from .tables import Record, key, read_table

_FILE_COLUMNS = ("file", "filename", "imagename", "imagefile", "imagepath", "filepath", "path")
IMAGE_COLUMNS = ("image", "picture", "photo", "video", "img", *_FILE_COLUMNS, "imageid")
TEXT_COLUMNS = ("text", "texts", "caption", "captions", "sentence", "description", "comment")
_TAG_COLUMNS = ("tags", "tag", "keywords", "words", *TEXT_COLUMNS)
_LABEL_COLUMNS = ("labels", "label", "class", "category", "title")
_NAME_COLUMNS = (*IMAGE_COLUMNS, "name", "id")
_NUMBER = re.compile(r"#\d+$")  # Flickr8k numbers each caption: photo.jpg#0


def read_tags(path: PathLike) -> dict[str, list[str]]:
    """Each picture's texts, from a table, COCO JSON, Flickr8k's token file or JSON Lines."""
    tags: dict[str, list[str]] = {}
    for record in read_table(path, _is_header, naming=str):
        for name, texts in _entries(record):
            if not name:
                raise record.error("the picture's name is missing. Fill it in, or remove the row.")
            tags.setdefault(_NUMBER.sub("", name), []).extend(filter(None, texts))
    if not any(tags.values()):
        raise InputError(f"{path} gives no picture any text. Each row needs a picture's name and its tags.")
    return tags


def _is_header(names: list[str]) -> bool:
    keys = set(map(key, names))
    return not keys.isdisjoint(_NAME_COLUMNS) and not keys.isdisjoint(_TAG_COLUMNS + _LABEL_COLUMNS)


def _entries(raw: Record) -> Iterator[tuple[str, list[str]]]:
    record = Record(raw.path, raw.place, {key(name): value for name, value in raw.cells.items()}, raw.loose)
    if not record.cells:
        yield from _unnamed(record)
    elif isinstance(record.cells.get("images"), list):
        yield from _coco(record)
    elif record.column(_NAME_COLUMNS):
        columns = [name for name in _TAG_COLUMNS if name in record.cells] or [record.column(_LABEL_COLUMNS) or ""]
        if not columns[0]:
            raise record.error('there is no "text" or "tags" key. Add one.')
        texts = [text for column in columns for text in record.texts(column)]
        if any(record.loose):
            texts[-1:] = [", ".join(filter(None, texts[-1:] + record.loose))]
        yield record.text(*_NAME_COLUMNS), texts
    elif record.column(_TAG_COLUMNS):
        raise record.error('there is no "image" key. Add the name of the picture.')
    else:
        yield from ((raw.as_text(name), raw.texts(name)) for name in raw.cells)


def _unnamed(record: Record) -> Iterator[tuple[str, list[str]]]:
    """A row under no known header: a picture's name, which usually comes first, and text."""
    cells = [record.as_text(cell) for cell in record.loose] or [""]
    files = [place for place, cell in enumerate(cells) if suffix(_NUMBER.sub("", cell)) in PICTURE_SUFFIXES]
    name = cells.pop(files[0] if files else 0)
    cells = list(filter(None, cells))
    if not files and key(name) in _NAME_COLUMNS:
        if len(cells) > 1:
            raise record.error('it is unclear which column holds the tags. Name it "tags" or "text".')
    elif files or (cells and not name.startswith("# ")):
        yield name, [" ".join(cells)]


def _coco(record: Record) -> Iterator[tuple[str, list[str]]]:
    """COCO's captions or object categories, or Karpathy's split files."""
    data: dict[str, Any] = record.cells
    try:
        if "annotations" in data:
            files = {image["id"]: image["file_name"] for image in data["images"]}
            categories = {category["id"]: category["name"] for category in data.get("categories", [])}
            pairs = [
                (files[note["image_id"]], note["caption"] if "caption" in note else categories[note["category_id"]])
                for note in data["annotations"]
            ]
        else:
            pairs = [(image["filename"], line["raw"]) for image in data["images"] for line in image["sentences"]]
    except (KeyError, TypeError) as error:
        raise record.error(
            f"this is not COCO JSON, or something is missing from it ({error}). "
            "Each annotation needs a caption or a category, and the id of a listed image."
        ) from None
    for name, text in pairs:
        yield record.as_text(name), [record.as_text(text)]
