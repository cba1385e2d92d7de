"""A user's individual as a frozen value, and back.

The engine knows an individual only by that value, which can be written as JSON. So a folder needs
no pickle, and a run that goes on from its folder has the very same individuals as an unbroken one.

A list of numbers is stored as that list, and a tree as its text. Anything else is an object with
its class's name, its items and its attributes. A class is never imported: it must be one that the
script's own individuals have shown, or one in `deap.creator`.
"""

import array
import inspect
import json
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from deap import creator, gp

from evo_blotto.games.own.frozen import Frozen, Vector, from_stored, vector_of
from evo_blotto.games.own.trees import nodes_from_text, tree_to_text
from evo_blotto.settings import InputError

SIMPLE = {int, float, bool, str, type(None)}
CONTAINERS: dict[str, type] = {
    kind.__name__: kind
    for kind in (list, tuple, set, frozenset, dict, array.array, np.ndarray, gp.PrimitiveTree)
}
#: What DEAP notes on an individual, and is no part of its genome.
NOT_GENETIC = {"fitness", "history_index"}


class Codec:
    """For the individuals of one side."""

    def __init__(self, sample: Any, psets: list[Any]) -> None:
        self.kind = type(sample)
        self.fitness_kind = type(sample.fitness)
        self.psets = psets
        self.classes = dict(CONTAINERS)
        #: By name, what fills the gaps of a defaultdict.
        self.factories: dict[str, Any] = {each.__name__: each for each in (int, float, list, dict)}

    def frozen(self, individual: Any) -> Frozen:
        has_only_genes = getattr(individual, "__dict__", {}).keys() <= NOT_GENETIC
        if type(individual) is self.kind and has_only_genes:
            vector = vector_of(individual)
            if vector:
                return vector
        stored = self._stored(individual)
        if type(individual) is self.kind and isinstance(stored, dict):
            del stored["class"]
            if list(stored) in (["items"], ["text"]):
                (stored,) = stored.values()
        return from_stored(stored)

    def thawed(self, frozen: Frozen) -> Any:
        """A new individual of the user's class, with no fitness yet."""
        if isinstance(frozen, Vector):
            individual = self._from_numbers(frozen)
        else:
            stored = frozen.stored()
            if not isinstance(stored, dict):
                stored = {"text": stored} if isinstance(stored, str) else {"items": stored}
            individual = self._built(stored)
        individual.fitness = self.fitness_kind()
        return individual

    def _from_numbers(self, vector: Vector) -> Any:
        kind: Any = self.kind
        numbers = vector.numbers()
        if issubclass(kind, np.ndarray):
            return numbers.copy().view(kind)
        if not issubclass(kind, list):
            return self._built({"items": numbers.tolist(), "type": vector.type})
        individual = kind.__new__(kind)
        list.extend(individual, list(numbers) if vector.type else numbers.tolist())
        return individual

    def converted(self, genes: Any) -> Any:
        """An individual of this side's class, from a plain list or a bare tree."""
        individual = self.kind(genes)
        if not hasattr(individual, "fitness"):
            individual.fitness = self.fitness_kind()
        return individual

    def _stored(self, value: Any) -> Any:
        if type(value) in SIMPLE:
            return value
        if isinstance(value, np.generic):
            return value.item()
        if type(value) is list:
            return self._stored_items(value)

        kind = type(value)
        stored = {"class": kind.__name__} | self._contents(value)
        self.classes[kind.__name__] = kind
        attributes = {
            name: self._stored(attribute)
            for name, attribute in getattr(value, "__dict__", {}).items()
            if name not in NOT_GENETIC
        }
        if attributes:
            stored["attributes"] = attributes
        return stored

    def _contents(self, value: Any) -> dict[str, Any]:
        if isinstance(value, gp.PrimitiveTree):
            return self._tree(value)
        if isinstance(value, list | tuple):
            return {"items": self._stored_items(value)}
        if isinstance(value, array.array):
            return {"items": value.tolist(), "type": value.typecode}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return {"items": value.tolist(), "type": value.dtype.name}
        if isinstance(value, set | frozenset):
            return {"items": sorted(self._stored_items(value), key=json.dumps)}
        if isinstance(value, dict):
            contents: dict[str, Any] = {"items": list(map(self._stored_items, value.items()))}
            if isinstance(value, defaultdict) and value.default_factory:
                contents["factory"] = self._name_of_factory(value.default_factory)
            return contents
        kind: Any = type(value)
        is_plain_object = kind.__new__ is object.__new__ and hasattr(value, "__dict__")
        if not is_plain_object or inspect.isroutine(value):
            raise ValueError(f"it holds a {type(value).__name__}")
        return {}

    def _tree(self, tree: gp.PrimitiveTree) -> dict[str, Any]:
        text, constants = tree_to_text(tree)
        stored: dict[str, Any] = {"text": text}
        if constants:
            stored["constants"] = constants
        # Sets of ADFs share names such as ARG0, so the text may not tell whose nodes these are.
        if len(self.psets) > 1 and self._nodes(stored) != list(tree):
            for number in range(len(self.psets)):
                with suppress(ValueError):
                    if self._nodes(stored | {"set": number}) == list(tree):
                        return stored | {"set": number}
        return stored

    def _name_of_factory(self, factory: Any) -> str:
        code = getattr(factory, "__code__", None)
        if getattr(factory, "__closure__", None) or not hasattr(factory, "__qualname__"):
            raise ValueError("a defaultdict's factory must be a class or a plain function")
        name = f"{factory.__qualname__} {code.co_consts}" if code else factory.__qualname__
        self.factories[name] = factory
        return name

    def _stored_items(self, items: Collection[Any]) -> list[Any]:
        if set(map(type, items)) <= SIMPLE:
            return list(items)
        return [self._stored(item) for item in items]

    def _value(self, stored: Any) -> Any:
        if isinstance(stored, dict):
            return self._built(stored)
        if isinstance(stored, list) and not set(map(type, stored)) <= SIMPLE:
            return [self._value(item) for item in stored]
        return stored

    def _built(self, stored: dict[str, Any]) -> Any:
        """Made without the class's own constructor, which may take anything or draw numbers."""
        kind: Any = self._class(stored["class"]) if "class" in stored else self.kind
        items = self._nodes(stored) if "text" in stored else self._value(stored.get("items"))
        value: Any
        if issubclass(kind, np.ndarray):
            value = np.array(items, stored["type"]).view(kind)
        elif issubclass(kind, array.array):
            value = array.array.__new__(kind, stored["type"], items)
        elif issubclass(kind, tuple):
            value = tuple.__new__(kind, items)
        elif issubclass(kind, frozenset):
            value = frozenset.__new__(kind, items)
        else:
            value = kind.__new__(kind)
            if isinstance(value, list):
                list.extend(value, items)
            elif isinstance(value, set):
                value.update(items)
            elif isinstance(value, dict):
                for key, item in items:  # Not `update`, which in a Counter counts.
                    value[key] = item
        if "factory" in stored:
            value.default_factory = self.factories[stored["factory"]]
        for name, attribute in stored.get("attributes", {}).items():
            vars(value)[name] = self._value(attribute)
        return value

    def _class(self, name: str) -> type:
        kind = self.classes.get(name) or vars(creator).get(name)
        if not isinstance(kind, type):
            raise InputError(f"a genome holds a {name}, which this script's individuals don't")
        return kind

    def _nodes(self, stored: dict[str, Any]) -> list[Any]:
        for pset in [self.psets[stored["set"]]] if "set" in stored else self.psets:
            with suppress(KeyError):
                return nodes_from_text(stored["text"], stored.get("constants", {}), pset)
        raise ValueError(
            f"no primitive set on the toolbox makes {stored['text'][:80]}. Set toolbox.pset to it"
        )
