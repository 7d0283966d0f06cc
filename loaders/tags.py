"""What is said of each picture or sound: its tags or captions."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from .archives import Archive, is_archive
from .errors import InputError
from .label_tables import by_label_columns, is_absent
from .markup import without_markup
from .media import PICTURE_SUFFIXES, SOUND_SUFFIXES
from .streams import PathLike, suffix
from .tables import Record, key, language_code, read_table, records
from .tag_folders import captions_beside, classes_by_folder

_FILE_COLUMNS = ("file", "filename", "imagename", "imagefile", "imagepath", "filepath", "path")
IMAGE_COLUMNS = ("image", "picture", "photo", "video", "img", *_FILE_COLUMNS, "imageid")
TEXT_COLUMNS = ("text", "texts", "caption", "captions", "sentence", "description", "comment")
LANG_COLUMNS = ("lang", "language", "locale")
_TAG_COLUMNS = ("tags", "tag", "keywords", "words", *TEXT_COLUMNS)
_LABEL_COLUMNS = ("labels", "label", "displayname", "labelname", "classname", "class", "category", "title")
_SOUND_COLUMNS = ("sound", "audio", "clip", "recording", "fname", "slicefilename", "audiofile", "audiopath")
_NAME_COLUMNS = (*IMAGE_COLUMNS, *_SOUND_COLUMNS, "name", "id")
_SUFFIXES = PICTURE_SUFFIXES | SOUND_SUFFIXES
_METADATA = re.compile(r"(.*/)?(metadata|_classes)\.(csv|jsonl|parquet)")  # Hugging Face's and Roboflow's
_NUMBER = re.compile(r"#\d+$")  # Flickr8k numbers each caption: photo.jpg#0
_TRANSLATION = re.compile(r"([\w@]+)\.utf8=(.*)")
_BOOKKEEPING = re.compile(r"[\W\d]+|[-\d]+T[-+:.\d]+Z?|https?://\S+")


def read_tags(
    path: PathLike,
    lang: str | None = None,
    *,
    encoding: str | None = None,
    suffixes: Collection[str] = PICTURE_SUFFIXES,
) -> dict[str, list[str]]:
    """Read what is said of each picture or sound.

    Args:
        path: A table, COCO JSON or Flickr8k's token file; or a folder or archive with a ``metadata.csv``, a caption
            file beside each picture, or a folder for each class.
        lang: The language to keep, if the rows are in several.
        encoding: That of text with no byte-order mark. The default is UTF-8.
        suffixes: The endings of the tagged files in a folder, if they are not pictures.

    Returns:
        Each picture's name with its texts, which have no markup.

    Raises:
        InputError: The file cannot be read, or it is unclear which column holds the tags.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("labels.csv").write_text("image,otter,river\\na.jpg,1,1\\nb.jpg,0,1\\n")
        >>> read_tags("labels.csv")
        {'a.jpg': ['otter', 'river'], 'b.jpg': ['river']}
    """
    if is_archive(path):
        with closing(Archive(path)) as archive:
            tags = _from_metadata(archive, lang, encoding)
            tags = tags or _translated(captions_beside(archive, suffixes, encoding), lang or "en")
            tags = tags or classes_by_folder(archive, suffixes)
    else:
        tags = _from_table(read_table(path, _is_header, str, encoding), lang)
    if not any(tags.values()):
        noun = "sound" if suffixes == SOUND_SUFFIXES else "picture"
        raise InputError(f"{path} gives no {noun} any text. Each row needs a {noun}'s name and its tags.")
    return {name: [without_markup(text.encode(errors="ignore")).decode() for text in own] for name, own in tags.items()}


def _translated(captions: dict[str, list[str]], lang: str) -> dict[str, list[str]]:
    """Tux Paint's stamps have a line of English, and then lines such as ``de.utf8=Eine Krähe.``"""
    if not any(_TRANSLATION.fullmatch(line) for lines in captions.values() for line in lines):
        return captions
    chosen, wanted = {}, language_code(lang)
    for name, lines in captions.items():
        translations = filter(None, map(_TRANSLATION.fullmatch, lines))
        texts = {"en": lines[:1]} | {language_code(found[1]): [found[2]] for found in translations}
        chosen[name] = texts.get(wanted) or texts.get(wanted.partition("-")[0], [])
    return chosen


def _from_metadata(archive: Archive, lang: str | None, encoding: str | None) -> dict[str, list[str]]:
    """The tables that lie among the pictures and name them from there."""
    tags: dict[str, list[str]] = {}
    for found in filter(None, map(_METADATA.fullmatch, archive.sizes)):
        with archive.open_stream(found[0], encoding) as stream:
            table = list(records(stream, _is_header, str))
        if found[2] == "_classes" or any(record.cells for record in table):
            tags |= {(found[1] or "") + name: texts for name, texts in _from_table(table, lang).items()}
    return tags


