"""The local server's settings: loopback only, no telemetry, and a Browser that may talk to nothing but this server."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import psutil


def server_settings(data: str, bolt: int, http: int | None) -> dict[str, str]:
    """Those for a data folder and ports. With no ``http`` port there is no Browser."""
    settings = {
        "server.directories.data": f"networks/{data}",
        "server.default_listen_address": "127.0.0.1",
        "server.default_advertised_address": "127.0.0.1",
        "server.bolt.listen_address": f"127.0.0.1:{bolt}",
        "server.bolt.advertised_address": f"127.0.0.1:{bolt}",
        # The server gives a sign of life every 10 s of a long query, and drivers give up after 40 s with none.
        "server.bolt.connection_keep_alive": "10s",
        "server.bolt.connection_keep_alive_streaming_scheduling_interval": "5s",
        "server.bolt.connection_keep_alive_probes": "4",
        "server.https.enabled": "false",
        "server.memory.pagecache.size": f"{memory_share(8192)}m",  # A limit: pages are taken as they are used.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
    }
    return settings | ({"server.http.enabled": "false"} if http is None else _browser_settings(bolt, http))


def memory_share(most: int) -> int:
    """A quarter of the machine's memory, or of its container's, in megabytes, up to a limit."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(most, total // 4 // 2**20)


def _browser_settings(bolt: int, http: int) -> dict[str, str]:
    site = f"http://127.0.0.1:{http}"
    return {
        "server.http.listen_address": f"127.0.0.1:{http}",
        "server.http.advertised_address": f"127.0.0.1:{http}",
        "browser.remote_content_hostname_whitelist": "localhost,127.0.0.1",
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; script-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
            "font-src 'self' data:; base-uri 'none'; object-src 'none'; frame-ancestors 'none'; "
            f"connect-src 'self' ws://127.0.0.1:{bolt} http://127.0.0.1:{bolt} {site}"
        ),
        "browser.post_connect_cmd": f"style {site}/browser/graphdsm.grass; clear; guide {site}/browser/guide.html",
    }
