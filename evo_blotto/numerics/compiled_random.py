"""Code that Numba has compiled has random generators of its own, in each thread."""

import random

import numpy as np

from evo_blotto.numerics.compiling import compiled


@compiled
def seed_compiled_code(seed: int) -> tuple[float, float]:
    """Seed the generators, and return what `next_draws` will give if nothing draws in between."""
    random.seed(seed)
    np.random.seed(seed)
    untouched = next_draws()
    random.seed(seed)
    np.random.seed(seed)
    return untouched


@compiled
def next_draws() -> tuple[float, float]:
    return random.random(), np.random.random()
