"""From a plain DEAP toolbox to one that the engine can run."""

import copy
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from deap import base, tools

from evo_blotto.core.individual import Genome
from evo_blotto.core.limits import MOST_LINEAR_SIZE, MOST_SIZE
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.pairing import ROUND_ROBIN
from evo_blotto.games.plain import operators
from evo_blotto.games.plain.game import Plain
from evo_blotto.games.plain.individuals import OwnIndividuals
from evo_blotto.games.plain.menu import MENU
from evo_blotto.games.plain.rules import Rules
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.games.scripted.payoffs import map_for
from evo_blotto.games.scripted.play import Play
from evo_blotto.settings import InputError

#: DEAP's names for two of our settings.
SYNONYMS = {"cxpb": "crossover_rate", "mutpb": "mutation_rate"}
#: These return each individual at most once, so they choose survivors and not parents.
SURVIVOR_SELECTIONS = (tools.selBest, tools.selNSGA2, tools.selNSGA3, tools.selSPEA2)


def from_deap(
    user: base.Toolbox,
    *,
    name: str | None = None,
    luck: int | None = None,
    opponents: Mapping[str, Any] | None = None,
    enemy_opponents: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Toolbox:
    """Other keywords are the method's settings, such as algorithm="hall-of-fame"."""
    sides = _check_aliases(user)
    individuals = OwnIndividuals(sides, user)
    play = Play(user.play)
    results, has_luck = ScriptedMatches(play, individuals, sides, 0, {}).test_matches(20)
    if luck is None:
        luck = 1 if has_luck else 0
    if enemy_opponents and sides == 1:
        raise InputError("enemy_opponents would have no effect without enemy_individual")
    by_seat = [opponents or {}] if sides == 1 else [enemy_opponents or {}, opponents or {}]
    rules = Rules(
        name=name,  # type: ignore[arg-type]
        weights=tuple(codec.fitness_kind.weights for codec in individuals.codecs),
        zero_sum=play.shape == (),
        scale=_power_of_ten_above(float(np.abs(results).max())),
        luck=luck,
        opponents=[_in_words(named) for named in by_seat] if any(by_seat) else None,
    )

    functions = _functions(user)
    matches = ScriptedMatches(play, individuals, sides, rules.luck, functions)
    for seat, named in enumerate(by_seat):
        for label, opponent in named.items():
            matches.opponents[seat][label] = _opponent(individuals, label, opponent, seat)
            if callable(opponent):
                functions[f"opponent {label} in seat {seat + 1}"] = opponent

    toolbox = _assembled(rules, matches, _method_settings(user, settings))
    if getattr(user.map, "func", None) is not map:
        toolbox.register("map", user.map)
    if "select" in individuals.operators[0]:
        _let_the_user_select(toolbox)
    if hasattr(user, "evaluate"):
        _add_evaluate(toolbox, user.evaluate, functions, settings)
    return toolbox


def toolbox(rules: Rules, **settings: Any) -> Toolbox:
    """For a run folder that is opened without its script. It can show the run, but not play."""
    matches = ScriptedMatches(None, OwnIndividuals(rules.sides), rules.sides, rules.luck, {})
    return _assembled(rules, matches, settings)


def _assembled(rules: Rules, matches: ScriptedMatches, settings: dict[str, Any]) -> Toolbox:
    method = choose(MENU, settings)
    most_size = MOST_LINEAR_SIZE if method.evaluation.is_linear else MOST_SIZE
    assembled = assemble(Plain(rules, matches, most_size), method)
    assembled.register("map", map_for(matches))
    return assembled


def _check_aliases(user: base.Toolbox) -> int:
    """Returns the number of sides."""
    if not hasattr(user, "play") or not (
        hasattr(user, "individual") or hasattr(user, "population")
    ):
        raise InputError(
            "evolve needs a game's toolbox, such as blotto.toolbox(), or a DEAP toolbox with an "
            '"individual" and a "play" registered'
        )
    if not any(hasattr(user, alias) for alias in ("mate", "mutate")):
        raise InputError('nothing would ever change, since the toolbox has no "mate" or "mutate"')
    has_enemy = hasattr(user, "enemy_individual") or hasattr(user, "enemy_population")
    for alias in vars(user):
        plain = alias.removeprefix("enemy_")
        if plain in ("breed", "record") or alias in ("enemy_play", "enemy_evaluate"):
            raise InputError(f"nothing calls {alias} on a plain toolbox")
        if plain in ("select", "mate", "mutate", "repair") and plain != alias and not has_enemy:
            raise InputError(f"nothing calls {alias}, since there is no enemy_individual")
        meant = {"selection": "select", "crossover": "mate", "mutation": "mutate"}.get(plain)
        if meant and not hasattr(user, alias.replace(plain, meant)):
            raise InputError(f"nothing calls an operator registered as {alias!r}. Use {meant!r}")
    return 2 if has_enemy else 1


def _functions(user: base.Toolbox) -> dict[str, Any]:
    """What a run notes of the script, to know it again."""
    return {
        alias: function
        for alias, function in vars(user).items()
        if callable(function) and alias not in ("map", "clone")
    }


def _method_settings(user: base.Toolbox, settings: dict[str, Any]) -> dict[str, Any]:
    settings = {SYNONYMS.get(name, name): value for name, value in settings.items()}
    select = getattr(getattr(user, "select", None), "func", None)
    if select in SURVIVOR_SELECTIONS or isinstance(select, tools.selNSGA3WithMemory):
        settings.setdefault("breeding", "mu-plus-lambda")
    return settings


def _power_of_ten_above(largest: float) -> float:
    exponent = math.ceil(math.log10(largest)) if largest else 0
    return float(f"1e{min(max(exponent, -50), 50)}")


def _opponent(individuals: OwnIndividuals, name: str, opponent: Any, seat: int) -> Genome:
    if not re.fullmatch(r"[\w -]+", name) or name == "uniform":
        raise InputError(f"an opponent needs a plain name other than uniform, not {name!r}")
    if callable(opponent):
        return individuals.named(f"{name}/{seat}", opponent)
    return individuals.genome(copy.deepcopy(opponent), seat)


def _in_words(named: Mapping[str, Any]) -> dict[str, str]:
    return {name: "a function" if callable(each) else str(each) for name, each in named.items()}


def _let_the_user_select(toolbox: Toolbox) -> None:
    """Also where the breeding would bring a selection of its own."""
    toolbox.register("select", operators.own_selection, toolbox)
    toolbox.assembled["select"] = toolbox.select


def _add_evaluate(
    toolbox: Toolbox, evaluate: Any, functions: dict[str, Any], settings: dict[str, Any]
) -> None:
    """It gives one individual's further objectives, as in DEAP, or it scores whole populations."""
    with seeded("evaluate"):
        sample = operators.individuals_of(toolbox).drawn(0)
        try:
            takes_one = evaluate(sample) is not None
        except Exception:
            takes_one = False
    if takes_one:
        functions["objectives"] = functions.pop("evaluate")
        toolbox.register("evaluate", operators.with_objectives, toolbox, toolbox.evaluate, evaluate)
    elif toolbox.method.evaluation is not ROUND_ROBIN or settings.get("evaluation"):
        raise InputError("the toolbox's own evaluate would leave the chosen evaluation no effect")
    else:
        toolbox.register("evaluate", operators.own_evaluation, toolbox, evaluate)
    toolbox.assembled["evaluate"] = toolbox.evaluate
