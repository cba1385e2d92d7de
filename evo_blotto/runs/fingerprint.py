"""Telling a user's operator from an edited version of it, so that a rerun never returns another method's results."""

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
    return hashlib.sha256(repr(list(_facts(value, getattr(value, "__module__", ""), []))).encode()).hexdigest()[:16]


def _facts(value: Any, home: str, within: list[Any]) -> Iterator[str]:
    """`within` holds what this value is a part of, so that a function that calls itself has an end."""
    if isinstance(value, Toolbox) or inspect.ismodule(value) or any(value is outer for outer in within):
        return
    parts: list[Any] = []
    if isinstance(value, partial):
        parts = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif inspect.isroutine(value) or inspect.isclass(value):
        yield value.__qualname__
        if value.__module__ == home:
            with suppress(OSError, TypeError):  # Typed at a prompt.
                yield inspect.getsource(value)
            parts = _read_by(value) if inspect.isfunction(value) else []
    elif callable(value) and hasattr(value, "__dict__"):
        parts = [type(value), type(value).__call__, vars(value)]
    elif isinstance(value, dict | list | tuple):
        parts = list(value.items() if isinstance(value, dict) else value)
    else:
        # Without what differs from one process to the next: addresses, and the order of a set.
        plain = value.tolist() if hasattr(value, "tolist") else getattr(value, "__dict__", value)
        yield re.sub(r"<[^<>]* at 0x\w+>", "", repr(sorted(map(repr, value)) if isinstance(value, set) else plain))
    for part in parts:
        yield from _facts(part, home, [*within, value])


def _read_by(function: Any) -> list[Any]:
    """Its defaults, and the outside values that it reads. One that it changes is a counter, not a setting."""
    steps = list(_instructions(function.__code__))
    changed = {step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    changed |= {before.argval for before, step in pairwise(steps) if step.argval == "append"}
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
