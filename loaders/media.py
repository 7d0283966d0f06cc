"""The pictures, videos or sounds of a folder, a zip or a tar file."""

from __future__ import annotations

import unicodedata
import warnings
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from . import limits
from .archives import Archive, parts
from .errors import InputError
from .streams import PathLike, reading

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"}
PICTURE_SUFFIXES |= {".heic", ".heif", ".jp2", ".ppm", ".pgm", ".pbm"}
PICTURE_SUFFIXES |= {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ogv"}
SOUND_SUFFIXES = {".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".mp4", ".aac", ".aif", ".aiff"}


class _Media:
    """The files of one kind in a folder or archive."""

    noun: ClassVar[str]
    suffixes: ClassVar[set[str]]
    _wanted: ClassVar[str]

    def __init__(self, path: PathLike) -> None:
        self._archive = archive = Archive(path)
        self.path = archive.path
        names = [name for name in archive.sizes if name[name.rfind(".") :].lower() in self.suffixes]
        self.names = [name for name in names if not archive.leads_outside(name)]
        self._listed = set(self.names)
        links = (
            f"{path}: {len(names) - len(self.names):,} links lead outside the folder and are not followed. "
            f"Give the folder that holds the {self.noun}s themselves."
        )
        if not self.names:
            self.close()
            raise InputError(links if names else f"{path} holds no {self._wanted}.")
        if len(names) > len(self.names):
            warnings.warn(links, stacklevel=2)

    def find(self, name: str) -> str | None:
        """Find the file that a table means.

        Args:
            name: Its name. Letter case, the form of accents and the kind of slash may differ, either side may have
                more leading folders, and the extension may be left out.

        Returns:
            One of ``names``, or None if none or several fit.

        Examples:
            >>> from pathlib import Path
            >>> Path("photos").mkdir()
            >>> _ = Path("photos/Otter.jpg").write_bytes(b"...")
            >>> with Pictures("photos") as pictures:
            ...     pictures.find("train/otter")
            'Otter.jpg'
        """
        if name in self._listed:
            return name
        steps = _folded(name)
        if not steps or ".." in steps:
            return None
        whole, endings = self._index
        wanted = "/".join(steps)
        tails = ("/".join(steps[start:]) for start in range(1, len(steps)))
        found = whole.get(wanted) or endings.get(wanted) or next((whole[tail] for tail in tails if tail in whole), [])
        return found[0] if len(found) == 1 else None

    def read(self, name: str) -> bytes:
        """Read a file.

        Args:
            name: One of ``names``.

        Returns:
            The file's bytes.

        Raises:
            InputError: There is no such file, or it is too large or cannot be read.

        Examples:
            >>> from pathlib import Path
            >>> Path("photos").mkdir()
            >>> _ = Path("photos/Otter.jpg").write_bytes(b"...")
            >>> with Pictures("photos") as pictures:
            ...     pictures.read("Otter.jpg")
            b'...'
        """
        if name not in self._listed:
            raise InputError(f"{self.path} has no {self.noun} called {name}. Check the name.")
        _check_size(name, self._archive.sizes[name])
        with self._archive.open(name) as member:
            return member.read(self._archive.sizes[name])

    def close(self) -> None:
        """Release the archive."""
        self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _index(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """Members by whole path and by the path's endings, each with and without the extension."""
        whole: dict[str, list[str]] = {}
        endings: dict[str, list[str]] = {}
        for name in self.names:
            steps = _folded(name)
            for start in range(len(steps)):
                tail = "/".join(steps[start:])
                for form in (tail, tail.rpartition(".")[0]):
                    (endings if start else whole).setdefault(form, []).append(name)
        return whole, endings


class Pictures(_Media):
    """A collection of pictures. ``names`` holds their paths inside it, sorted. Threads may share it.

    Args:
        path: A folder, a zip or a tar file.

    Raises:
        InputError: It cannot be opened, or holds no pictures.

    Examples:
        >>> from pathlib import Path
        >>> Path("photos").mkdir()
        >>> _ = Path("photos/Otter.jpg").write_bytes(b"...")
        >>> with Pictures("photos") as pictures:
        ...     pictures.names
        ['Otter.jpg']
    """

    noun, suffixes = "picture", PICTURE_SUFFIXES
    _wanted = "pictures or videos (.jpg, .png, .mp4 and the like)"


class Sounds(_Media):
    """A collection of recordings, which is used as ``Pictures`` is.

    Args:
        path: A folder, a zip or a tar file.

    Raises:
        InputError: It cannot be opened, or holds no sounds.

    Examples:
        >>> from pathlib import Path
        >>> Path("clips").mkdir()
        >>> _ = Path("clips/owl.flac").write_bytes(b"...")
        >>> with Sounds("clips") as sounds:
        ...     sounds.names
        ['owl.flac']
    """

    noun, suffixes = "sound", SOUND_SUFFIXES
    _wanted = "sounds (.wav, .flac, .ogg, .mp3, .m4a and the like)"


class PictureFiles:
    """Pictures named by their paths."""

    def read(self, name: str) -> bytes:
        """Read a picture's file.

        Args:
            name: Its path.

        Returns:
            The file's bytes.

        Raises:
            InputError: There is no such file, or it is too large or cannot be read.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("otter.jpg").write_bytes(b"...")
            >>> PictureFiles().read("otter.jpg")
            b'...'
        """
        return _read_file(name, "picture")


def read_sound_file(path: PathLike) -> bytes:
    """Read one recording's file.

    Args:
        path: Its path.

    Returns:
        The file's bytes, as ``decode_sound`` takes them.

    Raises:
        InputError: There is no such file, or it is too large or cannot be read.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("owl.wav").write_bytes(b"...")
        >>> read_sound_file("owl.wav")
        b'...'
    """
    return _read_file(str(path), "sound")


def _read_file(name: str, noun: str) -> bytes:
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"There is no {noun} file {name}. Check the path.")
    with reading(name):
        _check_size(name, path.stat().st_size)
        return path.read_bytes()


def _check_size(name: str, size: int) -> None:
    if size > limits.PICTURE_BYTES:
        raise InputError(f"{name} is over the limit of {limits.PICTURE_BYTES // limits.MB} MB. Make it smaller.")


def _folded(name: str) -> list[str]:
    return parts(unicodedata.normalize("NFKC", name.strip()).casefold())