def _from_table(rows: Iterable[Record], lang: str | None) -> dict[str, list[str]]:
    table = list(rows)
    if tags := by_label_columns(table, _NAME_COLUMNS, _TAG_COLUMNS + _LABEL_COLUMNS):
        return tags
    tags = {}
    table = _in_language(table, lang) if lang else table
    named = ((record, *entry) for record in table if record.cells for entry in _entries(record))
    for record, name, texts in chain(named, _unnamed([record for record in table if not record.cells])):
        if not name:
            raise record.error("the file's name is missing. Fill it in, or remove the row.")
        tags.setdefault(_NUMBER.sub("", name), []).extend(filter(None, texts))
    return tags


def _is_header(names: list[str]) -> bool:
    keys = set(map(key, names))
    return not keys.isdisjoint(_NAME_COLUMNS) and not keys.isdisjoint(_TAG_COLUMNS + _LABEL_COLUMNS)


def _in_language(table: list[Record], lang: str) -> list[Record]:
    """The rows in the language or in none, whatever their region, unless the table has only one."""
    codes = [
        next((cell for name, cell in row.cells.items() if key(name) in LANG_COLUMNS and isinstance(cell, str)), "")
        for row in table
    ]
    langs, lang = [_without_region(code) for code in codes], _without_region(lang)
    if len(found := sorted(set(langs) - {""})) < 2:
        return table
    if lang not in found:
        raise InputError(f"{table[0].path} has texts in {', '.join(found[:20])}. Choose one with --lang.")
    kept = [row for row, own in zip(table, langs) if own in ("", lang)]
    warnings.warn(f"{table[0].path}: left out {len(table) - len(kept):,} rows that are not in {lang!r}.", stacklevel=3)
    return kept


def _without_region(code: str) -> str:
    return language_code(code).partition("-")[0]


def _entries(raw: Record) -> Iterator[tuple[str, list[str]]]:
    record = Record(raw.path, raw.place, {key(name): value for name, value in raw.cells.items()}, raw.loose)
    if isinstance(record.cells.get("images"), list):
        yield from _coco(record)
    elif record.column(_NAME_COLUMNS):
        columns = [name for name in _TAG_COLUMNS if name in record.cells] or [record.column(_LABEL_COLUMNS) or ""]
        if not columns[0]:
            raise record.error('there is no "text" or "tags" key. Add one.')
        texts = [text for column in columns for text in record.texts(column)]
        if next(reversed(record.cells)) not in columns:
            record.check_width()
        elif any(record.loose):
            texts[-1:] = [", ".join(filter(None, texts[-1:] + record.loose))]
        yield record.text(*_NAME_COLUMNS), [] if columns[0] not in TEXT_COLUMNS and is_absent(record) else texts
    elif record.column(_TAG_COLUMNS):
        raise record.error('there is no "image" key. Add the name of the picture or sound.')
    else:
        yield from ((raw.as_text(name), raw.texts(name)) for name in raw.cells)


def _unnamed(table: list[Record]) -> Iterator[tuple[Record, str, list[str]]]:
    """Rows under no known header. Beside a column of words, one of numbers, dates or links is not text."""
    rows = [(record, *entry) for record in table if (entry := _name_and_rest(record))]
    rests = [cells for _, _, cells in rows]
    counts = Counter(place for cells in rests for place, cell in enumerate(cells) if _BOOKKEEPING.fullmatch(cell))
    idle = {place for place, count in counts.items() if 2 * count > len(rows)}
    kept = [[cell for place, cell in enumerate(cells) if cell and place not in idle] for cells in rests]
    if not any(kept):
        kept = [list(filter(None, cells)) for cells in rests]
    if len(set(map(len, rests))) == 1 and any(len(cells) > 1 and " " in "".join(cells) for cells in kept):
        warnings.warn(
            f"{table[0].path} has several columns of text and no header, so all are read as tags. "
            'To read only one, add a header that calls it "tags" and the files\' column "image".',
            stacklevel=3,
        )
    for (record, name, _), cells in zip(rows, kept):
        yield record, name, [" ".join(cells)]


def _name_and_rest(record: Record) -> tuple[str, list[str]] | None:
    """A picture's name, which usually comes first, and the other cells; None for a title or a comment."""
    cells = [record.as_text(cell) for cell in record.loose] or [""]
    files = [place for place, cell in enumerate(cells) if suffix(_NUMBER.sub("", cell)) in _SUFFIXES]
    name = cells.pop(files[0] if files else 0)
    if not files and key(name) in _NAME_COLUMNS:
        if sum(map(bool, cells)) > 1:
            raise record.error('it is unclear which column holds the tags. Name it "tags" or "text".')
        return None
    return (name, cells) if files or (any(cells) and not name.startswith("# ")) else None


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
