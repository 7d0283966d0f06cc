"""A network to try things on, made from WordNet's glosses and OpenMoji's drawings (the ``demo`` extra)."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import NamedTuple

import graphdsm
from graphdsm._runtime.paths import data_folder
from graphdsm.demo.toys import toy, toy_documents
from graphdsm.errors import StorageError
from graphdsm.network import Network
from graphdsm.store import folder as folders
from graphdsm.store.saving import creating

__all__ = ["Files", "files", "folder", "is_built", "network", "toy", "toy_documents"]

CREDITS = (
    "Text: WordNet 3.0, copyright 2006 by Princeton University (WordNet licence).\n"
    "Pictures: all emojis designed by OpenMoji, the open-source emoji and icon project (CC BY-SA 4.0).\n"
    "Their names: Unicode CLDR (Unicode licence), through the Python package emoji (BSD)."
)


class Files(NamedTuple):
    """The demo's inputs, named as the options of ``build`` and ``align`` that take them."""

    text: Path
    lexicon: Path
    images: Path
    tags: Path
    documents: Path

    @classmethod
    def under(cls, folder: Path) -> Files:
        names = ("glosses.txt", "lexicon.txt", "pictures", "tags.tsv", "documents.tsv")
        return cls(*(folder / name for name in names))


def network() -> Network:
    """The demo network. The first call builds it; no server is needed.

    Returns:
        The network, opened from its folder.

    Raises:
        StorageError: The demo's folder cannot be written, or WordNet cannot be downloaded.
        GraphDSMError: The ``demo`` extra is not installed.

    Examples:
        >>> graphdsm.demo.network().translate("dog", to="de")[0].word
        'hund'
    """
    return graphdsm.open(folder())


def is_built() -> bool:
    """Whether the demo network is there already.

    Returns:
        True if ``network`` will not have to build it.

    Examples:
        >>> net = graphdsm.demo.network()
        >>> graphdsm.demo.is_built()
        True
    """
    return (_network_folder() / folders.MANIFEST).exists()


def folder(force: bool = False) -> Path:
    """The demo network's folder, which is built if it is not there yet.

    Args:
        force: Build it again, losing any changes made to it.

    Returns:
        The folder's path.

    Raises:
        StorageError: The demo's folder cannot be written, or WordNet cannot be downloaded.
        GraphDSMError: The ``demo`` extra is not installed.

    Examples:
        >>> graphdsm.demo.folder().name
        'demo.dsm'
    """
    if force or not is_built():
        inputs = files(force)
        with creating(_network_folder(), force) as save:
            save(_build(inputs).store)
    return _network_folder()


def files(force: bool = False) -> Files:
    """The files that the demo is built from, which are written if they are not all there.

    Args:
        force: Write them again.

    Returns:
        The paths of the ``text``, ``lexicon``, ``images``, ``tags`` and ``documents``.

    Raises:
        StorageError: The demo's folder cannot be written, or WordNet cannot be downloaded.
        GraphDSMError: The ``demo`` extra is not installed.

    Examples:
        >>> graphdsm.demo.files().text.name
        'glosses.txt'
    """
    from filelock import FileLock

    home = data_folder() / "demo"
    done, unfinished = home / "files", home / ".unfinished"
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if force or not all(path.exists() for path in Files.under(done)):
            shutil.rmtree(unfinished, ignore_errors=True)
            try:
                _write(unfinished)
            except OSError as error:
                shutil.rmtree(unfinished, ignore_errors=True)
                raise StorageError(
                    f"Cannot write to {home}: {error.strerror}. Make room, or set GRAPHDSM_HOME."
                ) from error
            if done.exists():
                shutil.copytree(unfinished, done, dirs_exist_ok=True)
                shutil.rmtree(unfinished)
            else:
                unfinished.rename(done)
    return Files.under(done)


def _network_folder() -> Path:
    return data_folder() / "demo" / "demo.dsm"


def _write(folder: Path) -> None:
    from graphdsm.demo import glosses
    from graphdsm.demo.emoji import drawings, head_word
    from graphdsm.wordnet import WordNet

    paths, emoji, wordnet = Files.under(folder), list(drawings()), WordNet()
    paths.images.mkdir(parents=True)
    for one in emoji:
        (paths.images / one.file).write_bytes(one.png)
    heads = {one.file: head for one in emoji if (head := head_word(one.names["en"], wordnet))}
    sentences = glosses.sentences(wordnet)
    names = [f"{one.file}\t{lang}\t{name}" for one in emoji for lang, name in one.names.items()]
    for path, lines in {
        paths.text: sentences,
        paths.lexicon: sorted(glosses.lexicon(wordnet, sentences) | set(heads.values())),
        paths.tags: ["image\ttags", *(f"{file}\t{head}" for file, head in heads.items())],
        paths.documents: ["image\tlang\ttext", *names],
        folder / "CREDITS.txt": [CREDITS],
    }.items():
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _build(inputs: Files) -> Network:
    net = graphdsm.build(inputs.text, inputs.images, inputs.tags, lexicon=inputs.lexicon)
    return graphdsm.align(inputs.documents, inputs.images, net, min_count=1, n=10)
