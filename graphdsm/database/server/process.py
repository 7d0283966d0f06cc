"""The local Neo4j server as a process: its folder, settings, password, start and stop."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphdsm._runtime.paths import data_folder
from graphdsm.database.server.jars import PINNED, fetch_jars, find_java
from graphdsm.database.server.ports import free_ports
from graphdsm.database.server.settings import memory_share, server_settings
from graphdsm.errors import DatabaseError

USUAL_PORTS = (7687, 7474)
START_TIMEOUT = 600

_JAVA_FLAGS = (
    *(f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "java.util.concurrent", "sun.nio.ch")),
    "--enable-native-access=ALL-UNNAMED",
    "-XX:+UseParallelGC",
    "-XX:MetaspaceSize=256m",
    "-Dio.netty.tryReflectionSetAccessible=true",
    "-Dlog4j2.disable.jmx=true",
    "-Dfile.encoding=UTF-8",
)
BRIEF = "-XX:TieredStopAtLevel=1"
"""The flag for a Java process that ends before its optimising compiler would pay."""

# On Windows, terminating a process kills it. Java shuts down in good order only for a Ctrl+C in its own console.
_PRESS_CTRL_C = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
if windows.AttachConsole(int(sys.argv[1])):
    windows.SetConsoleCtrlHandler(None, True)
    windows.GenerateConsoleCtrlEvent(0, 0)
"""


@dataclass(frozen=True)
class Release:
    """A version of Neo4j Community and how to run it."""

    jars: Path = PINNED
    java: tuple[int, ...] = (17, 21)
    main: str = "org.neo4j.server.CommunityEntryPoint"
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """The latest start of the server: its process, its ports and the name of its data folder."""

    pid: int
    bolt: int
    http: int
    data: str

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.bolt}"

    @property
    def browser(self) -> str:
        return f"http://127.0.0.1:{self.http}/browser/"


