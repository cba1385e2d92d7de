"""Slow simulators: how busy they keep the cores, and a real engine tuned beside SPSA."""

import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from evo_blotto import evolve
from evo_blotto.experiment import with_interval
from evo_blotto.games import own

#: SPSA's last perturbation and last learning rate: small ones as engine testers use, and the best that were tried.
GAINS = {"plain SPSA": (20, 0.03), "SPSA with tuned gains": (50, 0.05)}


def busy(first, second):
    end = time.process_time() + 0.02
    while time.process_time() < end:
        pass
    return first[0] - second[0]


def utilisation():
    """The clock runs from the call of evolve to the verdict, so it includes starting the processes."""
    for size, generations in ((6, 40), (20, 5)):
        with tempfile.TemporaryDirectory() as folder:
            calls = Path(folder, "calls")

            def play(first, second, calls=calls):
                with calls.open("a") as file:
                    file.write(".")
                return busy(first, second)

            started = time.perf_counter()
            toolbox = own.toolbox(own.Rules([(0.0, 1.0)]), play)
            evolve(toolbox, size, generations, 1, Path(folder, "run"), report=False, timeout=5, workers=2).verdict()
            share = 0.02 * calls.stat().st_size / 2 / (time.perf_counter() - started)
            print(f"size {size}: {calls.stat().st_size:,} matches, {share:.1%} of two cores' time in play")


def spsa(example, games, perturbation, rate):
    """Yield the weights as the example's genes after each pair of games, with the gains' usual decay (Spall, 1998)."""
    weights = np.square(example.START)
    steps = games // 2
    for k in range(1, steps + 1):
        c_k = perturbation * (steps / k) ** 0.101
        a_k = rate * perturbation**2 * (1.1 * steps / (0.1 * steps + k)) ** 0.602
        delta = np.random.choice([-1, 1], len(weights))
        plus, minus = (np.sqrt(np.clip(weights + sign * c_k * delta, 1, 400)) for sign in (1, -1))
        lead = example.play(plus, minus) - example.play(minus, plus)
        weights = np.clip(weights + a_k / c_k * lead * delta, 1, 400)
        yield np.sqrt(weights)


def engine_tuning():
    """Every method's result is the mean of its last quarter, and meets the defaults in 200 games."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))
    import engine_tuning as example

    scores = {}
    for seed in range(101, 106):
        run = example.tune(1980, seed, None, measure_budget=0)
        paths = {"twins": np.array([champion.strategy for champion in run.champions])}
        for name, gains in GAINS.items():
            random.seed(seed)
            np.random.seed(seed)
            paths[name] = np.array(list(spsa(example, 2000, *gains)))
        for name, path in paths.items():
            result = path[-1 - len(path) // 4 :].mean(axis=0).tolist()
            scores.setdefault(name, []).append(example.against_the_defaults(result, 200, seed))
            print(f"seed {seed}, {name}: {scores[name][-1]:+.2f} with {example.weights(result)}", flush=True)
    for name, found in scores.items():
        print(f"{name}: {with_interval(np.array(found))}")
    for engine in example.engines():
        engine.close()


BENCHMARKS = [utilisation, engine_tuning]
