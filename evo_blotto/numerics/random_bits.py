"""Kernels draw their random numbers from here.

A match's luck is a counter, so it doesn't depend on who plays it or beside what.
"""

import numpy as np

from evo_blotto.numerics.compiling import inlined

STRIDE = np.uint32(0x9E3779B9)


@inlined
def _scramble(bits: np.uint32) -> np.uint32:
    """Hash a counter, so that its values look independent."""
    bits = np.uint32(np.uint32(bits ^ (bits >> 16)) * np.uint32(0x7FEB352D))
    bits = np.uint32(np.uint32(bits ^ (bits >> 15)) * np.uint32(0x846CA68B))
    return np.uint32(bits ^ (bits >> 16))


@inlined
def counter(seed: int, match: int) -> np.uint32:
    """Return where that match's counter starts. Add STRIDE before each draw."""
    high_half = _scramble(np.uint32(seed >> 32))
    whole_seed = _scramble(np.uint32(high_half ^ seed))
    return _scramble(np.uint32(whole_seed + match))


@inlined
def uniform(count: np.uint32) -> np.float32:
    """Return a number from 0 to so far below 1 that a product can't round up to its factor."""
    top_20_bits = np.int32(_scramble(count) >> 12)
    return np.float32(top_20_bits) * np.float32(2.0**-20)
