"""The loop around a `play` that Numba has compiled. It depends on that, so it can't be cached."""

import random
from typing import Any

import numba
import numpy as np

from evo_blotto.numerics.arrays import Array, Pairs


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def play_all(
    play: Any, firsts: Array, seconds: Array, matches: Pairs, seed: int, results: Array
) -> None:
    seed_compiled_code(seed)
    for match in range(matches.shape[1]):
        results[match] = play(firsts[matches[0, match]], seconds[matches[1, match]])


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def seed_compiled_code(seed: int) -> None:
    """Compiled code has generators of its own, which belong to the thread."""
    random.seed(seed)
    np.random.seed(seed)
