"""A general-sum game. Two who hunt the stag get 4 each, but one alone gets nothing. A hare is a sure 3."""

import random

from deap import base, creator, tools

from evo_blotto import evolve

creator.create("Payoff", base.Fitness, weights=(1.0,))
creator.create("Hunter", list, fitness=creator.Payoff)  # Its one gene is its chance to hunt the stag.


def play(first, second):
    """What each can expect."""
    (mine,), (theirs,) = first, second
    return 4 * mine * theirs + 3 * (1 - mine), 4 * mine * theirs + 3 * (1 - theirs)


def drift(hunter):
    hunter[0] = min(max(hunter[0] + random.gauss(0, 0.1), 0), 1)
    return (hunter,)


def hunt(least_trust, out):
    toolbox = base.Toolbox()
    toolbox.register("individual", lambda: creator.Hunter([random.uniform(least_trust, 1)]))
    toolbox.register("mutate", drift)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", play)
    return evolve(toolbox, size=30, generations=30, seed=1, out=out, name="the stag hunt")


if __name__ == "__main__":
    # The stag pays only where others hunt it over 3 times in 4. So the start decides where evolution ends.
    wary = hunt(0.0, "output/runs/hare")
    trusting = hunt(0.8, "output/runs/stag")
    for run in (wary, trusting):
        last = run.logbook[-1]
        print(f"Stag {run.champion[0]:.0%}: earns {last['earns']:g}, and deviating gains {last['deviation_gain']:g}.")
    assert (wary.champion, trusting.champion) == ([0], [1])
