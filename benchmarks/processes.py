"""What a whole Python process costs."""

from __future__ import annotations

import subprocess
import sys
import time

# A process starts with the peak memory of the one that forked it, so a small one stands between.
_WATCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def measured(*arguments: object) -> dict[str, float]:
    """Run Python with the arguments."""
    start = time.perf_counter()
    line = [sys.executable, "-c", _WATCHER, *map(str, arguments)]
    cpu, peak = map(float, subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split())
    return {"s": time.perf_counter() - start, "CPU s": cpu, "peak GB": peak / 1e9}
