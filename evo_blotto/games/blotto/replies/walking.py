"""Simulated annealing under a user's scoring rule, which the compiled walk can't call.

The steps are those of `annealing`. All walks take each one together, so that many wars are scored
in one call.
"""

import numpy as np

from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array


def walk_together(
    rules: Rules,
    starts: Array,
    enemies: Array,
    shares: Array,
    steps: int,
    heat: float,
    seed: int,
    scale: int,
    by_score: bool,
    swings: tuple[int, int],
) -> Array:
    rules = rules.for_searching
    rng = np.random.default_rng(seed)
    for_a_win, for_a_loss = np.array(swings) / np.mean(swings)
    probabilities = shares / shares.sum()

    def results(allocations: Array) -> Array:
        armies = allocations.astype(enemies.dtype) * scale
        if by_score:
            return wars.scores(rules, armies, enemies, scale)
        payoffs = wars.payoffs(rules, armies, enemies, scale)
        return payoffs * np.where(payoffs > 0, for_a_win, for_a_loss)

    if enemies.dtype != object:
        enemies = enemies.astype(np.int64)
    here = starts.astype(np.int64)
    at_the_start = results(here)
    if by_score:  # Scores have the user's own scale.
        heat *= at_the_start.std()
    now = at_the_start @ probabilities
    found = here.copy()
    best = now.copy()
    for step in range(steps):
        there = _moved(here, np.array(rules.most_troops), rng)
        tried = results(there) @ probabilities
        temperature = heat * (1 - step / steps)
        is_kept = now - tried <= temperature * rng.exponential(size=len(here))
        here[is_kept] = there[is_kept]
        now[is_kept] = tried[is_kept]
        is_record = now > best
        found[is_record] = here[is_record]
        best[is_record] = now[is_record]
    return found


def _moved(allocations: Array, caps: Array, rng: np.random.Generator) -> Array:
    """Each with soldiers moved between two battles: mostly a few, now and then all, or a swap."""
    count, battles = allocations.shape
    rows = np.arange(count)
    source = (rng.random(allocations.shape) * (allocations > 0)).argmax(axis=1)
    target = (source + rng.integers(1, battles, count)) % battles
    at_source = allocations[rows, source]
    at_target = allocations[rows, target]
    drawn = ((at_source + 2.0) ** (rng.random(count) ** 2)).astype(np.int64)
    swaps = rng.random(count) < 0.1
    moved = np.where(swaps, at_source - at_target, np.minimum(at_source, drawn))
    moved = np.clip(moved, at_source - caps[source], caps[target] - at_target)
    changed = allocations.copy()
    changed[rows, source] -= moved
    changed[rows, target] += moved
    return changed
