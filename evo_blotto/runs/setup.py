"""setup.json: all that decides a run's course, so that it can be continued, and told from any other."""

import hashlib
import json
import platform
import reprlib
from functools import partial
from importlib.metadata import version
from typing import Any

from deap.base import Toolbox

from evo_blotto.runs.fingerprint import fingerprint
from evo_blotto.runs.plan import Plan
from evo_blotto.settings import InputError

FORMAT = 1
LIBRARIES = ("evo-blotto", "deap", "numpy", "numba", "highspy", "matplotlib", "scoop")
OPERATORS = ("evaluate", "select", "mate", "mutate", "repair", "breed")
#: Stands for the toolbox itself among an operator's arguments.
TOOLBOX = "<toolbox>"
#: A setting can be a whole starting grid.
MOST_SPELT = 1000

Setup = dict[str, Any]


def describe(toolbox: Toolbox, plan: Plan) -> Setup:
    pieces = {alias: piece for alias, piece in vars(toolbox).items() if callable(piece) and alias != "map"}
    pieces |= toolbox.game.scripted
    for alias, names in toolbox.method.governs.items():
        alike = [name for name in vars(toolbox.method) if name.startswith(alias)]
        if slip := next((name for name in (*names, *alike) if name in pieces), None):
            raise InputError(f"nothing calls an operator registered as {slip!r}. Register it as {alias!r}")
    replaced = {
        alias: _call(toolbox, piece) for alias, piece in pieces.items() if piece is not toolbox.assembled.get(alias)
    }
    void = toolbox.method.idle() | {name for alias in replaced for name in toolbox.method.governs.get(alias, ())}
    operators = dict.fromkeys([*OPERATORS, *toolbox.method.governs])
    return {
        "format": FORMAT,
        "game": toolbox.game.name,
        **{name: value for name, value in plan.asdict().items() if name != "threads"},
        "rules": toolbox.game.rules.asdict(),
        **({"behaviour": behaviour} if (behaviour := toolbox.game.behaviour()) else {}),
        "method": {name: value for name, value in toolbox.method.asdict().items() if name not in void},
        "operators": {alias: name_of(_call(toolbox, pieces[alias])["name"]) for alias in operators if alias in pieces},
        "registered": replaced,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
    }


def differences(old: Setup, new: Setup) -> list[str]:
    """How the run that `old` describes differs from `new`, apart from its length."""
    ours, theirs = settings_of(old), settings_of(new)
    return [
        f"its {name} is {_short(ours.get(name), theirs.get(name))}, not {_short(theirs.get(name), ours.get(name))}"
        for name in ours | theirs
        if name not in ("generations", "budget") and ours.get(name) != theirs.get(name)
    ]


def settings_of(setup: Setup) -> dict[str, Any]:
    """Every setting and every operator of the user's, in one flat dict."""
    plan = {name: setup.get(name) for name, *_ in Plan.declared() if name != "threads"}
    registered = {f"{alias} operator": call for alias, call in setup["registered"].items()}
    behaviour = {"hash of test matches": setup["behaviour"]} if "behaviour" in setup else {}
    return {"game": setup["game"]} | registered | plan | setup["rules"] | setup["method"] | behaviour


def register_again(toolbox: Toolbox, setup: Setup) -> None:
    """Repeat the registrations that the run's script made. Only built-in pieces: a folder never names an import."""
    known = {_name(piece): piece for piece in toolbox.method.built_in()}
    for alias, call in setup["registered"].items():
        if call["name"] not in known or alias not in toolbox.assembled:
            raise InputError(
                f"this run's {alias} operator, {call['name']}, is not built in. To go on, run its script again"
            )
        arguments = [toolbox if argument == TOOLBOX else argument for argument in call["arguments"]]
        toolbox.register(alias, known[call["name"]], *arguments, **call["keywords"])


def name_of(full_name: str) -> str:
    return full_name.removeprefix("evo_blotto.")


def spell(value: Any) -> str:
    """A setting's value for people to read."""
    if isinstance(value, dict) and "name" in value:
        given = [reprlib.repr(argument) for argument in value["arguments"] if argument != TOOLBOX]
        given += [f"{name}={reprlib.repr(option)}" for name, option in value["keywords"].items()]
        return name_of(value["name"]) + (f"({', '.join(given)})" if given else "")
    text = "not set" if value is None else str(value)
    return text if len(text) <= MOST_SPELT else text[:MOST_SPELT] + "…"


def _short(value: Any, other: Any) -> str:
    if spell(value) != spell(other):
        return spell(value)
    return f"{spell(value)} in version {hashlib.sha256(json.dumps(value).encode()).hexdigest()[:6]}"


def _call(toolbox: Toolbox, piece: Any) -> dict[str, Any]:
    """A registered function and its arguments, as JSON."""

    def plain(value: Any) -> Any:
        if value is toolbox:
            return TOOLBOX
        if hasattr(value, "tolist"):
            return value.tolist()
        return _call(toolbox, value) if callable(value) else f"{type(value).__name__} {fingerprint(value)}"

    function: Any = piece
    arguments, keywords = (), dict[str, Any]()
    while isinstance(function, partial):
        function, arguments, keywords = function.func, function.args + arguments, function.keywords | keywords
    call: dict[str, Any] = {"name": _name(function), "arguments": arguments, "keywords": keywords}
    if not call["name"].startswith(("evo_blotto.", "deap.")) or hasattr(function, "__wrapped__"):
        call["code"] = fingerprint(function)
    return json.loads(json.dumps(call, default=plain))


def _name(function: Any) -> str:
    """Our own pieces go by their bare names, which outlive a move. A script's have another module under SCOOP."""
    named = function if hasattr(function, "__qualname__") else type(function)
    package = str(named.__module__).partition(".")[0]
    return f"{package}.{named.__name__}" if package in ("evo_blotto", "deap") else named.__qualname__
