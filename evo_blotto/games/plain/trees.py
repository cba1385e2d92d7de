"""Program trees as their text, such as add(x, 0.5), and back."""

import ast
import inspect
import re
from collections import defaultdict
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from deap import base, gp


def tree_to_text(tree: gp.PrimitiveTree) -> tuple[str, dict[str, str]]:
    """Also the ephemeral constants' names by their places, which the text doesn't show."""
    text = str(tree)
    if len(_tokens(text)) != len(tree):
        raise ValueError(f"a terminal's text has a space, a comma or a bracket in {text[:80]}")
    constants = {
        str(place): type(node).__name__
        for place, node in enumerate(tree)
        if isinstance(type(node), gp.MetaEphemeral)
    }
    return text, constants


def nodes_from_text(text: str, constants: dict[str, str], pset: Any) -> list[Any]:
    """Unlike DEAP's `from_string`, this keeps constants ephemeral, so that they go on mutating."""
    known = _nodes_by_text(pset)
    nodes = []
    wanted_types = [pset.ret]
    for place, token in enumerate(_tokens(text)):
        wanted = wanted_types.pop()
        constant = constants.get(str(place))
        candidates = known[constant or token]
        node = next((each for each in candidates if issubclass(each.ret, wanted)), candidates[0])
        if constant:
            node = node.__new__(node)  # Its constructor would draw a new value.
            node.value = ast.literal_eval(re.sub(r"^np\.\w+\((.*)\)$", r"\1", token))
        wanted_types += reversed(getattr(node, "args", ()))
        nodes.append(node)
    return nodes


def _tokens(text: str) -> list[str]:
    return re.findall(r"np\.\w+\([^()]*\)|[^(),\s]+", text)


@lru_cache(8)
def _nodes_by_text(pset: Any) -> dict[str, list[Any]]:
    """A typed set can have several nodes of one name."""
    nodes = defaultdict(list)
    for node in chain(*pset.primitives.values(), *pset.terminals.values()):
        if isinstance(node, gp.Terminal):
            nodes[node.format()].append(node)
        else:  # A primitive, or the class of an ephemeral constant.
            nodes[node.name].append(node)
    return dict(nodes)


def find_primitive_sets(value: Any, depth: int = 4) -> list[Any]:
    """The sets that a toolbox, a registered function or a class refers to."""
    if isinstance(value, gp.PrimitiveSetTyped):
        return [value]
    if depth == 0:
        return []
    parts: list[Any] = []
    if isinstance(value, partial):
        parts = [value.func, *value.args, *value.keywords.values()]
    elif isinstance(value, list | tuple):
        parts = list(value[:100])
    elif inspect.isfunction(value) and not value.__module__.startswith("deap."):
        variables = inspect.getclosurevars(value)
        parts = [*variables.nonlocals.values(), *variables.globals.values()]
    elif isinstance(value, type | base.Toolbox):
        parts = list(vars(value).values())
    found = [pset for part in parts for pset in find_primitive_sets(part, depth - 1)]
    return list(dict.fromkeys(found))
