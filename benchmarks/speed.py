"""Time each stage beside its peers, on the same input and cores, and check that the answers agree.

    python benchmarks/speed.py DATA [STAGE...]

DATA holds wikipedia-text/*.xz, mirflickr/ and ratings/en-men3000.tsv. Each contender runs in a process of its own:
once on a small input to warm up, then on the full one, up to five times while ten seconds last. The best time counts.
"""

from __future__ import annotations

import argparse
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from stages import STAGES, Inputs, Job

SCRIPTS = {"pictures": ["visual_speed.py", "{data}"], "neo4j": ["neo4j_load.py"]}


def measure(contender: Callable[[Inputs], Job], inputs: Inputs) -> tuple[float, float, Any]:
    """Seconds, peak megabytes and the answer."""
    contender(replace(inputs, small=True))[0]()
    work, answer = contender(inputs)
    times: list[float] = []
    while len(times) < 5 and sum(times) < 10:
        result, start = None, time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return min(times), peak / (2**20 if sys.platform == "darwin" else 2**10), answer(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("stages", nargs="*", default=[*STAGES, *SCRIPTS], help=", ".join([*STAGES, *SCRIPTS]))
    parser.add_argument("--work", type=Path, help="keep the prepared inputs in this folder")
    options = parser.parse_args()
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as temporary:
        inputs = Inputs(options.data, options.work or Path(temporary))
        inputs.work.mkdir(exist_ok=True)
        for size in (replace(inputs, small=True), inputs):
            if not size.path("gensim").exists():
                pool.submit(size.make).result()
        print("| Stage | Peer | Peer s | Peer MB | graphdsm s | graphdsm MB | Speed-up | Agree |\n" + "|---" * 8 + "|")
        for name in filter(STAGES.__contains__, options.stages):
            seconds, peak, answer = pool.submit(measure, STAGES[name].ours, inputs).result()
            for peer, contender in STAGES[name].peers.items():
                theirs, their_peak, expected = pool.submit(measure, contender, inputs).result()
                agree = "yes" if STAGES[name].agree(expected, answer) else "NO"
                agree += f" (MEN {expected:.3f}, ours {answer:.3f})" if name == "latent" else ""
                figures = f"{theirs:.2f} | {their_peak:,.0f} | {seconds:.2f} | {peak:,.0f} | {theirs / seconds:.1f}x"
                print(f"| {name} | {peer} | {figures} | {agree} |", flush=True)
    for script, *args in (SCRIPTS[name] for name in options.stages if name in SCRIPTS):
        print(flush=True)
        line = [sys.executable, str(Path(__file__).with_name(script)), *(x.format(data=options.data) for x in args)]
        subprocess.run(line, check=True)


if __name__ == "__main__":
    main()
