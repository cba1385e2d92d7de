"""Randomness that depends on the run's seed and the generation alone."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# The generators are global, so runs on different threads must take turns.
_turn = threading.RLock()


@contextmanager
def borrowed() -> Iterator[None]:
    """Give the global generators back as they were. Slow for NumPy's, so done once a run, not once a generation."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        with _turn:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


@contextmanager
def reseeded(*key: object) -> Iterator[None]:
    """Seed the global generators, which DEAP's operators use, and keep other threads' runs off them."""
    with _turn:
        random.seed("/".join(map(str, key)))
        np.random.seed(random.getrandbits(32))
        yield


@contextmanager
def seeded(*key: object) -> Iterator[None]:
    """A random stream of its own, which leaves no trace."""
    with _turn, borrowed(), reseeded(*key):
        yield


def draw_seed() -> int:
    """A seed for a batch of matches, so that their luck is settled before any worker plays them."""
    return random.getrandbits(62)
