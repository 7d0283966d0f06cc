"""Each public callable documents its arguments, result and errors, with an example. pytest runs the examples."""

import doctest
import inspect
import re

import pytest

import graphdsm
import loaders

MODULES = [graphdsm, graphdsm.database, graphdsm.demo, loaders]
FUNCTIONS = {f"{module.__name__}.{name}": getattr(module, name) for module in MODULES for name in module.__all__}
METHODS = {f"Network.{name}": value for name, value in inspect.getmembers(graphdsm.Network) if name[0] != "_"}
PUBLIC = {name: value for name, value in (FUNCTIONS | METHODS).items() if inspect.isfunction(inspect.unwrap(value))}
RAISE_NOTHING = {"loaders.is_archive", "loaders.language_code", "loaders.translations_among", "loaders.without_markup"}


@pytest.mark.parametrize("name", PUBLIC)
def test_it_is_documented(name):
    signature, text = inspect.signature(PUBLIC[name]), inspect.getdoc(PUBLIC[name]) or ""
    sections = dict(re.findall(r"^(\w+):\n((?:    .*\n?|\n)+)", text, re.MULTILINE))
    described = re.findall(r"^    \**(\w+):", sections.get("Args", ""), re.MULTILINE)
    assert sorted(described) == sorted(set(signature.parameters) - {"self"})
    assert signature.return_annotation == "None" or {"Returns", "Yields"} & set(sections)
    assert "Raises" in sections or not described or name in RAISE_NOTHING
    examples = doctest.DocTestParser().get_examples(sections.get("Examples", ""))
    assert examples and not any(doctest.SKIP in example.options for example in examples)


def test_the_methods_of_a_network_name_their_options():
    methods = {name: inspect.signature(PUBLIC[name]).parameters.values() for name in METHODS if name in PUBLIC}
    assert "Network.similarity" in methods
    assert not [name for name, parameters in methods.items() if any(x.kind is x.VAR_KEYWORD for x in parameters)]
