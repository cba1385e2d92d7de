"""This module turns a plain DEAP toolbox into one that the engine can run."""

import copy
import hashlib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Seats
from evo_blotto.core.simulator import Simulator
from evo_blotto.core.toolbox import Toolbox, alias_of, bare
from evo_blotto.engine.generational import GENERATIONAL
from evo_blotto.engine.mu_plus_lambda import mu_plus_lambda
from evo_blotto.engine.populations import clone, random_population
from evo_blotto.engine.variation import selects_survivors
from evo_blotto.games.own import objectives, plain
from evo_blotto.games.own.frozen import Codec
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.opponents import MIXED, strategies_of
from evo_blotto.games.own.play import Play
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.games.own.registered import Operators, Registered
from evo_blotto.games.own.rules import PlainRules, seats_for
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import FLAG, InputError, checked
from evo_blotto.wording import counted

#: DEAP's names for two of our settings.
SYNONYMS = {"cxpb": "crossover_rate", "mutpb": "mutation_rate"}
#: The test matches that show the form and the scale of what `play` returns.
TO_LEARN = 20


def from_deap(
    given: Any,
    simulator: Simulator | None = None,
    saved: dict[str, Any] | None = None,
    /,
    *,
    play: Callable[..., Any] | None = None,
    players: int | None = None,
    seats: Seats | None = None,
    cooperative: bool | None = None,
    name: str | None = None,
    luck: int | None = None,
    opponents: Mapping[str, Any] | None = None,
    enemy_opponents: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Toolbox:
    """Return a toolbox that the engine can run, for one plain toolbox or a list of them.

    The first may have `seats` and `cooperative` as attributes. Other keywords
    are the method's settings, such as algorithm="hall-of-fame". `saved` is the setup of the run
    that it is to go on with, if there is one.
    """
    simulator = simulator or Simulator()
    registered = Registered(given, play)
    user = registered.first
    sides = len(registered.operators)
    seats = seats_for(sides, players, getattr(user, "seats", None) if seats is None else seats)
    if cooperative is None:
        cooperative = getattr(user, "cooperative", False)
    cooperative = bool(checked("cooperative", cooperative, FLAG))
    by_side = _opponents_by_side(seats, cooperative, opponents or {}, enemy_opponents or {})
    checked_play = None
    if registered.play:
        checked_play = Play(registered.play, len(seats), cooperative=cooperative)
    elif any(by_side) or luck:
        raise InputError("opponents and luck would have no effect, since the toolbox has no play")
    elif of_play := simulator.simulation.for_a_play():
        raise InputError(f"{of_play[0]} would have no effect, since the toolbox has no play")
    elif len(seats) > 2 or cooperative or settings.get("aggregate"):
        raise InputError("players, cooperative and aggregate need a play, and the toolbox has none")

    individuals = PlainPlayers(registered.operators, registered.psets())
    weights = tuple(codec.fitness_kind.weights for codec in individuals.codecs)
    if cooperative and len({each[0] > 0 for each in weights}) > 1:
        raise InputError("all share one score, so all fitnesses must maximise, or all minimise")
    mixtures = [
        {label: _opponent(individuals, label, each, side) for label, each in named.items()}
        for side, named in enumerate(by_side)
    ]
    rules = PlainRules(
        name=name,  # type: ignore[arg-type]
        weights=weights,
        opponents=list(map(_in_words, by_side, mixtures)) if any(by_side) else None,
        seats=seats if len(seats) > 2 else None,
        cooperative=cooperative or None,
    )
    matches = Matches(checked_play, individuals, seats)
    matches.simulator = simulator
    matches.functions = registered.functions()
    matches.has_fixed_tests = not individuals.generated
    matches.opponents = mixtures
    for side, named in enumerate(by_side):
        for label, opponent in named.items():
            if callable(opponent):
                matches.functions[f"opponent {label} in seat {side + 1}"] = opponent

    def fitted(results: Array) -> Toolbox:
        """Return the toolbox for a game in which `play` has given these results."""
        assert checked_play
        matches.refit = None
        found = _form_of(checked_play, results, simulator.drew_luck, luck)
        if saved and "scale" in saved["rules"]:  # Other matches may have shown it then.
            found["scale"] = saved["rules"]["scale"]
        return _toolbox(registered, matches, replace(rules, **found), settings)

    if checked_play is None:
        rules = replace(rules, zero_sum=False, evaluate_alone=True)
    elif simulator.simulation.plays_tests:
        results, simulator.drew_luck = matches.test_matches(TO_LEARN)
        return fitted(results)
    elif saved and "zero_sum" in saved["rules"]:
        found = {name: saved["rules"][name] for name in ("zero_sum", "scale", "luck")}
        found["luck"] = found["luck"] if luck is None else luck
        rules = replace(rules, **found)
        if rules.zero_sum or "objectives" in saved:
            checked_play.shape = () if rules.zero_sum else (len(seats), saved["objectives"])
    else:  # The first matches will show what is assumed here.
        assumed_luck = int(not simulator.simulation.cache) if luck is None else luck
        rules = replace(rules, zero_sum=len(seats) == 2 and not cooperative, luck=assumed_luck)
        matches.refit = fitted
    return _toolbox(registered, matches, rules, settings)


def _toolbox(
    registered: Registered, matches: Matches, rules: PlainRules, settings: dict[str, Any]
) -> Toolbox:
    user = registered.first
    individuals = matches.players
    assert isinstance(individuals, PlainPlayers)
    matches.given_luck = rules.luck
    toolbox = plain.toolbox_of(
        rules, matches, individuals, _method_settings(individuals.operators, settings)
    )
    toolbox.memory = registered.memory
    if getattr(user.map, "func", None) is not map:
        toolbox.register("map", user.map)
    for side in range(rules.sides):
        _add_operators(toolbox, individuals, side)
    if hasattr(user, "show"):
        toolbox.register("show", user.show)
        matches.show = user.show
    if hasattr(user, "record"):
        toolbox.register("record", plain.own_record, toolbox, user.record)
    if registered.is_a_list:
        _add_further_objectives(toolbox, registered)
    elif hasattr(user, "evaluate"):
        _add_evaluate(toolbox, matches, user.evaluate)
    for batch in individuals.generated.values():
        toolbox.method.defaults["size"] = len(batch)
    # The best team's score is at hand, and costs no match.
    if rules.cooperative and not matches.luck:
        toolbox.method.defaults["measure_every"] = 1
    # A run knows the script by `matches.functions`, so these count as no later replacements.
    toolbox.assembled |= toolbox.replaced()
    return toolbox


def _form_of(play: Play, results: Array, has_luck: bool, luck: int | None) -> dict[str, Any]:
    largest = float(np.abs(np.nan_to_num(results)).max())
    exponent = math.ceil(math.log10(largest)) if largest else 0
    return {
        "zero_sum": play.shape == () and not play.cooperative,
        "scale": float(f"1e{min(max(exponent, -50), 50)}"),
        "luck": int(has_luck) if luck is None else luck,
    }


def _opponents_by_side(
    seats: Seats,
    cooperative: bool,
    opponents: Mapping[str, Any],
    enemy_opponents: Mapping[str, Any],
) -> list[Mapping[str, Any]]:
    """Return for each side the fixed opponents that take its seats."""
    sides = max(seats) + 1
    if cooperative and (opponents or enemy_opponents):
        raise InputError("opponents would have no effect, since all cooperate")
    if enemy_opponents and sides == 1:
        raise InputError("enemy_opponents would have no effect without enemy_individual")
    if len(seats) == 2:
        return [opponents] if sides == 1 else [enemy_opponents, opponents]
    if enemy_opponents:
        raise InputError("enemy_opponents needs two players. With more, opponents meet every side")
    if sides > 1 and not all(map(callable, opponents.values())):
        raise InputError("an opponent takes the seats of every side here, so it must be a function")
    return [opponents] * sides


def _method_settings(operators: list[Operators], settings: dict[str, Any]) -> dict[str, Any]:
    given = {SYNONYMS.get(name, name): each for name, each in settings.items() if each is not None}
    if all(each.select for each in operators):
        for name in given.keys() & {"selection", "tournament_size", "truncation"}:
            raise InputError(f"{name} would have no effect, since the toolbox has a select")
    if all(each.generate for each in operators):
        if given.setdefault("breeding", plain.GENERATE_UPDATE.name) != plain.GENERATE_UPDATE.name:
            raise InputError("breeding would have no effect beside generate and update")
    elif given.get("breeding") == plain.GENERATE_UPDATE.name:
        raise InputError("that breeding needs a toolbox with generate and update")
    elif selects_survivors(operators[0].select) and not _fixes_the_breeding(given):
        given["breeding"] = "mu-plus-lambda"
    return given


def _fixes_the_breeding(given: dict[str, Any]) -> bool:
    preset = plain.MENU.all_algorithms().get(str(given.get("algorithm")).lower(), {})
    return "breeding" in given or "breeding" in preset


def _add_operators(toolbox: Toolbox, players: PlainPlayers, side: int) -> None:
    """Put a side's own operators on the toolbox, so that it is left with none of another side's."""
    operators = players.operators[side]
    chosen = {
        "individual": operators.individual or partial(players.drawn, side),
        "population": operators.population or partial(random_population, toolbox, side=side),
        "clone": clone if bare(operators.clone) is copy.deepcopy else operators.clone,
        "select": operators.select or toolbox.assembled.get("select"),
        "mate": operators.mate,
        "mutate": operators.mutate,
        "repair": operators.repair,
        "breed": _breeding(toolbox, players, side),
    }
    if operators.generate:
        chosen["population"] = partial(plain.generated_population, toolbox, side=side)
    for alias, function in chosen.items():
        setattr(toolbox, alias_of(alias, side), function)


def _breeding(toolbox: Toolbox, players: PlainPlayers, side: int) -> Callable[..., Any]:
    operators = players.operators[side]
    method = toolbox.method
    if operators.generate:
        toolbox.has_foreign_state = True
        return partial(plain.generate_update, toolbox)
    if operators.breed:
        return partial(plain.own_breeding, toolbox)
    can_vary = any(each.mate or each.mutate for each in players.operators)
    if "mutate" in method.breeding.uses and not can_vary:
        raise InputError('nothing would ever change, since the toolbox has no "mate" or "mutate"')
    # The first side's `select` has chosen the run's breeding. A further side may need another.
    is_by_default = method.breeding is GENERATIONAL and not _fixes_the_breeding(method.given)
    if is_by_default and selects_survivors(operators.select):
        rates = {name: method.values[name] for name in SYNONYMS.values()}
        return partial(mu_plus_lambda, toolbox, **rates)
    return toolbox.assembled["breed"]


def _opponent(players: PlainPlayers, name: str, opponent: Any, side: int) -> Mixture:
    if not re.fullmatch(r"[\w -]+", name) or name == "uniform":
        raise InputError(f"an opponent needs a plain name other than uniform, not {name!r}")
    if callable(opponent):
        return Mixture.of([players.named(name, opponent, side)])
    if not isinstance(opponent, MIXED):
        return Mixture.of([players.genome(copy.deepcopy(opponent), side)])
    strategies, probabilities = strategies_of(name, opponent, side, players.codecs[side])
    try:
        genomes = [players.genome(copy.deepcopy(strategy), side) for strategy in strategies]
    except (AttributeError, ValueError, TypeError) as error:
        raise InputError(f"the opponent {name} doesn't fit this game: {error}") from None
    return Mixture(np.array(genomes, object), np.array(probabilities)).support()


def _in_words(named: Mapping[str, Any], mixtures: Mapping[str, Mixture]) -> dict[str, str]:
    """A saved run knows its opponents by these words, so those of a mixture hold its hash."""
    words = {}
    for name, given in named.items():
        if isinstance(given, MIXED):
            genomes, probabilities = mixtures[name]
            content = repr([list(map(str, genomes[:, 0])), probabilities.tolist()])
            digest = hashlib.sha256(content.encode()).hexdigest()[:12]
            words[name] = f"{counted(len(genomes), 'genome')} (hash {digest})"
        else:
            words[name] = "a function" if callable(given) else str(given)
    return words


def _add_evaluate(toolbox: Toolbox, matches: Matches, evaluate: Any) -> None:
    takes_populations = objectives.takes_populations(evaluate, toolbox.game.sides)
    is_alone = takes_populations or matches.play is None
    if is_alone and _has_chosen_an_evaluation(toolbox):
        raise InputError("the toolbox's own evaluate would leave the chosen evaluation no effect")
    if takes_populations:
        for name in matches.simulator.simulation.for_a_play():
            raise InputError(
                f"{name} can't reach the matches that the toolbox's own evaluate plays"
            )
        toolbox.register("evaluate", objectives.own_evaluation, toolbox, evaluate)
        return
    if matches.play and "evaluate" in matches.functions:
        matches.functions["objectives"] = matches.functions.pop("evaluate")
    by_play = toolbox.evaluate if matches.play else None
    _add_objectives(toolbox, by_play, [evaluate] * toolbox.game.sides)


def _has_chosen_an_evaluation(toolbox: Toolbox) -> bool:
    method = toolbox.method
    usual = method.defaults["evaluation"]
    is_preset = method.evaluation.is_algorithm
    return is_preset or method.evaluation.name != usual or "aggregate" in method.given


def _add_further_objectives(toolbox: Toolbox, registered: Registered) -> None:
    """In a list, `play` takes the place of each `evaluate`, unless a fitness has weights left."""
    game = toolbox.game
    evaluators = [
        getattr(user, "evaluate", None) if len(game.weights(side)) > game.objectives else None
        for side, user in enumerate(registered.toolboxes)
    ]
    assert isinstance(game.script, Matches)
    if "evaluate" in game.script.functions:
        game.script.functions["objectives"] = game.script.functions.pop("evaluate")
    if any(evaluators):
        _add_objectives(toolbox, toolbox.evaluate, evaluators)


def _add_objectives(toolbox: Toolbox, by_play: Any, evaluators: list[Any]) -> None:
    for codec in toolbox.game.encodings:
        assert isinstance(codec, Codec)
        codec.objectives = toolbox.game.objectives
    toolbox.register("evaluate", objectives.with_objectives, toolbox, by_play, evaluators)
