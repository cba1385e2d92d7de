"""These objects would not arrive on a worker as they are, so each is sent in a way of its own."""

import functools
import random
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

CACHED_FUNCTION = type(functools.cache(print))
#: Every function with @functools.singledispatch has this code.
DISPATCHING = getattr(functools.singledispatch(print), "__code__", None)
#: These can't be pickled, and a new one is as good.
LOCKS = (type(threading.Lock()), type(threading.RLock()))


def reduced(
    value: Any, is_users: Callable[[Any], bool], has_fresh_luck: bool
) -> tuple[Any, ...] | None:
    """Return what pickle's `__reduce__` should, or None if the value needs nothing special."""
    if isinstance(value, CACHED_FUNCTION) and is_users(value):
        return _cached_anew, (value.__wrapped__, value.cache_parameters())
    if isinstance(value, FunctionType) and value.__code__ is DISPATCHING and is_users(value):
        registry = dict(vars(value)["registry"])
        return _dispatching_anew, (registry[object],), registry, None, None, _register_all
    if isinstance(value, LOCKS):
        return _new_lock, (type(value).__name__,)
    if _is_an_ezpickle(value):
        arguments = type(value), value.__getstate__()
        return _constructed, arguments, _state_of(value), None, None, set_variables
    # An alias for `random.randint` is bound to the global generator. A copy would go unseeded.
    for library in ("random", "numpy"):
        if value is _global_generator(library):
            return _global_generator, (library,)
    if has_fresh_luck and type(value) in (random.Random, np.random.RandomState):
        return type(value), ()
    if has_fresh_luck and type(value) is np.random.Generator:
        return np.random.default_rng, ()
    return None


def set_variables(holder: Any, variables: dict[str, Any]) -> None:
    vars(holder).update(variables)


def _cached_anew(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _dispatching_anew(function: Callable[..., Any]) -> Any:
    return functools.singledispatch(function)


def _register_all(dispatcher: Any, registry: dict[type, Any]) -> None:
    for kind, function in registry.items():
        dispatcher.register(kind, function)


def _new_lock(kind: str) -> Any:
    return threading.RLock() if kind == "RLock" else threading.Lock()


def _is_an_ezpickle(value: Any) -> bool:
    """Gymnasium's EzPickle keeps only the constructor's arguments, and loses any later change."""
    method = getattr(type(value), "__getstate__", None)
    return getattr(method, "__qualname__", "") == "EzPickle.__getstate__"


def _state_of(environment: Any) -> dict[str, Any]:
    """What pygame draws with can't be sent, and the constructor makes it anew."""
    return {
        name: value
        for name, value in vars(environment).items()
        if not type(value).__module__.startswith("pygame")
    }


def _constructed(kind: Any, arguments: dict[str, Any]) -> Any:
    environment = kind.__new__(kind)
    environment.__setstate__(arguments)
    return environment


def _global_generator(library: str) -> Any:
    draw: Any = random.random if library == "random" else np.random.random
    return draw.__self__
