"""This module turns program trees into text, such as add(x, 0.5), and back."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from deap import gp

#: By their text, the nodes of a primitive set. An ephemeral constant is there as its class.
Nodes = dict[str, list[Any]]


class Trees:
    """It knows the nodes of the declared primitive sets, or else those of the trees it has seen."""

    def __init__(self, psets: Sequence[Any]) -> None:
        self.is_declared = bool(psets)
        #: For each set, the type of a tree's root and the nodes.
        self.sets = [(pset.ret, _nodes_by_text(pset)) for pset in psets] or [(object, {})]
        #: By name, the types of the roots that it has seen, where no set declares them.
        self.root_types: dict[str, type] = {}

    def stored(self, tree: gp.PrimitiveTree) -> dict[str, Any]:
        """Return its text, and by place the names of the ephemeral constants, which that hides."""
        text = str(tree)
        tokens = _tokens(text)
        if len(tokens) != len(tree):
            raise ValueError(f"a terminal's text has a space, a comma or a bracket in {text[:80]}")
        stored: dict[str, Any] = {"text": text}
        for place, node in enumerate(tree):
            if isinstance(type(node), gp.MetaEphemeral):
                stored.setdefault("constants", {})[str(place)] = type(node).__name__
        is_ambiguous = len(self.sets) > 1 if self.is_declared else self._learn(tree, tokens)
        if not self.is_declared and tree.root.ret is not object:
            stored["root"] = tree.root.ret.__name__
            self.root_types[stored["root"]] = tree.root.ret
        # Sets of ADFs share names such as ARG0, so the text may not tell whose nodes these are.
        if not is_ambiguous or self.nodes(stored) == list(tree):
            return stored
        for number in range(len(self.sets)):
            with suppress(ValueError):
                if self.nodes(stored | {"set": number}) == list(tree):
                    return stored | {"set": number}
        if not self.is_declared:
            raise ValueError(f"{text[:80]} could be of several types. Set toolbox.pset to its set")
        return stored

    def _learn(self, tree: gp.PrimitiveTree, tokens: list[str]) -> bool:
        """Remember the tree's nodes, and tell whether one has the same text as another."""
        _, known = self.sets[0]
        is_ambiguous = False
        for token, node in zip(tokens, tree):
            if isinstance(type(node), gp.MetaEphemeral):
                token, node = type(node).__name__, type(node)
            namesakes = known.setdefault(token, [])
            if node not in namesakes:
                namesakes.append(node)
            is_ambiguous |= len(namesakes) > 1
        return is_ambiguous

    def nodes(self, stored: dict[str, Any]) -> list[Any]:
        """Parse a tree. Unlike DEAP's `from_string`, this keeps ephemeral constants mutable."""
        first = stored.get("set", 0)
        for root_type, known in self.sets[first:] + self.sets[:first]:
            wanted = self.root_types.get(stored.get("root", ""), root_type)
            with suppress(KeyError, IndexError):
                return _parsed(stored["text"], stored.get("constants", {}), wanted, known)
        raise ValueError(
            f"no primitive set on the toolbox makes {stored['text'][:80]}. Set toolbox.pset to it"
        )


def _parsed(text: str, constants: dict[str, str], root_type: type, known: Nodes) -> list[Any]:
    nodes = []
    wanted_types = [root_type]
    for place, token in enumerate(_tokens(text)):
        wanted = wanted_types.pop()
        constant = constants.get(str(place))
        candidates = known[constant] if constant else known.get(token)
        candidates = candidates or [_free_terminal(token, wanted)]
        node = next((each for each in candidates if issubclass(each.ret, wanted)), candidates[0])
        if constant:
            node = node.__new__(node)  # Its constructor would draw a new value.
            node.value = _literal(token)
        wanted_types += reversed(getattr(node, "args", ()))
        nodes.append(node)
    return nodes


def _free_terminal(token: str, kind: type) -> gp.Terminal:
    """Make a constant that is in no set, as `from_string` and the semantic operators do."""
    try:
        return gp.Terminal(_literal(token), False, kind)
    except (ValueError, SyntaxError):
        raise KeyError(token) from None


def _literal(token: str) -> Any:
    return ast.literal_eval(re.sub(r"^np\.\w+\((.*)\)$", r"\1", token))


def _tokens(text: str) -> list[str]:
    return re.findall(r"np\.\w+\([^()]*\)|[^(),\s]+", text)


def _nodes_by_text(pset: Any) -> Nodes:
    """A typed set can have several nodes of one name."""
    nodes = defaultdict(list)
    for node in chain(*pset.primitives.values(), *pset.terminals.values()):
        if isinstance(node, gp.Terminal):
            nodes[node.format()].append(node)
        else:  # A primitive, or the class of an ephemeral constant.
            nodes[node.name].append(node)
    return dict(nodes)
