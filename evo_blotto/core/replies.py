"""The measures ask a game for its fixed opponents, and for the best reply to a strategy."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from evo_blotto.core.individual import Genome, Population, genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs
from evo_blotto.core.seeds import draw_seed, seeded
from evo_blotto.core.simulation import OR_UNREPEATABLE
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

ABOUT_LUCK = (
    "For luck, draw from the global random or numpy.random and not from a generator of your own, "
    f"and set luck. {OR_UNREPEATABLE}"
)
#: It gives each genome's payoff against the strategy that is to be beaten, under a seed's luck.
Score = Callable[[Array, int], Array]


class Reply(NamedTuple):
    """It holds the best reply found to a mixture, its expected payoff, and whether it is exact."""

    genome: Genome
    payoff: float
    exact: bool
    #: By how much luck may have raised `payoff`.
    margin_of_error: float = 0.0


class Replies:
    """This class knows no opponents, and searches at random. A game's subclass can do better."""

    #: The most champions that the report plays against each other. It sizes other samples too.
    history_size = 256
    #: Replies are sought at every this many measurements, where that costs far more than they.
    exploit_every = 1
    #: How often a reply is `measured`, where once is too few matches to say what it earns.
    retrials = 1
    #: Under luck a figure rests on at least this many matches.
    least_measured = 100
    #: The pairings that one figure or search may play.
    pairings = math.inf

    def __init__(self, game: Any) -> None:
        self.game = game
        self.payoffs: Payoffs = game.payoffs
        self.sides: int = game.sides

    @property
    def has_luck(self) -> bool:
        return self.game.has_luck

    def table(self, side: int, mine: Array, profile: list[Array], seed: int) -> Array:
        """Return `Payoffs.table`, played within this measurement's allowance."""
        return self.payoffs.table(side, mine, profile, seed)

    def within(self, share: float) -> Self:
        """Return these replies for a figure that may play that share of the remaining budget."""
        return self

    def can_search(self, least: int) -> bool:
        """Tell whether the allowance pays for a search of that many pairings."""
        return self.pairings >= least

    def cost_of_table(self) -> float:
        """Return the matches after which every figure can be looked up, if the game is so small."""
        return math.inf

    def affordable(self, candidates: Array, opponents: int = 1) -> Array:
        """Return an even sample of them, of which each can meet that many opponents."""
        count = int(max(1, min(len(candidates), self.pairings / opponents)))
        return candidates[np.linspace(0, len(candidates) - 1, count).round().astype(int)]

    def measure_every(self, size: int) -> int:
        """Return the generations between measurements at which they cost no more than evolution."""
        return 10 if self.payoffs.is_zero_sum else 5

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Return named strategies for that side, unseen in training. The first leads."""
        return {}

    def nudge(self, genome: Genome, side: int) -> Genome:
        """Return a legal genome near this one, from the global generators."""
        return self.game.random_genome(side)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """Return that side's best reply in a zero-sum game. `effort` scales the search."""
        return self.climbed_reply(side, theirs, seed, restarts=16 * effort, steps=60)

    def climbed_reply(
        self, side: int, theirs: Mixture, seed: int, restarts: int, steps: int
    ) -> Reply:
        """Search by hill climbing with random restarts."""
        score = against(self.payoffs, side, theirs)
        models = theirs if self.sides == 1 else None
        starts = starting_points(partial(self.game.random_genome, side), models, restarts, seed)
        ends = climb(score, partial(self.nudge, side=side), starts, steps, seed)
        genome = best_of(score, ends, seed + 1).genome
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        seeds = range(seed + 2, seed + 2 + self.retrials)
        trials = [self.measured(side, genome, theirs, each) for each in seeds]
        return Reply(genome, float(np.mean(trials)), exact=False)

    def improved(
        self, side: int, known: Array, theirs: Mixture, seed: int, effort: int
    ) -> list[Genome]:
        """Return the replies of a last search from the best `known` ones, if the game has one."""
        return []

    def candidates(self, score: Score, side: int, own: Genome, seed: int, effort: int) -> Array:
        """Return some genomes worth trying in a general-sum game. These are random ones."""
        with seeded("deviation", seed):
            return np.array([self.game.random_genome(side) for _ in range(25 * effort)])

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        """Return the expected payoff, from as many matches as a reported figure needs."""
        if self.payoffs.is_zero_sum:
            return float(self.payoffs.expected(side, np.array([genome]), theirs, seed)[0])
        profile = [theirs.genomes] * self.sides
        if self.sides > 1:  # Its own side's other seats go to copies of it.
            profile[side] = np.array([genome] * len(theirs.genomes))
        repeats = math.ceil(self.least_measured / self.payoffs.matches_per_payoff)
        copies = np.array([genome] * (repeats if self.has_luck else 1))
        trials = self.table(side, copies, profile, seed + 2)
        return float(trials.mean(axis=0) @ theirs.probabilities)

    def margin_of_error(self) -> float:
        """Return by how much luck may raise what `measured` gives."""
        return 0.0

    def value(self) -> tuple[float, float]:
        """Return bounds on the first side's payoff when both play their best."""
        return (0.0, 0.0) if self.sides == 1 else (-1.0, 1.0)

    def as_mixture(self, population: Population) -> Mixture:
        return Mixture.of(genomes(population).tolist())


def check_repeated(again: Array, before: Array | float) -> None:
    """Refuse to call a figure exact if its matches come out differently a second time."""
    if not np.allclose(again, before, rtol=1e-5, atol=1e-9 * np.abs(before).max()):
        raise InputError(f"play gave two results for the same match. {ABOUT_LUCK}")


def against(payoffs: Payoffs, side: int, theirs: Mixture) -> Score:
    return lambda mine, seed: payoffs.expected(side, mine, theirs, seed)


def starting_points(
    random_genome: Callable[[], Genome], models: Mixture | None, count: int, seed: int
) -> Array:
    """Draw random genomes. With `models`, half come from that mixture, to try its neighbours."""
    with seeded("starts", seed):
        starts = np.array([random_genome() for _ in range(count)])
        if models:
            rows = np.random.choice(len(models.genomes), count // 2, p=models.probabilities)
            starts = np.concatenate([models.genomes[rows], starts[count // 2 :]])
    return starts


def climb(
    score: Score, nudge: Callable[[Genome], Genome], starts: Array, steps: int, seed: int
) -> Array:
    """Hill-climb from every start at once, and return where each climber ends."""
    with seeded("climb", seed):
        # All tries share one seed, so that they are compared on common random numbers.
        luck = draw_seed()
        climbers = starts.copy()
        heights = score(climbers, luck)
        for _ in range(steps):
            tries = np.array([nudge(genome) for genome in climbers.tolist()])
            reached = score(tries, luck)
            better = reached >= heights
            climbers = np.where(better[:, None], tries, climbers)
            heights[better] = reached[better]
    return climbers


def best_of(score: Score, candidates: Array, seed: int, exact: bool = False) -> Reply:
    earned = score(candidates, seed)
    best = int(earned.argmax())
    return Reply(candidates[best].tolist(), float(earned[best]), exact)
