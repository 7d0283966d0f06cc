"""Small copies of a network's pictures, kept with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS

THUMBNAILS = "thumbnails"


def read_thumbnails(net: BaseNetwork, names: Sequence[str] | None = None) -> dict[str, bytes]:
    """Small JPEGs of those of the named pictures that the network has."""
    if THUMBNAILS not in net.manifest.attachments:
        return {}
    bundle = net.store.attachment(THUMBNAILS)
    place, starts, data = {name: i for i, name in enumerate(bundle["names"])}, bundle["starts"], bundle["data"]
    wanted = place if names is None else [name for name in names if name in place]
    return {name: data[starts[place[name]] : starts[place[name] + 1]].tobytes() for name in wanted}


def add_thumbnails(net: BaseNetwork, added: Mapping[str, bytes], removing: Iterable[str] = ()) -> None:
    """Keep more thumbnails, and drop those of ``removing`` that no word is linked to."""
    linked = net.store.attachment(LINKS)["pictures"] if LINKS in net.manifest.attachments else ()
    gone = set(removing) - set(linked)
    kept = {name: jpeg for name, jpeg in read_thumbnails(net).items() if name not in gone} | dict(added)
    starts, data = np.cumsum([0, *map(len, kept.values())]), np.frombuffer(b"".join(kept.values()), np.uint8)
    net.attach(THUMBNAILS, {"names": list(kept), "starts": starts, "data": data})
