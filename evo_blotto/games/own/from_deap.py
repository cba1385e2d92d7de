"""From a plain DEAP toolbox to one that the engine can run."""

import copy
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from deap import base

from evo_blotto.core.individual import Genome
from evo_blotto.core.toolbox import Toolbox, alias_of
from evo_blotto.engine.generational import GENERATIONAL
from evo_blotto.engine.mu_plus_lambda import mu_plus_lambda
from evo_blotto.engine.pairing import ROUND_ROBIN
from evo_blotto.games.own import habits, objectives, operators, plain
from evo_blotto.games.own.individuals import MAKERS, OwnIndividuals, operators_of
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.plain_rules import PlainRules
from evo_blotto.games.own.play import Play
from evo_blotto.settings import InputError

#: DEAP's names for two of our settings.
SYNONYMS = {"cxpb": "crossover_rate", "mutpb": "mutation_rate"}
LIKELY_SLIPS = {"selection": "select", "crossover": "mate", "mutation": "mutate"}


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
    its_operators = [operators_of(user, side) for side in range(sides)]
    own = OwnIndividuals(its_operators, list(vars(user).values()))
    if enemy_opponents and sides == 1:
        raise InputError("enemy_opponents would have no effect without enemy_individual")
    by_side = [opponents or {}] if sides == 1 else [enemy_opponents or {}, opponents or {}]
    seats = (0, 0) if sides == 1 else (0, 1)
    play = Play(user.play) if hasattr(user, "play") else None
    if play is None and (any(by_side) or luck):
        raise InputError("opponents and luck would have no effect, since the toolbox has no play")
    rules = PlainRules(
        name=name,  # type: ignore[arg-type]
        weights=tuple(codec.fitness_kind.weights for codec in own.codecs),
        opponents=[_in_words(named) for named in by_side] if any(by_side) else None,
        **_found_by_playing(Matches(play, own, seats), luck),
    )

    matches = Matches(play, own, seats, rules.luck)
    matches.functions = _functions(user)
    matches.is_repeatable = not own.generated
    for side, named in enumerate(by_side):
        for label, opponent in named.items():
            matches.opponents[side][label] = _opponent(own, label, opponent, side)
            if callable(opponent):
                matches.functions[f"opponent {label} in seat {side + 1}"] = opponent

    toolbox = plain.assembled(rules, matches, own, _method_settings(own, settings))
    if getattr(user.map, "func", None) is not map:
        toolbox.register("map", user.map)
    for side in range(sides):
        _add_operators(toolbox, own, side)
    if hasattr(user, "record"):
        toolbox.register("record", operators.own_record, toolbox, user.record)
    if hasattr(user, "evaluate"):
        _add_evaluate(toolbox, own, matches, user.evaluate)
    for batch in own.generated.values():
        toolbox.method.defaults["size"] = len(batch)
    toolbox.assembled |= toolbox.replaced()
    return toolbox


def _found_by_playing(tests: Matches, luck: int | None) -> dict[str, Any]:
    if tests.play is None:
        return {"zero_sum": False, "evaluate_alone": True}
    results, has_luck = tests.test_matches(20)
    largest = float(np.abs(results).max())
    exponent = math.ceil(math.log10(largest)) if largest else 0
    return {
        "zero_sum": tests.play.shape == (),
        "scale": float(f"1e{min(max(exponent, -50), 50)}"),
        "luck": int(has_luck) if luck is None else luck,
    }


def _check_aliases(user: base.Toolbox) -> int:
    """Returns the number of sides."""
    aliases = set(vars(user))
    if aliases.isdisjoint(("play", "evaluate")) or aliases.isdisjoint(MAKERS):
        raise InputError(
            "evolve needs a game's toolbox, such as blotto.toolbox(), or a DEAP toolbox with an "
            '"individual" and a "play" registered'
        )
    has_enemy = any(alias_of(maker, 1) in aliases for maker in MAKERS)
    for side in (0, 1):
        if (alias_of("generate", side) in aliases) != (alias_of("update", side) in aliases):
            raise InputError("generate and update work only together, so register both")
    for alias in vars(user):
        shared = alias.removeprefix("enemy_")
        if alias in ("enemy_play", "enemy_evaluate", "enemy_record"):
            raise InputError(f"nothing calls {alias}, since {shared} serves both sides")
        is_an_operator = shared in ("select", "mate", "mutate", "repair", "breed")
        if is_an_operator and shared != alias and not has_enemy:
            raise InputError(f"nothing calls {alias}, since there is no enemy_individual")
        meant = LIKELY_SLIPS.get(shared)
        if meant and alias.replace(shared, meant) not in aliases:
            raise InputError(f"nothing calls an operator registered as {alias!r}. Use {meant!r}")
    return 2 if has_enemy else 1


