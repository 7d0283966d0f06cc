"""The record of how a network was made: each step's version, options and inputs."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

_UNFLAGGED = ("source", "picture")
"""The inputs that ``describe`` takes by position."""


@dataclass(frozen=True)
class Input:
    """A file or folder that a step read. Data from Python or from a pipe has no path."""

    option: str
    layer: str = ""
    path: str | None = None
    sha256: str | None = None

    @property
    def shown(self) -> str:
        return self.path or f"<{self.option} that was not in a file>"


@dataclass(frozen=True)
class Step:
    command: str
    version: str
    arguments: tuple[str, ...] = ()
    inputs: tuple[Input, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """The settings that were given."""
    used: Mapping[str, Any] = field(default_factory=dict)
    """Every setting as it was really used, defaults included."""

    def command_line(self, network: str) -> str:
        if self.command == "describe":
            return shlex.join(["graphdsm", "describe", *self._described(network), *self._flags()])
        return shlex.join(["graphdsm", self.command, network, *self.arguments, *self._flags()])

    def _described(self, network: str) -> list[str]:
        """``describe`` names the source of its captions first, and the network apart if that is another."""
        paths = [given.shown for given in self.inputs if given.option in _UNFLAGGED]
        has_source = any(given.option == "source" for given in self.inputs)
        return [*paths, "--network", network] if has_source else [network, *paths]

    def _flags(self) -> Iterator[str]:
        for given in self.inputs:
            if given.option not in _UNFLAGGED:
                yield from (flag(given.option), f"{given.layer}={given.shown}" if given.layer else given.shown)
        for option, value in self.options.items():
            if isinstance(value, bool):
                yield flag(option if value else f"no_{option}")
                continue
            values = [f"{key}={item}" for key, item in value.items()] if isinstance(value, Mapping) else value
            for one in values if isinstance(values, list | tuple) else [values]:
                yield from (flag(option), str(one))


def flag(option: str) -> str:
    """An option as the command line spells it."""
    return {"n": "-n", "modalities": "--modality"}.get(option, "--" + option.replace("_", "-"))


@dataclass(frozen=True)
class Recipe:
    steps: tuple[Step, ...] = ()
    methods: Mapping[str, str] = field(default_factory=dict)
    """For each part of the network as it now stands, sentences that say how it was made."""
    base: Path | None = field(default=None, compare=False)
    """The folder that paths are relative to: the one that holds the network's folder. It is never stored."""

    def locate(self, path: str) -> Path:
        return Path(os.path.normpath((self.base or Path.cwd()) / path))

    def relative(self, path: str | os.PathLike[str]) -> str:
        """How this recipe names a path. On another Windows drive, only the name can be kept."""
        place, base = Path(path).expanduser().resolve(), self.base or Path.cwd()
        return Path(os.path.relpath(place, base)).as_posix() if place.drive == base.drive else place.name

    def moved(self, base: Path) -> Recipe:
        """The same recipe with paths relative to another folder."""
        moved = replace(self, base=base)

        def move(given: Input) -> Input:
            return replace(given, path=given.path and moved.relative(self.locate(given.path)))

        return replace(moved, steps=tuple(replace(step, inputs=tuple(map(move, step.inputs))) for step in self.steps))

    def with_step(self, step: Step, methods: Mapping[str, str]) -> Recipe:
        return Recipe((*self.steps, step), {**self.methods, **methods}, self.base or Path.cwd())

    def paragraph(self) -> str:
        """For a methods section."""
        if not self.steps:
            return ""
        versions = " and ".join(dict.fromkeys(step.version for step in self.steps))
        return " ".join([f"The network was made with graphdsm {versions}.", *self.methods.values()])

    def commands(self, network: str) -> list[str]:
        """What makes the network again, when run in the folder that holds it."""
        return [step.command_line(network) for step in self.steps]

    def to_json(self) -> dict[str, Any]:
        return {"steps": [asdict(step) for step in self.steps], "methods": dict(self.methods)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Recipe:
        steps = []
        for step in data.get("steps", ()):
            inputs = tuple(Input(**given) for given in step["inputs"])
            steps.append(Step(**{**step, "arguments": tuple(step["arguments"]), "inputs": inputs}))
        return cls(tuple(steps), data.get("methods", {}))
