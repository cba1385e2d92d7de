"""Randomness that depends on the run's seed and the generation alone."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# The generators are global, so runs on different threads must take turns.
_turn = threading.RLock()


@contextmanager
def seeded(*key: object) -> Iterator[None]:
    """Seed the global generators, which DEAP's operators use, and give the caller's state back after."""
    with _turn:
        python_state, numpy_state = random.getstate(), np.random.get_state()
        random.seed("/".join(map(str, key)))
        np.random.seed(random.getrandbits(32))
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)


def draw_seed() -> int:
    """A seed for a batch of matches, so that their luck is settled before any worker plays them."""
    return random.getrandbits(62)
