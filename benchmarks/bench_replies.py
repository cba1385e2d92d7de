"""How much of the true exploitability the last search finds, in a game whose best reply is a small knapsack."""

import numpy as np

from evo_blotto import batched, evolve
from evo_blotto.games import own

#: An attacker spreads 1 unit over six targets of these worths, and a guard 1.5.
WORTHS = np.array([10, 8, 6, 5, 3, 2]) / 34
BUDGETS = (1, 1.5)


def spread(genomes, side):
    return BUDGETS[side] * (genomes + 1e-9) / (genomes + 1e-9).sum(axis=1, keepdims=True)


@batched
def play(attackers, guards):
    return (spread(attackers, 0) > spread(guards, 1)) @ WORTHS


def most_won(mixture, side):
    """Return the worth that the best reply takes from that side's mixture, by dynamic programming."""
    front = [(0, 0)]
    for worth, amounts in zip(WORTHS, spread(mixture.genomes, side).T):
        bids = [(0, 0)] + [(amount, worth * mixture.probabilities[amounts <= amount].sum()) for amount in amounts]
        sums = sorted((spent + bid, won + gain) for spent, won in front for bid, gain in bids)
        front = []
        for spent, won in sums:
            if spent < BUDGETS[1 - side] and (not front or won > front[-1][1]):
                front.append((spent, won))
    return front[-1][1]


def last_search():
    rules = own.Rules([(0.0, 1.0)] * 6, [(0.0, 1.0)] * 6)
    for algorithm, effort in (("ga", 1), ("nash-memory", 1), ("nash-memory", 2)):
        found = []
        truths = []
        for seed in range(1, 11):
            run = evolve(own.toolbox(rules, play, algorithm=algorithm), 20, budget=20_000, seed=seed, effort=effort)
            found.append(run.findings()["exploitability"])
            truths.append((sum(most_won(run.result(side).mixture, side) for side in (0, 1)) - 1) / 2)
        worst = np.min(np.divide(found, truths))
        print(f"{algorithm}, effort {effort}: {np.mean(found):.3f} of {np.mean(truths):.3f}, and at worst {worst:.0%}")


BENCHMARKS = [last_search]
