"""Telling a user's operator from an edited version of it, so that a rerun never returns another method's results."""

import dataclasses
import dis
import hashlib
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from types import CodeType
from typing import Any

from deap.base import Toolbox


def fingerprint(value: Any) -> str:
    """A hash of a function's source and of what it reads, down through the functions of its own script."""
    return hashlib.sha256(repr(list(_facts(value, _module(value), []))).encode()).hexdigest()[:16]


def _module(value: Any) -> str:
    return str(getattr(value, "__module__", "")).replace("SCOOP_WORKER", "__main__")


def _facts(value: Any, home: str, within: list[Any]) -> Iterator[str]:
    """`within` holds what this value is a part of, so that a function that calls itself has an end."""
    if isinstance(value, Toolbox) or inspect.ismodule(value) or any(value is outer for outer in within):
        return
    parts: list[Any] = []
    if isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif hasattr(value, "cache_info"):  # What lru_cache makes.
        parts = [value.__wrapped__]
    elif inspect.isroutine(value) or inspect.isclass(value):
        yield value.__qualname__
        if _module(value) == home:
            with suppress(OSError, TypeError):  # Typed at a prompt.
                yield inspect.getsource(value)
            parts = _read_by(value) if inspect.isfunction(value) else _members(value)
    elif callable(value) and hasattr(value, "__dict__"):
        parts = [type(value), type(value).__call__, vars(value)]
    elif isinstance(value, dict | list | tuple):
        parts = list(value.items() if isinstance(value, dict) else value)
    else:
        # Without what differs from one process to the next: addresses, and the order of a set.
        parts = [type(value)] if _module(type(value)) == home else []
        plain = value.tolist() if hasattr(value, "tolist") else _in_order(getattr(value, "__dict__", value))
        yield re.sub(r"<[^<>]* at 0x\w+>", "", repr(plain))
    for part in parts:
        yield from _facts(part, home, [*within, value])


def _in_order(value: Any, depth: int = 6) -> Any:
    """With its sets sorted. The depth is limited, since a value may hold itself."""
    inner = partial(_in_order, depth=depth - 1)
    if isinstance(value, set | frozenset):
        return (list if isinstance(value, set) else tuple)(sorted(map(repr, map(inner, value))))
    if depth <= 0:
        return value
    if dataclasses.is_dataclass(type(value)):
        shown = [getattr(value, field.name, None) for field in dataclasses.fields(value) if field.repr]
        return value if repr(ordered := inner(shown)) == repr(shown) else tuple(ordered)  # Saved hashes stay valid.
    if type(value) is dict:
        return {inner(key): inner(item) for key, item in value.items()}
    return type(value)(map(inner, value)) if type(value) in (list, tuple) else value


def _members(kind: Any) -> list[Any]:
    """A class's bases, methods and plain values."""
    members = sorted(vars(kind).items()) if inspect.isclass(kind) else []
    own = [getattr(each, "fget", each) for name, each in members if inspect.isfunction(each) or name[0] != "_"]
    return [*getattr(kind, "__bases__", ()), *(getattr(each, "__func__", each) for each in own)]


def _read_by(function: Any) -> list[Any]:
    """Its defaults, and the outside values that it reads. One that it changes is a counter or cache, no setting."""
    steps = list(_instructions(function.__code__))
    changed = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    changed |= {before.argval for before, step in pairwise(steps) if step.argval in ("append", "add", "setdefault")}
    # In `cache[key] = ...`, the load of the name starts where the store does.
    stores = {step.positions[::2] for step in steps if step.opname == "STORE_SUBSCR" and step.positions}
    loads = (step for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") and step.positions)
    changed |= {step.argval for step in loads if step.positions and step.positions[::2] in stores}
    names = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"} & set(function.__globals__)
    outside = {name: function.__globals__[name] for name in names} | dict(inspect.getclosurevars(function).nonlocals)
    return [
        function.__defaults__,
        function.__kwdefaults__,
        sorted(item for item in outside.items() if item[0] not in changed),
    ]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
