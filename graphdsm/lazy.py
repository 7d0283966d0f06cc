"""Import on first use, so that a quick command does not wait for libraries that it never calls."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any


def lazy_exports(package: str, modules: dict[str, list[str]]) -> Callable[[str], Any]:
    """A package's ``__getattr__``, given the names that each of its modules provides."""
    home = {name: module for module, names in modules.items() for name in names}

    def export(name: str) -> Any:
        if name not in home:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{home[name]}"), name)

    return export
