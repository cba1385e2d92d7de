"""These pieces breed state machines, and score them against strategies that they never met."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome, Individual, Population, assign, genomes
from evo_blotto.core.memory import note_trained_on
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.matches import scored_against
from evo_blotto.engine.populations import record as usual_record
from evo_blotto.games.dilemma import kernel, strategies
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array

#: The matches behind a score against a built-in strategy, where there is noise.
SAMPLE = 32
THE_EIGHT = kernel.machines(list(strategies.BUILT_IN.values()))


def swap_states(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Apply two-point crossover, with cuts only between states."""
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
    field = getattr(toolbox.game, "field", None)
    assert field
    opponents = kernel.padded(field.everyone)
    points, results = scored_against(toolbox, 0, genomes(population), opponents)
    assign(population, (points / len(opponents)).round(9), results)
    note_trained_on(toolbox.memory, "the field")


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    """Add the measures, on a seed of their own. Cooperation is sampled: each meets the next."""
    rules = rules_of(toolbox, Rules)
    row, champion = usual_record(toolbox, population)
    everyone = kernel.machines(genomes(population))
    places = np.arange(len(population))
    results = kernel.matches(rules, everyone, everyone, places, np.roll(places, 1), 0)
    defections = float(results[:, kernel.DEFECTIONS :].mean())
    row["cooperation"] = round(1 - defections / rules.games, 6)
    earned = built_in_payouts(rules, champion.strategy)[:, 0]
    row["vs_built_in"] = round(float(earned.mean()), 6)
    field = getattr(toolbox.game, "field", None)
    if field and field.held_out:
        row["vs_held_out"] = held_out_scores(rules, field, [champion.strategy])[0]
    return row, champion


def held_out_scores(rules: Rules, field: Field, players: Sequence[Sequence[Any]]) -> list[float]:
    """Return each player's expected payout per game against the held-out strategies."""
    payouts = expected_payouts(rules, players, list(field.held_out.values()))
    return payouts[:, :, 0].mean(axis=1).round(6).tolist()


def built_in_payouts(rules: Rules, genome: Genome, seed: int = 0) -> Array:
    """Return the payout per game of the genome and of its opponent, for each built-in strategy.

    Args:
        rules: The game's rules.
        genome: The machine.
        seed: It decides the noise.
    """
    ours = kernel.machines([genome])
    repeats = SAMPLE if rules.noise else 1
    rights = np.arange(len(THE_EIGHT.starts)).repeat(repeats)
    results = kernel.matches(rules, ours, THE_EIGHT, np.zeros_like(rights), rights, seed)
    payouts = results[:, : kernel.DEFECTIONS].reshape(-1, repeats, 2)
    return payouts.mean(axis=1) / (rules.unit * rules.games)
