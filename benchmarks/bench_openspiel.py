"""Fictitious play on OpenSpiel's games, by OpenSpiel's own measure, beside its CFR."""

import time

import numpy as np

from evo_blotto import evolve

#: The defaults were tuned on Leduc poker with seed 1, and on nothing else.
SEEDS = range(101, 106)
OTHER_GAMES = ("liars_dice(dice_sides=4)", "goofspiel(num_cards=4,imp_info=True,points_order=descending)")


def with_cpu_seconds(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def seconds_of_cfr(game, goal):
    """What OpenSpiel's CFR+ takes to get as far. Its measuring is not counted."""
    import pyspiel

    solver = pyspiel.CFRPlusSolver(game)
    seconds = 0
    while True:
        seconds += with_cpu_seconds(solver.evaluate_and_update_policy)[1]
        if pyspiel.exploitability(game, solver.average_policy()) <= goal:
            return seconds


def report(name):
    import pyspiel
    from open_spiel.python.policy import python_policy_to_pyspiel_policy

    from evo_blotto.adapters import openspiel

    game = pyspiel.load_game_as_turn_based(name)
    amounts = []
    times = []
    for seed in SEEDS:
        toolbox = openspiel.toolbox(name, algorithm="fictitious-play")
        run, seconds = with_cpu_seconds(evolve, toolbox, seed=seed, threads=1)
        policy = python_policy_to_pyspiel_policy(openspiel.tabular_policy(name, run))
        amounts.append(pyspiel.exploitability(game, policy))
        times.append(seconds)
    median = np.median(amounts)
    at_random = pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game))
    print(
        f"{name}: median {median:.4f}, from {min(amounts):.4f} to {max(amounts):.4f}, "
        f"in {np.median(times):.0f} CPU-seconds; random play {at_random:.3f}; "
        f"CFR+ reaches that median in {seconds_of_cfr(game, median):.2f} CPU-seconds",
        flush=True,
    )


def leduc():
    report("leduc_poker")


def other_openspiel_games():
    for name in OTHER_GAMES:
        report(name)


BENCHMARKS = [leduc, other_openspiel_games]
