"""Models as bundles of arrays and JSON, under names that are fixed apart from those in the code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from graphdsm.core.bundle import Bundle
from graphdsm.errors import StorageError


@dataclass(frozen=True)
class SavedForm:
    """The names under which a model is saved. Users' files hold them, so they never change.

    Args:
        kind: The model's name in a file, whatever its class is called.
        settings: The fields that every saved model of this kind has.
        fitted: The fields that it has once it is fitted.
        attributes: The attribute that holds a field, where the two names differ.
        defaults: The value of a fitted field in the files that were written before it existed. A default of None
            is never written.
    """

    kind: str
    settings: Sequence[str]
    fitted: Sequence[str]
    attributes: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def attribute(self, name: str) -> str:
        return self.attributes.get(name, name)


class Model(BaseEstimator):
    """A scikit-learn estimator that needs no pickle. Each kind declares its ``saved_form``."""

    saved_form: ClassVar[SavedForm]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "saved_form" in vars(cls):
            _CLASSES[cls.saved_form.kind] = cls

    def to_bundle(self) -> Bundle:
        """The settings and everything fitted, nested models included.

        Returns:
            A mapping with the JSON data under "model", and the arrays that it names.

        Raises:
            TypeError: The class, or one of its public attributes, is not in a ``saved_form``.

        Examples:
            >>> from graphdsm.models.topics import PolylingualTopics
            >>> sorted(PolylingualTopics(2).fit([{"en": ["dog", "cat"]}]).to_bundle())
            ['array0', 'array1', 'model']
        """
        arrays: dict[str, Any] = {}
        return {"model": _to_json(self, arrays), **arrays}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        """The model that ``to_bundle`` saved. Only classes with a ``saved_form`` are ever made.

        Args:
            bundle: What ``to_bundle`` gave, in this release or an earlier one.

        Returns:
            The model, fitted if it was.

        Raises:
            StorageError: The bundle is damaged, is from a newer release, or holds another kind of model.

        Examples:
            >>> from graphdsm.models.kcca import KernelCCA
            >>> KernelCCA.from_bundle(KernelCCA(n_components=8).to_bundle())
            KernelCCA(n_components=8)
        """
        try:
            model = _from_json(bundle["model"], bundle)
        except (KeyError, TypeError, ValueError) as error:
            raise StorageError(f"The saved model is damaged or newer than this graphdsm ({error}).") from error
        if not isinstance(model, cls):
            raise StorageError(f"The saved model is a {type(model).__name__}, not a {cls.__name__}.")
        return model


_CLASSES: dict[str, type[Model]] = {}


def _to_json(value: Any, arrays: dict[str, Any]) -> Any:
    """JSON for a value, in which every object has one key that says what it holds. Arrays go into ``arrays``."""
    if isinstance(value, Model):
        fields = _fields_of(value)
        return {value.saved_form.kind: _to_json(fields, arrays)}
    if isinstance(value, np.ndarray) or sparse.issparse(value):
        name = f"array{len(arrays)}"
        arrays[name] = np.ascontiguousarray(value) if isinstance(value, np.ndarray) else sparse.csr_array(value)
        return {"array": name}
    if isinstance(value, dict):
        return {"dict": [[name, _to_json(item, arrays)] for name, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_to_json(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _from_json(value: Any, bundle: Bundle) -> Any:
    if isinstance(value, list):
        return [_from_json(item, bundle) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        return bundle[content]
    if kind == "dict":
        return {name: _from_json(item, bundle) for name, item in content}
    return _model_of(_CLASSES[kind], _from_json(content, bundle))


def _fields_of(model: Model) -> dict[str, Any]:
    if "saved_form" not in vars(type(model)):
        raise TypeError(f"{type(model).__name__} cannot be saved: it has no saved_form of its own.")
    form, state = model.saved_form, vars(model)
    names = {form.attribute(name): name for name in (*form.settings, *form.fitted)}
    if unnamed := [attribute for attribute in state if attribute not in names and not attribute.startswith("_")]:
        raise TypeError(f"The saved_form of {type(model).__name__} has no field for {', '.join(unnamed)}.")
    fields = {name: state[attribute] for attribute, name in names.items() if attribute in state}
    optional = {name for name, default in form.defaults.items() if default is None}
    return {name: value for name, value in fields.items() if value is not None or name not in optional}


def _model_of(cls: type[Model], fields: dict[str, Any]) -> Model:
    form = cls.saved_form
    expected = set(form.settings)
    if any(name in fields for name in form.fitted):
        expected.update(form.fitted)
        fields = {**form.defaults, **fields}
    if differing := expected.symmetric_difference(fields):
        raise ValueError(f"the field {min(differing)} of {form.kind} is missing or unknown")
    model = object.__new__(cls)
    for name, value in fields.items():
        setattr(model, form.attribute(name), value)
    return model
