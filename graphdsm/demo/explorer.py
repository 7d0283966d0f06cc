"""The demo's explorer: a process of its own, which lasts as long as the local Neo4j server that it goes with."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

import graphdsm
from graphdsm.database.server.process import Server
from graphdsm.errors import GraphDSMError


def start_in_background(folder: Path) -> str:
    """The explorer's address. One that an earlier call started goes on, unless the network or the server is new."""
    record, log = folder.with_name("explorer.json"), folder.with_name("explorer.log")
    with graphdsm.open(folder) as net:
        serving = [net.manifest.build, getattr(Server().running(), "pid", None)]
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        pid, served, url = json.loads(record.read_text())
        if (earlier := psutil.Process(pid)).cmdline()[-2:] == [__name__, str(folder)]:
            if served == serving:
                return url
            earlier.terminate()
            earlier.wait(5)
    with log.open("wb") as errors:
        process = psutil.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    with process.stdout:
        url = process.stdout.readline().decode().strip()
    if not url:
        raise GraphDSMError(f"The explorer did not start. {log} says why.")
    record.write_text(json.dumps([process.pid, serving, url]))
    return url


def _serve(folder: str) -> None:
    server = Server()
    run = server.running()
    with graphdsm.open(folder).explore(browser=False) as explorer:
        os.write(sys.stdout.fileno(), f"{explorer.url}\n".encode())
        while run and server.running() == run:
            explorer.wait(1)


if __name__ == "__main__":
    _serve(sys.argv[1])
