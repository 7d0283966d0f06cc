"""Time each command that reads a network, as a whole process and as a warm Python call.

    python benchmarks/commands.py RATINGS NET... [--cpu]

Each NET is a folder or a Neo4j URI, and knows the words dog, cat and bank.
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import graphdsm
from graphdsm import Network


def commands(ratings: str, out: Path) -> dict[str, Callable[[Network], Any]]:
    """Each command line, less its NET, and the same call in Python."""
    return {
        "info": lambda net: net.info(),
        "neighbors dog": lambda net: net.neighbors("dog"),
        "zones dog": lambda net: net.zones("dog"),
        "similarity dog cat": lambda net: net.similarity("dog", "cat"),
        "similarity dog cat --metric correlation": lambda net: net.similarity("dog", "cat", "correlation"),
        f"evaluate {ratings}": lambda net: net.evaluate(ratings),
        f"evaluate {ratings} --grid": lambda net: net.study(ratings),
        "senses bank": lambda net: net.senses("bank"),
        "activate dog": lambda net: net.activate("dog"),
        "path dog bank": lambda net: net.path("dog", "bank"),
        "why dog cat": lambda net: net.why("dog", "cat"),
        "stats": lambda net: net.stats(),
        "communities": lambda net: net.communities(),
        "centrality": lambda net: net.centrality(),
        f"export {out}/a.html --word dog --force": lambda net: net.export(out / "a.html", words=["dog"], force=True),
        f"export {out}/a.parquet -n 10 --force": lambda net: net.export(out / "a.parquet", n=10, force=True),
        f"export {out}/a.graphml -n 10 --force": lambda net: net.export(out / "a.graphml", n=10, force=True),
    }


def cpu_clock() -> float:
    """The processor time of this process and of those that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    """The best of up to three runs within two seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 2:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ratings")
    parser.add_argument("networks", nargs="+")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, which leave out a Neo4j server's")
    options = parser.parse_args()
    clock = cpu_clock if options.cpu else time.perf_counter
    nets = {location: graphdsm.open(location) for location in options.networks}
    print(f"| Seconds: process / call | {' | '.join(nets)} |\n" + "|---" * (len(nets) + 1) + "|")
    with tempfile.TemporaryDirectory() as out:
        for line, call in commands(options.ratings, Path(out)).items():
            name, *args = line.split()
            cells = []
            for location, net in nets.items():
                words = [sys.executable, "-m", "graphdsm", name, location, *args]
                whole = seconds(partial(subprocess.run, words, check=True, capture_output=True), clock)
                cells.append(f"{whole:.2f} / {seconds(partial(call, net), clock):.3f}")
            title = line.replace(options.ratings, "RATINGS").replace(f"{out}/", "").replace(" --force", "")
            print(f"| `{title}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
