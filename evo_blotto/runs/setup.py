"""setup.json holds all that decides a run's course, to continue it and to tell it from another."""

import hashlib
import inspect
import json
import platform
import reprlib
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from evo_blotto.core.pieces import Evaluation, Piece
from evo_blotto.core.simulation import Simulation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.runs.plan import UNSAVED, Plan
from evo_blotto.runs.start import fingerprint
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

FORMAT = 1
LIBRARIES = ("evo-blotto", "deap", "numpy", "numba", "highspy", "matplotlib", "scoop")
OPERATORS = ("evaluate", "select", "mate", "mutate", "repair", "breed")
#: The options' names, which are easily taken for the aliases.
LIKELY_SLIPS = {
    "algorithm": "evaluate",
    "evaluation": "evaluate",
    "breeding": "breed",
    "selection": "select",
    "crossover": "mate",
    "mutation": "mutate",
    "matcher": "match",
    "learner": "learn",
}
#: These say only when a run stops and how its matches are treated, so they may change.
LIMITS = ("generations", "budget", "memory_check", *Simulation().asdict())
#: The setting that stands for the code of a user's game.
BEHAVIOUR = "hash of test matches"
#: This stands for the toolbox itself among an operator's arguments.
TOOLBOX = "<toolbox>"
AGAINST_FIELD = "evo_blotto.against_field"
#: A setting can be a whole starting grid.
MOST_SPELT = 1000

#: All that a setup.json may hold.
KEYS = {"format", "game", "rules", "behaviour", "method", "operators", "registered", "versions"}
KEYS |= {"start_from", "stats", "objective", "objectives", "dense_start", "outline"}
KEYS |= {each.name for each in (*Plan.declared(), *Simulation.declared())}

Setup = dict[str, Any]


def describe(toolbox: Toolbox, plan: Plan) -> Setup:
    game = toolbox.game
    replaced = toolbox.replaced()
    _refuse_uncalled(toolbox, list(replaced))

    setup: Setup = {"format": FORMAT, "game": game.name} | plan.asdict()
    for name in UNSAVED:
        del setup[name]
    if not plan.keep_populations:
        del setup["keep_populations"]
    setup["rules"] = game.rules.asdict()
    if game.script:
        replaced |= game.script.functions
        setup["behaviour"] = game.script.behaviour()
    if game.simulator and game.objectives > 1:
        setup["objectives"] = game.objectives
    setup["method"] = toolbox.method.in_force(replaced)

    method = toolbox.method
    aliases = [*OPERATORS, *method.evaluation.uses, *method.breeding.uses]
    setup["operators"] = {}
    for alias in aliases:
        if getattr(toolbox, alias, None):
            call = _call(toolbox, replaced.get(alias, getattr(toolbox, alias)))
            setup["operators"][alias] = call["name"].removeprefix("evo_blotto.")
    setup["registered"] = {alias: _call(toolbox, piece) for alias, piece in replaced.items()}
    setup["versions"] = dict(versions())
    return setup


@cache  # Looking them up takes as long as a hundred generations.
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def describe_objective(toolbox: Toolbox, objective: Any) -> dict[str, Any]:
    if not callable(objective):
        raise InputError(f"objective must be a function of an individual, not {objective!r}")
    return _call(toolbox, objective)


def _refuse_uncalled(toolbox: Toolbox, registered: list[str]) -> None:
    """A registration that nothing calls would be ignored in silence."""
    method = toolbox.method
    for alias in registered:
        plain = alias.removeprefix("enemy_")
        meant = LIKELY_SLIPS.get(plain)
        if meant:
            raise InputError(
                f"nothing calls an operator registered as {plain!r}. Register it as {meant!r}"
            )
        if plain != alias and plain in (*OPERATORS, "individual", "population", "record"):
            if toolbox.game.sides == 1:
                raise InputError(
                    f"nothing calls {alias}, since these rules have one population. "
                    f"Register {plain}"
                )
            if plain in ("evaluate", "record"):
                raise InputError(f"nothing calls {alias}, since {plain} serves both sides")
        is_unused = plain in OPERATORS and plain not in toolbox.assembled
        if is_unused and "breed" not in registered:
            raise InputError(
                f"nothing calls {alias}, since breeding {method.breeding.name} does without it"
            )


