"""The local Neo4j server as a process: its folder, settings, password, start and stop."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from graphdsm._runtime.paths import data_folder
from graphdsm.database.server.jars import PINNED, fetch_jars, find_java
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

    def last_run(self) -> Run | None:
        try:
            return Run(**json.loads((self.folder / "run.json").read_text()))
        except FileNotFoundError:
            return None

    def running(self) -> Run | None:
        return self.last_run() if self._process() else None

    def ready(self) -> bool:
        """Whether the latest start has got as far as answering."""
        return self.log.exists() and b" Started." in self.log.read_bytes()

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
            return self._launch(data, _free_ports((last.bolt, last.http) if last else USUAL_PORTS))
        except DatabaseError:
            if "already in use" not in self.log.read_text(errors="replace"):
                raise
            return self._launch(data, _free_ports((0, 0)))  # Another program took a port while Java was starting.

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not (process := self._process()):
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + 120
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)
            if process.ppid() == os.getpid():
                process.wait()
        return True

    def java(self, arguments: list[str], log: Path, detached: bool = False) -> subprocess.Popen[bytes]:
        """Start Java on Neo4j's jars and this folder's settings, whatever other Neo4j the user has installed."""
        java = find_java(self.release.java)
        class_path = os.pathsep.join([str(self.site.parent), str(self.jars / "*")])
        environment = {key: value for key, value in os.environ.items() if not key.startswith("NEO4J_")}
        environment |= {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")}
        log.parent.mkdir(exist_ok=True)
        with log.open("wb") as output:
            return subprocess.Popen(
                [java, *_JAVA_FLAGS, f"-Xmx{_memory_share(4096)}m", "-Xms256m", "-cp", class_path, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=self.folder,
                env=environment,
                start_new_session=detached,
            )

    def configure(self, data: str, bolt: int = 0, http: int = 0) -> None:
        """Write neo4j.conf: loopback only, no telemetry, and a Browser that may talk to nothing but this server."""
        site = f"http://127.0.0.1:{http}"
        settings = {
            "server.directories.data": f"networks/{data}",
            "server.default_listen_address": "127.0.0.1",
            "server.default_advertised_address": "127.0.0.1",
            "server.bolt.listen_address": f"127.0.0.1:{bolt}",
            "server.bolt.advertised_address": f"127.0.0.1:{bolt}",
            "server.http.listen_address": f"127.0.0.1:{http}",
            "server.http.advertised_address": f"127.0.0.1:{http}",
            "server.https.enabled": "false",
            "server.memory.pagecache.size": f"{_memory_share(8192)}m",  # A limit: pages are taken as they are used.
            "db.tx_log.preallocate": "false",
            "db.tx_log.rotation.retention_policy": "keep_none",
            "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
            "dbms.usage_report.enabled": "false",
            "client.allow_telemetry": "false",
            "server.bolt.telemetry.enabled": "false",
            "browser.remote_content_hostname_whitelist": "localhost,127.0.0.1",
            "dbms.security.http_static_content_security_policy_header": (
                "default-src 'self'; script-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
                "font-src 'self' data:; base-uri 'none'; object-src 'none'; frame-ancestors 'none'; "
                f"connect-src 'self' ws://127.0.0.1:{bolt} http://127.0.0.1:{bolt} {site}"
            ),
            "browser.post_connect_cmd": (
                f"config autoComplete: false; style {site}/browser/graphdsm.grass; clear; "
                f"play {site}/browser/guide.html"
            ),
            **self.release.settings,
        }
        for name in ("conf", "web"):
            (self.folder / name).mkdir(exist_ok=True)
        (self.folder / "conf" / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))

    def _launch(self, data: str, ports: list[int]) -> Run:
        self.configure(data, *ports)
        folders = [self._signature, f"--config-dir={self.folder / 'conf'}"]
        process = self.java([self.release.main, *folders, "--console-mode"], self.log, detached=True)
        try:
            run = Run(process.pid, ports[0], ports[1], data)
            write_private(self.folder / "run.json", json.dumps(asdict(run)))
            deadline = time.monotonic() + START_TIMEOUT
            while not self.ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise DatabaseError(f"Neo4j did not start: {last_complaint(self.log)} See {self.log}.")
                time.sleep(0.05)
        except BaseException:
            process.kill()
            process.wait()
            raise
        process.returncode = 0  # The server outlives this object on purpose, so Python must not warn of it.
        return run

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


def _memory_share(most: int) -> int:
    """A quarter of the machine's memory, or of its container's, in megabytes, up to a limit."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(most, total // 4 // 2**20)


def _free_ports(wanted: tuple[int, int]) -> list[int]:
    with ExitStack() as held:
        ports = []
        for port in wanted:
            listener = held.enter_context(_listen(port))
            ports.append(listener.getsockname()[1])
        return ports


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))
