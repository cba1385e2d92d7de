"""How hard Blotto's mixtures are to exploit at full size."""

import numpy as np

from evo_blotto import evolve
from evo_blotto.games import blotto
from timing import timed

GAMES = {
    "20/4, rising weights": blotto.Rules(20, 4, weights="rising"),
    "50/5, Rf 0.5": blotto.Rules(50, 5, redistribution=0.5),
    "100/10, rising weights": blotto.Rules(100, 10, weights="rising"),
}


def judged(rules, seed):
    """The defaults were tuned on seed 1. The judge has four times the report's effort, and other luck."""
    run, seconds = timed(evolve, blotto.toolbox(rules, algorithm="fictitious-play"), seed=seed, threads=1)
    game, mixture = run.result()
    return game.measuring.best_reply(0, mixture, 2**31, effort=32), len(mixture.genomes), seconds


def fictitious_play():
    for name, rules in GAMES.items():
        replies, sizes, seconds = zip(*(judged(rules, seed) for seed in range(101, 106)))
        amounts = [reply.payoff for reply in replies]
        kind = "exact" if all(reply.exact for reply in replies) else "at least"
        print(
            f"{name}: median {np.median(amounts):.4f}, worst {max(amounts):.4f} ({kind}); "
            f"{np.median(sizes):,.0f} allocations, {np.median(seconds):.0f} s"
        )


def classic():
    solution, seconds = timed(blotto.solve, blotto.Rules(100, 10), time_limit=600)
    size = len(solution.strategy.genomes)
    print(
        f"exploitability {solution.exploitability:.5f}, exact: {solution.exact}; {size:,} allocations, {seconds:.0f} s"
    )


BENCHMARKS = [fictitious_play, classic]
