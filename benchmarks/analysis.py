"""Time the analysis and export commands on a network, each as a whole process, with its peak memory.

python benchmarks/analysis.py NET [WORD OTHER]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time

import graphdsm


def measure(arguments: list[str]) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "graphdsm", *arguments, "--json"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"graphdsm {' '.join(arguments)} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("net")
    parser.add_argument("word", nargs="?", default="bank")
    parser.add_argument("other", nargs="?", default="violin")
    options = parser.parse_args()
    with graphdsm.open(options.net) as net:
        layer = net.manifest.layer()
        print(f"{net!r}; {layer.name} has {layer.edges:,} edges.\n")
    commands = [["stats"], ["communities"], ["centrality"], ["centrality", "--measure", "betweenness"]]
    commands += [["senses", options.word], ["activate", options.word], ["path", options.word, options.other]]
    commands += [["export", f"net.{ending}", "--layer", layer.name] for ending in ("parquet", "tsv", "graphml", "gexf")]
    commands += [["export", "net.html", "--word", options.word]]
    print("| Command | Seconds | CPU seconds | Peak MB |\n" + "|---" * 4 + "|")
    for name, *rest in commands:
        with tempfile.TemporaryDirectory() as folder:
            placed = [f"{folder}/{rest[0]}", *rest[1:]] if name == "export" else rest
            seconds, cpu, peak = measure([name, options.net, *placed])
        print(f"| `{' '.join([name, *rest])}` | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
