"""Pong."""

import numba
import numpy as np

import pong_oracle
from evo_blotto import evolve, parallel
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Player
from evo_blotto.games import pong
from evo_blotto.games.pong import kernel as pong_kernel
from evo_blotto.games.pong.game import Pong
from timing import race, timed


def ticks():
    rules, n = pong.Rules(), np.arange(2000)
    weights = np.array(evolve(pong.toolbox(algorithm="ga"), 32, 30, 1).population, np.float32)
    game, scalar, layers = Pong(rules), numba.njit(pong_oracle.match), np.array(rules.layers)
    counts = [0, 0]

    def in_lanes():
        counts[0] = game.counts([weights, weights], np.array([n % 32, n // 64]), 0)[:, pong_kernel.TICKS].sum()

    def one_at_a_time():
        serves = np.random.default_rng(1).uniform(-5, 5, (200, 60))
        counts[1] = sum(scalar(weights[i % 32], weights[i // 7], layers, serves[i], 1, 1 / 3)[2] for i in range(200))

    ours, theirs = 1e-6 / race(in_lanes, one_at_a_time) * counts
    print(f"{ours:.1f} M ticks/s, a compiled loop over one game at a time {theirs:.1f} M: {ours / theirs:.1f}×")


def paddles():
    """The defaults were tuned on seeds below 10, so this takes others."""
    for seed in range(101, 111):
        run, seconds = timed(evolve, pong.toolbox(), seed=seed)
        print(f"seed {seed}: {seconds:.0f} s on {parallel.threads()} cores; {record_of(run.champion)}", flush=True)


def record_of(champion):
    records = []
    for name in ("follower", "predictor"):
        referee = pong.Referee([Player("champion", Mixture.of([champion])), Player(name)], {})
        found = referee.reported(referee.tally(200, np.random.default_rng(1), print))
        records.append(
            f"{name}: won {found['first_wins']:.1%}, tied {found['ties']:.1%}, returned {found['first_returns']:.2%}"
        )
    return "; ".join(records)


BENCHMARKS = [ticks, paddles]