def differences(old: Setup, new: Setup) -> list[str]:
    """Say how the run that `old` describes differs from `new`, apart from its length and tests."""
    return _changed_settings(old, new) + _edited_sources(old, new)


def _changed_settings(old: Setup, new: Setup) -> list[str]:
    ours = deciding_settings(old)
    theirs = deciding_settings(new)
    # A method has only the settings that its pieces read, and a later release may add some.
    in_one_method = old["method"].keys() ^ new["method"].keys()
    found = []
    for name in ours | theirs:
        if name in (*in_one_method, BEHAVIOUR) or ours.get(name) == theirs.get(name):
            continue
        before = spell(ours.get(name))
        now = spell(theirs.get(name))
        if before == now:  # They differ in a part that `spell` leaves out.
            found.append(f"its {name} has changed")
        elif theirs.get(name) is None:
            found.append(f"its {name} is {before}, and now there is none")
        else:
            found.append(f"its {name} is {before}, not {now}")
    return found


def _edited_sources(old: Setup, new: Setup) -> list[str]:
    found = []
    earlier = old["registered"] | {"objective": old.get("objective", {})}
    for alias, call in (new["registered"] | {"objective": new.get("objective", {})}).items():
        before = earlier.get(alias, {}).get("source")
        now = call.get("source")
        if before is not None and now is not None and before != now:
            found.append(f"the source of its {alias} operator, {call['name']}, has been edited")
    return found


def settings_of(setup: Setup) -> dict[str, Any]:
    """Return every setting and every operator of the user's, in one flat dict."""
    registered = {f"{alias} operator": call for alias, call in setup["registered"].items()}
    plan = {each.name: setup.get(each.name) for each in Plan.declared() if each.name not in UNSAVED}
    settings = {"game": setup["game"]} | registered | plan | setup["rules"] | setup["method"]
    settings |= Simulation.among(setup).given()
    if "behaviour" in setup:
        settings[BEHAVIOUR] = setup["behaviour"]
    if "start_from" in setup:
        settings["starting population"] = fingerprint(setup)
    if "objective" in setup:
        settings["objective"] = setup["objective"]
    if "stats" in setup:
        settings["stats"] = ", ".join(setup["stats"])
    return settings


def deciding_settings(setup: Setup) -> dict[str, Any]:
    """Return the settings that decide what each generation is, and not just where the run ends."""
    settings = settings_of(setup)
    return {name: _without_sources(value) for name, value in settings.items() if name not in LIMITS}


def _without_sources(value: Any) -> Any:
    """Leave out the hashes of operators' sources, and the name of a field's file."""
    if isinstance(value, dict):
        if "arguments" in value:
            value = {key: item for key, item in value.items() if key != "source"}
            if value.get("name") == AGAINST_FIELD:
                value["keywords"] = value["keywords"].copy()
                value["keywords"].pop("source", None)
        return {key: _without_sources(item) for key, item in value.items()}
    if isinstance(value, list) and not all(isinstance(item, int | float) for item in value):
        return [_without_sources(item) for item in value]
    return value


def has_another_play(toolbox: Toolbox, setup: Setup) -> bool:
    play = toolbox.game.script.functions.get("play") if toolbox.game.script else None
    return (play and _call(toolbox, play)) != setup["registered"].get("play")


def has_own_code(setup: Setup) -> bool:
    has_own_game = "behaviour" in setup or "outline" in setup
    names = [call["name"] for call in setup["registered"].values()]
    return has_own_game or not all(map(_is_library, names))


def register_again(toolbox: Toolbox, setup: Setup) -> None:
    """Repeat the registrations that the run's script made.

    That works only for built-in pieces, since a folder never names an import.
    """
    known = {name: piece.load() for name, piece in _built_in(toolbox).items()}
    script = toolbox.game.script
    for alias, call in setup["registered"].items():
        if script and alias in script.functions and script.can_play:
            continue
        if call["name"] not in known or alias.removeprefix("enemy_") not in toolbox.assembled:
            raise InputError(
                f"this run's {alias} operator, {call['name']}, is not built in. "
                "To go on, run its script again, or in Python give its toolbox to resume"
            )
        arguments = [toolbox if argument == TOOLBOX else argument for argument in call["arguments"]]
        toolbox.register(alias, known[call["name"]], *arguments, **call["keywords"])


