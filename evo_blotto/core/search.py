"""A search with restarts for replies to a mixture. It needs nothing of a game but its payoffs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evo_blotto.core.game import Game, measuring_of
from evo_blotto.core.individual import Genome
from evo_blotto.core.measuring import Reply
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import draw_seed, seeded
from evo_blotto.core.zero_sum import Expecting
from evo_blotto.numerics.arrays import Array

#: Like `Measuring.nudge`.
Nudge = Callable[[Genome, int], Genome]


def search(
    game: Game, side: int, theirs: Mixture, seed: int, restarts: int = 16, steps: int = 60
) -> Reply:
    """Hill climbing with random restarts. The best of the climbers' ends is the reply."""
    measuring = measuring_of(game)
    payoffs = measuring.zero_sum
    draw = partial(game.random_genome, side)
    models = theirs if game.sides == 1 else None
    starts = starting_points(draw, models, restarts, seed)
    ends = climb(payoffs, measuring.nudge, side, theirs, starts, steps, seed)
    genome = best_of(payoffs, side, theirs, ends, seed + 1).genome
    # The winner of a noisy contest looks better than it is, so it is scored again on fresh luck.
    seeds = range(seed + 2, seed + 2 + measuring.retrials)
    trials = [measuring.measured(side, genome, theirs, each) for each in seeds]
    return Reply(genome, float(np.mean(trials)), exact=False)


def starting_points(
    random_genome: Callable[[], Genome], models: Mixture | None, count: int, seed: int
) -> Array:
    """Random genomes. With `models`, half come from that mixture: its neighbours often beat it."""
    with seeded("starts", seed):
        starts = np.array([random_genome() for _ in range(count)])
        if models:
            rows = np.random.choice(len(models.genomes), count // 2, p=models.probabilities)
            starts = np.concatenate([models.genomes[rows], starts[count // 2 :]])
    return starts


def climb(
    payoffs: Expecting,
    nudge: Nudge,
    side: int,
    theirs: Mixture,
    starts: Array,
    steps: int,
    seed: int,
) -> Array:
    """Hill-climb from every start at once, and return where each climber ends."""
    with seeded("climb", seed):
        # One seed for all tries, so that they are compared on the same luck.
        luck = draw_seed()
        climbers = starts.copy()
        heights = payoffs.expected(side, climbers, theirs, luck)
        for _ in range(steps):
            tries = np.array([nudge(genome, side) for genome in climbers.tolist()])
            reached = payoffs.expected(side, tries, theirs, luck)
            better = reached >= heights
            climbers = np.where(better[:, None], tries, climbers)
            heights[better] = reached[better]
    return climbers


def best_of(
    payoffs: Expecting,
    side: int,
    theirs: Mixture,
    candidates: Array,
    seed: int,
    exact: bool = False,
) -> Reply:
    earned = payoffs.expected(side, candidates, theirs, seed)
    best = int(earned.argmax())
    return Reply(candidates[best].tolist(), float(earned[best]), exact)
