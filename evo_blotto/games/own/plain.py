"""This module assembles the run of a plain DEAP toolbox, also where its script is missing.

It also calls those of the script's operators that get more than single individuals.
"""

import copy
from typing import Any

from evo_blotto.core.individual import Pedigree, Population, encoding_of, enrol, genomes, side_of
from evo_blotto.core.pieces import (
    COOPERATION,
    REAL_GENES,
    TWO_POPULATIONS,
    ZERO_SUM,
    Breeding,
    Piece,
)
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import OperatorError, Toolbox, alias_of, call
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.lineups import BEST_PARTNERS
from evo_blotto.engine.menu import Menu
from evo_blotto.engine.populations import champion_at, cloned, record
from evo_blotto.games.own.game import Plain
from evo_blotto.games.own.matches import Matches, map_for
from evo_blotto.games.own.menu import AGAINST_FIXED, menu_for, most_size
from evo_blotto.games.own.players import PlainPlayers
from evo_blotto.games.own.rules import PlainRules as Rules
from evo_blotto.games.own.state import note_trained
from evo_blotto.settings import InputError
from evo_blotto.wording import shown


def _players(toolbox: Toolbox) -> PlainPlayers:
    assert isinstance(toolbox.game, Plain)
    return toolbox.game.players


def own_breeding(toolbox: Toolbox, population: Population) -> Population:
    """The script's `breed` gets clones, since DEAP's operators work in place."""
    operators = _players(toolbox).operators[side_of(population)]
    bred = call(operators, "breed", [cloned(toolbox, member) for member in population])
    if not isinstance(bred, list | tuple):
        raise OperatorError(operators, "breed", "must return the next population as a list")
    return bred


def generated_population(toolbox: Toolbox, n: int, side: int) -> Population:
    """Return copies of what `generate` gave last, since `update` may change the originals."""
    players = _players(toolbox)
    count = len(players.generated[side])
    if n != count:
        raise InputError(f"generate gives {count:,} individuals, so size can't be {n:,}")
    codec = players.codecs[side]
    population = []
    for individual in players.generated[side]:
        genome = players.genome(individual, side)
        population.append(enrol(codec.individual(genome), Pedigree(side, codec, repaired=genome)))
    return population


def generate_update(toolbox: Toolbox, population: Population) -> Population:
    """As in DEAP's eaGenerateUpdate, `update` gets what `generate` gave, now with its fitness."""
    players = _players(toolbox)
    side = side_of(population)
    for individual, member in zip(players.generated[side], population):
        individual.fitness.wvalues = member.fitness.wvalues
    note_trained(players.operators[side].update)
    call(players.operators[side], "update", players.generated[side])
    players.generated[side] = list(call(players.operators[side], "generate"))
    return generated_population(toolbox, len(population), side)


def own_record(toolbox: Toolbox, its_record: Any, population: Population) -> tuple[Row, Champion]:
    """The user's row is added to ours. Its champion is one of the individuals, or None for ours."""
    row, champion = record(toolbox, population)
    returned = its_record(list(population))
    if not isinstance(returned, tuple) or len(returned) != 2 or not isinstance(returned[0], dict):
        raise InputError("record must return a dict for the logbook, and the champion")
    its_row, chosen = returned
    if chosen is not None:
        chosen = chosen.strategy if isinstance(chosen, Champion) else chosen
        encoding = encoding_of(population)
        genome = encoding.genome(encoding.converted(copy.deepcopy(chosen)))
        everyone = genomes(population).tolist()
        if genome not in everyone:
            raise InputError(f"record must name a member as the champion, not {shown(chosen)}")
        champion = champion_at(toolbox, population, everyone.index(genome))
    return row | its_row, champion


def unchanged(*individuals: Any) -> tuple[Any, ...]:
    return individuals


GENERATE_UPDATE = Breeding(
    generate_update,
    name="generate-update",
    title="generate and update",
    about="A toolbox's own generate draws the population, and its update learns from it.",
)
MENU = Menu(
    # The script's own take their places, and a run that is opened without it breeds nothing.
    operators={"mate": Piece(unchanged), "mutate": Piece(unchanged)},
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS, COOPERATION),
    schemes=(AGAINST_FIXED, BEST_PARTNERS, GENERATE_UPDATE),
)


def toolbox(rules: Rules, **settings: Any) -> Toolbox:
    """Return a toolbox that can show a run which is opened without its script, but not play."""
    players = PlainPlayers()
    return toolbox_of(rules, Matches(None, players, rules.seating, rules.luck), players, settings)


def toolbox_of(
    rules: Rules, matches: Matches, players: PlainPlayers, settings: dict[str, Any]
) -> Toolbox:
    method = choose(menu_for(MENU, rules.seating, bool(rules.cooperative), settings), settings)
    made = assemble(Plain(rules, matches, players, most_size(method)), method)
    made.register("map", map_for(matches))
    for side, operators in enumerate(players.operators):
        setattr(made, alias_of("behaviour", side), operators.behaviour)
    return made
