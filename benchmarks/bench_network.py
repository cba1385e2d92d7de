"""A network in a user's compiled game."""

import sys
from pathlib import Path

import numba
import numpy as np

from evo_blotto import Network
from timing import race

TICKS = 1_000_000


def network():
    sys.path.append(str(Path(__file__).parents[1] / "experiments"))
    from slime_court import move_ball, move_slime, new_court, observe

    net = Network([12, 20, 20, 3])

    @numba.njit
    def play(weights):
        court, seen = new_court(), np.zeros(12, np.float32)
        for _ in range(TICKS):
            for side in range(2):
                observe(court, side, seen)
                outputs = net.forward(weights, seen)
                move_slime(court, side, outputs[0] > 0, outputs[1] > 0, outputs[2] > 0)
            move_ball(court)

    weights = np.random.default_rng(1).normal(size=net.size).astype(np.float32)
    (seconds,) = race(lambda: play(weights))
    print(f"{TICKS / seconds:,.0f} ticks/s of slime volleyball")


BENCHMARKS = [network]
