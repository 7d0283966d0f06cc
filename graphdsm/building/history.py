"""What a network's recipe says of its earlier sources and settings."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from typing import Any

from graphdsm.building.request import FIXED, READING, BuildSettings, Request
from graphdsm.core.recipe import Input, Step, flag
from graphdsm.errors import InputError
from graphdsm.loaders import language_code
from graphdsm.store.base import BaseNetwork
from graphdsm.store.recording import checksum


class History:
    """The earlier calls of ``build`` and ``add``, as seen from one that has the inputs ``new``."""

    def __init__(self, net: BaseNetwork, new: Sequence[Input]) -> None:
        self.net, self.recipe, self.new = net, net.manifest.recipe, new
        self.steps = [step for step in self.recipe.steps if step.command in ("build", "add")]

    def settings(self, given: Request) -> BuildSettings:
        """Each setting as given, else as before, else by default."""
        earlier = asdict(BuildSettings())
        if self.net.layers:
            earlier["lang"] = self.net.manifest.lang
            if not self.steps:
                earlier["n"] = max(layer.depth for layer in self.net.layer_infos())
        for step in self.steps:
            models = {x.option: str(self.recipe.locate(x.path)) for x in step.inputs if x.path}
            earlier |= {name: value for name, value in {**step.options, **models}.items() if name in earlier}
            earlier["lang"] = language_code(earlier["lang"])
        settings = BuildSettings(**{**earlier, **given.settings})
        settings = replace(settings, lang=language_code(settings.lang))
        for name in FIXED if self.steps else ["lang"] if self.net.layers else []:
            if getattr(settings, name) != earlier[name]:
                raise InputError(
                    f"{flag(name)} holds for the whole network, which was built with {earlier[name] or 'none'}. "
                    "Leave it out, or build the network again."
                )
        return settings

    def has(self, option: str) -> bool:
        return any(given.option == option for step in self.steps for given in step.inputs)

    def layers_of(self, option: str) -> list[str]:
        """The layers that were given by name, as vectors are."""
        return [x.layer for step in self.steps for x in step.inputs if x.option == option and x.layer]

    def requests(self, options: Collection[str]) -> list[Request]:
        """The earlier calls that gave these inputs, with their files found again and unchanged.

        A file that is given again counts only the last time, as it is then.
        """
        calls = []
        problems: list[str] = []
        for number, step in enumerate(self.steps):
            later = [x for other in self.steps[number + 1 :] for x in other.inputs] + list(self.new)
            inputs = _not_given_again([x for x in step.inputs if x.option in options], later)
            problems += filter(None, map(self._problem, inputs))
            if inputs:
                calls.append((step, inputs))
        if problems:
            raise InputError(
                f"This needs the network's earlier sources again, but {'; '.join(problems)}. Put them back as they "
                "were, give a changed one again to take it as it is now, or build the network anew."
            )
        return [self._request(step, inputs) for step, inputs in calls]

    def _problem(self, given: Input) -> str | None:
        if given.path is None:
            return None if given.layer else f"its {given.option} did not come from a file"
        path = self.recipe.locate(given.path)
        if not path.exists():
            return f"{path} is missing"
        return None if checksum(path, given.option) == given.sha256 else f"{path} has changed"

    def _from_layer(self, given: Input) -> Any:
        """Vectors or edges that came from Python are still in their layer."""
        if given.option == "vectors":
            return self.net.vectors(given.layer)
        edges, names = self.net.store.edges(given.layer), self.net.nodes.names
        rows = zip(edges.source.tolist(), edges.target.tolist(), edges.weight.tolist())
        return [(names[cue], names[response], strength) for cue, response, strength in rows]

    def _request(self, step: Step, inputs: Sequence[Input]) -> Request:
        values: dict[str, Any] = {}
        for given in inputs:
            value = self.recipe.locate(given.path) if given.path else self._from_layer(given)
            if given.layer:
                values.setdefault(given.option, {})[given.layer] = value
            elif given.option == "text":
                values.setdefault(given.option, []).append(value)
            else:
                values[given.option] = value
        return Request(**values, **{name: value for name, value in step.options.items() if name in READING})


def _not_given_again(inputs: list[Input], later: Sequence[Input]) -> list[Input]:
    again = {(x.option, x.layer, x.path) for x in later if x.path}
    left = [x for x in inputs if (x.option, x.layer, x.path) not in again]
    # Pictures and their tags go together: tags that are given again bring their pictures, and others still need them.
    if len({x.option for x in inputs}) > 1:
        tags = [x for x in left if x.option.endswith("tags")]
        return [replace(x, sha256=_latest(x, later)) for x in inputs] if tags else []
    return left


def _latest(given: Input, later: Sequence[Input]) -> str | None:
    same = [x for x in later if x.path and (x.option, x.path) == (given.option, given.path)]
    return same[-1].sha256 if same else given.sha256
