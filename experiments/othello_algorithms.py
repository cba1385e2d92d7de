"""Which algorithm learns Othello fastest? Each gets the same games, and then meets the standard heuristic."""

import argparse

import numpy as np
import othello_judge as judge
from othello import UNMEASURED, Othello, random_weights
from othello_network import as_tables
from scipy import stats

from evo_blotto import evolve

SIZE = 100
SAMPLED = {"evaluation": "sampled", "sample": 2}
VARIANTS = {
    "ga": SAMPLED,
    "sep-cma-es": SAMPLED | {"algorithm": "sep-cma-es"},
    "mirrored-es, narrow": SAMPLED | {"algorithm": "mirrored-es", "sigma": 0.05, "learning_rate": 0.02},
    "mirrored-es": SAMPLED | {"algorithm": "mirrored-es"},
    "mirrored-es, twins": {"algorithm": "mirrored-es", "evaluation": "twins"},
}


def score(game, settings, games, seed):
    budget = games // game.games_a_match
    run = evolve(game.toolbox(**settings), SIZE, 10**6, seed, budget=budget, threads=1, **UNMEASURED)
    player = judge.network(as_tables(game.weights_of(np.array(run.champion))))
    return judge.scores(player, judge.heuristic(), judge.random_openings(500)).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200_000, help="for each run (default: 200,000)")
    parser.add_argument("--seeds", type=int, default=4, help="(default: 4)")
    options = parser.parse_args()
    game = Othello(random_weights(0), openings=10)
    for name, settings in VARIANTS.items():
        scores = [score(game, settings, options.games, seed) for seed in range(1, options.seeds + 1)]
        margin = stats.t.ppf(0.975, len(scores) - 1) * stats.sem(scores)
        print(f"{np.mean(scores):.2f} ± {margin:.2f}  {name}", flush=True)


if __name__ == "__main__":
    main()
