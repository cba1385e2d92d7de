"""In these evaluations each meets a few opponents, so the cost is linear in the population."""

import math
from collections.abc import Sequence

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import Scored, in_pairs
from evo_blotto.engine.results import of_pairs
from evo_blotto.numerics.arrays import Pairs
from evo_blotto.settings import Setting, real, whole

SAMPLE = Setting("sample", 10, "The opponents that each meets.", whole(1, 1000))


def sampled(toolbox: Toolbox, *populations: Population, sample: int = 10) -> None:
    """Everyone meets `sample` others, who are drawn anew in every generation.

    Within one population every match serves both players, and an odd sample is rounded up.
    """
    size = len(populations[0])
    pairs = ring_of_pairs(size, len(populations), sample)
    for population, (points, results) in zip(populations, scored_in(toolbox, populations, pairs)):
        assign(population, points, results)


def scored_in(toolbox: Toolbox, populations: Sequence[Population], pairs: Pairs) -> list[Scored]:
    """Return for each side the sum of each member's points from those matches, and the results."""
    size = len(populations[0])
    groups = [genomes(population) for population in populations]
    earned = in_pairs(toolbox, groups[0], groups[-1], pairs)
    totals = np.zeros((len(populations), size, *earned.shape[2:]))
    np.add.at(totals[0], pairs[0], earned[:, 0])
    np.add.at(totals[-1], pairs[1], earned[:, 1])
    by_side = [[0, 1]] if len(populations) == 1 else [[0], [1]]
    return [Scored(sums, of_pairs(pairs, earned, seats)) for sums, seats in zip(totals, by_side)]


def ring_of_pairs(size: int, sides: int, sample: int) -> Pairs:
    """The players stand in a ring in random order, and each meets the next few."""
    first = np.random.permutation(size)
    if sides == 1:
        second = first
        steps = range(1, min(math.ceil(sample / 2), size - 1) + 1)
    else:
        second = np.random.permutation(size)
        steps = range(min(sample, size))
    opponents = [np.roll(second, -step) for step in steps]
    return np.array([first.repeat(len(steps)), np.column_stack(opponents).ravel()])


SAMPLED = Evaluation(
    sampled,
    name="sampled",
    title="sampled evaluation",
    about="Everyone meets a few opponents drawn at random, and fitness is the sum of the points.",
    settings={"sample": SAMPLE},
    has_same_opponents=False,
    is_linear=True,
)


def twins(toolbox: Toolbox, *populations: Population) -> None:
    """Let mirrored samples meet their twins, who have the same place in the other half.

    Twins lie further apart than other samples do, and their step harms both alike, so a match
    between them says most about its direction. With two sides, both twins meet the same opponents.
    """
    size = len(populations[0])
    first, second = np.arange(size - size % 2).reshape(2, -1)
    if len(populations) == 1:
        pairs = np.array([first, second])
    else:
        pairs = np.hstack([[first, first], [first, second], [second, first], [second, second]])
    if size % 2:  # The one that is left over is the centre, and its own twin.
        pairs = np.column_stack([pairs, [size - 1, size - 1]])
    matches = np.bincount(pairs.ravel()) / len(populations)
    for population, (points, results) in zip(populations, scored_in(toolbox, populations, pairs)):
        assign(population, points.reshape(size, -1) / matches[:, None], results)


TWINS = Evaluation(
    twins,
    name="twins",
    title="twin evaluation",
    about="Each mirrored sample meets only its opposite twin.",
    needs=(ZERO_SUM, REAL_GENES),
    suggests={"breeding": "mirrored-es"},
    has_same_opponents=False,
    is_linear=True,
)


def reduced_virulence(
    toolbox: Toolbox, *populations: Population, sample: int = 10, virulence: float = 0.5
) -> None:
    """Everyone meets `sample` of the other side, and scores the share of those matches it wins.

    On the side that is ahead, the fittest are those who win the share `virulence` of what its best
    wins. They still tell the better opponents from the worse, which those who always win don't.
    It follows Cartlidge and Bullock's "Combating coevolutionary disengagement by reducing parasite
    virulence" (2004).
    """
    pairs = ring_of_pairs(len(populations[0]), 2, sample)
    earned = in_pairs(toolbox, genomes(populations[0]), genomes(populations[1]), pairs)
    firsts_result = (1 + np.sign(earned[:, 0] - earned[:, 1])) / 2  # A tie is half a win.
    for side, wins in enumerate([firsts_result, 1 - firsts_result]):
        shares = np.bincount(pairs[side], wins) / np.bincount(pairs[side])
        if shares.mean() > 0.5:
            ratio = shares / shares.max() / virulence
            shares = 2 * ratio - ratio**2
        assign(populations[side], shares.round(9), of_pairs(pairs, earned, [side]))


REDUCED_VIRULENCE = Evaluation(
    reduced_virulence,
    name="reduced-virulence",
    title="reduced virulence",
    about="Everyone meets a few opponents, and on the leading side it pays to win only some.",
    needs=(ZERO_SUM, TWO_POPULATIONS),
    settings={
        "sample": SAMPLE,
        "virulence": Setting(
            "virulence", 0.5, "The share of wins that pays best on the leading side.", real(0.5, 1)
        ),
    },
    about_fitness=(
        "Fitness is the share of its matches that an individual wins. "
        "On the side that is ahead it is highest for those who win only some."
    ),
    has_same_opponents=False,
    is_linear=True,
)
