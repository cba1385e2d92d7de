"""Write api.md from the docstrings. It fails where they leave something out."""

import ast
import dataclasses
import importlib
import inspect
import re
import sys
import textwrap
from functools import cached_property
from pathlib import Path

from evo_blotto.settings import Settings

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "reference" / "api.md"
HEAD = """# The Python interface

This page is made from the docstrings, by `python docs/make_api.py`. It has every name that a package of evo-blotto
exports, and every name that the manual, the examples and the experiments import.
A mistake in your input raises `InputError`.
"""
PACKAGES = ["", ".games.blotto", ".games.party", ".games.pong", ".games.tanks", ".games.dilemma", ".games.own"]
PACKAGES += [".adapters.openspiel", ".adapters.pettingzoo", ".experiment"]
#: The members that users call. The rest serve the engine.
MEMBERS = {
    "Run": "champion champions population populations team logbook series late result findings verdict audits "
    "figure figures replays to_pandas",
    "Lab": "run grid compare score curves answer found say table figure",
    "Game": "random_genome repair earnings",
    "Measure": "applies columns conclude findings rows notes blocks",
    "State": "load store",
    "Tournament": "save",
    "Controller": "tick",
    "Entrant": "improved",
}
#: Users are given these, and don't make them.
GIVEN = ["Run", "Lab", "Tournament", "LineupTournament", "Grid"]
#: A game exports these for the commands alone.
FOR_COMMANDS = {"Challenge", "LiveGame", "Referee", "NOTATION", "COMMANDS"}


def sources():
    for pattern in ("experiments/*.py", "examples/*.py"):
        for path in sorted(ROOT.glob(pattern)):
            if path.name != "rebuild.py":  # It keeps this project's own output, and is no model.
                yield path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        if path != PAGE:
            yield from re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


def exported(module):
    """Its `__all__`, or else the public functions that it defines."""
    if hasattr(module, "__all__"):
        return set(module.__all__)
    functions = inspect.getmembers(module, inspect.isfunction)
    return {name for name, each in functions if each.__module__ == module.__name__ and not name.startswith("_")}


def alphabetical(name):
    return name.lower(), name


def public_names():
    """By module, its names."""
    names = {}
    for package in PACKAGES:
        module = importlib.import_module(f"evo_blotto{package}")
        names[module.__name__] = exported(module) - FOR_COMMANDS
    for source in sources():
        for line in ast.walk(ast.parse(source)):
            if isinstance(line, ast.ImportFrom) and line.module.startswith("evo_blotto"):
                names.setdefault(line.module, set()).update(alias.name for alias in line.names)
    first = [f"evo_blotto{package}" for package in PACKAGES]
    return {module: sorted(names[module], key=alphabetical) for module in first + sorted(names.keys() - set(first))}


def parameters_of(thing):
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):  # A property, or an exception.
        return []
    return [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]


def parsed(thing):
    """The docstring's text, and what it says of each parameter."""
    text, _, section = (inspect.getdoc(thing) or "").partition("Args:\n")
    entries = re.findall(r"^\**(\w+): (.*?)(?=^\S|\Z)", textwrap.dedent(section), re.MULTILINE | re.DOTALL)
    meanings = {name: " ".join(meaning.split()) for name, meaning in entries}
    if inspect.isclass(thing) and issubclass(thing, Settings):
        meanings = {each.name: each.help for each in thing.declared()}
    elif dataclasses.is_dataclass(thing):  # Each field has a comment above it.
        source = "".join(inspect.getsource(kind) for kind in thing.__mro__[:-1])
        meanings = {name: comment for comment, name in re.findall(r"#: (.*)\n +(\w+):", source)} | meanings
    is_automatic = inspect.isclass(thing) and (not thing.__doc__ or text.startswith(f"{thing.__name__}("))
    return "" if is_automatic else text.strip(), meanings


def entry(name, thing, level, gaps):
    text, meanings = parsed(thing)
    parameters = parameters_of(thing)
    if name in GIVEN:
        parameters = []
    if not text and not dataclasses.is_dataclass(thing):
        gaps.append(f"{name} has no docstring")
    lines = [f"{'#' * level} `{name}`", "", text, ""] if text else [f"{'#' * level} `{name}`", ""]
    if parameters:
        lines += ["| Parameter | Meaning |", "|---|---|"]
    for parameter in parameters:
        if parameter.name not in meanings:
            gaps.append(f"{name} doesn't explain {parameter.name}")
        spelt = str(parameter) if len(str(parameter)) < 40 and " at 0x" not in str(parameter) else parameter.name
        meaning = meanings.get(parameter.name, "").replace("|", r"\|")
        lines.append(f"| `{spelt}` | {meaning} |")
    return "\n".join(lines).strip()


def members_of(name, kind):
    for member in MEMBERS.get(name, "").split():
        thing = getattr(kind, member, None)
        if inspect.isroutine(thing) or isinstance(thing, property | cached_property):
            yield f"{name}.{member}", thing


def page(gaps):
    parts = [HEAD.strip()]
    for module, names in public_names().items():
        found = {name: getattr(importlib.import_module(module), name, None) for name in names}
        found = {name: thing for name, thing in found.items() if thing is not None and not inspect.ismodule(thing)}
        if found:
            parts.append(f"## `{module}`")
        values = [f"`{name}`" for name, thing in found.items() if not callable(thing)]
        if values:
            parts.append(f"Its constants: {', '.join(values)}.")
        its_gaps = []
        for name, thing in found.items():
            if callable(thing):
                parts.append(entry(name, getattr(thing, "py_func", thing), 3, its_gaps))
            if inspect.isclass(thing):
                parts += [entry(*member, 4, its_gaps) for member in members_of(name, thing)]
        gaps += [f"{module}: {gap}" for gap in its_gaps]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    gaps = []
    PAGE.write_text(page(gaps), "utf-8")
    sys.exit("\n".join(gaps) or None)
