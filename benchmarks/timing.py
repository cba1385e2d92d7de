"""How every benchmark measures."""

import resource
import time

import numpy as np


def race(*contenders, repeats=5):
    """The best seconds of each function. They take turns, and the first turn warms the caches."""
    seconds = np.zeros((repeats + 1, len(contenders)))
    for turn, which in np.ndindex(seconds.shape):
        started = time.perf_counter()
        contenders[which]()
        seconds[turn, which] = time.perf_counter() - started
    return seconds[1:].min(axis=0)


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def peak():
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB"
