"""A user's objects are stored as JSON, so that a run folder needs no pickle.

An object is stored as its class's name, its items and its attributes. A class is never imported:
it must be one that the script's own individuals have shown, or one in `deap.creator`.
"""

import array
import inspect
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from deap import creator, gp

from evo_blotto.core.individual import NOTES
from evo_blotto.core.trees import Trees
from evo_blotto.settings import InputError

SIMPLE = {int, float, bool, str, type(None)}
CONTAINERS = (list, tuple, set, frozenset, dict, array.array, np.ndarray, gp.PrimitiveTree)
#: These are raised for a value that can't be stored.
UNSTORABLE = (ValueError, TypeError, SyntaxError, RecursionError)


class Storage:
    """It stores values and makes them again, from the classes that it has seen."""

    def __init__(self, psets: Sequence[Any] = ()) -> None:
        self.trees = Trees(psets)
        self.classes: dict[str, type] = {kind.__name__: kind for kind in CONTAINERS}
        #: By name, what fills the gaps of a defaultdict.
        self.factories: dict[str, Any] = {each.__name__: each for each in (int, float, list, dict)}
        #: Whether a value has held a set, whose order depends on how it was filled.
        self.has_sets = False
        self.has_sets_of_text = False

    def stored(self, value: Any, attributes: dict[str, Any] | None = None) -> Any:
        """Return the value as JSON can hold it. Given `attributes` are in that form already."""
        if type(value) in SIMPLE:
            return value
        if isinstance(value, np.generic):
            return value.item()
        if type(value) is list:
            return self._stored_items(value)

        kind = type(value)
        stored = {"class": kind.__name__} | self._contents(value)
        self.classes[kind.__name__] = kind
        if attributes is None:
            named = getattr(value, "__dict__", {}).items()
            attributes = {name: self.stored(each) for name, each in named if name not in NOTES}
        if attributes:
            stored["attributes"] = attributes
        return stored

    def attributes(
        self, individual: Any, notes: Collection[str], required: Collection[str] = ()
    ) -> dict[str, Any]:
        """Store all but its `notes`. Others may be left out too, as a compiled tree has to be."""
        stored = {}
        for name, value in vars(individual).items():
            if name in required:
                stored[name] = self.stored(value)
            elif name not in notes:
                with suppress(*UNSTORABLE):
                    stored[name] = self.stored(value)
        return stored

    def _contents(self, value: Any) -> dict[str, Any]:
        if isinstance(value, gp.PrimitiveTree):
            return self.trees.stored(value)
        if isinstance(value, list | tuple):
            return {"items": self._stored_items(value)}
        if isinstance(value, array.array):
            return {"items": value.tolist(), "type": value.typecode}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return {"items": value.tolist(), "type": value.dtype.name}
        if isinstance(value, set | frozenset):
            self.has_sets = True
            self.has_sets_of_text |= _holds_text(value)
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
        return [self.stored(item) for item in items]

    def value(self, stored: Any) -> Any:
        """Return a new value that equals the one which was stored."""
        if isinstance(stored, dict):
            return self.built(stored)
        if isinstance(stored, list) and not set(map(type, stored)) <= SIMPLE:
            return [self.value(item) for item in stored]
        return stored

    def built(self, stored: dict[str, Any], kind: Any = None) -> Any:
        """Make an object without its constructor, which may take anything or draw numbers."""
        if "class" in stored:
            kind = self._class(stored["class"])
        items = self.trees.nodes(stored) if "text" in stored else self.value(stored.get("items"))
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
            vars(value)[name] = self.value(attribute)
        return value

    def _class(self, name: str) -> type:
        kind = self.classes.get(name) or vars(creator).get(name)
        if not isinstance(kind, type):
            raise InputError(f"a genome holds a {name}, which this script's individuals don't")
        return kind


def _holds_text(value: Any) -> bool:
    is_a_collection = isinstance(value, tuple | set | frozenset)
    return any(map(_holds_text, value)) if is_a_collection else isinstance(value, str)
