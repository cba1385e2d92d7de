"""A user's individual as JSON, and back.

The engine knows such an individual only by this text. So a folder needs no pickle, and a run that
goes on from its folder has the very same individuals as one that never stopped.

A list of numbers is stored as that list, and a tree as its text. Anything else is an object with
its class's name, its items and its attributes. A class is never imported: it must be one that the
script's own individuals have shown, or one in `deap.creator`.
"""

import array
import inspect
import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from deap import creator, gp

from evo_blotto.games.plain.trees import nodes_from_text, tree_to_text
from evo_blotto.settings import InputError

SIMPLE = {int, float, bool, str, type(None)}
CONTAINERS: dict[str, type] = {
    kind.__name__: kind
    for kind in (list, tuple, set, frozenset, dict, array.array, np.ndarray, gp.PrimitiveTree)
}
#: What DEAP notes on an individual, and is no part of its genome.
NOT_GENETIC = ("fitness", "history_index")


class Codec:
    """For the individuals of one side."""

    def __init__(self, sample: Any, psets: list[Any]) -> None:
        self.kind = type(sample)
        self.fitness_kind = type(sample.fitness)
        self.psets = psets
        self.classes = dict(CONTAINERS)

    def encode(self, individual: Any) -> str:
        stored = self._stored(individual)
        if type(individual) is self.kind and isinstance(stored, dict):
            del stored["class"]
            if list(stored) in (["items"], ["text"]):
                (stored,) = stored.values()
        return as_text(stored)

    def decode(self, text: str) -> Any:
        stored = json.loads(text)
        if not isinstance(stored, dict):
            stored = {"text": stored} if isinstance(stored, str) else {"items": stored}
        individual = self._built(stored)
        individual.fitness = self.fitness_kind()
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
            text, constants = tree_to_text(value)
            return {"text": text, "constants": constants} if constants else {"text": text}
        if isinstance(value, list | tuple):
            return {"items": self._stored_items(value)}
        if isinstance(value, array.array):
            return {"items": value.tolist(), "type": value.typecode}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return {"items": value.tolist(), "type": value.dtype.name}
        if isinstance(value, set | frozenset):
            return {"items": sorted(self._stored_items(value), key=json.dumps)}
        if isinstance(value, dict):
            return {"items": [self._stored_items(pair) for pair in value.items()]}
        kind: Any = type(value)
        is_plain_object = kind.__new__ is object.__new__ and hasattr(value, "__dict__")
        if not is_plain_object or inspect.isroutine(value):
            raise ValueError(f"it holds a {type(value).__name__}")
        return {}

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
            elif isinstance(value, set | dict):
                value.update(items)
        for name, attribute in stored.get("attributes", {}).items():
            vars(value)[name] = self._value(attribute)
        return value

    def _class(self, name: str) -> type:
        kind = self.classes.get(name) or vars(creator).get(name)
        if not isinstance(kind, type):
            raise InputError(f"a genome holds a {name}, which this script's individuals don't")
        return kind

    def _nodes(self, stored: dict[str, Any]) -> list[Any]:
        for pset in self.psets:
            with suppress(KeyError):
                return nodes_from_text(stored["text"], stored.get("constants", {}), pset)
        raise ValueError(
            f"no primitive set on the toolbox makes {stored['text'][:80]}. Set toolbox.pset to it"
        )


def as_text(stored: Any) -> str:
    return json.dumps(stored, separators=(",", ":"))


def genes_of(text: str) -> Any:
    """The items or the tree's text, for whoever lacks the classes."""
    stored = json.loads(text)
    if isinstance(stored, dict):
        return stored.get("text", stored.get("items", stored))
    return stored
