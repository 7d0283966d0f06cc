"""Where torch runs, and in what precision."""

from __future__ import annotations

from graphdsm.errors import require


def best_device() -> str:
    """The GPU if there is one."""
    torch = require("torch", "neural")
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def has_native_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 numbers in hardware."""
    cpu = require("torch", "neural").cpu
    return any(getattr(cpu, test, bool)() for test in ("_is_avx512_bf16_supported", "_is_amx_tile_supported"))
