"""Breeding state machines: their operators, and their row in the logbook."""

import random

import numpy as np

from evo_blotto.core.individual import Genome, Individual, Population, genomes
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.record import record as usual_record
from evo_blotto.games.dilemma import kernel, strategies
from evo_blotto.games.dilemma.rules import UNIT, Rules
from evo_blotto.numerics.arrays import Array

#: The matches behind a score against a built-in strategy, where there is noise.
SAMPLE = 32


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


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    """Adds two measures, on luck of their own. Cooperation is sampled: each meets the next."""
    rules = rules_of(toolbox, Rules)
    row, champion = usual_record(toolbox, population)
    everyone = kernel.machines(genomes(population))
    places = np.arange(len(population))
    results = kernel.matches(rules, everyone, everyone, places, np.roll(places, 1), 0)
    defections = float(results[:, kernel.DEFECTIONS :].mean())
    row["cooperation"] = round(1 - defections / rules.games, 6)
    earned = built_in_payouts(rules, champion.strategy)[:, 0]
    row["vs_built_in"] = round(float(earned.mean()), 6)
    return row, champion


def built_in_payouts(rules: Rules, genome: Genome, seed: int = 0) -> Array:
    """For each built-in strategy, the payout per game of the genome and of that strategy."""
    ours = kernel.machines([genome])
    others = kernel.machines(list(strategies.BUILT_IN.values()))
    repeats = SAMPLE if rules.noise else 1
    rights = np.arange(len(others.starts)).repeat(repeats)
    results = kernel.matches(rules, ours, others, np.zeros_like(rights), rights, seed)
    payouts = results[:, : kernel.DEFECTIONS].reshape(-1, repeats, 2)
    return payouts.mean(axis=1) / (UNIT * rules.games)
