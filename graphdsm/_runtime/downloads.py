"""Files from a Maven repository, fetched once by pooch and checked against pinned sums."""

from __future__ import annotations

import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock
from requests import RequestException, Session

from graphdsm._runtime.progress import progress
from graphdsm.errors import GraphDSMError

with warnings.catch_warnings():
    # In Jupyter, pooch asks for widgets for a progress bar that is not used here.
    warnings.filterwarnings("ignore", "IProgress not found")
    import pooch


@dataclass(frozen=True)
class Jar:
    """One Maven artifact and the sum that it must have."""

    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def file_name(self) -> str:
        return f"{self.group}-{self._published_name}"

    @property
    def url(self) -> str:
        from jgo.constants import MAVEN_CENTRAL_URL

        repository = os.environ.get("GRAPHDSM_MAVEN_URL") or MAVEN_CENTRAL_URL
        return "/".join(
            [repository.rstrip("/"), *self.group.split("."), self.artifact, self.version, self._published_name]
        )

    @property
    def _published_name(self) -> str:
        return "-".join(filter(None, (self.artifact, self.version, self.classifier))) + ".jar"


def download(jars: Sequence[Jar], folder: Path, what: str, failure: type[GraphDSMError]) -> None:
    """Make a folder hold exactly these jars, fetching those that are missing or damaged. ``what`` names them."""
    sums, urls = {jar.file_name: jar.sha256 for jar in jars}, {jar.file_name: jar.url for jar in jars}
    registry = pooch.Pooch(folder, base_url="", registry=sums, urls=urls, retry_if_failed=2)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), _quiet(), Session() as session:
            for stray in folder.iterdir():
                if stray.name not in sums and stray.is_file():
                    stray.unlink()
            pool = ThreadPoolExecutor(8)
            try:
                fetched = pool.map(partial(_fetch, registry, session, failure), sums)
                list(progress(fetched, f"Downloading {what}", len(jars), unit="jar"))
            finally:
                pool.shutdown(cancel_futures=True)
    except OSError as error:
        raise failure(
            f"Cannot write {what} to {folder}: {error.strerror}. Make room there, or set GRAPHDSM_HOME."
        ) from error


def _fetch(registry: pooch.Pooch, session: Session, failure: type[GraphDSMError], name: str) -> None:
    try:
        registry.fetch(name, downloader=partial(_save, session))
    except RequestException as error:
        raise failure(
            f"Cannot download {name} ({type(error).__name__}). Check the internet connection, "
            "or set GRAPHDSM_MAVEN_URL to a Maven mirror, and try again: finished files are kept."
        ) from None  # The cause would show a mirror's password.
    except ValueError as error:
        raise failure(
            f"The download of {name} does not have its pinned SHA-256 sum, so it was discarded. "
            "Try again; if it persists, a proxy or mirror is altering the file."
        ) from error


def _save(session: Session, url: str, draft: str, registry: pooch.Pooch) -> None:
    """pooch's own downloader would open a new connection for each file."""
    with session.get(url, stream=True, timeout=60) as response, Path(draft).open("wb") as file:
        response.raise_for_status()
        file.writelines(response.iter_content(1 << 16))
    Path(draft).chmod(0o644)  # pooch's drafts are private, and an image's builder may not be its user.


@contextmanager
def _quiet() -> Iterator[None]:
    """pooch would print each file's URL, and with it a mirror's password."""
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)