def evaluation_of(toolbox: Toolbox, setup: Setup) -> Evaluation | None:
    """Return the run's declared evaluation, whether its settings or its script chose it."""
    call = setup["registered"].get("evaluate")
    if call is None:
        evaluation = toolbox.method.evaluation
        is_the_runs = setup["method"].get("evaluation", evaluation.name) == evaluation.name
        return evaluation if is_the_runs else None
    piece = _built_in(toolbox).get(call["name"])
    return piece if isinstance(piece, Evaluation) else None


def _built_in(toolbox: Toolbox) -> dict[str, Piece]:
    """Return by name the pieces on the game's menu that are our own."""
    named = {_name(piece.load()): piece for piece in toolbox.method.known}
    return {name: piece for name, piece in named.items() if name.startswith("evo_blotto.")}


class _Arguments(reprlib.Repr):
    """It shortens an operator's arguments, among which may be other operators."""

    def repr_dict(self, x: dict[Any, Any], level: int) -> str:
        is_a_call = x.keys() >= {"name", "arguments", "keywords"}
        return spell(x) if is_a_call else super().repr_dict(x, level)


def spell(value: Any) -> str:
    """Return a setting's value for people to read."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) and value.get("name") == AGAINST_FIELD and value["keywords"]:
        field = counted(len(value["keywords"].get("entries", [])), "entry", "entries")
        return f"against a field of {field}, by {value['keywords'].get('rank_by', 'points')}"
    if isinstance(value, dict) and "name" in value:
        short = _Arguments().repr
        given = [short(argument) for argument in value["arguments"] if argument != TOOLBOX]
        given += [f"{name}={short(option)}" for name, option in value["keywords"].items()]
        function = value["name"].removeprefix("evo_blotto.").rpartition("<locals>.")[2]
        return f"{function}({', '.join(given)})" if given else function
    text = "not set" if value in (None, "") else str(value)
    if isinstance(value, list) and value and not isinstance(value[0], list):
        text = ", ".join(map(spell, value))
    return text if len(text) <= MOST_SPELT else text[:MOST_SPELT] + "…"


def _call(toolbox: Toolbox, piece: Any) -> dict[str, Any]:
    """Return a registered function and its arguments, as JSON."""

    def plain(value: Any) -> Any:
        if value is toolbox:
            return TOOLBOX
        if hasattr(value, "tolist") and not isinstance(value, type):
            return value.tolist()
        return _call(toolbox, value) if callable(value) else type(value).__name__

    function: Any = piece
    arguments = ()
    keywords: dict[str, Any] = {}
    while isinstance(function, partial):
        arguments = function.args + arguments
        keywords = function.keywords | keywords
        function = function.func
    call: dict[str, Any] = {"name": _name(function), "arguments": arguments, "keywords": keywords}
    if not _is_library(call["name"]):
        call["source"] = _source_hash(function)
    return json.loads(json.dumps(call, default=plain))


def _is_library(name: str) -> bool:
    return name.startswith(("evo_blotto.", "deap."))


def _source_hash(function: Any) -> str | None:
    """The hash shows an edit that a replay doesn't reach. Code typed at a prompt has none."""
    try:
        source = inspect.getsource(_definition(function))
    except (OSError, TypeError):
        return None
    return hashlib.sha256(source.encode()).hexdigest()[:16]


def _name(function: Any) -> str:
    """Leave out the module, since ours may move, and a script's is another under SCOOP."""
    definition = _definition(function)
    package = str(getattr(definition, "__module__", None)).partition(".")[0]
    if package in ("evo_blotto", "deap"):
        return f"{package}.{definition.__name__}"
    return definition.__qualname__


def _definition(function: Any) -> Any:
    """Return the function itself, or the class of an object that can be called."""
    return function if hasattr(function, "__qualname__") else type(function)
