"""Program trees as their text, such as add(x, 0.5), and back."""

import ast
import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import Any

from deap import gp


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
        candidates = known.get(constant or token) or [_free_terminal(token, wanted)]
        node = next((each for each in candidates if issubclass(each.ret, wanted)), candidates[0])
        if constant:
            node = node.__new__(node)  # Its constructor would draw a new value.
            node.value = _literal(token)
        wanted_types += reversed(getattr(node, "args", ()))
        nodes.append(node)
    return nodes


def _free_terminal(token: str, kind: type) -> gp.Terminal:
    """A constant that is in no set, as `from_string` and the semantic operators make them."""
    try:
        return gp.Terminal(_literal(token), False, kind)
    except (ValueError, SyntaxError):
        raise KeyError(token) from None


def _literal(token: str) -> Any:
    return ast.literal_eval(re.sub(r"^np\.\w+\((.*)\)$", r"\1", token))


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
