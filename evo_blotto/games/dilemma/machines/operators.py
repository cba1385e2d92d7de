"""Breeding state machines: their operators, their field, and their row in the logbook."""

import random

import numpy as np

from evo_blotto.core.individual import Individual, Population, assign, genomes
from evo_blotto.core.memory import note_trained_on
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.matches import points_against
from evo_blotto.engine.populations import record as usual_record
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.machines import built_in_payouts, held_out_scores
from evo_blotto.games.dilemma.rules import Rules


def swap_states(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Two-point crossover that cuts only between states."""
    cuts = random.sample(range(len(first) // 3 + 1), 2)
    start = 1 + 3 * min(cuts)
    stop = 1 + 3 * max(cuts)
    first[start:stop], second[start:stop] = second[start:stop], first[start:stop]
    return first, second


def redraw_genes(machine: Individual, gene_rate: float) -> tuple[Individual]:
    states = len(machine) // 3
    for i in range(len(machine)):
        if random.random() < gene_rate:
            is_move = i % 3 == 1
            machine[i] = random.randrange(2 if is_move else states)
    return (machine,)


def against_field(toolbox: Toolbox, population: Population) -> None:
    """Fitness is the payout per game in a match with each of the field, averaged over the field."""
    field = _field_of(toolbox)
    assert field
    opponents = kernel.padded(field.everyone)
    points = points_against(toolbox, 0, genomes(population), opponents)
    assign(population, (points / len(opponents)).round(9))
    note_trained_on(toolbox.memory, "the field")


def _field_of(toolbox: Toolbox) -> Field | None:
    return getattr(toolbox.game, "field", None)


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    """Adds measures, on luck of their own. Cooperation is sampled: each meets the next."""
    rules = rules_of(toolbox, Rules)
    row, champion = usual_record(toolbox, population)
    everyone = kernel.machines(genomes(population))
    places = np.arange(len(population))
    results = kernel.matches(rules, everyone, everyone, places, np.roll(places, 1), 0)
    defections = float(results[:, kernel.DEFECTIONS :].mean())
    row["cooperation"] = round(1 - defections / rules.games, 6)
    earned = built_in_payouts(rules, champion.strategy)[:, 0]
    row["vs_built_in"] = round(float(earned.mean()), 6)
    field = _field_of(toolbox)
    if field and field.held_out:
        row["vs_held_out"] = held_out_scores(rules, field, [champion.strategy])[0]
    return row, champion
