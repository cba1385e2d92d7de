"""A search with restarts for replies to a mixture. It needs nothing of a game but its payoffs."""

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chance import draw_seed, seeded
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.game import Mixture


def climb(game: Duel, side: int, theirs: Mixture, starts: Array, steps: int, seed: int) -> Array:
    """Hill-climb from every start at once, and return where each climber ends."""
    with seeded("climb", seed):
        # One seed for all tries, so that where luck plays a part they are compared on the same luck.
        luck, climbers = draw_seed(), starts.copy()
        heights = game.expected(side, climbers, theirs, luck)
        for _ in range(steps):
            tries = np.array([game.nudge(genome, side) for genome in climbers.tolist()])
            reached = game.expected(side, tries, theirs, luck)
            better = reached >= heights
            climbers[better], heights[better] = tries[better], reached[better]
    return climbers


def starting_points(game: Duel, side: int, theirs: Mixture, count: int, seed: int) -> Array:
    """Half from the mixture itself, whose neighbours often beat it, and the rest at random."""
    with seeded("starts", seed):
        fresh = np.array([game.random_genome(side) for _ in range(count)])
        if game.sides == 1:
            fresh[: count // 2] = theirs.genomes[
                np.random.choice(len(theirs.genomes), count // 2, p=theirs.probabilities)
            ]
    return fresh


def best_of(game: Duel, side: int, theirs: Mixture, candidates: Array, seed: int, exact: bool = False) -> Reply:
    payoffs = game.expected(side, candidates, theirs, seed)
    best = int(payoffs.argmax())
    return Reply(candidates[best].tolist(), float(payoffs[best]), exact)


def search(game: Duel, side: int, theirs: Mixture, seed: int, restarts: int = 16, steps: int = 60) -> Reply:
    ends = climb(game, side, theirs, starting_points(game, side, theirs, restarts, seed), steps, seed)
    genome = best_of(game, side, theirs, ends, seed + 1).genome
    # The winner of a noisy contest looks better than it is, so it is scored once more on fresh luck.
    trials = [game.measured(side, genome, theirs, seed + 2 + trial) for trial in range(game.retrials)]
    return Reply(genome, float(np.mean(trials)), False)