@dataclass(frozen=True)
class Server:
    """One server's folder. It has a data folder for each network, and runs on one of them at a time."""

    folder: Path = field(default_factory=lambda: data_folder() / "server")
    release: Release = field(default_factory=Release)

    @property
    def password(self) -> str:
        return (self.folder / "password").read_text().strip()

    @property
    def log(self) -> Path:
        return self.folder / "logs" / "console.log"

    @property
    def site(self) -> Path:
        """The files served under /browser/."""
        return self.folder / "site" / "browser"

    @cached_property
    def jars(self) -> Path:
        return fetch_jars(self.release.jars)

    def data(self, name: str) -> Path:
        return self.folder / "networks" / name

    def log_position(self, data: str) -> tuple[str, int]:
        """Where a database's transaction log ends. Any write moves it, and stopping the server does not."""
        files = (self.data(data) / "transactions" / "neo4j").glob("neostore.transaction.db.*")
        last = max(files, key=lambda file: int(file.suffix[1:]))
        return last.name, last.stat().st_size

    def last_run(self) -> Run | None:
        try:
            return Run(**json.loads((self.folder / "run.json").read_text()))
        except FileNotFoundError:
            return None

    def running(self) -> Run | None:
        return self.last_run() if self._process() else None

    def ready(self) -> bool:
        """Whether the latest start has got as far as answering."""
        return _has_started(self.log)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the right to start and stop this server."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "lock", timeout=0):
                yield
        except Timeout:
            raise DatabaseError(
                "Another `graphdsm db start` or `stop` is at work on the local server. Wait for it to finish."
            ) from None
        except OSError as error:
            raise DatabaseError(
                f"Cannot write the local server's files in {self.folder}: {error.strerror or error}. "
                "Make room there, or set GRAPHDSM_HOME to another folder."
            ) from error

    def launch(self, data: str) -> Run:
        """Run the server on a data folder, and return once it answers."""
        self._set_password(self.data(data))
        last = self.last_run()
        try:
            return self._launch(data, free_ports((last.bolt, last.http) if last else USUAL_PORTS))
        except DatabaseError:
            if "already in use" not in self.log.read_text(errors="replace"):
                raise
            return self._launch(data, free_ports((0, 0)))  # Another program took a port while Java was starting.

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not (process := self._process()):
            return False
        with suppress(psutil.NoSuchProcess):
            _ask_to_stop(process)
            deadline = time.monotonic() + 120
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
            if process.ppid() == os.getpid():
                process.wait()
        return True

    @contextmanager
    def in_private(self, data: str) -> Iterator[Run]:
        """Run the server on a data folder for one block, on a port that nobody else knows."""
        self._set_password(self.data(data))
        (bolt,), log = free_ports([0]), self.log.with_name("private.log")
        self.configure(data, bolt)
        with self.java([BRIEF, *self._arguments], log) as process:
            _await_start(process, log)
            yield Run(process.pid, bolt, 0, data)
            process.communicate(b"stop\n")

    def java(self, arguments: list[str], log: Path, detached: bool = False) -> subprocess.Popen[bytes]:
        """Start Java on Neo4j's jars and this folder's settings, whatever other Neo4j the user has installed.

        Unless it is ``detached``, it ends when its standard input is closed, as when this process is killed.
        """
        java = [find_java(self.release.java)]
        if not detached:
            java = [sys.executable, "-I", str(Path(__file__).with_name("tether.py")), *java]
        class_path = os.pathsep.join([str(self.site.parent), str(self.jars / "*")])
        environment = {key: value for key, value in os.environ.items() if not key.startswith("NEO4J_")}
        environment |= {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")}
        log.parent.mkdir(exist_ok=True)
        with log.open("wb") as output:
            return subprocess.Popen(
                [*java, *_JAVA_FLAGS, f"-Xmx{memory_share(4096)}m", "-Xms256m", "-cp", class_path, *arguments],
                stdin=subprocess.DEVNULL if detached else subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=self.folder,
                env=environment,
                start_new_session=detached,
                # On Windows: a hidden console of its own, so that closing the user's does not end it.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) if detached else 0,
            )

    def configure(self, data: str, bolt: int = 0, http: int | None = None) -> None:
        """Write neo4j.conf."""
        settings = server_settings(data, bolt, http) | self.release.settings
        for name in ("conf", "web"):
            (self.folder / name).mkdir(exist_ok=True)
        (self.folder / "conf" / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))

    def _launch(self, data: str, ports: list[int]) -> Run:
        self.configure(data, *ports)
        process = self.java(self._arguments, self.log, detached=True)
        try:
            run = Run(process.pid, ports[0], ports[1], data)
            write_private(self.folder / "run.json", json.dumps(asdict(run)))
            _await_start(process, self.log)
        except BaseException:
            process.kill()
            process.wait()
            raise
        process.returncode = 0  # The server outlives this object on purpose, so Python must not warn of it.
        return run

    @property
    def _arguments(self) -> list[str]:
        return [self.release.main, self._signature, f"--config-dir={self.folder / 'conf'}", "--console-mode"]

    @property
    def _signature(self) -> str:
        """The argument that tells our process from one that has inherited its id."""
        return f"--home-dir={self.folder}"

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            if (run := self.last_run()) and self._signature in (process := psutil.Process(run.pid)).cmdline():
                return process
        return None

    def _set_password(self, data: Path) -> None:
        """Write what `neo4j-admin dbms set-initial-password` writes, without its seconds of starting Java."""
        if not (self.folder / "password").exists():
            write_private(self.folder / "password", secrets.token_hex(12))
        salt = secrets.token_bytes(32)
        digest = salt + self.password.encode()
        for _ in range(1024):
            digest = hashlib.sha256(digest).digest()
        (data / "dbms").mkdir(parents=True, exist_ok=True)
        write_private(data / "dbms" / "auth.ini", f"neo4j:SHA-256,{digest.hex().upper()},{salt.hex().upper()},1024:\n")


def last_complaint(log: Path) -> str:
    """The line of a Java log that comes nearest to naming the cause of a failure."""
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    causes = [line for line in lines if re.search(r"ERROR|(Exception|Error): |^Caused by:.", line)]
    cause = causes[0 if causes[0].startswith("Error: ") else -1] if causes else (lines or ["it gave no reason"])[-1]
    return cause[:300].rstrip(".") + "."


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step with one that only the user can read."""
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)


def _has_started(log: Path) -> bool:
    return log.exists() and b" Started." in log.read_bytes()


def _await_start(process: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while not _has_started(log):
        if process.poll() is not None or time.monotonic() > deadline:
            raise DatabaseError(f"Neo4j did not start: {last_complaint(log)} See {log}.")
        time.sleep(0.05)


def _ask_to_stop(process: psutil.Process) -> None:
    if sys.platform == "win32":
        subprocess.run([sys.executable, "-I", "-c", _PRESS_CTRL_C, str(process.pid)], check=False)
    else:
        process.terminate()
        process.resume()  # A frozen process would never see the signal.
