"""These functions call those of a plain toolbox's operators that get whole populations."""

import copy
from typing import Any

from evo_blotto.core.individual import Pedigree, Population, encoding_of, enrol, genomes, side_of
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import OperatorError, Toolbox, call
from evo_blotto.engine.populations import champion_at, cloned, record
from evo_blotto.games.own.game import Plain
from evo_blotto.games.own.players import PlainPlayers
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
