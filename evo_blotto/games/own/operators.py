"""The engine's operators for a plain toolbox. Each calls the user's on the user's individuals."""

import copy
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.individual import Genome, Individual, Population, carry_history
from evo_blotto.core.memory import new_id
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.populations import unpack
from evo_blotto.engine.real_vectors import centre_place
from evo_blotto.engine.record import diversity, fitness_record
from evo_blotto.games.own import frozen, habits
from evo_blotto.games.own.individuals import OwnIndividuals
from evo_blotto.games.own.players import shown
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


def individuals_of(toolbox: Toolbox) -> OwnIndividuals:
    assert isinstance(toolbox.game.native, OwnIndividuals)
    return toolbox.game.native


def _member(toolbox: Toolbox, individual: Any, side: int) -> Individual:
    own = individuals_of(toolbox)
    member = Individual(own.genome(individual, side), side, new_id(toolbox.memory))
    # The game has already turned the signs, so that more is better for everyone.
    member.fitness.weights = tuple(map(abs, toolbox.game.weights(side)))
    carry_history(individual, member)
    return member


def own_individual(toolbox: Toolbox, side: int = 0) -> Individual:
    return _member(toolbox, individuals_of(toolbox).drawn(side), side)


def own_population(toolbox: Toolbox, n: int, side: int = 0) -> Population:
    own = individuals_of(toolbox)
    if side in own.generated:
        count = len(own.generated[side])
        if n != count:
            raise InputError(f"generate gives {count:,} individuals, so size can't be {n:,}")
        return [_member(toolbox, individual, side) for individual in own.generated[side]]
    if "population" not in own.operators[side]:
        return [own_individual(toolbox, side) for _ in range(n)]
    individuals = own.call("population", side, n=n)
    if len(individuals) != n:
        raise own.error("population", side, f"must return {n} individuals", [])
    return [_member(toolbox, individual, side) for individual in individuals]


def own_genome(toolbox: Toolbox, individual: Any, side: int) -> Genome:
    """A copy goes through the user's repair, which may work in place."""
    return individuals_of(toolbox).genome(copy.deepcopy(individual), side)


def own_variation(toolbox: Toolbox, *children: Individual, alias: str) -> tuple[Individual, ...]:
    own = individuals_of(toolbox)
    side = children[0].side
    if alias not in own.operators[side]:
        return children
    results = own.varied(alias, side, [own.presented_member(child) for child in children])
    for child, result in zip(children, results):
        child[:] = own.genome(result, side)
        carry_history(result, child)
    return children


def own_selection(toolbox: Toolbox, select: Any, population: Population, k: int) -> Population:
    """`select` is only here so that the engine can see what it is made of."""
    own = individuals_of(toolbox)
    side = population[0].side
    its_habits = own.habits[side]
    individuals = [own.presented_member(member) for member in population]
    members = {id(individual): member for individual, member in zip(individuals, population)}
    if its_habits.spins_a_wheel:
        for individual, member in zip(individuals, population):
            individual.fitness = member.fitness  # Its weights are positive.
    for selection in its_habits.memories:
        habits.load_points(selection, toolbox.memory, side)
    if its_habits.needs_crowding:
        chosen = _by_crowding(own, side, individuals, k)
    else:
        chosen = own.call("select", side, list(individuals), k)
    for selection in its_habits.memories:
        habits.store_points(selection, toolbox.memory, side)
    if not isinstance(chosen, list) or not all(id(each) in members for each in chosen):
        raise own.error("select", side, "must return a list of the individuals it was given", [])
    return [members[id(individual)] for individual in chosen]


def _by_crowding(own: OwnIndividuals, side: int, individuals: list[Any], k: int) -> Any:
    """selTournamentDCD needs the distances that selNSGA2 assigns, and picks four at a time."""
    tools.selNSGA2(individuals, len(individuals))
    if len(individuals) < 4:
        raise own.error("select", side, "needs at least 4 individuals", [])
    chosen: list[Any] = []
    while len(chosen) < k:
        chosen += own.call("select", side, list(individuals), len(individuals) // 4 * 4)
    return chosen[:k]


def own_breeding(toolbox: Toolbox, population: Population) -> Population:
    """A member that comes back unchanged is still the same one."""
    own = individuals_of(toolbox)
    side = population[0].side
    individuals = [own.presented_member(member) for member in population]
    members = {id(individual): member for individual, member in zip(individuals, population)}
    bred = own.call("breed", side, list(individuals))
    if not isinstance(bred, list | tuple):
        raise own.error("breed", side, "must return the next population as a list", [])
    next_population = []
    for individual in bred:
        child = Individual(own.genome(individual, side), side)
        carry_history(individual, child)
        is_as_it_was = members.get(id(individual)) == child
        next_population.append(members[id(individual)] if is_as_it_was else child)
    return next_population


def generate_update(toolbox: Toolbox, population: Population) -> Population:
    """As in DEAP's eaGenerateUpdate: `update` gets what `generate` gave, now with its fitness."""
    own = individuals_of(toolbox)
    side = population[0].side
    for individual, member in zip(own.generated[side], population):
        individual.fitness.wvalues = member.fitness.wvalues
    own.call("update", side, own.generated[side])
    own.generated[side] = list(own.call("generate", side))
    return [Individual(own.genome(each, side), side) for each in own.generated[side]]


def plain_record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    """The usual row, with the signs of the user's weights. Only vectors have a diversity."""
    side = population[0].side
    place = centre_place(toolbox, side)
    row, champion = fitness_record(population, toolbox.game.weights(side), place)
    rows = frozen.stacked([member[0] for member in population])
    samples = individuals_of(toolbox).samples
    if rows is not None and samples and samples[side] is not None:
        row["diversity"] = diversity(rows.reshape(len(rows), -1), toolbox.game.span(side))
    return row, champion


def plain_unpack(arrays: dict[str, Array], side: int) -> Population:
    """Folders up to 0.4.0 have the user's own weights, with their signs."""
    return unpack(arrays | {"weight": np.abs(arrays["weight"])}, side)


def own_record(toolbox: Toolbox, record: Any, population: Population) -> tuple[Row, Champion]:
    """The user's row is added to ours. The champion is one of the individuals, or None for ours."""
    own = individuals_of(toolbox)
    side = population[0].side
    row, champion = plain_record(toolbox, population)
    individuals = [own.presented_member(member) for member in population]
    returned = record(list(individuals))
    if not isinstance(returned, tuple) or len(returned) != 2 or not isinstance(returned[0], dict):
        raise InputError("record must return a dict for the logbook, and the champion")
    its_row, chosen = returned
    if chosen is not None:
        chosen = chosen.strategy if isinstance(chosen, Champion) else chosen
        genome = own_genome(toolbox, chosen, side)
        member = next((each for each in population if each == genome), None)
        if member is None:
            raise InputError(f"record must name a member as the champion, not {shown(chosen)}")
        _, champion = fitness_record([member], toolbox.game.weights(side))
    return row | its_row, champion