def _functions(user: base.Toolbox) -> dict[str, Any]:
    """What a run notes of the script, to know it again."""
    return {
        alias: function
        for alias, function in vars(user).items()
        if callable(function) and alias not in ("map", "clone")
    }


def _method_settings(own: OwnIndividuals, settings: dict[str, Any]) -> dict[str, Any]:
    given = {SYNONYMS.get(name, name): each for name, each in settings.items() if each is not None}
    if all("select" in each for each in own.operators):
        for name in given.keys() & {"selection", "tournament_size", "truncation"}:
            raise InputError(f"{name} would have no effect, since the toolbox has a select")
    if len(own.generated) == len(own.operators):
        if given.setdefault("breeding", plain.GENERATE_UPDATE.name) != plain.GENERATE_UPDATE.name:
            raise InputError("breeding would have no effect beside generate and update")
    elif given.get("breeding") == plain.GENERATE_UPDATE.name:
        raise InputError("that breeding needs a toolbox with generate and update")
    elif own.habits[0].selects_survivors and not _fixes_the_breeding(given.get("algorithm")):
        given.setdefault("breeding", "mu-plus-lambda")
    return given


def _fixes_the_breeding(algorithm: Any) -> bool:
    return "breeding" in plain.MENU.all_algorithms().get(str(algorithm).lower(), {})


def _add_operators(toolbox: Toolbox, own: OwnIndividuals, side: int) -> None:
    """Those that only some scripts have. No side must be left with the first side's."""
    its_own = own.operators[side]
    breeding = toolbox.method.breeding
    alias = alias_of("select", side)
    if "select" in its_own:  # Also where the breeding would bring a selection of its own.
        toolbox.register(alias, operators.own_selection, toolbox, its_own["select"])
    elif "select" in toolbox.assembled:
        setattr(toolbox, alias, toolbox.assembled["select"])

    alias = alias_of("breed", side)
    if "generate" in its_own:
        toolbox.register(alias, operators.generate_update, toolbox)
        toolbox.has_foreign_state = True
    elif "breed" in its_own:
        toolbox.register(alias, operators.own_breeding, toolbox)
    elif "mutate" in breeding.uses and not any(
        "mate" in each or "mutate" in each for each in own.operators
    ):
        raise InputError('nothing would ever change, since the toolbox has no "mate" or "mutate"')
    elif breeding is GENERATIONAL and own.habits[side].selects_survivors:
        rates = {name: toolbox.method.values[name] for name in SYNONYMS.values()}
        toolbox.register(alias, mu_plus_lambda, toolbox, **rates)
    else:
        setattr(toolbox, alias, toolbox.assembled["breed"])


def _opponent(own: OwnIndividuals, name: str, opponent: Any, side: int) -> Genome:
    if not re.fullmatch(r"[\w -]+", name) or name == "uniform":
        raise InputError(f"an opponent needs a plain name other than uniform, not {name!r}")
    if callable(opponent):
        return own.named(name if side else f"{name} ", opponent)  # Both sides may use one name.
    return own.genome(copy.deepcopy(opponent), side)


def _in_words(named: Mapping[str, Any]) -> dict[str, str]:
    return {name: "a function" if callable(each) else str(each) for name, each in named.items()}


def _add_evaluate(toolbox: Toolbox, own: OwnIndividuals, matches: Matches, evaluate: Any) -> None:
    takes_populations = objectives.takes_populations(evaluate, own)
    is_alone = takes_populations or matches.play is None
    if is_alone and toolbox.method.evaluation is not ROUND_ROBIN:
        raise InputError("the toolbox's own evaluate would leave the chosen evaluation no effect")
    if takes_populations:
        toolbox.register("evaluate", objectives.own_evaluation, toolbox, evaluate)
        return
    if matches.play:
        matches.functions["objectives"] = matches.functions.pop("evaluate")
    by_play = toolbox.evaluate if matches.play else None
    penalised = habits.has_penalty(evaluate)
    toolbox.register(
        "evaluate", objectives.with_objectives, toolbox, by_play, evaluate, penalised=penalised
    )
