"""A first-price auction. With n bidders whose values are uniform, each should bid (n - 1) / n of its value."""

import random

import numpy as np
from deap import base, creator, tools

from evo_blotto import evolve

VALUES = np.arange(0.0025, 1, 0.005)  # A bidder's value is any of these, and each is as likely.

creator.create("Surplus", base.Fitness, weights=(1.0,))
creator.create("Bidder", list, fitness=creator.Surplus)  # Its one gene is the share of its value that it bids.


def play(*bidders):
    """What each can expect. The highest bidder gets the good and pays its bid, and the others get nothing."""
    shares = [share for (share,) in bidders]
    surpluses = []
    for seat, share in enumerate(shares):
        bids = share * VALUES
        chances = np.ones(len(VALUES))
        for other in shares[:seat] + shares[seat + 1 :]:
            chances *= np.minimum(1, bids / other)  # That bidder's bids are uniform from 0 to its share.
        surpluses.append(np.mean((VALUES - bids) * chances))
    return surpluses


def repair(bidder):
    bidder[0] = min(max(bidder[0], 0.01), 1.0)


toolbox = base.Toolbox()
toolbox.register("individual", tools.initRepeat, creator.Bidder, random.random, 1)
toolbox.register("mate", tools.cxBlend, alpha=0.2)
toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.01, indpb=1)
toolbox.register("repair", repair)
toolbox.register("play", play)

if __name__ == "__main__":
    for n in (2, 3, 5):
        out = f"output/runs/auction-of-{n}"
        run = evolve(toolbox, 30, 30, 1, out, players=n, evaluation="sampled", name="a first-price auction")
        (share,) = run.champion
        print(f"{n} bidders bid {share:.3f} of their values. In equilibrium it is {(n - 1) / n:.3f}.")
        assert abs(share - (n - 1) / n) < 0.015
        assert run.findings()["nash_conv"] < 0.001
