"""What a registered function is made of, since users often wrap DEAP's operators in their own."""

import inspect
from contextlib import suppress
from functools import partial
from types import CodeType, ModuleType
from typing import Any

from deap import base, tools

#: These give each individual a share of the total fitness, so none may be negative.
WHEELS = (tools.selRoulette, tools.selStochasticUniversalSampling)
MOST_DEPTH = 7
MOST_ITEMS = 100


def parts_of(value: Any) -> list[Any]:
    """It, and the functions and objects that it refers to, each once. Nothing is called."""
    found = {id(value): value}
    newest = [value]
    for _ in range(MOST_DEPTH):
        parts = [part for each in newest for part in _next_parts(each)]
        newest = list({id(part): part for part in parts if id(part) not in found}.values())
        found |= {id(part): part for part in newest}
    return list(found.values())


def has_any(parts: list[Any], functions: tuple[Any, ...]) -> bool:
    return any(part is function for part in parts for function in functions)


def _next_parts(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, list | tuple):
        return list(value[:MOST_ITEMS])
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if isinstance(value, type) and value.__module__ == "deap.creator":
        return list(vars(value).values())
    if inspect.isfunction(value) and not str(value.__module__).startswith("evo_blotto."):
        return _used_by(value)
    if callable(value) and inspect.isfunction(type(value).__call__):
        return [type(value).__call__, *getattr(value, "__dict__", {}).values()]
    return []


def _used_by(function: Any) -> list[Any]:
    parts = list(function.__defaults__ or ())
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It has no value yet.
            parts.append(cell.cell_contents)
    if str(function.__module__).startswith("deap."):
        return parts
    names = _names_in(function.__code__)
    parts += [function.__globals__[name] for name in names if name in function.__globals__]
    for holder in parts:  # It grows meanwhile, which follows `deap.tools.selBest` to its end.
        if isinstance(holder, ModuleType | base.Toolbox):
            members = [vars(holder)[name] for name in names if name in vars(holder)]
            parts += [member for member in members if not has_any(parts, (member,))]
    return parts


def _names_in(code: CodeType) -> list[str]:
    names = list(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += _names_in(inner)
    return names
