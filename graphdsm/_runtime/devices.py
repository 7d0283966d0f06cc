"""Where torch runs, in what precision, and on which inputs at a time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from graphdsm._runtime.batches import batches
from graphdsm.errors import require


def best_device() -> str:
    """The GPU if there is one."""
    torch = require("torch", "neural")
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_native_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 numbers in hardware. Not every build of torch has the probes."""
    cpu = require("torch", "neural").cpu
    probes = ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    return any(getattr(cpu, probe)() for probe in probes if hasattr(cpu, probe))


def on_best_device(network: Any) -> Any:
    """The network on the GPU, or else on the CPU, in bfloat16 if that is native there."""
    torch = require("torch", "neural")
    device = best_device()
    return network.to(device, torch.bfloat16 if device == "cpu" and has_native_bfloat16() else torch.float32)


@contextmanager
def one_thread_each() -> Iterator[None]:
    """Stop torch from splitting each operation over the cores, while several threads run a model."""
    torch = require("torch", "neural")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def same_size_batches(shapes: Sequence[tuple[int, ...]], budget: int) -> list[list[int]]:
    """Positions grouped by shape, so that nothing is padded, with about ``budget`` elements a group."""
    groups = defaultdict(list)
    for position, shape in enumerate(shapes):
        groups[shape].append(position)
    sizes = {shape: max(1, budget // max(1, math.prod(shape))) for shape in groups}
    return [batch for shape, positions in groups.items() for batch in batches(positions, sizes[shape])]
